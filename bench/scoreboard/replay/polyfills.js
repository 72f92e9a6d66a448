// The iterator helpers that Chrome has, and Node.js lacks before version 22. These are eager, which a replay can afford.

const prototype = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

/** @type {Record<string, (items: any[], argument: any) => unknown>} */
const HELPERS = {
  take: (items, count) => items.slice(0, count).values(),
  filter: (items, test) => items.filter(test).values(),
  find: (items, test) => items.find(test),
  some: (items, test) => items.some(test),
  toArray: (items) => items,
};

for (const [name, helper] of Object.entries(HELPERS)) {
  prototype[name] ??= function (/** @type {unknown} */ argument) {
    return helper([...this], argument);
  };
}

// Without a canvas, only colours in `rgb()` are understood.
Object.assign(globalThis, {
  OffscreenCanvas: class {
    getContext() {
      return null;
    }
  },
});
