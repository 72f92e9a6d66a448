// Reads an xterm.js terminal. Its object cannot be reached from its elements, and it may draw on a WebGL canvas, so its
// text is taken as a person takes it: by selecting and copying. None of this input is passed on to its program.

import { lineText, showsAllRows } from "../interpret/editors.js";
import { copyFrom, sendKey } from "./keys.js";

/** @import { Editor } from "../interpret/editors.js" */

const PAGE_UP = { key: "PageUp", keyCode: 33, shiftKey: true };
const PAGE_DOWN = { key: "PageDown", keyCode: 34, shiftKey: true };
/** Screens to go back before the copied text is measured again. */
const SCREENS_PER_ROUND = 100;
const MAX_ROUNDS = 50;

/**
 * @param {Editor} terminal
 * @returns {EditorText} Its rows and its scrollback. It is left at its last row, with nothing selected.
 */
export function copyFromTerminal({ input, root }) {
  const screen = root.querySelector(".xterm-screen") ?? root;
  const rows = [...root.querySelectorAll(".xterm-rows>*")]
    .map((row) => lineText(row).trimEnd())
    .join("\n")
    .trimEnd();
  // The mouse belongs to the program then, unless Shift is held. On macOS no key is sure to take it back.
  const shiftKey = root.classList.contains("enable-mouse-events");
  if (shiftKey && /Mac/.test(navigator.platform)) return { text: rows, whole: showsAllRows(root) };
  const box = screen.getBoundingClientRect();
  const [start, end] = [
    { clientX: box.left, clientY: box.top + 1 },
    { clientX: box.right - 1, clientY: box.bottom - 1 },
  ];
  const mouse = (/** @type {string} */ type, /** @type {MouseEventInit} */ at) =>
    (type === "mousedown" ? screen : document).dispatchEvent(
      new MouseEvent(type, { ...at, shiftKey, detail: 1, bubbles: true, cancelable: true }),
    );
  const turnPages = (/** @type {KeyboardEventInit} */ key, /** @type {number} */ screens) => {
    for (let count = 0; count < screens; count++) sendKey(input, key);
  };
  const isScrollable = !showsAllRows(root);
  if (isScrollable) turnPages(PAGE_DOWN, SCREENS_PER_ROUND);
  mouse("mousedown", end);
  let [text, rounds, grew] = ["", 0, true];
  for (; grew && rounds < MAX_ROUNDS; rounds++) {
    if (isScrollable) turnPages(PAGE_UP, SCREENS_PER_ROUND);
    mouse("mousemove", start);
    const copied = copyFrom(input) ?? "";
    [text, grew] = [copied, copied.length > text.length];
  }
  mouse("mouseup", start);
  if (isScrollable) turnPages(PAGE_DOWN, rounds * SCREENS_PER_ROUND);
  for (const type of ["mousedown", "mouseup"]) mouse(type, end);
  return text
    ? { text: text.replace(/[ \r]+$/gm, "").trimEnd(), whole: !grew }
    : { text: rows, whole: showsAllRows(root) };
}
