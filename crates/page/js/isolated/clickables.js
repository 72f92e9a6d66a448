// Detects elements that can be clicked or dragged although they have no interactive role.

/**
 * @param {Element} element
 * @param {StyleSummary} computed
 * @param {StyleSummary} outer
 * @returns {Clickable | null}
 */
function clickability(element, computed, outer) {
  const kinds = listenerKinds.get(element) ?? 0;
  if (isSortableItem(element)) return "draggable";
  const pointer = computed.cursor !== outer.cursor && /^(pointer|grab|move)$/.test(computed.cursor);
  if (!kinds && !pointer && !element.hasAttributes() && element.localName !== "label") return null;
  if (element === document.body || element === document.documentElement) return null;
  if (element instanceof HTMLLabelElement && element.control) {
    // A label matters only when its control is missing from the accessibility tree.
    return isShown(element.control) && !closestDeep(element.control, "[aria-hidden=true]") ? null : "label";
  }
  const inline = (/** @type {string[]} */ ...types) => types.some((type) => element.hasAttribute(`on${type}`));
  if (element.getAttribute("draggable") === "true") return "draggable";
  if (kinds & DROP_LISTENER || inline("drop", "dragover")) return "drop_zone";
  if (element.ariaHasPopup !== null && element.ariaExpanded !== null) return "declared";
  if (kinds & PRESS_LISTENER || inline("click", "dblclick", "mousedown", "mouseup", "pointerdown")) return "listener";
  if (pointer) return computed.cursor === "pointer" ? "pointer" : "draggable";
  // Skip the empty tab stops that a focus trap puts at each end.
  const isStop = Number(element.getAttribute("tabindex") ?? -1) >= 0;
  return isStop && (element.hasChildNodes() || element.clientHeight > 1) ? "tabindex" : null;
}

/**
 * Sortable lists put their press and drop listeners on the parent, and set `draggable` on an item only on press.
 * @param {Element} element
 */
function isSortableItem(element) {
  if (!element.parentElement || listenerKinds.get(element.parentElement) !== (PRESS_LISTENER | DROP_LISTENER)) return false;
  const like = (/** @type {Element | null} */ other) => other?.localName === element.localName && other.classList[0] === element.classList[0];
  return element.localName === "li" || like(element.previousElementSibling) || like(element.nextElementSibling);
}

/**
 * @param {Element} label
 * @returns {ElementFacts}
 */
function labelFacts(label) {
  const input = /** @type {HTMLLabelElement} */ (label).control;
  if (!(input instanceof HTMLInputElement)) return {};
  const facts = inputFacts(input, getComputedStyle(input));
  return /^(checkbox|radio)$/.test(input.type) ? { ...facts, checked: input.checked } : facts;
}
