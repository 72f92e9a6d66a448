// Lets a large tree be read before the scan, so that the browser encodes it on another core while the scan runs. The
// scan then describes that tree only if the page stood still in between.

import { INJECTED_LATE } from "../record/bridge.js";
import { focusedElement } from "../record/dom.js";
import { dirty } from "./dirty.js";
import { documentState, hasStateInTree, liveState } from "./live_state.js";
import { flushMutations, mutationRecords, selfUpdating } from "./mutations.js";

/** With fewer elements, the whole tree is read as quickly as a part of it, so no fingerprints are kept. */
const LARGE_PAGE = 400;

/** @type {{records: number, focus: Element | null, state: string, states: Map<Element, string>} | null} */
let atTree = null;
/** The page has content that a scan must reveal before the tree holds it. */
let skipsContent = false;
addEventListener("contentvisibilityautostatechange", () => (skipsContent = true), true);

export function isLarge() {
  return !INJECTED_LATE && document.getElementsByTagName("*").length >= LARGE_PAGE;
}

/**
 * Decides whether the tree goes first, and if so notes the state that it will be read in.
 * @param {boolean} isUnknown no earlier tree can be used
 * @param {Element[]} stateful those that had a live state in the last scan
 */
export function decideTreeFirst(isUnknown, stateful) {
  flushMutations();
  atTree = null;
  if (!isLarge() || skipsContent || selfUpdating.size) return false;
  const size = (/** @type {Document | Element} */ root) => root.getElementsByTagName("*").length;
  const needsWholeTree =
    isUnknown || !dirty || [...dirty].some((region) => region.checkVisibility() && size(region) > size(document) / 3);
  if (!needsWholeTree || document.getAnimations().some(({ playState }) => playState === "running")) return false;
  const elements = [...document.querySelectorAll("input,textarea,select,img,audio,video"), ...stateful];
  const states = new Map(elements.filter(hasStateInTree).map((element) => [element, liveState(element)]));
  atTree = { records: mutationRecords, focus: focusedElement(), state: documentState(), states };
  return true;
}

/**
 * @param {[Element, string][]} states
 * @param {boolean} hasRevealed
 * @returns {SinceTree | null} Null if the tree did not go first.
 */
export function sinceTree(states, hasRevealed) {
  const then = atTree;
  [atTree, skipsContent] = [null, skipsContent || hasRevealed];
  if (!then) return null;
  const inTree = states.filter(([element]) => hasStateInTree(element));
  const hasOtherState = inTree.some(([element, state]) => (then.states.get(element) ?? state) !== state);
  if (
    hasRevealed ||
    hasOtherState ||
    then.records !== mutationRecords ||
    then.focus !== focusedElement() ||
    then.state !== documentState()
  )
    return "changed";
  // Fields in a shadow root are known only once a scan has met them.
  return inTree.every(([element]) => then.states.has(element)) ? "same" : "unsure";
}
