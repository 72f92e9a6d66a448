// Our side of the bridge to the page's world, and what that world has told us. See main/bridge.js.

/** Tells this document from every other. 48 bits, so that it survives as a JSON number. */
const DOCUMENT = crypto.getRandomValues(new Uint8Array(6)).reduce((id, byte) => id * 256 + byte, 0);
/** We came after the page's own scripts, and so may have missed closed shadow roots. */
const LATE = document.readyState !== "loading";

const HEARS_PRESS = 1;
const HEARS_DROP = 2;
/** @type {WeakMap<Element, number>} */
const listening = new WeakMap();
/** @type {WeakMap<Element, ShadowRoot>} Closed ones too. */
const shadowRoots = new WeakMap();

/** @type {any} */
let lastAnswer = null;
performance.addEventListener(CHANNEL + "answer", (event) => {
  lastAnswer = JSON.parse(/** @type {CustomEvent} */ (event).detail);
});

/**
 * @param {string} topic
 * @param {Node | null} [node]
 * @returns {any} Null when the page's world has no answer, as where scripts are forbidden.
 */
function ask(topic, node = null) {
  lastAnswer = null;
  performance.dispatchEvent(new FocusEvent(CHANNEL + topic, { relatedTarget: node }));
  return lastAnswer;
}

/** In a sandbox that forbids scripts our calls still run, but no timer or listener does. */
function isScriptless() {
  return ask("work") === null;
}

/**
 * @param {string} topic
 * @param {(node: any, detail: number) => void} listener
 */
function hear(topic, listener) {
  performance.addEventListener(CHANNEL + topic, (event) => {
    const { relatedTarget, detail } = /** @type {FocusEvent} */ (event);
    listener(relatedTarget, detail);
  });
}

hear("listeners", (element, kinds) => {
  if ((listening.get(element) ?? 0) === kinds) return;
  listening.set(element, kinds);
  if (element.isConnected) touch(parentOf(element));
});
hear("shadow", (root) => {
  if (shadowRoots.has(root.host)) return;
  shadowRoots.set(root.host, root);
  observe(root);
  if (root.host.isConnected) touch(parentOf(root.host));
});
hear("unseen", () => touchAll());
