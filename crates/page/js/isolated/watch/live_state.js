// The state that no attribute reflects, and that a MutationObserver therefore misses.

import { askEditor } from "../interpret/editors.js";
import { isUserInvalid } from "../interpret/inputs.js";
import { askMainWorld } from "../record/bridge.js";

/** @import { Editor } from "../interpret/editors.js" */

/** @type {Map<Element, Editor>} Those of the last scan, by outermost element. Their text can change where no line is drawn. */
export const scannedEditors = new Map();

/**
 * @param {Element} element
 * @returns {string}
 */
export function liveState(element) {
  if (scannedEditors.has(element)) return askEditor(/** @type {Editor} */ (scannedEditors.get(element)))?.text ?? "";
  if (element instanceof HTMLInputElement) {
    const { value, checked, indeterminate, validity } = element;
    return `${value}|${checked}|${indeterminate}|${validity.valid}|${validity.badInput}|${isUserInvalid(element)}`;
  }
  if (element instanceof HTMLTextAreaElement)
    return `${element.value}|${element.validity.valid}|${isUserInvalid(element)}`;
  if (element instanceof HTMLSelectElement) {
    const open = CSS.supports("selector(:open)") && element.matches(":open");
    return `${[...element.selectedOptions].map((option) => option.index)}|${element.validity.valid}|${open}|${isUserInvalid(element)}`;
  }
  if (element instanceof HTMLMediaElement) {
    return `${element.currentTime}|${element.paused}|${element.muted}|${element.volume}|${element.readyState}`;
  }
  if (element instanceof HTMLCanvasElement) return JSON.stringify(askMainWorld("drawing", element));
  return element instanceof HTMLImageElement ? `${element.complete}|${element.naturalWidth}` : "";
}

/**
 * The text of a canvas or an editor is only in the facts, so it does not invalidate the tree.
 * @param {Element} element
 */
export function hasStateInTree(element) {
  return !(element instanceof HTMLCanvasElement || scannedEditors.has(element));
}

/** @returns {string} The document-level state that affects the whole tree. */
export function documentState() {
  return [location.href, document.title, document.designMode, !document.fullscreenElement].join();
}
