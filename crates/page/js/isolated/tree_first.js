// Lets a large tree be read before the scan, so that the browser encodes it on another core while the scan runs. The
// scan then describes that tree only if the page stood still in between.

/** @type {{records: number, focus: Element | null, state: string, states: Map<Element, string>} | null} */
let atTree = null;
/** The page has content that a scan must reveal before the tree holds it. */
let skipsContent = false;
addEventListener("contentvisibilityautostatechange", () => (skipsContent = true), true);

/**
 * Decides whether the tree goes first, and if so notes the state that it will be read in.
 * @param {boolean} isUnknown no earlier tree can be used
 */
function beginTreeFirst(isUnknown) {
  flushMutations();
  atTree = null;
  const size = (/** @type {Document | Element} */ root) => root.getElementsByTagName("*").length;
  const all = size(document);
  if (INJECTED_LATE || all < LARGE_PAGE || skipsContent || selfUpdating.size) return false;
  const needsWholeTree = isUnknown || !dirty || [...dirty].some((region) => region.checkVisibility() && size(region) > all / 3);
  if (!needsWholeTree || document.getAnimations().some(({ playState }) => playState === "running")) return false;
  const stateful = [...document.querySelectorAll("input,textarea,select,img,audio,video"), ...lastStates.map(([element]) => element)];
  const states = new Map(stateful.filter(hasStateInTree).map((element) => [element, liveState(element)]));
  atTree = { records: mutationRecords, focus: focusedElement(), state: documentState(), states };
  return true;
}

/**
 * @param {Traversal} traversal
 * @returns {SinceTree | null} Null if the tree did not go first.
 */
function sinceTree({ states, hasRevealed }) {
  const then = atTree;
  atTree = null;
  if (!then) return null;
  const inTree = states.filter(([element]) => hasStateInTree(element));
  const hasOtherState = inTree.some(([element, state]) => (then.states.get(element) ?? state) !== state);
  if (hasRevealed || hasOtherState || then.records !== mutationRecords || then.focus !== focusedElement() || then.state !== documentState()) return "changed";
  // Fields in a shadow root are known only once a scan has met them.
  return inTree.every(([element]) => then.states.has(element)) ? "same" : "unsure";
}
