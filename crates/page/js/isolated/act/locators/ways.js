// The ways in which a locator may describe one element. Whether a way also fits others is for locate.js to test.

import { TYPABLE, collapseWhitespace, flatSubtree, isShown } from "../../record/dom.js";
import { UNSURE, declaredLabels, declaredName, declaredRole, isExposed, selectorOfRole } from "./declared.js";

/**
 * @typedef {object} Way
 * @property {LocatorPart[]} parts
 * @property {string} selector finds at least what the parts find
 * @property {(element: Element) => boolean} fits whether the parts find one of those
 */

const MAX_NAME_CHARS = 100;
const MAX_KEYS = 3;
const MAX_CLASSES = 3;
const MAX_KEY_NODES = 200;
/** Words of a class or an attribute that comes and goes, or that a build tool has made. */
const PASSING =
  /activ|select(ed|ion)|focus|hover|open|highlight|show|visible|hidden|current|checked|disabled|expand|collaps|empty|valid|dirty|touched|today|animat|transition|state|loading|^(is|has|css|sc|ng)-/i;
const NAMING_ATTRIBUTE = /^(name|title|alt|for|href|type|role|contenteditable|aria-label|data-.*)$/;

/** @param {string} text */
const isName = (text) => text !== "" && text.length <= MAX_NAME_CHARS && !text.includes(UNSURE);
/** A number in an id or a class is mostly counted or made up anew for each page. */
const isLasting = (/** @type {string} */ word) => /^[a-z][a-z_-]*$/i.test(word);
const wholeText = (/** @type {Element} */ element) => collapseWhitespace(element.textContent ?? "");

/**
 * @param {LocateBy} by
 * @param {string} text
 * @param {string} selector
 * @param {Way["fits"]} fits
 * @returns {Way}
 */
function way(by, text, selector, fits = () => true, role = "") {
  return { parts: [{ by, text, role }], selector, fits };
}

/**
 * @param {string} role
 * @param {string} name empty for any
 * @param {boolean} isWhole
 */
function byRole(role, name, isWhole) {
  const hasName = (/** @type {string} */ own) =>
    isWhole ? own === name : own.replaceAll(UNSURE, "").toLowerCase().includes(name.toLowerCase());
  const fits = (/** @type {Element} */ other) =>
    declaredRole(other) === role && (!name || hasName(declaredName(other, role))) && isExposed(other);
  return way(isWhole ? "role" : "role_loosely", name, selectorOfRole(role), fits, role);
}

/**
 * @param {Element} element
 * @param {string} attribute
 * @param {LocateBy} by
 */
function byAttribute(element, attribute, by) {
  const value = element.getAttribute(attribute) ?? "";
  return isName(value) ? [way(by, value, `[${attribute}]`, (other) => other.getAttribute(attribute) === value)] : [];
}

/**
 * Whether a search for this whole text ends at the element. Its own texts are looked at first, as that is quick.
 * @param {Element} element
 * @param {string} text
 */
function hasJustText(element, text) {
  for (let child = element.firstChild; child; child = child.nextSibling)
    if (child instanceof Text && child.data.trim() && text.includes(collapseWhitespace(child.data)))
      return wholeText(element) === text;
  return false;
}

/**
 * By what a person reads, the best first.
 * @param {Element} element
 * @param {boolean} mayEndInside an element inside it will do, as it does for a click
 * @returns {Generator<Way>}
 */
export function* namedWays(element, mayEndInside) {
  const role = isExposed(element) ? declaredRole(element) : "";
  // Only some tools give these the role of a text box.
  const isPicker = element.matches("input:is([type^=date],[type=time],[type=month],[type=week],[type=color])");
  const name = role && !isPicker ? declaredName(element, role) : "";
  if (isName(name)) yield byRole(role, name, true);
  const sure = name.split(UNSURE).reduce((longest, part) => (part.length > longest.length ? part : longest));
  if (sure !== name && isName(sure.trim())) yield byRole(role, sure.trim(), false);
  for (const label of declaredLabels(element).filter(isName)) {
    const labelled = "input,select,textarea,button,output,[aria-label],[aria-labelledby]";
    yield way("label", label, labelled, (other) => declaredLabels(other).includes(label));
  }
  yield* byAttribute(element, "placeholder", "placeholder");
  yield* byAttribute(element, "data-testid", "test_id");
  const text = element.matches(`${TYPABLE},select`) ? "" : wholeText(element);
  const holders = mayEndInside && isName(text) ? [element, ...element.querySelectorAll("*")] : [element];
  if (isName(text) && holders.some((each) => hasJustText(each, text) && isShown(each)))
    yield way("text", text, ":not(script,style,title)", (other) => hasJustText(other, text));
}

/**
 * By its id, its attributes or its classes.
 * @param {Element} element
 * @returns {Way[]}
 */
export function selectorWays(element) {
  const tag = CSS.escape(element.localName);
  const isChoice = element.matches("input:is([type=radio],[type=checkbox]),button");
  const tests = element.getAttributeNames().flatMap((name) => {
    const value = element.getAttribute(name) ?? "";
    const isNaming = (NAMING_ATTRIBUTE.test(name) || (isChoice && name === "value")) && !PASSING.test(name);
    // Other characters would need escapes, behind which a secret would not be known for one.
    const isPlain = /^[\p{L}\p{N} _.,:/#[\]-]{1,40}$/u.test(value) && !/\d{5}|[\da-f]{8}/.test(value);
    return isNaming && isPlain ? [`[${CSS.escape(name)}="${value}"]`] : [];
  });
  const data = tests.filter((test) => test.startsWith("[data-"));
  const classes = [...element.classList].filter((each) => isLasting(each) && !PASSING.test(each)).slice(0, MAX_CLASSES);
  const selectors = [
    ...(isLasting(element.id) ? [`#${element.id}`] : []),
    ...tests.filter((test) => test.startsWith("[name=")).map((test) => tag + test),
    // One of them alone, such as a day without its month, may fit another element tomorrow.
    ...(data.length ? [tag + data.join("")] : []),
    ...classes.map((each) => `${tag}.${each}`),
    ...(classes.length > 1 ? [`${tag}.${classes.join(".")}`] : []),
    ...tests.filter((test) => !data.includes(test)).map((test) => tag + test),
  ];
  return [...new Set(selectors)].map((selector) => way("css", selector, selector));
}

/**
 * By its role alone, or else by its tag.
 * @param {Element} element
 */
export function kindWay(element) {
  const role = isExposed(element) ? declaredRole(element) : "";
  return role ? byRole(role, "", true) : way("css", CSS.escape(element.localName), CSS.escape(element.localName));
}

/**
 * As a row, an item or a card that holds a text.
 * @param {Element} element
 * @param {string | null} wanted the text, or null for one of its first
 * @returns {Generator<Way>}
 */
export function* recordWays(element, wanted) {
  const isRecord = /^(row|listitem|article)$/.test(declaredRole(element));
  const kinds = isRecord ? [kindWay(element)] : selectorWays(element).filter(({ selector }) => /^\w+\./.test(selector));
  if (!kinds.length || element.matches(`body,${TYPABLE}`)) return;
  const texts = flatSubtree(element, (each) => isShown(each) && !each.matches(`${TYPABLE},select`))
    .take(MAX_KEY_NODES)
    .flatMap((node) => (node instanceof Text ? [collapseWhitespace(node.data)] : []))
    .filter((text) => isName(text) && /[\p{L}\p{N}]/u.test(text));
  const holds = (/** @type {Element} */ other, /** @type {string} */ key) =>
    wholeText(other).toLowerCase().includes(key.toLowerCase());
  const keys = wanted === null ? texts.take(MAX_KEYS).toArray() : holds(element, wanted) ? [wanted] : [];
  for (const key of keys) {
    const holdsWhole = (/** @type {Element} */ other) =>
      holds(other, key) && [...other.querySelectorAll("*")].some((each) => hasJustText(each, key));
    for (const { parts, selector, fits } of kinds) {
      /** @type {(by: LocateBy, test: Way["fits"]) => Way} */
      const narrowed = (by, test) => ({
        parts: [...parts, { by, text: key, role: "" }],
        selector,
        fits: (other) => test(other) && fits(other),
      });
      yield narrowed("holding", (other) => holds(other, key));
      if (holdsWhole(element)) yield narrowed("holding_whole", holdsWhole);
    }
  }
}
