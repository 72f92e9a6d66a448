// The page's side of the bridge to our own world, and the tools for wrapping built-ins.
//
// Only what cannot be seen from an isolated world is watched here: timers, requests, listeners and drawing. The
// worlds share no objects but do share events. `performance` carries them, because `document.open` strips the
// window of its listeners, and because a target outside the DOM leaves `relatedTarget` unmasked by shadow roots.

const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
const { stringify } = JSON;
const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
const { CustomEvent: Custom, FocusEvent: Carrier, performance: bus } = window;
const now = bus.now.bind(bus);

/**
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: any) => void} listener
 */
function on(target, type, listener) {
  apply(listen, target, [type, listener, { capture: true, passive: true }]);
}

/**
 * Tells our world about a node.
 * @param {string} topic
 * @param {EventTarget | null} node
 * @param {number} [detail]
 */
function tell(topic, node, detail = 0) {
  apply(dispatch, bus, [new Carrier(CHANNEL + topic, { relatedTarget: node, detail })]);
}

/**
 * Answers a question from our world.
 * @param {string} topic
 * @param {(node: any) => unknown} reply
 */
function answer(topic, reply) {
  on(bus, CHANNEL + topic, (event) => {
    const detail = stringify(reply(event.relatedTarget) ?? null);
    apply(dispatch, bus, [new Custom(CHANNEL + "answer", { detail })]);
  });
}

/**
 * Replaces a method. A proxy keeps its name and length, which libraries look at.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => unknown} around
 */
function wrap(owner, name, around) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply: around });
}

/**
 * Runs `note` once a method has returned. Our own failure must never become the page's.
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, args: any[], result: any) => void} note
 */
function after(owner, name, note) {
  wrap(owner, name, (original, self, args) => {
    const result = apply(original, self, args);
    try {
      note(self, args, result);
    } catch {
      // The page gets its result all the same.
    }
    return result;
  });
}

/**
 * Runs `note` once a property has been read or set.
 * @param {"get" | "set"} access
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, args: any[], result: any) => void} note
 */
function afterAccess(access, owner, name, note) {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name);
  if (!descriptor?.[access]) return;
  after(descriptor, access, note);
  defineProperty(owner, name, descriptor);
}

/**
 * Runs `note` on each new instance of a global class.
 * @param {string} name
 * @param {(made: any) => void} note
 * @param {(args: any[]) => void} [check] may throw, to refuse
 */
function afterNew(name, note, check) {
  const globals = /** @type {any} */ (window);
  const original = globals[name];
  if (!original) return;
  globals[name] = original.prototype.constructor = new Proxy(original, {
    construct(target, args, derived) {
      check?.(args);
      const made = construct(target, args, derived);
      note(made);
      return made;
    },
  });
}
