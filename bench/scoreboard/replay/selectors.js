// Matches CSS selectors against recorded elements.

import { compile } from "css-select";
import { parse } from "css-what";

/** The pseudo-classes that a recording has. Any other that css-select lacks matches nothing. */
const STATES = ["hover", "focus", "disabled", "checked", "user-invalid", "modal", "popover-open", "open"];

/** @type {any} */
const OPTIONS = {
  cacheResults: false,
  pseudos: Object.fromEntries(STATES.map((state) => [state, `[recorded-states~=${state}]`])),
  adapter: {
    isTag: (/** @type {any} */ node) => node.nodeType === 1,
    getAttributeValue: (/** @type {any} */ element, /** @type {string} */ name) =>
      name === "recorded-states" ? element.recorded.states.join(" ") : element.attributeValues[name],
    hasAttrib: (/** @type {any} */ element, /** @type {string} */ name) => name in element.attributeValues,
    getChildren: (/** @type {any} */ node) => node.childNodes,
    getName: (/** @type {any} */ element) => element.localName,
    getParent: (/** @type {any} */ node) => node.parentNode,
    getSiblings: (/** @type {any} */ node) => node.parentNode?.childNodes ?? [node],
    getText: (/** @type {any} */ node) => node.textContent,
    prevElementSibling: (/** @type {any} */ node) => node.previousElementSibling,
  },
};

/** @type {Map<string, (element: any) => boolean>} */
const matchers = new Map();
/** @type {unknown} The element that `:scope` stands for. */
let scope = null;
OPTIONS.pseudos["query-scope"] = (/** @type {unknown} */ element) => element === scope;

/**
 * As in a browser, `:is` drops a selector that is not understood.
 * @param {import("css-what").Selector[]} selector
 * @returns {((element: any) => boolean)[]}
 */
function compileEach(selector) {
  const [first] = selector;
  if (selector.length === 1 && first.type === "pseudo" && first.name === "is" && Array.isArray(first.data))
    return first.data.flatMap(compileEach);
  try {
    return [compile([selector], OPTIONS)];
  } catch {
    return [];
  }
}

/**
 * @param {string} selector
 * @param {unknown} root
 * @returns {(element: any) => boolean}
 */
export function matcher(selector, root) {
  scope = root;
  let matches = matchers.get(selector);
  if (!matches) {
    const each = selector === ":is()" ? [] : parse(selector.replaceAll(":scope", ":query-scope")).flatMap(compileEach);
    matchers.set(selector, (matches = (element) => each.some((test) => test(element))));
  }
  return matches;
}
