// Gets all of an editor's text, where it draws only a part and its own object cannot be reached.

import { SPACER, askEditor, editorFor, lineText, spacersOf, textAtHand } from "../interpret/editors.js";
import { isEditingHost, markdownOf } from "../interpret/rich_text.js";
import { ancestry, elementOf, focusedElement } from "../record/dom.js";
import { nextFrame } from "../record/timing.js";
import { copyFrom, hasFocus, sendKey } from "./keys.js";
import { scrolls, viewportScroller } from "./scroll.js";
import { copyFromTerminal } from "./terminals.js";

/** @import { Editor } from "../interpret/editors.js" */

const MAX_READ_CHARS = 10000000;
const MAX_SCROLLING_MS = 8000;

/**
 * @param {Node} node
 * @returns {Promise<EditorText | null>} Null if the node stands for no editor. A rich editor's text is Markdown.
 */
export async function wholeText(node) {
  const element = elementOf(node);
  const editor = editorFor(element);
  if (!editor) return isEditingHost(element) ? { text: markdownOf(element), whole: true } : null;
  const { text, whole } = await takeText(editor);
  return { text: text.slice(0, MAX_READ_CHARS), whole: whole && text.length <= MAX_READ_CHARS };
}

/**
 * @param {Editor} editor
 * @returns {Promise<EditorText>}
 */
async function takeText(editor) {
  if (askEditor(editor)) return textAtHand(editor);
  if (editor.kind === "terminal") return keepingFocus(() => copyFromTerminal(editor));
  // Even a whole drawing has spaces for tabs.
  if (editor.kind === "monaco") return keepingFocus(() => copyFromMonaco(editor));
  const atHand = textAtHand(editor);
  return atHand.whole || !spacersOf(editor.input).length ? atHand : scrollThrough(editor.input);
}

/**
 * @template T
 * @param {() => T} work
 */
function keepingFocus(work) {
  const had = /** @type {HTMLElement | null} */ (focusedElement());
  const result = work();
  const has = /** @type {HTMLElement | null} */ (focusedElement());
  if (has !== had && had === document.body) has?.blur();
  else if (has !== had) had?.focus({ preventScroll: true });
  return result;
}

/**
 * @param {Editor} editor
 * @returns {EditorText}
 */
function copyFromMonaco(editor) {
  const { input, root } = editor;
  // Under Vim's key bindings, the select-all key counts a number up.
  if (root.querySelector(".cursor-block-style")) return textAtHand(editor);
  const numbers = [...root.querySelectorAll(".margin-view-overlays .line-numbers")].map(
    (number) => Number(number.textContent) || 0,
  );
  const primary = /Macintosh/.test(navigator.userAgent) ? { metaKey: true } : { ctrlKey: true };
  input.focus({ preventScroll: true });
  const isSelected = hasFocus(input) && sendKey(input, { key: "a", code: "KeyA", keyCode: 65, ...primary });
  const copied = isSelected ? copyFrom(input) : null;
  // Cursor Undo brings back the selection and the scroll position. Without it, the next key must not replace everything.
  if (isSelected && !sendKey(input, { key: "u", code: "KeyU", keyCode: 85, ...primary }))
    sendKey(input, { key: "ArrowRight", keyCode: 39 });
  // An app may have given the key another job, and then only the caret's line has been copied.
  if (copied === null || copied.split("\n").length < Math.max(...numbers)) return textAtHand(editor);
  const text = copied.replaceAll("\r\n", "\n");
  // With nothing to select, Monaco copies the caret's line and a line break.
  const isEmpty = text === "\n" && root.querySelectorAll(".lines-content>.view-lines>*").length === 1;
  return { text: isEmpty ? "" : text, whole: true };
}

/**
 * Collects the lines of an editable element by their place in it, and scrolls back.
 * @param {HTMLElement} editable
 * @returns {Promise<EditorText>}
 */
async function scrollThrough(editable) {
  const scroller = ancestry(editable).find((box) => scrolls(box, true)) ?? viewportScroller();
  const [start, until] = [scroller.scrollTop, performance.now() + MAX_SCROLLING_MS];
  const placeOf = (/** @type {Element} */ line) =>
    line.getBoundingClientRect().top - editable.getBoundingClientRect().top + editable.scrollTop;
  const origin =
    editable.getBoundingClientRect().top -
    (scroller === viewportScroller() ? 0 : scroller.getBoundingClientRect().top) +
    (scroller === editable ? 0 : start);
  const lines = [];
  let [reached, stalls, whole] = [-1, 0, false];
  while (!whole && stalls < 10 && performance.now() < until) {
    scroller.scrollTo({ top: origin + Math.max(reached, 0), behavior: "instant" });
    await nextFrame();
    const before = lines.length;
    for (const child of editable.children) {
      const [place, height] = [placeOf(child), child.getBoundingClientRect().height];
      if (!height || place + height / 2 < reached) continue;
      // Lines beyond a spacer are read once it has been drawn.
      if (child.matches(SPACER)) break;
      lines.push(lineText(child));
      reached = place + height;
    }
    stalls = lines.length > before ? 0 : stalls + 1;
    whole =
      spacersOf(editable).every((spacer) => placeOf(spacer) + spacer.clientHeight / 2 < reached) && lines.length > 0;
  }
  scroller.scrollTo({ top: start, behavior: "instant" });
  await nextFrame();
  return { text: lines.join("\n"), whole };
}
