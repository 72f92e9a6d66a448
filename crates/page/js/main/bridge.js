// The main world's end of the event bridge to the isolated world.
//
// Only what cannot be seen from an isolated world is watched here: timers, requests, listeners and drawing. The
// worlds share no objects but do share events. `performance` carries them, because `document.open` strips the
// window of its listeners, and because a target outside the DOM leaves `relatedTarget` unmasked by shadow roots.

import { NativeCustomEvent, NativeFocusEvent, bare, builtIn, bus, dispatch, listen } from "./builtins.js";
import { quietly } from "./wrappers.js";

const relatedTargetOf = builtIn(FocusEvent.prototype, "relatedTarget");
const LISTENER_OPTIONS = bare({ capture: true, passive: true });

/**
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: Event) => void} listener
 */
export function on(target, type, listener) {
  listen(target, type, (/** @type {Event} */ event) => quietly(() => listener(event)), LISTENER_OPTIONS);
}

/**
 * Notifies the isolated world about a node.
 * @param {MainWorldNotice} topic
 * @param {EventTarget | null} node
 * @param {number} [detail]
 */
export function notifyIsolatedWorld(topic, node, detail = 0) {
  dispatch(bus, new NativeFocusEvent(CHANNEL + topic, bare({ relatedTarget: node, detail })));
}

/**
 * Registers the handler for a query from the isolated world. Chrome clones the reply, which calls no `toJSON`.
 * @template {keyof MainWorldAnswers} Topic
 * @param {Topic} topic
 * @param {(node: any) => MainWorldAnswers[Topic] | null | undefined} reply
 */
export function answer(topic, reply) {
  on(bus, CHANNEL + topic, (event) => {
    const detail = reply(relatedTargetOf(event)) ?? null;
    dispatch(bus, new NativeCustomEvent(CHANNEL + "answer", bare({ detail })));
  });
}
