// Tells the isolated world what the page writes with `navigator.clipboard`, which fires no event.

import { NativeCustomEvent, bare, builtIn, bus, dispatch, now, then } from "./builtins.js";
import { cause, pending, setTaskCause, trackRequest } from "./causes.js";
import { REPLY_MS } from "./requests.js";
import { after, onSettled } from "./wrappers.js";

const itemTypeOf = builtIn(window.ClipboardItem?.prototype, "getType");
const blobTextOf = builtIn(Blob.prototype, "text");

/** @param {string} text */
function reportCopy(text) {
  dispatch(bus, new NativeCustomEvent(CHANNEL + "copied", bare({ detail: text })));
}

/**
 * Runs `done` if the browser allows the write. Until then, the action that made it is still at work.
 * @param {Promise<unknown>} promise
 * @param {() => void} done
 */
function followWrite(promise, done) {
  const own = cause();
  trackRequest(promise, own, "the clipboard", now() + REPLY_MS);
  onSettled(promise, (...fulfilled) => {
    pending.delete(promise);
    setTaskCause(own);
    if (fulfilled.length) done();
  });
}

after(
  window.Clipboard?.prototype,
  "writeText",
  (_, args, promise) => followWrite(promise, () => reportCopy(`${args[0]}`)),
  0,
);
after(window.Clipboard?.prototype, "write", (_, args, promise) =>
  followWrite(promise, () => {
    const withoutText = () => reportCopy("");
    then(
      itemTypeOf(args[0][0], "text/plain"),
      (/** @type {Blob} */ blob) => then(blobTextOf(blob), reportCopy, withoutText),
      withoutText,
    );
  }),
);
