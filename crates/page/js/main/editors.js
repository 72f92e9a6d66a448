// Reaches the object behind a code editor. Only that knows the whole text, since an editor draws just the lines in sight.

import { answer } from "./bridge.js";
import { globals } from "./builtins.js";

/**
 * @typedef {object} EditorModel
 * @property {() => string} text
 * @property {() => unknown} isReadOnly
 * @property {() => void} selectAll
 * @property {(text: string) => void} replace as one edit, which can be undone
 */

/**
 * @param {any} root the editor's outermost element
 * @returns {EditorModel | undefined}
 */
function modelOf(root) {
  if (root.CodeMirror) return codeMirror5Model(root.CodeMirror);
  if (root.env?.editor) return aceModel(root.env.editor);
  const content = root.querySelector(":scope>.cm-scroller>.cm-content");
  const view = content?.cmTile?.root?.view ?? content?.cmView?.view ?? content?.cmView?.rootView?.view;
  if (view) return codeMirror6Model(view);
  // An app that bundles Monaco seldom has this global.
  const editors = globals.monaco?.editor?.getEditors?.() ?? [];
  for (let index = 0; index < editors.length; index++)
    if (editors[index].getDomNode() === root) return monacoModel(editors[index]);
  return undefined;
}

/**
 * @param {any} editor
 * @returns {EditorModel}
 */
function codeMirror5Model(editor) {
  return {
    text: () => editor.getValue("\n"),
    isReadOnly: () => editor.getOption("readOnly"),
    selectAll: () => editor.execCommand("selectAll"),
    replace: (text) => editor.replaceRange(text, { line: editor.firstLine(), ch: 0 }, { line: editor.lastLine() }),
  };
}

/**
 * @param {any} view
 * @returns {EditorModel}
 */
function codeMirror6Model(view) {
  return {
    text: () => view.state.doc.toString(),
    isReadOnly: () => view.state.readOnly,
    selectAll: () => view.dispatch({ selection: { anchor: 0, head: view.state.doc.length } }),
    replace: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, userEvent: "input" }),
  };
}

/**
 * @param {any} editor
 * @returns {EditorModel}
 */
function aceModel(editor) {
  return {
    text: () => editor.getValue(),
    isReadOnly: () => editor.getReadOnly(),
    selectAll: () => editor.selectAll(),
    replace: (text) => editor.setValue(text, 1),
  };
}

/**
 * @param {any} editor
 * @returns {EditorModel}
 */
function monacoModel(editor) {
  const all = () => editor.getModel().getFullModelRange();
  return {
    text: () => editor.getValue(),
    isReadOnly: () => editor.getRawOptions().readOnly,
    selectAll: () => editor.setSelection(all()),
    replace: (text) => editor.executeEdits("", [{ range: all(), text }]),
  };
}

/** @type {EditorModel | undefined} The editor whose text was last selected, and is to be replaced. */
let selectedModel;

answer("editor", (root) => {
  const model = modelOf(root);
  const text = model?.text();
  return typeof text === "string" ? { text, readonly: !!model?.isReadOnly() } : null;
});
answer("selectText", (root) => {
  selectedModel = modelOf(root);
  selectedModel?.selectAll();
  return !!selectedModel;
});
// The bridge carries only nodes, so the new text comes as a text node.
answer("replaceText", (text) => {
  selectedModel?.replace(text.data);
  return !!selectedModel;
});
