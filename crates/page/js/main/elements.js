// Reports what a MutationObserver cannot see: listeners, new shadow roots, and ARIA set through ElementInternals.

import { answer, notifyIsolatedWorld } from "./bridge.js";
import { OwnMap, OwnSet, OwnWeakMap, builtIn, exec, indexOf, isPrototypeFor, listOf, sourceOf } from "./builtins.js";
import { after, afterAccess } from "./wrappers.js";

const PRESSES = new OwnSet(["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"]);
const DROPS = new OwnSet(["drop", "dragover"]);
/** These are controls with or without a listener, and a long table has thousands of them. */
const NATIVE = new OwnSet(["button", "input", "select", "textarea"]);

const { prototype: ELEMENT } = Element;
const localNameOf = builtIn(ELEMENT, "localName");
const bodyOf = builtIn(Document.prototype, "body");

/** @type {WeakMap<Element, Map<string, Set<unknown>>>} */
const listeners = new OwnWeakMap();

/** How a delegated listener finds the element that was meant. With `!` before it, it looks for a click elsewhere. */
const DELEGATION = /(!?)[\w$]*\.target\??\.(?:closest|matches)\(["'`]([^"'`$]{1,100})["'`]\)/g;
const MAX_DELEGATED_SELECTORS = 100;
/** @type {WeakMap<object, Set<string>>} */
const delegatedSelectors = new OwnWeakMap();
const [page, ownWindow] = [document, window];

/**
 * @param {object} owner
 * @param {unknown} listener
 */
function noteDelegatedSelectors(owner, listener) {
  if (typeof listener !== "function") return;
  const source = sourceOf(listener);
  const selectors = delegatedSelectors.get(owner) ?? new OwnSet();
  const before = selectors.size;
  DELEGATION.lastIndex = 0;
  for (
    let found;
    indexOf(source, ".target") >= 0 && selectors.size < MAX_DELEGATED_SELECTORS && (found = exec(DELEGATION, source));
  ) {
    if (!found[1]) selectors.add(found[2]);
  }
  if (selectors.size === before) return;
  delegatedSelectors.set(owner, selectors);
  notifyIsolatedWorld("internals", null);
}

answer("delegates", (node) => listOf(delegatedSelectors.get(node) ?? new OwnSet()));

/**
 * @param {any} target
 * @param {string} type
 * @param {unknown} listener
 * @param {boolean} present
 */
function onListenerChange(target, type, listener, present) {
  if (!(PRESSES.has(type) || DROPS.has(type))) return;
  if (present && target && (type === "click" || type === "dblclick")) {
    noteDelegatedSelectors(target === ownWindow || target === bodyOf(page) ? page : target, listener);
  }
  if (!isPrototypeFor(ELEMENT, target) || NATIVE.has(localNameOf(target))) return;
  /** @type {Map<string, Set<unknown>>} */
  const byType = listeners.get(target) ?? new OwnMap();
  const ofType = byType.get(type) ?? new OwnSet();
  listeners.set(target, byType.set(type, ofType));
  if (present) ofType.add(listener);
  else ofType.delete(listener);
  let kinds = 0;
  byType.forEach((held, each) => {
    if (held.size) kinds |= PRESSES.has(each) ? 1 : 2;
  });
  // A framework's root listens for every kind of event on behalf of what is inside it.
  const delegates = byType.size > PRESSES.size;
  notifyIsolatedWorld("listeners", target, delegates ? 0 : kinds);
}

after(EventTarget.prototype, "addEventListener", (self, args) => onListenerChange(self, args[0], args[1], true));
after(EventTarget.prototype, "removeEventListener", (self, args) => onListenerChange(self, args[0], args[1], false));
for (const { prototype } of [HTMLElement, SVGElement]) {
  for (const type of [...PRESSES, ...DROPS]) {
    afterAccess("set", prototype, `on${type}`, (self, args) => onListenerChange(self, type, "property", !!args[0]));
  }
}

after(ELEMENT, "attachShadow", (_, __, root) => notifyIsolatedWorld("shadow", root));

const internals = window.ElementInternals?.prototype ?? {};
for (const name of Object.getOwnPropertyNames(internals))
  afterAccess("set", internals, name, () => notifyIsolatedWorld("internals", null));
after(internals, "setValidity", () => notifyIsolatedWorld("internals", null));
// This getter is the page's only way to a closed declarative shadow root.
afterAccess("get", internals, "shadowRoot", (_, __, root) => root && notifyIsolatedWorld("shadow", root));
