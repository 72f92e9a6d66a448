// Where an item of a list is picked up, and where it is dropped to land before or after another.

import { classWords } from "../interpret/looks.js";
import { joinTexts, shownIn, textsIn } from "../interpret/widgets/parts.js";
import { ancestry, containsDeep, elementOf, isShown } from "../record/dom.js";

const MAX_ITEM_DEPTH = 6;

/** @param {Element} element */
function isGrip(element) {
  return (
    /^(grab|grabbing|move|all-scroll|\w+-resize)$/.test(getComputedStyle(element).cursor) ||
    element.matches("[draggable=true],[aria-roledescription=sortable],[aria-roledescription=draggable]")
  );
}

/** @param {Element} element */
function isHandle(element) {
  const words = `${classWords(element)} ${element.ariaLabel} ${element.getAttribute("title")}`;
  return (
    !/\p{L}{2}/u.test(joinTexts(textsIn(element))) &&
    (isGrip(element) || /\b(handle|grip|drag|reorder|holder)\b/i.test(words)) &&
    !/resize/.test(getComputedStyle(element).cursor)
  );
}

/**
 * @param {Element} item
 * @returns {Element[]} It and its like, in the order in which they are drawn.
 */
function peersOf(item) {
  const isLike = (/** @type {Element} */ other) =>
    other.localName === item.localName && isShown(other) && textsIn(other).length > 0;
  return [...(item.parentElement?.children ?? [])].filter(isLike);
}

/**
 * @param {Node} node
 * @returns {Element} The item of a list that it is, or is in.
 */
function itemAround(node) {
  const boxes = ancestry(node).slice(0, MAX_ITEM_DEPTH);
  const holdsGrip = (/** @type {Element} */ box) => isGrip(box) || shownIn(box, "*").some(isHandle);
  const hasLike = (/** @type {Element} */ box) =>
    peersOf(box).some((other) => other !== box && holdsGrip(other)) &&
    !(box.parentElement && isGrip(box.parentElement));
  return (
    boxes.find(
      (box) =>
        box.matches("li,tr,[role=listitem],[role=row],[role=treeitem],[role=option]") ||
        (holdsGrip(box) && hasLike(box)),
    ) ??
    boxes.findLast(isGrip) ??
    boxes[0]
  );
}

/**
 * @param {Node} node
 * @returns {Element | null} The handle of its item, unless it can be dragged itself.
 */
export function dragHandleOf(node) {
  const element = elementOf(node);
  if (isHandle(element) || /^(grab|move|\w+-resize)$/.test(getComputedStyle(element).cursor)) return null;
  for (const box of ancestry(element).slice(0, MAX_ITEM_DEPTH)) {
    const found = shownIn(box, "*").filter(isHandle);
    const handles = found.filter((handle) => !found.some((other) => other !== handle && containsDeep(other, handle)));
    const isOwn = handles.length === 1 && (containsDeep(itemAround(handles[0]), element) || textsIn(box).length <= 3);
    if (handles.length) return isOwn ? handles[0] : null;
  }
  return null;
}

/**
 * Some lists give the dragged item the place of the one under the pointer, and others look at which half of that it is
 * over. The far part of the last item that it passes is right for both.
 * @param {Node} source
 * @param {Node} other
 * @param {boolean} isAfter
 * @returns {DropPlace}
 */
export function dropPlace(source, other, isAfter) {
  const [item, beside] = [itemAround(source), itemAround(other)];
  const peers = peersOf(beside);
  const [from, at] = [peers.indexOf(item), peers.indexOf(beside)];
  const [first, second] = peers.map((peer) => peer.getBoundingClientRect());
  const isRow = second !== undefined && Math.abs(second.top - first.top) < first.height / 2;
  const isForward = from < 0 ? isAfter : from < at;
  const over = peers[at + (isForward === isAfter ? 0 : isForward ? -1 : 1)] ?? beside;
  const along = isForward ? 0.8 : 0.2;
  return {
    texts: [joinTexts(textsIn(item)), joinTexts(textsIn(beside))],
    placed: from >= 0 && from === at + (isAfter ? 1 : -1),
    over,
    share: isRow ? { x: along, y: 0.5 } : { x: 0.5, y: along },
  };
}

/**
 * @param {Node} node
 * @param {string} text all that its item showed
 * @returns {Node | null} The node, or if it was redrawn the only item that shows the same.
 */
export function itemAgain(node, text) {
  if (node.isConnected) return node;
  const starts = textsIn(document.body).filter((each) => /\p{L}/u.test(each.data) && text.includes(each.data.trim()));
  const items = [...new Set(starts.map(itemAround))].filter((item) => joinTexts(textsIn(item)) === text);
  return items.length === 1 ? items[0] : null;
}
