// Scans the rendered page: the facts for a view, and where the tree may have changed since the last scan.

import { Traversal } from "../interpret/traversal.js";
import { scrollOffsets } from "../record/boxes.js";
import { DOCUMENT_ID, INJECTED_LATE } from "../record/bridge.js";
import { focusedElement } from "../record/dom.js";
import { readClickEvidence } from "../record/listeners.js";
import { dirty, markAllClean, markDirty } from "./dirty.js";
import {
  changedRegions,
  fingerprint,
  generatedContent,
  hasGeneratedContent,
  invisible,
  namingElements,
  reveal,
} from "./fingerprints.js";
import { noteWhatIsHovered } from "./hover.js";
import { documentState, hasStateInTree, liveState, scannedEditors } from "./live_state.js";
import { isLazyFrame } from "./lazy.js";
import { LongLists, reachesFar } from "./long_lists.js";
import { reportRemovedMessages } from "./messages.js";
import { flushMutations, observe, takeObservations } from "./mutations.js";
import { takeRestyled } from "./styles.js";
import { decideTreeFirst, isLarge, sinceTree } from "./tree_first.js";

/** @import { IconKinds } from "../interpret/icons.js" */
/** @import { Visitor } from "../interpret/traversal.js" */

/**
 * What a scan leaves for the next.
 * @typedef {object} LastScan
 * @property {Watcher} watcher
 * @property {Map<Node, ElementFacts>} facts
 * @property {Element[]} frames
 * @property {[Element, string][]} offsets
 * @property {Element | null} focus
 * @property {string} documentState
 * @property {Set<Element>} named the elements that name or describe another
 */

/** @type {LastScan | null} */
let latest = null;
let scans = 0;
/** @type {IconKinds} */
export let lastIcons = new Map();

/**
 * Notes, during a traversal, what the next scan needs to tell what has changed.
 * @implements {Visitor}
 */
class Watcher {
  /**
   * @param {boolean} fingerprinting
   * @param {LongLists} lists
   */
  constructor(fingerprinting, lists) {
    this.fingerprinting = fingerprinting;
    this.lists = lists;
    this.generated = false;
    this.counters = false;
    this.hasRevealed = false;
    this.contentVisibility = "";
    /** @type {(Document | ShadowRoot)[]} */
    this.roots = [];
    /** @type {[Element, string][]} The elements that have a live state, and what it is. */
    this.states = [];
  }

  /** @type {Visitor["enterRoot"]} */
  enterRoot(root, editors) {
    observe(root);
    this.roots.push(root);
    this.generated ||= this.fingerprinting && hasGeneratedContent(root);
    for (const editor of editors) scannedEditors.set(editor.root, editor);
  }

  /** @type {Visitor["skip"]} */
  skip(element, sight) {
    return this.lists.lists.size ? this.lists.skip(element, sight) : undefined;
  }

  /** @type {Visitor["prepare"]} */
  prepare(element, style, display) {
    if (display === "none") {
      invisible.add(element);
      return fingerprint(element, display);
    }
    this.contentVisibility = style.contentVisibility;
    if (this.contentVisibility !== "auto") return;
    reveal(element);
    [this.hasRevealed, this.contentVisibility] = [true, style.contentVisibility];
  }

  /** @type {Visitor["enter"]} */
  enter(element, style, { display, visibility, opacity, whiteSpace }) {
    if (visibility !== "visible" || opacity === "0") invisible.add(element);
    else invisible.delete(element);
    const state = liveState(element);
    if (state) this.states.push([element, state]);
    if (!this.fingerprinting) return;
    this.lists.enter(element);
    const generated = this.generated ? generatedContent(element, display) : "";
    this.counters ||= generated.includes("counter");
    const marker = display === "list-item" ? style.listStyleType : "";
    const more = this.contentVisibility + style.textTransform + whiteSpace + style.getPropertyValue("interactivity");
    fingerprint(
      element,
      display + visibility + more + marker + generated + (state && hasStateInTree(element) ? state : ""),
    );
  }

  /** @type {Visitor["leave"]} */
  leave(element, sight, traversal) {
    if (this.lists.lists.size) this.lists.leave(element, sight, traversal);
  }
}

/** @param {LastScan} last */
function isScrolledAsIn({ offsets }) {
  return offsets.every(([box, then]) => scrollOffsets(box) === then);
}

/** @param {LastScan} last */
function withNewState({ watcher }) {
  return watcher.states.filter(([element, state]) => liveState(element) !== state).map(([element]) => element);
}

/** @param {boolean} isUnknown no earlier tree can be used */
export function beginTreeFirst(isUnknown) {
  return decideTreeFirst(isUnknown, latest?.watcher.states.map(([element]) => element) ?? []);
}

/** @returns {number | null} The HTTP status that the document came with. */
function responseStatus() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return (location.protocol.startsWith("http") && load?.responseStatus) || null;
}

/**
 * Brings style and layout up to date, and checks that nothing else has changed since the last scan. If Chrome's
 * counts of style and layout passes are also unchanged, that scan can be reused.
 * @returns {Unchanged | null}
 */
export function checkUnchanged() {
  flushMutations();
  document.documentElement?.getBoundingClientRect();
  const last = latest;
  if (
    !last ||
    INJECTED_LATE ||
    dirty?.size !== 0 ||
    documentState() !== last.documentState ||
    focusedElement() !== last.focus
  )
    return null;
  return isScrolledAsIn(last) && !withNewState(last).length
    ? { serial: scans, document: DOCUMENT_ID, observations: takeObservations() }
    : null;
}

/**
 * @param {LastScan | null} last the scan to build on, if there is one
 * @param {Element[] | null} restyled
 * @returns {LongLists}
 */
function untouchedSince(last, restyled) {
  if (!last || !dirty || !restyled || last.watcher.counters || !isScrolledAsIn(last)) return new LongLists(null, []);
  const hosts = last.watcher.roots.flatMap((root) => (root instanceof ShadowRoot ? [root.host] : []));
  const farReaching = [...last.facts].filter(([, facts]) => reachesFar(facts)).map(([node]) => node);
  return new LongLists([...dirty, ...restyled, ...withNewState(last), ...hosts], [...last.frames, ...farReaching]);
}

/**
 * Adds what the last scan found in the items that this one passed over.
 * @param {LastScan} last
 * @param {Traversal} traversal
 * @param {Watcher} watcher
 * @returns {{fresh: [Node, ElementFacts][], dropped: Node[]}} The facts that differ, and the nodes that have none now.
 */
function carryOver(last, { facts, offsets }, { lists, states }) {
  const fresh = new Map(facts);
  const dropped = [];
  for (const [node, then] of last.facts) {
    const now = facts.get(node);
    if (!lists.isSkipped(node)) {
      if (!now) dropped.push(node);
    } else if (then.cell?.join() === now?.cell?.join()) {
      // Only its place in a drawn table is worked out again.
      facts.set(node, then);
      fresh.delete(node);
    } else {
      const merged = { ...then, cell: undefined, ...now };
      for (const each of [facts, fresh]) each.set(node, merged);
    }
  }
  for (const each of last.watcher.states) if (lists.isSkipped(each[0])) states.push(each);
  for (const each of last.offsets) if (lists.isSkipped(each[0])) offsets.push(each);
  return { fresh: [...fresh], dropped };
}

/**
 * Each node costs Chrome more to send than to scan, and `labelled` only qualifies other facts.
 * @param {[Node, ElementFacts]} entry
 */
function isWorthSending([, facts]) {
  return !facts.labelled || Object.values(facts).filter((fact) => fact !== undefined).length > 1;
}

/**
 * @param {number | null} [base] the serial of a scan that the caller has, if it takes a scan of only what has changed
 * @returns {Scan}
 */
export function scan(base) {
  flushMutations();
  reportRemovedMessages();
  const [fingerprinting, focus, state] = [isLarge(), focusedElement(), documentState()];
  if (focus !== latest?.focus) {
    for (const element of [latest?.focus, focus]) if (element && element !== document.body) markDirty(element);
  }
  const last = fingerprinting && latest?.watcher.fingerprinting && state === latest.documentState ? latest : null;
  const watcher = new Watcher(
    fingerprinting,
    untouchedSince(base === scans ? last : null, fingerprinting ? takeRestyled() : null),
  );
  readClickEvidence();
  scannedEditors.clear();
  const traversal = new Traversal(watcher).run();
  const partial = last && watcher.lists.skipped.size ? carryOver(last, traversal, watcher) : null;
  const elements = partial?.fresh ?? [...traversal.facts];
  const named = new Set(fingerprinting ? watcher.roots.flatMap(namingElements) : []);
  const changed =
    last?.watcher.generated === watcher.generated
      ? changedRegions(dirty, watcher.counters, new Set([...named, ...last.named]))
      : null;
  const { facts, frames, offsets } = traversal;
  latest = { watcher, facts, frames, offsets, focus, documentState: state, named };
  lastIcons = traversal.surroundings.peers.icons;
  noteWhatIsHovered();
  markAllClean();
  return {
    serial: ++scans,
    document: DOCUMENT_ID,
    url: location.href,
    title: document.title,
    lang: document.documentElement?.lang ?? "",
    status: responseStatus(),
    elements: elements.filter(isWorthSending),
    dropped: partial && [...partial.dropped, ...elements.filter((each) => !isWorthSending(each)).map(([node]) => node)],
    frames,
    lazy_frames: frames.filter(isLazyFrame).map((frame) => [frame, frame.src]),
    fingerprinted: fingerprinting,
    changed,
    since_tree: sinceTree(watcher.states, watcher.hasRevealed),
    observations: takeObservations(),
  };
}
