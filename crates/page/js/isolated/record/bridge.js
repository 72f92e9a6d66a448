// The isolated world's end of the event bridge to the main world. See main/bridge.js.

/** A random id for this document. It has 48 bits, so that a JSON number holds it exactly. */
export const DOCUMENT_ID = crypto.getRandomValues(new Uint8Array(6)).reduce((id, byte) => id * 256 + byte, 0);
/** The page's scripts ran before ours, so we may have missed closed shadow roots. */
export const INJECTED_LATE = document.readyState !== "loading";

/** @type {any} */
let lastAnswer = null;
performance.addEventListener(CHANNEL + "answer", (event) => {
  lastAnswer = /** @type {CustomEvent} */ (event).detail;
});

/**
 * Sends a synchronous query to the main world.
 * @template {keyof MainWorldAnswers} Topic
 * @param {Topic} topic
 * @param {Node | null} [node]
 * @returns {MainWorldAnswers[Topic] | null} Null when there is no answer, as in a frame that forbids scripts.
 */
export function askMainWorld(topic, node = null) {
  lastAnswer = null;
  performance.dispatchEvent(new FocusEvent(CHANNEL + topic, { relatedTarget: node }));
  return lastAnswer;
}

/** In a sandbox that forbids scripts our calls still run, but no timer or listener does. */
export function isScriptless() {
  return askMainWorld("work") === null;
}

/**
 * @param {MainWorldNotice} topic
 * @param {(node: any, detail: number) => void} listener
 */
export function onMainWorld(topic, listener) {
  performance.addEventListener(CHANNEL + topic, (event) => {
    const { relatedTarget, detail } = /** @type {FocusEvent} */ (event);
    listener(relatedTarget, detail);
  });
}
