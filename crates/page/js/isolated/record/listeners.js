// What says that an element reacts to the pointer: its listeners, those around it that look for it, and style rules.

import { askMainWorld } from "./bridge.js";
import { DIALOGS } from "./dom.js";
import { PointerRules } from "./rules.js";

export const PRESS_LISTENER = 1;
export const DROP_LISTENER = 2;
/** @type {WeakMap<Element, number>} */
export const listenerKinds = new WeakMap();
/** Attributes by which frameworks and delegated listeners know what a click should do. */
const ACTION_ATTRIBUTES = String.raw`[data-action]:not([data-action*="->"]),[data-action*="click->"],[data-click],[data-onclick],[data-href],[data-route],[data-navigate],[data-toggle],[data-bs-toggle],[ng-click],[phx-click],[wire\:click],[hx-get]:not([hx-trigger],form),[hx-post]:not([hx-trigger],form)`;
/** @type {PointerRules | null} */
export let pointerRules = null;
/** @type {WeakSet<Element>} What the delegated listeners look for, in the latest scan. */
export let delegated = new WeakSet();

/** Starts a scan. */
export function readClickEvidence() {
  pointerRules = new PointerRules();
  delegated = new WeakSet(document.querySelectorAll(ACTION_ATTRIBUTES));
  noteDelegation(document);
}

/** @param {Document | Element} owner one that has a listener */
export function noteDelegation(owner) {
  const selectors = askMainWorld("delegates", owner);
  if (!selectors?.length) return;
  // `:is` drops a selector that is not valid.
  for (const element of owner.querySelectorAll(`:is(${selectors.join()})`))
    if (!element.matches(`${DIALOGS},form`)) delegated.add(element);
}

/** @param {Element} element */
export function hasPressHandler(element) {
  return (
    Boolean((listenerKinds.get(element) ?? 0) & PRESS_LISTENER) ||
    element.matches("[onclick],[onmousedown],[onmouseup],[onpointerdown]")
  );
}
