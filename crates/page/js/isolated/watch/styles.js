// Finds the elements that may have another style although nothing in or around them has been mutated.

/** Selectors whose matches depend on a state, a sibling or a descendant. */
const STATEFUL =
  /[~+]|:(has|hover|focus|active|checked|target|open|popover|placeholder|(in)?valid|user-|indeterminate|autofill|defined|state|modal|empty|playing|paused|disabled|enabled|in-range|out-of)/;
/** The properties that the tree or the facts of a row depend on, other than colours. */
const TELLING =
  /^(--|all|display|visibility|opacity|content|interactivity|cursor|clip|position|overflow|transform|translate|scale|left|text-(transform|decoration-line)|white-space|list-style|counter)/;
const PSEUDO_ELEMENT = /::?(before|after)\b|::marker/g;
/** With more, matching them all takes as long as a whole scan. */
const MAX_SELECTORS = 600;

/** @typedef {{selectors: string[], queries: string[], isUnknown: boolean}} SheetConditions */

/** @type {WeakMap<CSSStyleSheet, SheetConditions>} */
let conditions = new WeakMap();
let isExposed = false;
/** @type {{sheets: unknown[], media: string, matches: Element[][], animated: Element[]} | null} */
let last = null;

/** @param {boolean} isLasting whether the page can now edit a rule without our notice */
export function noteStyleEdit(isLasting) {
  [conditions, last, isExposed] = [new WeakMap(), null, isExposed || isLasting];
}

/**
 * @param {CSSStyleSheet} sheet
 * @returns {SheetConditions}
 */
function conditionsOf(sheet) {
  /** @type {SheetConditions} */
  const found = conditions.get(sheet) ?? { selectors: [], queries: [], isUnknown: false };
  /** @param {any} rule */
  const read = (rule) => {
    if (rule.media?.mediaText) found.queries.push(rule.media.mediaText);
    const isNested = rule.selectorText && rule.cssRules?.length;
    found.isUnknown ||= Boolean(isNested) || rule.containerQuery !== undefined || rule.start !== undefined;
    if (STATEFUL.test(rule.selectorText ?? "") && [...rule.style].some((name) => TELLING.test(name))) {
      found.selectors.push(rule.selectorText.replace(PSEUDO_ELEMENT, ":is(*)"));
    }
    for (const inner of (rule.styleSheet ?? rule).cssRules ?? []) read(inner);
  };
  try {
    if (!conditions.has(sheet)) read(sheet);
  } catch {
    found.isUnknown = true; // A sheet from another origin cannot be read.
  }
  conditions.set(sheet, found);
  return found;
}

/** @returns {Element[] | null} Those since the last call, each with all that is in it. Null when that cannot be told. */
export function takeRestyled() {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].filter((sheet) => !sheet.disabled);
  const all = isExposed ? [] : sheets.map(conditionsOf);
  const selectors = all.flatMap((each) => each.selectors);
  const then = last;
  last = null;
  if (isExposed || selectors.length > MAX_SELECTORS || all.some((each) => each.isUnknown)) return null;
  const now = (last = {
    sheets,
    media: [
      innerWidth,
      innerHeight,
      ...[...new Set(all.flatMap((each) => each.queries))].map((query) => matchMedia(query).matches),
    ].join(),
    matches: selectors.map((selector) => [...document.querySelectorAll(`:is(${selector})`)]),
    animated: document
      .getAnimations()
      .flatMap(({ effect }) => (effect instanceof KeyframeEffect && effect.target) || []),
  });
  if (!then || then.media !== now.media || !areSame(then.sheets, sheets)) return null;
  const differing = now.matches.flatMap((matches, at) =>
    areSame(matches, then.matches[at]) ? [] : [...new Set(matches).symmetricDifference(new Set(then.matches[at]))],
  );
  return [...differing, ...now.animated, ...then.animated];
}

/** @type {(these: unknown[], those: unknown[]) => boolean} */
const areSame = (these, those) => these.length === those.length && these.every((each, at) => each === those[at]);
