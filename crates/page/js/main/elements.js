// Reports what a MutationObserver cannot see: listeners, new shadow roots, and ARIA set through ElementInternals.

const PRESSES = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"];
const DROPS = ["drop", "dragover"];
/** These are controls with or without a listener, and a long table has thousands of them. */
const NATIVE = /^(button|input|select|textarea)$/;

/** @type {WeakMap<Element, Map<string, Set<unknown>>>} */
const listeners = new WeakMap();

/**
 * @param {unknown} target
 * @param {string} type
 * @param {unknown} listener
 * @param {boolean} present
 */
function onListenerChange(target, type, listener, present) {
  if (!(PRESSES.includes(type) || DROPS.includes(type))) return;
  if (!(target instanceof Element) || NATIVE.test(target.localName)) return;
  const byType = listeners.get(target) ?? new Map();
  const ofType = byType.get(type) ?? new Set();
  listeners.set(target, byType.set(type, ofType));
  if (present) ofType.add(listener);
  else ofType.delete(listener);
  const hasListener = (/** @type {string[]} */ types) => Number(types.some((each) => byType.get(each)?.size));
  // A framework's root listens for every kind of event on behalf of what is inside it.
  const delegates = byType.size > PRESSES.length;
  notifyIsolatedWorld("listeners", target, delegates ? 0 : hasListener(PRESSES) | (hasListener(DROPS) << 1));
}

after(EventTarget.prototype, "addEventListener", (self, [type, listener]) => onListenerChange(self, type, listener, true));
after(EventTarget.prototype, "removeEventListener", (self, [type, listener]) => {
  onListenerChange(self, type, listener, false);
});
for (const { prototype } of [HTMLElement, SVGElement]) {
  for (const type of [...PRESSES, ...DROPS]) {
    afterAccess("set", prototype, `on${type}`, (self, [handler]) => onListenerChange(self, type, "property", Boolean(handler)));
  }
}

after(Element.prototype, "attachShadow", (_, __, root) => notifyIsolatedWorld("shadow", root));

const internals = window.ElementInternals?.prototype ?? {};
for (const name of Object.getOwnPropertyNames(internals)) afterAccess("set", internals, name, () => notifyIsolatedWorld("internals", null));
after(internals, "setValidity", () => notifyIsolatedWorld("internals", null));
// This getter is the page's only way to a closed declarative shadow root.
afterAccess("get", internals, "shadowRoot", (_, __, root) => root && notifyIsolatedWorld("shadow", root));
