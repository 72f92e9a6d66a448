// Reports what the page copies, and puts the user's text on the browser's clipboard. It never reads the clipboard.

/** One more than Rust keeps, so that it can tell that a text was cut. */
const MAX_COPIED_CHARS = 2 ** 20 + 1;

/** @type {string | null} The text that `setClipboard` is copying. */
let textToCopy = null;

/** @param {string} text */
function postCopy(text) {
  /** @type {any} */ (globalThis)[CHANNEL]?.(
    JSON.stringify({ copied: text.slice(0, MAX_COPIED_CHARS).toWellFormed() }),
  );
}

/** @param {ClipboardEvent} event */
function onCopyEvent(event) {
  const data = event.clipboardData;
  if (!event.isTrusted || !data) return;
  if (textToCopy !== null) {
    event.stopImmediatePropagation();
    event.preventDefault();
    data.setData("text/plain", textToCopy);
    textToCopy = null;
    return;
  }
  // The data can be read only while the event lasts, so listen behind the page's listeners, wherever it may stop.
  const done = new AbortController();
  const afterPage = (/** @type {Event} */ passing) => {
    if (passing !== event || !(event.cancelBubble || event.currentTarget === window)) return;
    done.abort();
    if (event.defaultPrevented) {
      if (data.types.length) postCopy(data.getData("text/plain"));
      return;
    }
    const selected = String(getSelection() ?? "");
    const source = event.composedPath()[0];
    if (selected && !(source instanceof HTMLInputElement && source.type === "password")) postCopy(selected);
  };
  for (const target of event.composedPath())
    EventTarget.prototype["addEventListener"].call(target, event.type, afterPage, { signal: done.signal });
  setTimeout(() => done.abort());
}

/**
 * Needs a user gesture. Unlike `navigator.clipboard`, it works on a page that is not secure.
 * @param {string} text
 * @returns {boolean} Whether it worked.
 */
function setClipboard(text) {
  textToCopy = text;
  Document.prototype.execCommand.call(document, "copy");
  const wasCopied = textToCopy === null;
  textToCopy = null;
  return wasCopied;
}

addEventListener("copy", onCopyEvent, true);
addEventListener("cut", onCopyEvent, true);
performance.addEventListener(CHANNEL + "copied", (event) =>
  postCopy(String(/** @type {CustomEvent} */ (event).detail)),
);
Object.assign(globalThis, { setClipboard });
