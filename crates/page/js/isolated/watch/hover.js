// Finds what comes and goes only because the pointer moves on its way to a press, such as the buttons of a row.

import { ancestry, containsDeep, elementAt, elementOf, flatSubtree, isVisible } from "../record/dom.js";

/** A larger box is no row, card or menu, and would take too long to compare at every click. */
const MAX_REGION_ELEMENTS = 400;

/**
 * The surroundings of an element, and the nodes that were visible in them.
 * @typedef {{element: Element, root: Element, visible: Set<Node>}} Region
 */

/** @type {Point | null} */
let pointer = null;
/** @type {Region | null} Around the pointer, as the last scan saw it. */
let departure = null;
/** @type {Region | null} Around the target, before the pointer came. */
let arrival = null;
/** @type {Node[]} What the pointer's move had shown or hidden when the action's press arrived. */
export let changedByHover = [];

/**
 * @param {Element} element
 * @returns {Region}
 */
function regionAround(element) {
  let root = null;
  for (const box of ancestry(element)) {
    if (box.getElementsByTagName("*")[MAX_REGION_ELEMENTS]) break;
    root = box;
  }
  return { element, root: root ?? element, visible: new Set(root ? flatSubtree(root, isVisible) : []) };
}

/** @param {Point} point */
export function notePointerAt(point) {
  pointer = point;
}

export function noteWhatIsHovered() {
  const hovered = pointer && elementAt(pointer.x, pointer.y);
  departure = hovered && regionAround(hovered);
}

/** @param {Element} target the pointer is about to move to it */
export function noteApproach(target) {
  arrival ??= regionAround(target);
}

export function forgetHoverChanges() {
  [arrival, changedByHover] = [null, []];
}

/** Call this at the press, before the page's listeners have run. */
export function noteHoverChanges() {
  if (!arrival) return;
  const regions = [departure ?? [], arrival].flat().filter(({ visible }) => visible.size);
  const fading = document.getAnimations().flatMap((animation) => {
    const fades = animation instanceof CSSTransition && /^(opacity|visibility)$/.test(animation.transitionProperty);
    return (fades && animation.effect instanceof KeyframeEffect && animation.effect.target) || [];
  });
  const found = regions.flatMap(({ root, visible }) => {
    const now = new Set(flatSubtree(root, isVisible));
    const unsettled = fading.filter((box) => containsDeep(root, box)).flatMap((box) => [...flatSubtree(box)]);
    const changed = [...visible].filter((node) => !now.has(node));
    changed.push(...[...now].filter((node) => !visible.has(node)), ...unsettled);
    return changed.filter((node) => visible.has(node) || regions.some(({ element }) => isInRowOf(element, node)));
  });
  changedByHover = [...new Set(found)].filter((node) => !(node instanceof Text) || node.data.trim());
}

/**
 * A row's buttons stay within the row. A menu that opens under the pointer does not, and is what the click is for.
 * @param {Element} target
 * @param {Node} shown
 */
function isInRowOf(target, shown) {
  const row = ancestry(shown).find((box) => containsDeep(box, target));
  if (!row) return false;
  const [own, box, around] = [target, elementOf(shown), row].map((each) => each.getBoundingClientRect());
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  const isInside = x >= around.left && x <= around.right && y >= around.top && y <= around.bottom;
  return isInside && box.top < own.bottom && box.bottom > own.top;
}
