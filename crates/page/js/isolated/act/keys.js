// Keys and copies that are sent by script, to read an editor without disturbing the page.

import { containsDeep, focusedElement } from "../record/dom.js";

/**
 * @param {Element} input
 * @param {KeyboardEventInit} key
 * @returns {boolean} Whether the editor acted on it.
 */
export function sendKey(input, key) {
  const init = { ...key, bubbles: true, cancelable: true, composed: true };
  const isHandled = !input.dispatchEvent(new KeyboardEvent("keydown", init));
  input.dispatchEvent(new KeyboardEvent("keyup", init));
  return isHandled;
}

/**
 * @param {Element} input
 * @returns {string | null} What the editor would put on the clipboard, which is not touched.
 */
export function copyFrom(input) {
  const clipboardData = new DataTransfer();
  input.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return clipboardData.types.includes("text/plain") ? clipboardData.getData("text/plain") : null;
}

/** @param {Element} element */
export function hasFocus(element) {
  return containsDeep(element, focusedElement());
}
