// Observes DOM mutations, and separates an action's effects from background updates such as clocks and polling.

import { INJECTED_LATE, askMainWorld, onMainWorld } from "../record/bridge.js";
import { ancestry, closestDeep, containsDeep, isShown, parentOf, shadowRoots, shorten, textOf } from "../record/dom.js";
import { listenerKinds } from "../record/listeners.js";
import { ariaKeptUp, selfMoved } from "../record/past.js";
import { acting, noteActionBegun, noteActionEnded, pressed, pressedOn } from "./action.js";
import { NON_LOCAL, dirty, markAllDirty, markDirty } from "./dirty.js";
import { revealed } from "./fingerprints.js";
import { changedByHover, forgetHoverChanges } from "./hover.js";
import {
  MAX_MESSAGES_PER_SCAN,
  isLive,
  noteGeneratedTexts,
  reportGoneGeneratedTexts,
  reportIfRevealed,
  reportIfUnsent,
  reportMessages,
  reportRemovedMessages,
  resetMessageCounts,
  shownMessages,
} from "./messages.js";
import { noteStyleEdit } from "./styles.js";

/**
 * An element's background updates: how many, how many changed more than digits, and the time of the last.
 * @typedef {{changes: number, rewordings: number, at: number}} UpdateHistory
 */

/** After more records than this in one task, reading the whole tree is quicker than finding what has changed. */
const MANY_RECORDS = 400;
/** One more than a report shows, to detect truncation. */
const MAX_RESTYLINGS = 4;
const RECENT_MS = 2500;
const MAX_COLUMNS = 200;
const ROW = "tr,li,article,[role=row],[role=listitem]";
/** Attributes that change only their own accessibility node, not the structure around it. */
const OWN_STATE = /^(class|style|data-.*|aria-(selected|checked|pressed|expanded|current|busy|sort|value.*))$/;
/** Attributes that link one element to another. */
const LINKING_ATTRIBUTES = /^(id|for|list|form|usemap|popovertarget|commandfor|aria-(owns|modal|activedescendant))$/;
const REFLECTED =
  /^(popovertarget|commandfor|aria-(labelledby|describedby|errormessage|details|controls|owns|activedescendant))$/;
/** Classes that are set on hover or focus, whether or not a click has any effect. */
const TRANSIENT_CLASSES = /focus|hover|ripple|touched|pristine|mouse|pointer|wave/i;
const INPUT = /^(pointer|mouse|key|drag|drop|wheel|focus|blur|(dbl)?click|contextmenu|(before)?input|change|submit)/;

export const observer = new MutationObserver(processMutations);
/** @type {WeakSet<Node>} */
const observed = new WeakSet();
/** @type {WeakMap<Element, UpdateHistory>} */
const updateHistories = new WeakMap();
/** @type {Map<string, {changes: number, at: number}>} The background updates of numbers, by the column that they are in. */
const columnHistories = new Map();
/** @type {WeakMap<Element, Set<Node> | null>} The texts that background updates wrote beside other elements. Null if they did more. */
const ownTexts = new WeakMap();
/** @type {Set<Element>} Changed by background updates since the action began, or shortly before. */
export let selfUpdating = new Set();
/** @type {Set<Element>} Changed by anything else since then. */
export let affected = new Set();
/** @type {Map<Element, Map<string, string>>} The attributes that the action set, with what they were before. */
let restyled = new Map();
/** The size at which the two sets are next cleared of elements that have left the page. */
let pruneAt = 1000;
/** Counts all changes other than background updates. */
export let effects = 0;
export let mutationRecords = 0;
export let mutatedAt = -Infinity;

/** Whether the document has ever had a shadow root. */
export let hasShadowRoots = false;

/** @param {Document | ShadowRoot} root */
export function observe(root) {
  hasShadowRoots ||= root instanceof ShadowRoot;
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, {
    subtree: true,
    childList: true,
    attributeOldValue: true,
    characterDataOldValue: true,
  });
  root.addEventListener("slotchange", markAllDirty, true);
  // These events also reveal changes in an unknown closed shadow root, retargeted to its host.
  for (const type of ["input", "change", "toggle"]) {
    root.addEventListener(type, (event) => markDirty(event.target instanceof Element ? event.target : null), true);
  }
}

export function flushMutations() {
  observe(document);
  processMutations(observer.takeRecords());
}

/** @param {MutationRecord[]} records */
function processMutations(records) {
  if (!records.length) return;
  [mutationRecords, mutatedAt] = [mutationRecords + records.length, performance.now()];
  const effectsBefore = effects;
  if (records.length > MANY_RECORDS) markAllDirty();
  // An observer runs straight after the listener that changed the page, while its event is still the current one.
  const byInput = INPUT.test(window.event?.type ?? "");
  const origin = askMainWorld("origin") ?? (byInput ? { current: true, repeats: false, recent: false } : null);
  /** @type {Map<Element, {old: string, added: Set<Node>}>} */
  const edits = new Map();
  for (const record of records) {
    const { target } = record;
    const container =
      target instanceof Element ? target : target instanceof ShadowRoot ? target.host : parentOf(target);
    if (target === document) markAllDirty();
    if (!container) continue;
    if (record.type === "attributes") {
      onAttributeChange(container, record, origin);
      continue;
    }
    markDirty(container);
    const removed = [...record.removedNodes];
    if (
      dirty &&
      removed.some((node) => node instanceof Element && (node.matches(NON_LOCAL) || node.querySelector(NON_LOCAL)))
    ) {
      markAllDirty();
    }
    const edit = edits.get(container) ?? { old: "", added: new Set() };
    // Text that was written and overwritten within one task was never painted.
    if (record.type === "characterData") {
      if (!edit.added.has(target)) edit.old += record.oldValue;
      edit.added.add(target);
    }
    for (const node of removed) if (!edit.added.delete(node)) edit.old += node.textContent;
    for (const node of [container, ...removed]) reportIfUnsent(node);
    for (const node of record.addedNodes) edit.added.add(node);
    edits.set(container, edit);
  }
  for (const [container, edit] of edits) onContentChange(container, edit.old, [...edit.added], origin);
  if (effects !== effectsBefore && shownMessages.size) {
    const added = [...edits].flatMap(([container, edit]) =>
      [...edit.added].map((node) => (node instanceof Element ? node : container)),
    );
    reportRemovedMessages([...new Set(added)]);
  }
  if (selfUpdating.size + affected.size > pruneAt) {
    for (const noted of [selfUpdating, affected])
      for (const element of noted) if (!element.isConnected) noted.delete(element);
    pruneAt = 1000 + 2 * (selfUpdating.size + affected.size);
  }
}

/**
 * @param {Element} container
 * @param {string} old the removed text
 * @param {Node[]} added the added nodes
 * @param {TaskOrigin | null} origin
 */
function onContentChange(container, old, added, origin) {
  const text = added.map((node) => node.textContent).join("");
  const reworded = old.replace(/[\d.,:+-]+/g, "0") !== text.replace(/[\d.,:+-]+/g, "0");
  const past = updateHistories.get(container) ?? { changes: 0, rewordings: 0, at: 0 };
  const byRepeatingTask = origin ? origin.repeats && !(acting && origin.current) : false;
  const updatesOften = past.changes >= 3 && performance.now() - past.at < RECENT_MS;
  // A render loop also paints an action's results. Ignore the change only if this element was already changing in
  // the same way before the action.
  const isInLiveColumn = byRepeatingTask && !reworded && old !== text && noteColumnUpdate(container);
  const fitsHistory = reworded
    ? past.rewordings > 0
    : past.changes > 0 || old === text || isInLiveColumn || Boolean(origin?.recent);
  const isBackground = fitsHistory && (byRepeatingTask || (!origin && updatesOften));
  if (old !== text && (byRepeatingTask || !acting)) {
    updateHistories.set(container, {
      changes: past.changes + 1,
      rewordings: past.rewordings + Number(reworded),
      at: performance.now(),
    });
  }
  (isBackground ? selfUpdating : affected).add(container);
  if (isBackground) noteOwnTexts(container, added);
  else effects++;
  // A framework may batch a clock's update into the action's task. That may show in the diff, but is not a message.
  const isMessage = reworded ? !isBackground || isLive(container) : !isBackground && !updatesOften;
  if (old !== text && isMessage) reportMessages(container, added, origin?.current === false);
}

/**
 * A feed may give one row after another a new price, so that no cell has a history of its own.
 * @param {Element} cell
 * @returns {boolean} Whether its column was updating before the action, and it is not in the row that was acted on.
 */
function noteColumnUpdate(cell) {
  const row = closestDeep(cell, ROW);
  if (!row) return false;
  const path = ancestry(cell);
  const inRow = path.slice(0, path.indexOf(row)).map((each) => [...(each.parentNode?.children ?? [])].indexOf(each));
  const column = [inRow, path.map((each) => each.localName)].join();
  const past = columnHistories.get(column);
  const changes = past && performance.now() - past.at < RECENT_MS ? past.changes : 0;
  if (columnHistories.size >= MAX_COLUMNS) columnHistories.clear();
  columnHistories.set(column, { changes: changes + Number(!acting), at: performance.now() });
  return changes >= 3 && !(acting && pressedOn instanceof Element && containsDeep(row, pressedOn));
}

/**
 * A clock's text may lie straight in a form, whose other content must still be compared.
 * @param {Element} container
 * @param {Node[]} added
 */
function noteOwnTexts(container, added) {
  const known = ownTexts.get(container);
  const isText = known !== null && added.length > 0 && added.every((node) => node instanceof Text);
  const texts = [...(known ?? []), ...added].filter((node) => node.isConnected);
  ownTexts.set(container, isText && container.firstElementChild ? new Set(texts) : null);
}

/**
 * @param {Element} element
 * @param {MutationRecord} record
 * @param {TaskOrigin | null} origin
 */
function onAttributeChange(element, { attributeName, oldValue }, origin) {
  const name = attributeName ?? "";
  const now = element.getAttribute(name);
  // Setting a property such as `ariaLabelledByElements` leaves the attribute empty, so the target is unknown.
  if (now === "" && REFLECTED.test(name)) markAllDirty();
  if (now === oldValue) return;
  if (name === "aria-checked" && element instanceof HTMLInputElement) ariaKeptUp.add(element);
  if (LINKING_ATTRIBUTES.test(name)) markAllDirty();
  else markDirty(OWN_STATE.test(name) ? element : parentOf(element));
  // Drop our `content-visibility` override, in case the page is hiding this element.
  revealed.get(element)?.cancel();
  if (origin?.repeats && !(acting && origin.current)) return name === "style" ? noteSelfMoved(element) : undefined;
  effects++;
  reportIfRevealed(element, origin?.current === false);
  if (acting && origin?.current && pressed && !/^(aria-.*|tabindex|id|value|inert|draggable)$/.test(name)) {
    if (name !== "style" && restyled.size < MAX_MESSAGES_PER_SCAN) noteGeneratedTexts(element);
    const before = restyled.get(element) ?? new Map();
    if (!before.has(name)) restyled.set(element, before.set(name, oldValue ?? ""));
  }
}

/** @returns {Restyling[]} The class and attribute changes that the action made to visible elements. */
function restylings() {
  const found = [];
  for (const [element, before] of restyled) {
    if (found.length === MAX_RESTYLINGS) break;
    const decoration = /ripple|wave/i.test(element.getAttribute("class") ?? "") && !element.textContent;
    if (decoration || !element.isConnected || !isShown(element)) continue;
    const changes = [...before].flatMap(([name, old]) => {
      const value = element.getAttribute(name) ?? "";
      if (name !== "class") return value === old || TRANSIENT_CLASSES.test(name) ? [] : [name];
      const [had, has] = [old, value].map((list) =>
        list.split(/\s+/).filter((word) => word && !TRANSIENT_CLASSES.test(word)),
      );
      const gained = has.filter((word) => !had.includes(word)).map((word) => `+${word}`);
      return [...gained, ...had.filter((word) => !has.includes(word)).map((word) => `-${word}`)];
    });
    if (!changes.length) continue;
    const text = element === document.body || element === document.documentElement ? "" : textOf(element, 40, isShown);
    found.push({ element, text: shorten(text, 40), change: shorten(changes.join(" "), 80) });
  }
  return found;
}

/** From here on, the page's timers, requests and mutations are attributed to this action. */
export function beginAction() {
  flushMutations();
  askMainWorld("begin");
  [restyled, affected] = [new Map(), new Set()];
  forgetHoverChanges();
  noteActionBegun();
}

export function endAction() {
  noteActionEnded();
  forgetChanges();
}

/** Keeps elements that still update, since the next update may come between a scan and the read of the tree. */
function forgetChanges() {
  const isRunning = (/** @type {Element} */ clock) =>
    clock.isConnected && performance.now() - (updateHistories.get(clock)?.at ?? -Infinity) < RECENT_MS;
  [selfUpdating, affected] = [new Set([...selfUpdating].filter(isRunning)), new Set()];
}

export let effectsAtScan = 0;

/** @returns {Node[]} What only background updates have changed. */
export function backgroundUpdates() {
  const holdsEffect = new Set(selfUpdating.size ? [...affected].flatMap(ancestry) : []);
  const updated = [...selfUpdating].filter((element) => element.isConnected && !holdsEffect.has(element));
  return updated.flatMap((element) => [...(ownTexts.get(element) ?? [element])]);
}

/** @returns {Observations} What the mutations since the last scan have shown. */
export function takeObservations() {
  const observations = {
    self_updating: backgroundUpdates(),
    restyled: acting ? restylings() : [],
    by_hover: acting ? changedByHover : [],
  };
  if (!acting) forgetChanges();
  effectsAtScan = effects;
  reportGoneGeneratedTexts();
  resetMessageCounts();
  return observations;
}

/**
 * Scrolling a box that a person cannot scroll changes what counts as seen, so the last scan is out of date.
 * @param {Element} box
 */
export function noteUncovered(box) {
  markDirty(box);
  effects++;
}

/** @returns {boolean} Whether the page has changed since the last scan, apart from background updates. */
export function changedSinceScan() {
  flushMutations();
  return effects !== effectsAtScan;
}

// A document that is still being parsed would only flood the observer.
if (INJECTED_LATE) observe(document);
else document.addEventListener("DOMContentLoaded", () => observe(document));

/**
 * @param {Element} element One whose style a repeating task has just set.
 */
function noteSelfMoved(element) {
  if (selfMoved.has(element) || element === document.body || element === document.documentElement) return;
  if (!/transform|translate|left|top/.test(element.getAttribute("style") ?? "")) return;
  selfMoved.add(element);
  // Its slides count as seen from now on, which is no effect of an action either.
  selfUpdating.add(element);
}

onMainWorld("listeners", (element, kinds) => {
  if ((listenerKinds.get(element) ?? 0) === kinds) return;
  listenerKinds.set(element, kinds);
  if (element.isConnected) markDirty(parentOf(element));
});
onMainWorld("shadow", (root) => {
  if (shadowRoots.has(root.host)) return;
  shadowRoots.set(root.host, root);
  observe(root);
  if (root.host.isConnected) markDirty(parentOf(root.host));
});
onMainWorld("internals", () => markAllDirty());
onMainWorld("styles", (_, isExposed) => noteStyleEdit(isExposed === 1));
