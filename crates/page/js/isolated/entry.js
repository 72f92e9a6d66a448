// The methods that Rust calls. Arguments arrive as values, never as source, so user text cannot be run as script.

import "./record/members.js";
import "./act/clipboard.js";
import "./watch/printing.js";
import { aim, bringIntoView, isDisabled, pointInParentFrame } from "./act/aim.js";
import {
  caretToEnd,
  fieldFor,
  isOpen,
  normalizeValue,
  paste,
  preselect,
  selectAll,
  selectOption,
  setColor,
  takeFocus,
} from "./act/fields.js";
import { dragHandleOf, dropPlace, itemAgain } from "./act/dragging.js";
import { armGuard, disarmGuard, hoverState } from "./act/guard.js";
import { stacking } from "./act/layers.js";
import { blankPointNear, isInListOf, isMarkedChosen, isSuggestionOf } from "./act/lists.js";
import { locate } from "./act/locators/locate.js";
import { drawnText, hideCaret, visibleBoxes } from "./act/pictures.js";
import { chooseOption, holdsFocus, offerPaste, openOptions } from "./act/remote.js";
import { finishScroll, isInVirtualList, prepareScroll, scrollState } from "./act/scroll.js";
import { doTheSame } from "./act/twins.js";
import { wholeText } from "./act/whole_text.js";
import { branchAt, branchesOf } from "./act/widgets/branches.js";
import { calendarOf } from "./act/widgets/calendar.js";
import { clockOf } from "./act/widgets/clock.js";
import { inlineEditorOf } from "./act/widgets/inline.js";
import { paletteFor } from "./act/widgets/palette.js";
import { holdForms, markShown, popupOf, spotIn } from "./act/widgets/popups.js";
import { transferOf } from "./act/widgets/transfer.js";
import { selectEditorText, setEditorText } from "./interpret/editors.js";
import { trackOf } from "./interpret/widgets/groups.js";
import { contentBox, lineBoxes } from "./record/boxes.js";
import { DOCUMENT_ID, askMainWorld } from "./record/bridge.js";
import { elementAt, elementOf, flatSubtree, focusedElement, isShown } from "./record/dom.js";
import { nextFrame } from "./record/timing.js";
import { activity, awaitShortTimers } from "./watch/activity.js";
import { countUnloaded } from "./watch/lazy.js";
import { backgroundUpdates, beginAction, endAction, flushMutations, observer } from "./watch/mutations.js";
import { beginTreeFirst, checkUnchanged, scan } from "./watch/scan.js";

/**
 * @param {string} selector
 * @param {Node | null} within
 * @returns {Element[] | null} The visible matches, or all matches if none is visible. Null for an invalid selector.
 */
function queryAll(selector, within) {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    return null;
  }
  const all = [...flatSubtree(within ?? document.documentElement)].filter(
    (node) => node instanceof Element && node.matches(selector),
  );
  const shown = /** @type {Element[]} */ (all).filter(isShown);
  return shown.length ? shown : /** @type {Element[]} */ (all);
}

/** @type {HTMLElement | null} */
let overlay = null;

/**
 * Draws uid labels on their elements for a screenshot. An empty list removes the labels.
 * @param {number[]} uids
 * @param {Node[]} nodes
 */
function drawUids(uids, ...nodes) {
  flushMutations();
  overlay?.remove();
  overlay = uids.length ? document.createElement("div") : null;
  if (overlay) {
    overlay.style.cssText = "all:initial;position:absolute;left:0;top:0;pointer-events:none;overflow:visible";
    overlay.popover = "manual"; // The top layer lies above dialogs too.
    const root = overlay.attachShadow({ mode: "closed" });
    for (const [index, node] of nodes.entries()) {
      const [box] = lineBoxes(node);
      if (!box) continue;
      const tag = root.appendChild(document.createElement("div"));
      tag.textContent = String(uids[index]);
      tag.style.cssText = `position:absolute;left:${box.x + scrollX}px;top:${Math.max(box.y + scrollY - 8, 0)}px;padding:0 2px;font:bold 11px/13px sans-serif;color:#fff;background:#c00`;
    }
    document.documentElement.append(overlay);
    overlay.showPopover();
  }
  observer.takeRecords();
}

/** @type {Methods} */
const METHODS = {
  activity,
  aim,
  armGuard,
  awaitShortTimers,
  backgroundUpdates,
  beginAction,
  beginTreeFirst,
  blankPointNear,
  box: (node) => elementOf(node).getBoundingClientRect(),
  branchAt,
  branchesOf,
  bringIntoView,
  calendarOf,
  caretToEnd,
  checkUnchanged,
  chooseOption,
  clockOf,
  contentBox,
  countUnloaded,
  disarmGuard,
  doTheSame,
  dragHandleOf,
  drawnText,
  drawUids,
  dropFocus: () => /** @type {HTMLElement | null} */ (focusedElement())?.blur(),
  dropPlace,
  endAction: () => void [endAction(), disarmGuard()],
  expectUpload: (expected) => void askMainWorld(expected ? "expectUpload" : "endUpload"),
  field: fieldFor,
  finishScroll,
  hideCaret,
  holdForms,
  holdsFocus,
  hoverState,
  inlineEditorOf,
  isInListOf,
  isInVirtualList,
  isMarkedChosen,
  isOpen,
  isSuggestionOf,
  locate,
  markShown,
  itemAgain,
  nextFrame,
  nodeAt: ({ x, y }) => elementAt(x, y),
  normalizeValue,
  offerPaste,
  openOptions,
  paletteFor,
  paste: (editor, text) => void paste(editor, text),
  pixelRatio: () => devicePixelRatio,
  pointInParentFrame,
  popupOf,
  prepareScroll,
  preselect,
  presence: (node) => ({
    connected: node.isConnected,
    shown: isShown(elementOf(node)),
    disabled: isDisabled(elementOf(node)),
  }),
  queryAll,
  scan,
  scrollState,
  selectAll,
  selectEditorText,
  selectedIndex: (select) => select.selectedIndex,
  selectOption,
  setColor,
  setEditorText,
  spotIn,
  stacking,
  takeFocus,
  trackOf,
  transferOf,
  visibleBoxes,
  wholeText,
};

/**
 * Returns `[json, ...nodes]`. In the JSON a node is `{$node: index}`; Chrome serializes each node with its backend id.
 * @param {number | null} expected the id of the document that the caller expects
 * @param {keyof Methods} method
 * @param {unknown[]} args
 * @returns {Promise<unknown[] | null>} Null when this is another document.
 */
async function call(expected, method, ...args) {
  if (expected !== null && expected !== DOCUMENT_ID) return null;
  const result = await /** @type {Function} */ (METHODS[method])(...args);
  /** @type {Map<Node, number>} */
  const nodes = new Map();
  const json = JSON.stringify(result ?? null, (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (!(value instanceof Node)) return value;
    if (!nodes.has(value)) nodes.set(value, nodes.size);
    return { $node: nodes.get(value) };
  });
  return [json, ...nodes.keys()];
}

Object.assign(globalThis, { browse: call, browsed: document });
