// The built-ins that the other files use, taken before the page can replace, shadow or extend them.
//
// Once the page runs, code in this folder must use no global, no method of a built-in prototype and no iteration
// (spread, array destructuring, `for…of`) other than through these. ESLint checks the globals.

/** @type {any} */
export const globals = window;
export const { apply, construct, defineProperty, getOwnPropertyDescriptor, ownKeys, setPrototypeOf } = Reflect;
export const { abs, floor, max, min } = Math;
const { bind, call } = Function.prototype;

/**
 * @param {any} owner
 * @param {string} name
 * @returns {(self: any, ...args: any[]) => any} The method or getter, as a function that takes its receiver first.
 */
export function builtIn(owner, name) {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name);
  return apply(bind, call, [descriptor?.get ?? descriptor?.value]);
}

/**
 * @template {new () => object} Class
 * @param {Class} Collection
 * @returns {Class} A subclass with its own copy of each method.
 */
function privateCopy(Collection) {
  const Copy = class extends /** @type {any} */ (Collection) {};
  for (const key of ownKeys(Collection.prototype)) {
    defineProperty(Copy.prototype, key, getOwnPropertyDescriptor(Collection.prototype, key) ?? {});
  }
  return /** @type {any} */ (Copy);
}

export const OwnMap = privateCopy(Map);
export const OwnSet = privateCopy(Set);
export const OwnWeakMap = privateCopy(WeakMap);

export const push = builtIn(Array.prototype, "push");
export const slice = builtIn(String.prototype, "slice");
export const trim = builtIn(String.prototype, "trim");
export const indexOf = builtIn(String.prototype, "indexOf");
export const exec = builtIn(RegExp.prototype, "exec");
export const sourceOf = builtIn(Function.prototype, "toString");
export const isPrototypeFor = builtIn(Object.prototype, "isPrototypeOf");
export const then = builtIn(Promise.prototype, "then");
export const listen = builtIn(EventTarget.prototype, "addEventListener");
export const dispatch = builtIn(EventTarget.prototype, "dispatchEvent");

export const {
  CustomEvent: NativeCustomEvent,
  FocusEvent: NativeFocusEvent,
  Proxy: NativeProxy,
  performance: bus,
} = window;
export const now = bus.now.bind(bus);
export const microtask = window.queueMicrotask.bind(window);

/**
 * @template {object} T
 * @param {T} options
 * @returns {T} The same object, without what the page has added to `Object.prototype`.
 */
export function bare(options) {
  setPrototypeOf(options, null);
  return options;
}

/**
 * @template T
 * @param {Set<T> | Map<unknown, T>} collection
 * @returns {T[]}
 */
export function listOf(collection) {
  /** @type {T[]} */
  const list = [];
  collection.forEach((/** @type {T} */ item) => push(list, item));
  return list;
}
