// Wraps built-ins so that they look and behave as before. Nothing that goes wrong in a hook reaches the page.

import {
  NativeProxy,
  OwnWeakMap,
  apply,
  bare,
  construct,
  defineProperty,
  getOwnPropertyDescriptor,
  globals,
  setPrototypeOf,
  sourceOf,
  then,
} from "./builtins.js";

/** @typedef {(self: any, args: any[], result: any) => void} Hook */

/** @type {WeakMap<Function, Function>} The class that each of our proxies stands for. */
const originalClasses = new OwnWeakMap();

/**
 * @param {Function} original
 * @param {(original: Function, self: any, args: any[]) => unknown} around
 * @returns {Function} A method, since that has no `prototype` and is no constructor, and is quicker than a proxy.
 */
function standIn(original, around) {
  const { wrapper } = {
    /** @param {unknown[]} args */
    wrapper(...args) {
      return around(original, this, args);
    },
  };
  defineProperty(wrapper, "length", { value: original.length });
  defineProperty(wrapper, "name", { value: original.name });
  return wrapper;
}

/**
 * Replaces a method. `around` must not throw, other than by calling the original.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => unknown} around
 */
export function wrap(owner, name, around) {
  if (typeof owner?.[name] === "function") owner[name] = standIn(owner[name], around);
}

/**
 * Runs `hook` once a method has returned.
 * @param {any} owner
 * @param {string} name
 * @param {Hook} hook
 * @param {number} [textAt] an argument that the hook needs as text; the page's `toString` must still run only once
 */
export function after(owner, name, hook, textAt = -1) {
  wrap(owner, name, (original, self, args) => {
    if (textAt >= 0 && textAt < args.length && typeof args[textAt] === "object") args[textAt] = `${args[textAt]}`;
    const result = apply(original, self, args);
    try {
      hook(self, args, result);
    } catch {
      // The page still gets the method's result.
    }
    return result;
  });
}

/**
 * Runs `hook` once a property has been read or set.
 * @param {"get" | "set"} access
 * @param {any} owner
 * @param {string} name
 * @param {Hook} hook
 */
export function afterAccess(access, owner, name, hook) {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name);
  if (!descriptor?.[access]) return;
  after(descriptor, access, hook);
  defineProperty(owner, name, descriptor);
}

/**
 * Runs `hook` on each new instance of a global class.
 * @param {string} name
 * @param {(made: any, args: any[]) => void} hook
 * @param {(args: any[]) => void} [check] runs first, and may throw to prevent the construction
 */
export function afterNew(name, hook, check) {
  const original = globals[name];
  if (!original) return;
  /** @type {ProxyHandler<any>} */
  const traps = {
    construct(target, args, derived) {
      check?.(args);
      const made = construct(target, args, derived === proxy ? target : derived);
      quietly(() => hook(made, args));
      return made;
    },
  };
  const proxy = new NativeProxy(original, bare(traps));
  originalClasses.set(proxy, originalClasses.get(original) ?? original);
  globals[name] = original.prototype.constructor = proxy;
}

/**
 * @template T
 * @param {() => T} work
 * @returns {T | undefined}
 */
export function quietly(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

// Libraries read a function's text to choose between it and a polyfill. A wrapper is known by its source, so that
// one from another frame is too.
const WRAPPER_SOURCE = sourceOf(standIn(sourceOf, () => {}));
wrap(Function.prototype, "toString", (original, self, args) => {
  const source = apply(original, originalClasses.get(self) ?? self, args);
  return source === WRAPPER_SOURCE ? `function ${self.name}() { [native code] }` : source;
});

/** @type {WeakMap<object, Promise<unknown>>} For a promise that only we have reacted to: the result of our reaction. */
const unclaimed = new OwnWeakMap();
const { prototype: PROMISE } = Promise;
// `then` and `await` both read a promise's `constructor`, which is the only sign that the page has reacted to it.
const UNCLAIMED_PROMISE = Object.create(PROMISE, {
  constructor: {
    get() {
      const ours = unclaimed.get(this);
      if (ours && unclaimed.delete(this)) {
        setPrototypeOf(this, PROMISE);
        quietly(() => then(ours, undefined, () => {}));
      }
      return PROMISE.constructor;
    },
  },
});

/**
 * Runs `hook` just before the page's own reactions to a promise. The page keeps the same promise, since a derived one
 * would settle a turn later. Our reaction marks it as handled, so ours passes a rejection on until the page has one.
 * @param {Promise<unknown>} promise
 * @param {(value?: any) => void} hook gets no value after a rejection
 */
export function onSettled(promise, hook) {
  const fulfilled = (/** @type {unknown} */ value) => void quietly(() => hook(value));
  const rejected = (/** @type {unknown} */ reason) => {
    quietly(hook);
    throw reason;
  };
  unclaimed.set(promise, then(promise, fulfilled, rejected));
  setPrototypeOf(promise, UNCLAIMED_PROMISE);
}
