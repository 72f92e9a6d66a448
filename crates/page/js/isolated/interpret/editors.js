// Recognizes code editors and terminals. Each takes its keys in one element, its input, which stands for all of it: that
// is the textbox of a view, and the drawn lines are its value.

import { askMainWorld } from "../record/bridge.js";
import {
  CONTROLS,
  TYPABLE,
  ancestry,
  contentNodes,
  isShown,
  labelsOf,
  referencedElements,
  shadowOf,
  textOf,
} from "../record/dom.js";
import { MAX_LABEL_CHARS } from "./vocabulary.js";

/** @import { Traversal } from "./traversal.js" */

/**
 * `lines` is an unknown editor whose drawn lines lie over a tiny textarea, and `virtual` an editable element that has
 * spacers in place of the lines that are out of sight.
 * @typedef {"monaco" | "codemirror5" | "codemirror6" | "ace" | "terminal" | "lines" | "virtual"} EditorKind
 * @typedef {{kind: EditorKind, input: HTMLElement, root: Element}} Editor
 */

/** @type {[EditorKind, string, string][]} The selectors of each library's input and outermost element. */
const EDITOR_LIBRARIES = [
  ["monaco", ".overflow-guard>:is(.native-edit-context,.inputarea)", ".monaco-editor"],
  ["codemirror5", ".CodeMirror>div:first-child>textarea,.CodeMirror-code[contenteditable=true]", ".CodeMirror"],
  ["codemirror6", ".cm-content", ".cm-editor"],
  ["ace", ":not(.ace_autocomplete)>.ace_text-input", ".ace_editor"],
  ["terminal", ".xterm-helper-textarea", ".xterm"],
];
export const SPACER = "div[contenteditable=false][style*=height]:empty";
const EDITOR_INPUTS = `textarea,[contenteditable=true],[contenteditable=""],[contenteditable=plaintext-only],.native-edit-context,.cm-content`;
/** The lines, the gutter, the caret and the scroll bars. What else is in an editor, such as its search box, stays in view. */
const EDITOR_DRAWING =
  "[aria-hidden=true],.CodeMirror-scroll,.CodeMirror-vscrollbar,.CodeMirror-hscrollbar,.ace_scroller,.ace_gutter,.ace_scrollbar,.sticky-widget";
/** What Ace and Monaco add to a name for screen readers. */
const SPOKEN_HELP =
  /,? ?Cursor at row \d+$|[;.] ?Press \S+ for Accessibility Options\.?$|^The editor is not accessible at this time.*/i;
const MAX_VIEWED_CHARS = 100000;

/**
 * @param {Element} input
 * @returns {Editor | null} The editor whose input this is.
 */
export function editorOf(input) {
  if (!(input instanceof HTMLElement) || !input.matches(`${EDITOR_INPUTS},.CodeMirror-code`)) return null;
  for (const [kind, inputs, roots] of EDITOR_LIBRARIES) {
    const root = input.matches(inputs) && input.closest(roots);
    if (root) return { kind, input, root };
  }
  if (input.isContentEditable) return spacersOf(input).length ? { kind: "virtual", input, root: input } : null;
  const isTiny =
    input instanceof HTMLTextAreaElement && input.offsetWidth <= 2 && input.ariaHidden !== "true" && isShown(input);
  const root =
    isTiny &&
    ancestry(input)
      .slice(1, 3)
      .find((box) => box !== document.body && linesOver(input, box));
  return root ? { kind: "lines", input, root } : null;
}

/** @param {Element} editable */
export function spacersOf(editable) {
  return [...editable.querySelectorAll(`:scope>${SPACER}`)].filter((spacer) => spacer.clientHeight > 0);
}

/**
 * @param {Element} input
 * @param {Element} box
 * @returns {HTMLElement | undefined} The child of the box that is hidden from screen readers and drawn over the input.
 */
function linesOver(input, box) {
  const { x, y } = input.getBoundingClientRect();
  const covers = (/** @type {DOMRect} */ { left, right, top, bottom }) =>
    right - left > 50 && x >= left - 1 && x <= right && y >= top - 1 && y <= bottom;
  const drawn = /** @type {HTMLElement[]} */ (
    [...box.children].filter((child) => child instanceof HTMLElement && child.ariaHidden === "true")
  );
  return drawn.find(
    (child) => !child.contains(input) && !child.querySelector(CONTROLS) && covers(child.getBoundingClientRect()),
  );
}

/**
 * @param {Element | Document | ShadowRoot} root
 * @returns {Editor[]}
 */
function editorsIn(root) {
  return [...root.querySelectorAll(EDITOR_INPUTS)].flatMap((input) => editorOf(input) ?? []);
}

/**
 * @param {Element} element
 * @returns {Editor | null} The editor that it is a part of, that it wraps and has no other text, or that has replaced it.
 */
export function editorFor(element) {
  const own = editorOf(element);
  if (own) return own;
  if (element.matches(TYPABLE) && isShown(element)) return null;
  const root = element.closest(EDITOR_LIBRARIES.map(([, , roots]) => roots).join());
  if (root) return editorsIn(root).find((editor) => editor.root === root) ?? null;
  if (element instanceof HTMLTextAreaElement) {
    return editorsIn(element.parentElement ?? element).find((editor) => replacedField(editor) === element) ?? null;
  }
  const [only, other] = editorsIn(shadowOf(element) ?? element);
  return only && !other && (shadowOf(element) || element.textContent?.trim() === only.root.textContent?.trim())
    ? only
    : null;
}

/**
 * @param {Editor} editor
 * @returns {HTMLTextAreaElement | undefined} The hidden field beside it, which the form sends.
 */
function replacedField({ root }) {
  const boxes = root.parentElement?.childElementCount === 1 ? [root, root.parentElement] : [root];
  const beside = boxes.flatMap((box) => [box.previousElementSibling, box.nextElementSibling]);
  return /** @type {HTMLTextAreaElement | undefined} */ (
    beside.find((each) => each instanceof HTMLTextAreaElement && !isShown(each))
  );
}

/**
 * @param {Editor} editor
 * @returns {{text: string, readonly: boolean} | null} What the library's own object says, if it can be reached.
 */
export function askEditor({ kind, root }) {
  const model = /^(terminal|lines|virtual)$/.test(kind) ? null : askMainWorld("editor", root);
  return model && { ...model, text: model.text.replaceAll("\r\n", "\n") };
}

/**
 * @param {Editor} editor
 * @returns {EditorText} As much of its text as can be had without touching it.
 */
export function textAtHand(editor) {
  const model = askEditor(editor);
  if (model) return { text: model.text, whole: true };
  const { kind, input, root } = editor;
  if (kind === "terminal") return { text: "", whole: showsAllRows(root) };
  if (kind === "monaco") return drawnByMonaco(root);
  if (kind === "lines")
    return { text: linesOver(input, root)?.innerText ?? "", whole: root.scrollHeight <= root.clientHeight + 1 };
  if (kind === "virtual" || kind === "codemirror6")
    return {
      text: drawnLines(input).map(lineText).join("\n"),
      whole: !spacersOf(input).length && !input.querySelector(".cm-gap"),
    };
  return { text: [...root.querySelectorAll(".CodeMirror-line,.ace_line")].map(lineText).join("\n"), whole: false };
}

/** @param {Element} editable */
function drawnLines(editable) {
  return [...editable.children].filter((line) => !line.matches(SPACER));
}

/** @param {Element} line */
export function lineText(line) {
  return (line.textContent ?? "").replaceAll("\u00a0", " ").replace(/[\u200b\u200c]/g, "");
}

/**
 * Monaco reuses its line elements in any order, and breaks a long line into several, of which only the first has a number.
 * @param {Element} root
 * @returns {EditorText}
 */
function drawnByMonaco(root) {
  const box = root.querySelector(".lines-content>.view-lines");
  const topOf = (/** @type {Element} */ row) => Math.round(row.getBoundingClientRect().top);
  const rows = [...(box?.children ?? [])].sort((a, b) => topOf(a) - topOf(b));
  if (!box || !rows.length) return { text: "", whole: false };
  const numbers = [...root.querySelectorAll(".margin-view-overlays .line-numbers")].filter(
    (number) => number.textContent,
  );
  const starts = new Set(numbers.map(topOf));
  const continues = (/** @type {Element} */ row) => starts.size > 0 && !starts.has(topOf(row));
  const text = rows
    .map((row, at) => (!at ? lineText(row) : continues(row) ? lineText(row).trimStart() : `\n${lineText(row)}`))
    .join("");
  // Lines are drawn only as far as the editor's own edges.
  const frame = root.getBoundingClientRect();
  const [first, last] = [rows[0].getBoundingClientRect(), rows[rows.length - 1].getBoundingClientRect()];
  const isFirst = box.getBoundingClientRect().top >= frame.top - first.height / 2;
  const isLast = last.bottom < frame.bottom - 1 || box.getBoundingClientRect().bottom - last.bottom < last.height;
  return { text, whole: isFirst && isLast && !box.querySelector(".inline-folded,.mtkoverflow") };
}

/**
 * @param {Editor} editor
 * @returns {ElementFacts} Its name, if the page gives it one.
 */
function editorName(editor) {
  const field = replacedField(editor);
  for (const owner of [editor.input, editor.root, editor.root.parentElement, field]) {
    if (!owner || (owner === editor.root.parentElement && owner.childElementCount > 1)) continue;
    const labels = [...referencedElements(owner, "aria-labelledby"), ...labelsOf(owner)];
    const label =
      labels.map((each) => textOf(each, MAX_LABEL_CHARS, (part) => part !== editor.root && part !== field)).join(" ") ||
      owner.ariaLabel?.replace(SPOKEN_HELP, "");
    if (label)
      return { label, label_texts: labels.filter((each) => !each.contains(editor.root)).flatMap(contentNodes) };
  }
  return {};
}

/** The editors that one traversal meets. */
export class EditorFinder {
  constructor() {
    /** @type {Editor[]} */
    this.editors = [];
    /** @type {Set<Element>} */
    this.drawing = new Set();
  }

  /** @param {Document | ShadowRoot} root */
  search(root) {
    const found = editorsIn(root);
    for (const editor of found) {
      this.editors.push(editor);
      const drawn =
        editor.kind === "virtual"
          ? []
          : editor.root.querySelectorAll(editor.kind === "terminal" ? ".scrollbar" : EDITOR_DRAWING);
      for (const part of drawn) if (!part.contains(editor.input)) this.drawing.add(part);
    }
    return found;
  }

  /** @param {Traversal} traversal one that has seen the whole page */
  addFacts(traversal) {
    for (const editor of this.editors.filter(({ input }) => isShown(input))) {
      const { input, root, kind } = editor;
      const field = replacedField(editor);
      const boxes = [input, ...this.drawing]
        .filter((part) => root.contains(part))
        .flatMap((part) => ancestry(part).filter((box) => root.contains(box)));
      // An editor listens on all its boxes, and none of them is a control of its own.
      const host = root !== input && root.parentElement?.childElementCount === 1 ? [root.parentElement] : [];
      for (const box of [
        ...boxes,
        ...host,
        ...root.querySelectorAll(".xterm-screen"),
        ...(field ? labelsOf(field) : []),
      ]) {
        const facts = traversal.facts.get(box);
        if (facts?.clickable)
          traversal.facts.set(box, { display: facts.display, transparent: facts.transparent, clipped: facts.clipped });
      }
      const { text, whole } = textAtHand(editor);
      const { label, label_texts, placeholder } = traversal.facts.get(input) ?? {};
      traversal.facts.set(input, {
        editor: true,
        editing: kind === "terminal" ? "terminal" : "code",
        display: "block",
        clipped:
          ancestry(root)
            .map((box) => traversal.facts.get(box)?.clipped)
            .find((clipped) => clipped !== undefined) ?? false,
        value: text.slice(0, MAX_VIEWED_CHARS),
        partial: !whole || text.length > MAX_VIEWED_CHARS,
        readonly: isReadOnly(input),
        placeholder,
        label: label ?? "Code editor",
        label_texts,
        ...editorName(editor),
      });
    }
  }
}

/**
 * @param {Element} input
 * @returns {boolean} False if the editor's own object cannot be reached.
 */
export function selectEditorText(input) {
  const editor = editorOf(input);
  return Boolean(editor && askEditor(editor) && askMainWorld("selectText", editor.root));
}

/**
 * @param {Element} input
 * @param {string} text
 * @returns {boolean} False if the editor's own object cannot be reached.
 */
export function setEditorText(input, text) {
  return selectEditorText(input) && Boolean(askMainWorld("replaceText", new Text(text)));
}

/**
 * @param {Element} root
 * @returns {boolean} Whether its rows are in the DOM, and none has scrolled out of sight.
 */
export function showsAllRows(root) {
  const [viewport, slider] = [
    root.querySelector(".xterm-viewport"),
    root.querySelector(".scrollbar[class~=vertical]>.slider"),
  ];
  const hasScrolled = slider
    ? slider.clientHeight < (slider.parentElement?.clientHeight ?? 0) - 1
    : viewport && viewport.scrollHeight > viewport.clientHeight + 2;
  return root.querySelector(".xterm-rows") !== null && !hasScrolled;
}

/** @param {Element} element */
export function isReadOnly(element) {
  const editor = editorOf(element);
  const model = editor && askEditor(editor);
  if (model?.readonly) return true;
  // Monaco and Ace set `readonly` on their input for reasons of their own.
  if (model && editor.kind !== "codemirror6") return false;
  return element.matches("input[readonly],textarea[readonly],[aria-readonly=true],[contenteditable=false]");
}
