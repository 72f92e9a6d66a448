// Fingerprints each element, so that a scan can tell exactly where the tree may have changed. A MutationObserver alone
// would miss values, focus, hover styles, edits to style sheets and popovers; all of those show in an element's computed
// style or its live state.

import { ancestry, parentOf, referencedElements } from "../record/dom.js";
import { NON_LOCAL, markAllDirty, markDirty } from "./dirty.js";

const MAX_REGIONS = 24;
const REFERENCES = ["aria-labelledby", "aria-describedby", "aria-errormessage", "aria-owns"];

/** @type {WeakMap<Element, string>} */
const fingerprints = new WeakMap();
/** @type {WeakSet<Element>} Elements that were invisible when last checked. */
export const invisible = new WeakSet();
/** @type {WeakMap<Element, Animation>} */
export const revealed = new WeakMap();

/**
 * Chrome leaves what `content-visibility: auto` skips out of the tree. An animation overrides the property without
 * any change to the DOM.
 * @param {Element} element
 */
export function reveal(element) {
  revealed.set(element, element.animate({ contentVisibility: ["visible", "visible"] }, { fill: "forwards" }));
}

/**
 * @param {Element} element
 * @param {string} print
 */
export function fingerprint(element, print) {
  const before = fingerprints.get(element);
  if (before === print) return;
  fingerprints.set(element, print);
  // A new element is inside one that has changed or become visible, which is already marked dirty.
  if (before === undefined) return;
  markDirty(parentOf(element));
  if (element.matches(NON_LOCAL)) markAllDirty();
}

/**
 * @param {Document | ShadowRoot} root
 * @returns {Element[]} The elements whose content names or describes another.
 */
export function namingElements(root) {
  return [...root.querySelectorAll(REFERENCES.map((name) => `[${name}]`).join())].flatMap((element) => [
    ...REFERENCES.flatMap((name) => referencedElements(element, name)),
    ...(element.ariaLabelledByElements ?? []),
    ...(element.ariaDescribedByElements ?? []),
  ]);
}

/**
 * Asking each element for its pseudo-elements is slow, so it is done only where a rule might give it some.
 * @param {Document | ShadowRoot} root
 */
export function hasGeneratedContent(root) {
  /** @type {(rule: any) => boolean} */
  const generates = (rule) =>
    /:(before|after|marker)/.test(rule.selectorText ?? "") ||
    [...((rule.styleSheet ?? rule).cssRules ?? [])].some(generates);
  try {
    return [...root.styleSheets, ...root.adoptedStyleSheets].some(generates);
  } catch {
    return true; // A sheet from another origin cannot be read.
  }
}

/**
 * @param {Element} element
 * @param {string} display
 */
export function generatedContent(element, display) {
  const pseudos = display === "list-item" ? ["::before", "::after", "::marker"] : ["::before", "::after"];
  const contents = pseudos.map((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    return content === "none" ? "" : content + style.display + style.visibility + style.textTransform;
  });
  return contents.join("|");
}

/**
 * @param {Set<Element> | null} dirty
 * @param {boolean} hasCounters
 * @param {Set<Element>} named the elements that name or describe another, in this scan or the last
 * @returns {Element[][] | null} Each changed region's root and its ancestors, or null when the whole tree must be read.
 */
export function changedRegions(dirty, hasCounters, named) {
  if (!dirty) return null;
  if (dirty.size && hasCounters) return null;
  const regions = new Set();
  for (const element of dirty) {
    if (!element.isConnected) continue;
    const chain = ancestry(element);
    if (chain.some((each) => named.has(each) || each.matches("label[for],[aria-owns],map"))) return null;
    if (element.matches(NON_LOCAL) || element.querySelector(NON_LOCAL)) return null;
    // Skip changes under a `display: none` ancestor. The element itself counts, since the change may have hidden it.
    if (chain.slice(1).some((each) => fingerprints.get(each) === "none")) continue;
    // Widen to the parent of a label or caption, which names it, or of a short table, whose role depends on its cells.
    const whole = chain.findLast(
      (each) =>
        /^(label|legend|caption|figcaption|summary|svg|select)$/.test(each.localName) ||
        (each instanceof HTMLTableElement && !each.tHead && !each.caption && each.rows.length < 20),
    );
    regions.add((whole && parentOf(whole)) ?? element);
  }
  const chains = [...regions].map(ancestry).filter((chain) => !chain.slice(1).some((each) => regions.has(each)));
  const spreads = [...named].some((each) => !each.isConnected || ancestry(each).some((outer) => regions.has(outer)));
  return chains.length > MAX_REGIONS || (spreads && dirty.size) ? null : chains;
}
