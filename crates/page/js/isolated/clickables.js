// Tells why an element that is no control can be clicked or dragged all the same.

/**
 * @param {Element} element
 * @param {Look} look
 * @param {Look} outer
 * @returns {string | null}
 */
function clickability(element, look, outer) {
  const hears = listening.get(element) ?? 0;
  if (isSortableItem(element)) return "draggable";
  const pointer = look.cursor !== outer.cursor && /^(pointer|grab|move)$/.test(look.cursor);
  if (!hears && !pointer && !element.hasAttributes() && element.localName !== "label") return null;
  if (element === document.body || element === document.documentElement) return null;
  if (element instanceof HTMLLabelElement && element.control) {
    // A label of a control that the tree shows adds nothing to it.
    return isShown(element.control) && !nearest(element.control, "[aria-hidden=true]") ? null : "label";
  }
  const inline = (/** @type {string[]} */ ...types) => types.some((type) => element.hasAttribute(`on${type}`));
  if (element.getAttribute("draggable") === "true") return "draggable";
  if (hears & HEARS_DROP || inline("drop", "dragover")) return "drop_zone";
  if (element.ariaHasPopup !== null && element.ariaExpanded !== null) return "declared";
  if (hears & HEARS_PRESS || inline("click", "dblclick", "mousedown", "mouseup", "pointerdown")) return "listener";
  if (pointer) return look.cursor === "pointer" ? "pointer" : "draggable";
  // A focus trap has an empty stop at each end.
  const isStop = Number(element.getAttribute("tabindex") ?? -1) >= 0;
  return isStop && (element.hasChildNodes() || element.clientHeight > 1) ? "tabindex" : null;
}

/**
 * A sortable list hears presses and drops itself, and makes an item draggable only once it is pressed.
 * @param {Element} element
 */
function isSortableItem(element) {
  if (!element.parentElement || listening.get(element.parentElement) !== (HEARS_PRESS | HEARS_DROP)) return false;
  const like = (/** @type {Element | null} */ other) => other?.localName === element.localName && other.classList[0] === element.classList[0];
  return element.localName === "li" || like(element.previousElementSibling) || like(element.nextElementSibling);
}

/**
 * @param {Element} label
 * @returns {Facts}
 */
function labelFacts(label) {
  const input = /** @type {HTMLLabelElement} */ (label).control;
  if (!(input instanceof HTMLInputElement)) return {};
  const facts = inputFacts(input, getComputedStyle(input));
  return /^(checkbox|radio)$/.test(input.type) ? { ...facts, checked: input.checked } : facts;
}
