// What a person at the live page cannot do with input events alone.

import { focusedElement } from "../record/dom.js";
import { paste, selectOption } from "./fields.js";

const MAX_OPTIONS = 2000;

/** @returns {boolean} Whether the focus is in this document itself, and not in one of its frames. */
export function holdsFocus() {
  return document.hasFocus() && !focusedElement()?.matches("iframe, frame");
}

/**
 * Fields that spread a code over several boxes listen for this event.
 * @param {string} text
 * @returns {boolean} Whether the page has taken the text.
 */
export function offerPaste(text) {
  const element = focusedElement();
  return element !== null && paste(element, text);
}

/**
 * Chrome draws the list of a `select` in a window of its own, which no picture of the page has.
 * @returns {ListedOption[] | null} The options of the one that is open.
 */
export function openOptions() {
  const select = focusedElement();
  if (!(select instanceof HTMLSelectElement) || !select.matches(":open")) return null;
  if (getComputedStyle(select).appearance === "base-select") return null;
  return [...select.options].slice(0, MAX_OPTIONS).map((option) => ({
    label: option.label,
    selected: option.selected,
    disabled: option.matches(":disabled") || Boolean(option.hidden),
  }));
}

/** @param {number} index */
export function chooseOption(index) {
  const select = focusedElement();
  if (select instanceof HTMLSelectElement && index !== select.selectedIndex) selectOption(select, index);
}
