// Finds the regions of a page that has no landmarks: an overlay that blocks it, a floating window, a header, a sidebar.

import { pointsOn } from "../record/boxes.js";
import {
  CONTROLS,
  DIALOGS,
  MAX_SEARCHED_NODES,
  ancestry,
  childrenOf,
  containsDeep,
  elementAt,
  flatSubtree,
  isShown,
  parentOf,
  textOf,
} from "../record/dom.js";
import { boxesIn, holdsField, sharedWidth } from "./tables.js";

/** @import { Cell } from "./tables.js" */

/** The share of the viewport's width and height that an overlay covers. */
const OVERLAY_SHARE = 0.9;
/** An opaque layer over less text than this is the app itself, above its placeholder. */
const MIN_HIDDEN_CHARS = 40;
export const MAX_TESTED_BOXES = 40;
const MAX_HEADER_HEIGHT = 160;
const SIDEBAR_WIDTHS = { least: 40, most: 400 };
/** How far from the page's edge, in pixels, a header or a sidebar may start. */
const EDGE_SLACK = 24;
/** How many boxes deep, below the body, headers and sidebars are looked for. */
const MAX_REGION_DEPTH = 7;
const LANDMARKS = "main,nav,aside,header,footer,[role=main],[role=navigation],[role=complementary],[role=banner]";
const BANNER_WORDS = /head|top|nav|mast|app-?bar/i;
const SIDEBAR_WORDS = /side|nav|menu|drawer|rail/i;

/**
 * @param {DOMRect} box
 * @returns {Point | null} The middle of its part in the viewport.
 */
function visibleMiddle(box) {
  return pointsOn(box)[0] ?? null;
}

/** @param {Element} element */
function hasWords(element) {
  return textOf(element, 0, isShown) !== "";
}

/**
 * @param {CSSStyleDeclaration} style
 * @returns {number} How much its background hides, from 0 to 1.
 */
function backgroundOpacity(style) {
  const alpha = /(?:^rgba\(.*,|\/) ?([\d.]+)\)$/.exec(style.backgroundColor)?.[1] ?? "1";
  const paint = style.backgroundImage === "none" ? Number(alpha) : 1;
  return Math.max(paint * Number(style.opacity), style.backdropFilter === "none" ? 0 : 0.5);
}

/**
 * The topmost overlay that keeps a person from the rest of the page.
 * @param {Element[]} lifted the visible boxes that are positioned out of the flow
 * @param {Set<Element>} unseen
 * @returns {{dialog: Element, above: Element[]} | null} `above` can be reached too: a toast, or a list that the dialog opened.
 */
export function blockingOverlay(lifted, unseen) {
  const covers = (/** @type {DOMRect} */ box) =>
    sharedWidth(box, new DOMRect(0, 0, innerWidth, innerHeight)) >= OVERLAY_SHARE * innerWidth &&
    Math.min(box.bottom, innerHeight) - Math.max(box.top, 0) >= OVERLAY_SHARE * innerHeight;
  const layers = lifted.filter((each) => covers(each.getBoundingClientRect()));
  if (!layers.length) return null;
  const stack = document.elementsFromPoint(innerWidth / 2, innerHeight / 2);
  // An empty layer may lie in another that centres the dialog, so each is tried from the top down.
  for (const veil of layers
    .filter((each) => stack.includes(each))
    .sort((one, other) => stack.indexOf(one) - stack.indexOf(other))) {
    const above = boxesAbove(veil, lifted, unseen);
    const dialog = hasWords(veil) || veil.querySelector("iframe") ? veil : mainPanel(above, veil);
    if (!dialog || (dialog === veil && unseen.has(veil))) continue;
    const opacity = Math.max(
      backgroundOpacity(getComputedStyle(veil)),
      ...[...veil.children]
        .filter((each) => layers.includes(each))
        .map((each) => backgroundOpacity(getComputedStyle(each))),
    );
    const marked = dialog.matches(DIALOGS) ? dialog : [...dialog.querySelectorAll(DIALOGS)].findLast(isShown);
    const isOverShade = stack
      .slice(stack.indexOf(veil) + 1)
      .some((each) => layers.includes(each) && !each.hasChildNodes() && !containsDeep(each, veil));
    // A clear layer only catches the click that closes a menu.
    if (opacity < 0.05 && !marked && !isOverShade && !dialog.querySelector("h1,h2,h3,h4")) continue;
    if (dialog.querySelector("main,[role=main]") && !marked) continue;
    const hidden = coveredText(veil, above, unseen);
    if (hidden.length >= (opacity > 0.05 && opacity < 0.98 ? 1 : MIN_HIDDEN_CHARS))
      return { dialog: marked ?? dialog, above: above.filter((each) => each !== dialog) };
  }
  return null;
}

/**
 * @param {Element} veil
 * @param {Element[]} lifted
 * @param {Set<Element>} unseen
 * @returns {Element[]} The outermost boxes with content, outside the veil, that are painted over it.
 */
function boxesAbove(veil, lifted, unseen) {
  const beside = [veil.previousElementSibling, veil.nextElementSibling].flatMap((each) =>
    each && isShown(each) ? [each] : [],
  );
  const outside = [...new Set([...beside, ...lifted.slice(-5 * MAX_TESTED_BOXES)])].filter(
    (each) => !unseen.has(each) && !containsDeep(each, veil) && !containsDeep(veil, each),
  );
  const isAbove = (/** @type {Element} */ box) => {
    const middle = visibleMiddle(box.getBoundingClientRect());
    return middle !== null && containsDeep(box, elementAt(middle.x, middle.y));
  };
  const found = outside
    .filter((each) => hasWords(each) || each.querySelector(`${CONTROLS},iframe`))
    .slice(-MAX_TESTED_BOXES)
    .filter(isAbove);
  return found.filter((each) => !found.some((outer) => outer !== each && containsDeep(outer, each)));
}

/**
 * Of the boxes above an empty veil, the one that it is there for.
 * @param {Element[]} above
 * @param {Element} veil
 * @returns {Element | undefined}
 */
function mainPanel(above, veil) {
  const area = (/** @type {Element} */ each) =>
    each.getBoundingClientRect().width * each.getBoundingClientRect().height;
  const panels = above.filter(
    (each) =>
      !each.matches(`${LANDMARKS.replace("aside,", "")},[role=menu],[role=listbox]`) ||
      each.parentElement === veil.parentElement,
  );
  return panels.sort((one, other) => area(other) - area(one))[0];
}

/**
 * @param {Element} veil
 * @param {Element[]} above
 * @param {Set<Element>} unseen
 * @returns {string} The start of the text that lies under the veil.
 */
function coveredText(veil, above, unseen) {
  const boxes = ancestry(veil).flatMap((inner) =>
    childrenOf(parentOf(inner) ?? inner).filter((each) => each !== inner && parentOf(inner)),
  );
  let text = "";
  for (let at = 0, tested = 0; at < boxes.length && tested < MAX_TESTED_BOXES && text.length < MIN_HIDDEN_CHARS; at++) {
    const box = boxes[at];
    if (!(box instanceof Element) || above.includes(box) || unseen.has(box) || !isShown(box)) continue;
    const rect = box.getBoundingClientRect();
    // A box with no size may hold positioned ones.
    if (!rect.height) boxes.push(...childrenOf(box).slice(0, MAX_TESTED_BOXES));
    const middle = rect.height > 2 ? visibleMiddle(rect) : null;
    if (!middle) continue;
    tested++;
    const hit = elementAt(middle.x, middle.y);
    if ([veil, ...above].some((each) => containsDeep(each, hit))) text += textOf(box, MIN_HIDDEN_CHARS, isShown);
  }
  return text;
}

/**
 * Whether a box is a window that floats over the page and leaves it usable, as that of a new message does.
 * @param {Element} box one that is positioned out of the flow
 */
export function isFloatingWindow(box) {
  if (
    getComputedStyle(box).position !== "fixed" ||
    box.closest(`${DIALOGS},${LANDMARKS}`) === box ||
    box.querySelector(DIALOGS)
  )
    return false;
  const { width, height } = box.getBoundingClientRect();
  const hasShadow = [box, box.firstElementChild].some((each) => each && getComputedStyle(each).boxShadow !== "none");
  const isWindow =
    hasShadow &&
    height > MAX_HEADER_HEIGHT &&
    width < OVERLAY_SHARE * innerWidth &&
    height < OVERLAY_SHARE * innerHeight;
  return isWindow && holdsField(box) && box.querySelectorAll("button,[type=submit],[role=button]").length > 1;
}

/**
 * @param {(element: Element) => boolean} isControl
 * @returns {Generator<[Element, Region]>} The page's header and sidebars, where it has not marked them.
 */
export function* pageFurniture(isControl) {
  if (!document.body || window !== window.top) return;
  const { clientWidth } = document.documentElement;
  /** @type {[Element, number][]} */
  const boxes = [[document.body, 0]];
  for (const [parent, depth] of boxes) {
    if (parent.childElementCount > MAX_TESTED_BOXES) continue;
    const children = [...boxesIn(parent)].flatMap((child) =>
      child && !child.element.matches(`${LANDMARKS},${DIALOGS},form,table,svg`) ? [child] : [],
    );
    for (const { element, box } of children) {
      const region = isBanner(element, box) ? "banner" : isSidebar(element, box) ? "sidebar" : null;
      const isMarked = () =>
        [...element.querySelectorAll(LANDMARKS)].some(
          (inner) => 2 * (inner.textContent?.length ?? 0) > (element.textContent?.length ?? 0),
        );
      const controls = () =>
        flatSubtree(element, isShown)
          .take(MAX_SEARCHED_NODES)
          .filter((node) => node instanceof Element && isControl(node));
      if (region && !isMarked() && controls().take(3).toArray().length === 3) yield [element, region];
      else if (!region && depth < MAX_REGION_DEPTH && box.width > 0.7 * clientWidth && boxes.length < MAX_TESTED_BOXES)
        boxes.push([element, depth + 1]);
    }
  }
}

/**
 * @param {Element} element
 * @param {DOMRect} box
 */
function isBanner(element, box) {
  if (box.height > MAX_HEADER_HEIGHT || box.width < 0.9 * document.documentElement.clientWidth) return false;
  const style = getComputedStyle(element);
  const isPinned = /fixed|sticky/.test(style.position);
  const isAtTop = (isPinned ? box.top : box.top + scrollY) <= EDGE_SLACK;
  const isBar =
    isPinned ||
    BANNER_WORDS.test(`${element.id} ${element.className}`) ||
    backgroundOpacity(style) > 0 ||
    parseFloat(style.borderBottomWidth) > 0;
  return isAtTop && isBar && 2 * (element.textContent?.length ?? 0) < (document.body.textContent?.length ?? 0);
}

/**
 * @param {Element} element
 * @param {DOMRect} box
 */
function isSidebar(element, box) {
  const { clientWidth } = document.documentElement;
  if (box.width < SIDEBAR_WIDTHS.least || box.width > Math.min(SIDEBAR_WIDTHS.most, clientWidth / 3)) return false;
  const isNamed = SIDEBAR_WORDS.test(`${element.id} ${element.className}`);
  // An unnamed column on the right is more often a part of the content.
  const isAtEdge = box.left + scrollX <= EDGE_SLACK || (isNamed && box.right >= clientWidth - EDGE_SLACK);
  if (!isAtEdge || box.height < (isNamed ? 0.25 : 0.6) * innerHeight) return false;
  const isContent = (/** @type {Cell | null} */ other) =>
    other && other.box.width > 2 * box.width && other.box.top < box.bottom && hasWords(other.element);
  return boxesIn(parentOf(element) ?? element).some(isContent);
}
