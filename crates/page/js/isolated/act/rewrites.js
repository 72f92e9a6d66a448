// Notices a value that the page rewrites as its field is left, as when `25` is clamped to `10`. The click or the Enter
// that leaves the field would otherwise send a value that nobody has seen.

import { isSecret } from "../interpret/inputs.js";
import { ancestry, closestDeep } from "../record/dom.js";

const BUTTON = "button,input:is([type=submit],[type=button],[type=image]),[role=button]";
/** A button in one of these picks a value for the field, which then need not keep its text. */
const PICKER = "[role=listbox],[role=menu],[role=grid]";

/** @type {HTMLInputElement | HTMLTextAreaElement | null} The field that was last typed in, until it is left. */
let edited = null;
/** @type {{field: HTMLInputElement | HTMLTextAreaElement, value: string} | null} As it was before the page's handlers ran. */
let left = null;

/** @param {Event} event A trusted one. */
export function followEdits(event) {
  const field = event.composedPath()[0];
  if (event.type === "pointerdown" || event.type === "keydown") left = null;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  if (event.type === "input") edited = isSecret(field) ? null : field;
  if ((event.type === "change" || event.type === "blur") && field === edited) {
    [left, edited] = [{ field, value: field.value }, null];
  }
}

/**
 * @param {Event} event
 * @returns {[string, string] | null} The value before and after, if this event would send a rewritten one.
 */
export function rewriteBefore(event) {
  const target = event.composedPath()[0];
  if (!left || !(target instanceof Element)) return null;
  const sends =
    event.type === "submit" || (event.type === "click" && closestDeep(target, BUTTON) && !closestDeep(target, PICKER));
  const { field, value } = left;
  if (!sends || !value || field.value === value || !field.isConnected) return null;
  left = null;
  const isToken =
    !field.value &&
    ancestry(field)
      .slice(1, 4)
      .some((box) => box.textContent?.includes(value));
  return isToken ? null : [value, field.value];
}
