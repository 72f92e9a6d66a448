// The built-ins that the other files use, taken before the page can replace, shadow or extend them.
//
// Once the page runs, code in this folder must use no global, no method of a built-in prototype and no iteration
// (spread, array destructuring, `for…of`) other than through these. ESLint checks the globals.

/** @type {any} */
const globals = window;
const { apply, construct, defineProperty, getOwnPropertyDescriptor, ownKeys, setPrototypeOf } = Reflect;
const { abs, floor, max, min } = Math;
const { bind, call } = Function.prototype;

/**
 * @param {any} owner
 * @param {string} name
 * @returns {(self: any, ...args: any[]) => any} The method or getter, as a function that takes its receiver first.
 */
function builtIn(owner, name) {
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

const OwnMap = privateCopy(Map);
const OwnSet = privateCopy(Set);
const OwnWeakMap = privateCopy(WeakMap);

const push = builtIn(Array.prototype, "push");
const slice = builtIn(String.prototype, "slice");
const trim = builtIn(String.prototype, "trim");
const indexOf = builtIn(String.prototype, "indexOf");
const exec = builtIn(RegExp.prototype, "exec");
const sourceOf = builtIn(Function.prototype, "toString");
const isPrototypeFor = builtIn(Object.prototype, "isPrototypeOf");
const then = builtIn(Promise.prototype, "then");
const listen = builtIn(EventTarget.prototype, "addEventListener");
const dispatch = builtIn(EventTarget.prototype, "dispatchEvent");

const { CustomEvent: NativeCustomEvent, FocusEvent: NativeFocusEvent, Proxy: NativeProxy, performance: bus } = window;
const now = bus.now.bind(bus);
const microtask = window.queueMicrotask.bind(window);

/**
 * @template {object} T
 * @param {T} options
 * @returns {T} The same object, without what the page has added to `Object.prototype`.
 */
function bare(options) {
  setPrototypeOf(options, null);
  return options;
}

/**
 * @template T
 * @param {Set<T> | Map<unknown, T>} collection
 * @returns {T[]}
 */
function listOf(collection) {
  /** @type {T[]} */
  const list = [];
  collection.forEach((/** @type {T} */ item) => push(list, item));
  return list;
}
