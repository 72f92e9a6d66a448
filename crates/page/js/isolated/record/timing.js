// Waits for the page.

import { isScriptless } from "./bridge.js";

/** @returns {Promise<void>} Resolves once the next frame has been drawn and its observers have run. */
export function nextFrame() {
  if (isScriptless()) return Promise.resolve();
  return new Promise((resolve) => {
    // A frame that is off the screen is not drawn at all.
    const timer = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      setTimeout(resolve);
    });
  });
}
