// Detects elements that can be clicked or dragged although they have no interactive role.

import { closestDeep, isShown } from "../record/dom.js";
import {
  DROP_LISTENER,
  PRESS_LISTENER,
  delegated,
  listenerKinds,
  noteDelegation,
  pointerRules,
} from "../record/listeners.js";
import { inputFacts } from "./inputs.js";

/** @import { StyleSummary } from "./facts.js" */

/** @param {Element} element */
export function isBareAnchor(element) {
  return element.localName === "a" && !element.hasAttribute("href") && !element.hasAttribute("role");
}

/**
 * Whether an element within one that has a pointer cursor asks for that cursor itself.
 * @param {Element} element
 */
export function hasOwnPointer(element) {
  if (element instanceof HTMLTableCellElement || !(element instanceof HTMLElement || element instanceof SVGSVGElement))
    return false;
  return element.style.cursor === "pointer" || (pointerRules !== null && element.matches(pointerRules.own));
}

/**
 * @param {Element} element
 * @param {StyleSummary} computed
 * @param {StyleSummary} outer
 * @returns {Clickable | null}
 */
export function clickability(element, computed, outer) {
  const kinds = listenerKinds.get(element) ?? 0;
  if (isSortableItem(element) || isResizer(element, computed, outer)) return "draggable";
  const pointer =
    (computed.cursor !== outer.cursor && /^(pointer|grab|move)$/.test(computed.cursor)) ||
    pointerRules?.onHover.has(element);
  if (kinds & PRESS_LISTENER && element.firstElementChild) noteDelegation(element);
  if (delegated.has(element) && !kinds && !pointer && !element.hasAttributes()) return "listener";
  if (!kinds && !pointer && !element.hasAttributes() && element.localName !== "label") return null;
  if (element === document.body || element === document.documentElement) return null;
  if (element instanceof HTMLLabelElement && element.control) {
    // A label matters only when its control is missing from the accessibility tree, and a person could click it.
    const { width, height } = element.getBoundingClientRect();
    if (width === 1 && height === 1) return null;
    return isShown(element.control) && !closestDeep(element.control, "[aria-hidden=true]") ? null : "label";
  }
  const inline = (/** @type {string[]} */ ...types) => types.some((type) => element.hasAttribute(`on${type}`));
  if (element.getAttribute("draggable") === "true") return "draggable";
  if (kinds & DROP_LISTENER || inline("drop", "dragover")) return "drop_zone";
  if (element.ariaHasPopup !== null && element.ariaExpanded !== null) return "declared";
  const listens =
    kinds & PRESS_LISTENER ||
    delegated.has(element) ||
    inline("click", "dblclick", "mousedown", "mouseup", "pointerdown");
  // One that has only a name or an id is a place to link to.
  const isLink = () =>
    listens ||
    pointer ||
    computed.cursor === "pointer" ||
    element.getAttributeNames().some((name) => name.startsWith("data-"));
  if (isBareAnchor(element) && isLink()) return "anchor";
  if (
    pointer &&
    /^(grab|move)$/.test(computed.cursor) &&
    !(kinds & PRESS_LISTENER) &&
    !inline("click", "mousedown", "pointerdown")
  )
    return "draggable";
  if (listens) return "listener";
  if (isPictureOfBox(element)) return null;
  if (pointer || (computed.cursor === "pointer" && hasOwnPointer(element))) return "pointer";
  // Skip the empty tab stops that a focus trap puts at each end.
  const isStop = Number(element.getAttribute("tabindex") ?? -1) >= 0;
  return isStop && (element.hasChildNodes() || element.clientHeight > 1) ? "tabindex" : null;
}

/**
 * Whether an element is the edge by which a column or a pane is resized.
 * @param {Element} element
 * @param {StyleSummary} computed
 * @param {StyleSummary} outer
 */
export function isResizer(element, { cursor }, outer) {
  return (
    (cursor !== outer.cursor && cursor.endsWith("-resize") && !element.textContent?.trim()) ||
    (element.role === "separator" && element.hasAttribute("tabindex"))
  );
}

/**
 * Whether an element only draws the native checkbox or radio button that lies, transparent, over it.
 * @param {Element} element
 */
function isPictureOfBox(element) {
  const input = element.previousElementSibling;
  if (!input?.matches("input[type=checkbox],input[type=radio]") || element.textContent?.trim() || !isShown(input))
    return false;
  const [own, over] = [element.getBoundingClientRect(), input.getBoundingClientRect()];
  const [x, y] = [own.left + own.width / 2, own.top + own.height / 2];
  return over.left <= x && x <= over.right && over.top <= y && y <= over.bottom;
}

/**
 * Sortable lists put their press and drop listeners on the parent, and set `draggable` on an item only on press.
 * @param {Element} element
 */
function isSortableItem(element) {
  if (!element.parentElement || listenerKinds.get(element.parentElement) !== (PRESS_LISTENER | DROP_LISTENER))
    return false;
  const like = (/** @type {Element | null} */ other) =>
    other?.localName === element.localName && other.classList[0] === element.classList[0];
  return element.localName === "li" || like(element.previousElementSibling) || like(element.nextElementSibling);
}

/**
 * @param {Element} label
 * @returns {ElementFacts}
 */
export function labelFacts(label) {
  const input = /** @type {HTMLLabelElement} */ (label).control;
  if (!(input instanceof HTMLInputElement)) return {};
  const facts = inputFacts(input, getComputedStyle(input));
  return /^(checkbox|radio)$/.test(input.type) ? { ...facts, checked: input.checked } : facts;
}
