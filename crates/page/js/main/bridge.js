// The main world's end of the event bridge to the isolated world, and helpers that wrap built-ins.
//
// Only what cannot be seen from an isolated world is watched here: timers, requests, listeners and drawing. The
// worlds share no objects but do share events. `performance` carries them, because `document.open` strips the
// window of its listeners, and because a target outside the DOM leaves `relatedTarget` unmasked by shadow roots.

const { apply, construct, defineProperty, getOwnPropertyDescriptor } = Reflect;
const { stringify } = JSON;
const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
const { CustomEvent: NativeCustomEvent, FocusEvent: NativeFocusEvent, performance: bus } = window;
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
 * Notifies the isolated world about a node.
 * @param {MainWorldNotice} topic
 * @param {EventTarget | null} node
 * @param {number} [detail]
 */
function notifyIsolatedWorld(topic, node, detail = 0) {
  apply(dispatch, bus, [new NativeFocusEvent(CHANNEL + topic, { relatedTarget: node, detail })]);
}

/**
 * Registers the handler for a query from the isolated world.
 * @template {keyof MainWorldAnswers} Topic
 * @param {Topic} topic
 * @param {(node: any) => MainWorldAnswers[Topic] | null | undefined} reply
 */
function answer(topic, reply) {
  on(bus, CHANNEL + topic, (event) => {
    const detail = stringify(reply(event.relatedTarget) ?? null);
    apply(dispatch, bus, [new NativeCustomEvent(CHANNEL + "answer", { detail })]);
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
 * Runs `hook` once a method has returned. An exception in it must not reach the page.
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, args: any[], result: any) => void} hook
 */
function after(owner, name, hook) {
  wrap(owner, name, (original, self, args) => {
    const result = apply(original, self, args);
    try {
      hook(self, args, result);
    } catch {
      // Ignored: the page still gets the method's result.
    }
    return result;
  });
}

/**
 * Runs `hook` once a property has been read or set.
 * @param {"get" | "set"} access
 * @param {any} owner
 * @param {string} name
 * @param {(self: any, args: any[], result: any) => void} hook
 */
function afterAccess(access, owner, name, hook) {
  const descriptor = owner && getOwnPropertyDescriptor(owner, name);
  if (!descriptor?.[access]) return;
  after(descriptor, access, hook);
  defineProperty(owner, name, descriptor);
}

/**
 * Runs `hook` on each new instance of a global class.
 * @param {string} name
 * @param {(made: any) => void} hook
 * @param {(args: any[]) => void} [check] runs first, and may throw to prevent the construction
 */
function afterNew(name, hook, check) {
  const globals = /** @type {any} */ (window);
  const original = globals[name];
  if (!original) return;
  globals[name] = original.prototype.constructor = new Proxy(original, {
    construct(target, args, derived) {
      check?.(args);
      const made = construct(target, args, derived);
      hook(made);
      return made;
    },
  });
}
