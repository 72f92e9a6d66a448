// Finds the scroll container that a wheel event would move, and reads its position.

import { pointsOn } from "../record/boxes.js";
import { isScriptless } from "../record/bridge.js";
import { ancestry, elementAt, elementOf, flatSubtree, focusedElement, isShown } from "../record/dom.js";
import { nextFrame } from "../record/timing.js";

/** @type {Element | null} */
let activeScroller = null;

/** @returns {Element} */
export function viewportScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/**
 * @param {Element} element
 * @param {boolean} vertical
 */
export function scrolls(element, vertical) {
  const room = vertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  if (room < 2) return false;
  const overflow = (/** @type {Element} */ each) => getComputedStyle(each)[vertical ? "overflowY" : "overflowX"];
  if (element !== viewportScroller()) return /auto|scroll/.test(overflow(element));
  return ![document.documentElement, document.body].some((each) => each && /hidden|clip/.test(overflow(each)));
}

/**
 * @param {Node | null} node
 * @param {boolean} vertical
 * @returns {Element} Without a node: the page, or else its largest scroll area, as in an app with a fixed frame.
 */
function scrollerOf(node, vertical) {
  const page = viewportScroller();
  const own = node ? elementOf(node) : page;
  if (scrolls(own, vertical)) return own;
  const area = (/** @type {Element} */ each) => each.clientWidth * each.clientHeight;
  const inner = /** @type {Element[]} */ (
    [...flatSubtree(own)].filter((each) => each instanceof Element && scrolls(each, vertical))
  );
  return inner.sort((a, b) => area(b) - area(a))[0] ?? ancestry(own).find((each) => scrolls(each, vertical)) ?? page;
}

/**
 * @param {Element} scroller
 * @param {boolean} vertical
 * @returns {ScrollPosition}
 */
function positionOf(scroller, vertical) {
  const [at, size, length] = vertical
    ? [scroller.scrollTop, scroller.clientHeight, scroller.scrollHeight]
    : [Math.abs(scroller.scrollLeft), scroller.clientWidth, scroller.scrollWidth];
  return { at: Math.round(at), size, max: Math.max(length - size, 0) };
}

/**
 * @param {Node | null} node
 * @param {boolean} vertical
 * @returns {Promise<ScrollStart>}
 */
export async function prepareScroll(node, vertical) {
  const scroller = (activeScroller = scrollerOf(node, vertical));
  const page = scroller === viewportScroller();
  const find = () =>
    pointsOn(page ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect()).find(({ x, y }) => {
      const hit = elementAt(x, y);
      if (!hit || hit.matches("iframe,frame,object,embed,canvas,input,select")) return false;
      return (ancestry(hit).find((each) => scrolls(each, vertical)) ?? viewportScroller()) === scroller;
    });
  if (!page && !find()) {
    scroller.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    await nextFrame();
  }
  return { point: (!isScriptless() && find()) || null, position: positionOf(scroller, vertical) };
}

/**
 * @param {boolean} vertical
 * @param {number} by pixels to scroll from script first, for a container that no wheel event reaches
 * @returns {Promise<ScrollPosition>} The position once scrolling has stopped.
 */
export async function finishScroll(vertical, by) {
  const scroller = activeScroller ?? viewportScroller();
  if (by) scroller.scrollBy({ [vertical ? "top" : "left"]: by, behavior: "instant" });
  let position = positionOf(scroller, vertical);
  for (let still = 0, frames = 0; still < 3 && frames < 90; frames++) {
    await nextFrame();
    const next = positionOf(scroller, vertical);
    still = next.at === position.at ? still + 1 : 0;
    position = next;
  }
  return position;
}

/**
 * @param {Node | null} node
 * @returns {string} Changes whenever the page or an area around the node, or around the focus, has scrolled.
 */
export function scrollState(node) {
  const around = [viewportScroller(), ...ancestry(node ?? focusedElement())];
  return [...new Set(around)]
    .filter((each) => each.scrollTop || each.scrollLeft)
    .map((each) => `${each.scrollLeft},${each.scrollTop}`)
    .join();
}

/**
 * @param {Node} node
 * @returns {boolean} Whether the item's scroll container is much taller than its rendered content.
 */
export function isInVirtualList(node) {
  const around = ancestry(node).slice(0, 8);
  const area = around.find(
    (each) => each.scrollHeight > each.clientHeight + 1 && getComputedStyle(each).overflowY !== "visible",
  );
  if (!area || area === viewportScroller()) return false;
  const range = new Range();
  // A chart or a picture at one end is no room that is kept for rows.
  const isContent = (/** @type {Node} */ each) =>
    each instanceof Text
      ? each.data.trim()
      : each instanceof Element && each.matches("img,svg,canvas,iframe,video,textarea");
  const rows = [...flatSubtree(area, isShown)].filter(isContent).map((content) => {
    range.selectNode(content);
    return range.getBoundingClientRect();
  });
  const spanned =
    rows.reduce((most, row) => Math.max(most, row.bottom), -Infinity) -
    rows.reduce((least, row) => Math.min(least, row.top), Infinity);
  const slack = 2 * elementOf(node).getBoundingClientRect().height;
  // Such a list draws enough to fill its window. A short table on a large canvas does not.
  return area.scrollHeight > spanned + slack && spanned + slack >= area.clientHeight;
}
