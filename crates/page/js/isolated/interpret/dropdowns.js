// Recognizes drop-downs that have no role, the value that they show, and their options.

import { isFloating } from "../record/boxes.js";
import { CONTROLS, collapseWhitespace, isShown, textOf } from "../record/dom.js";
import { classWords, isPaintedAtAll, partsOf, pseudosOf } from "./looks.js";
import {
  ARROW_WORDS,
  BUTTON_WORDS,
  DOWN_ARROWS,
  DROPDOWN_WORDS,
  LIST_WORDS,
  OPTION_WORDS,
  PROMPT_TEXTS,
  VALUE_WORDS,
} from "./vocabulary.js";

const MAX_CHOICE_CHARS = 100;
const MAX_DROPDOWN_HEIGHT = 72;
const MAX_OFFERS = 8;
const MAX_OFFERS_CHARS = 160;

/**
 * @typedef {object} Dropdown
 * @property {string} choice the text that it shows, without its arrow
 * @property {Element | null} list its options, if they are in or beside it
 * @property {boolean} open
 * @property {boolean} [declared] whether ARIA says that it has a list, and when that is open
 * @property {boolean} valued whether its markup shows that `choice` is a value, and not the name of a menu
 */

/**
 * @param {Element} element a clickable or a button
 * @returns {Dropdown | null}
 */
export function dropdownOf(element) {
  const own = classWords(element);
  if (
    /^(tr|td|th|summary|h\d)$/.test(element.localName) ||
    (/\b(item|option|row|header|accordion)\b/.test(own) && !DROPDOWN_WORDS.test(own)) ||
    OPTION_WORDS.test(own)
  )
    return null;
  const words = `${own} ${classWords(element.parentElement)}`;
  const isNamed = DROPDOWN_WORDS.test(words) && !/\b(menu|options|list)\b/.test(classWords(element.parentElement));
  if (!isNamed && !element.firstElementChild && (element.textContent ?? "").search(DOWN_ARROWS) < 0) return null;
  if (!isNamed && element.childElementCount > 4) return null;
  const parts = partsOf(element, 8);
  const hasArrow = parts.some(
    (part) =>
      hasArrowSign(part) ||
      (part !== element && ARROW_WORDS.test(classWords(part)) && !/\b(left|right|back|next)\b/.test(classWords(part))),
  );
  if (
    !isNamed &&
    !hasArrow &&
    !parts.some((part) => part instanceof SVGSVGElement && part.previousSibling && !part.nextElementSibling)
  )
    return null;
  const list = listOf(element, parts, isNamed);
  const hasDrawnArrow = () =>
    pseudosOf(element).length > 0 ||
    getComputedStyle(element).backgroundImage !== "none" ||
    parts.some((part) => part instanceof SVGSVGElement);
  if (!hasArrow && !list && !(DROPDOWN_WORDS.test(own) && !BUTTON_WORDS.test(own) && hasDrawnArrow())) return null;
  if (!list && element.getBoundingClientRect().height > MAX_DROPDOWN_HEIGHT) return null;
  const shown = textOf(
    element,
    2 * MAX_CHOICE_CHARS,
    (part) =>
      part !== list &&
      isShown(part) &&
      !ARROW_WORDS.test(part === element || part.firstElementChild ? "" : classWords(part)),
  );
  const choice = collapseWhitespace(shown.replace(DOWN_ARROWS, ""));
  if (choice.length > MAX_CHOICE_CHARS || (!choice && !list)) return null;
  const isOffered = () =>
    list !== null &&
    optionsIn(list).some((option) =>
      collapseWhitespace(option.textContent ?? "")
        .replace(/^[✓✔] ?/, "")
        .startsWith(choice),
    );
  const valued =
    choice !== "" &&
    ((PROMPT_TEXTS.test(choice) && (hasArrow || list !== null)) ||
      VALUE_WORDS.test(
        `${words} ${parts
          .filter((part) => !list?.contains(part))
          .map(classWords)
          .join(" ")}`,
      ) ||
      isOffered());
  return { choice, list, open: list !== null && isPaintedAtAll(list) && list.clientHeight > 1, valued };
}

/** @param {Element} element */
function hasArrowSign(element) {
  return element.lastChild instanceof Text && element.lastChild.data.search(DOWN_ARROWS) >= 0;
}

/**
 * @param {Element} trigger
 * @param {Element[]} parts its first descendants
 * @param {boolean} isNamed whether its classes call it a drop-down
 * @returns {Element | null} A box of options in or just after it, which is hidden or floats over the page.
 */
function listOf(trigger, parts, isNamed) {
  const isList = (/** @type {Element} */ box) => {
    if (!box.firstElementChild || box instanceof SVGElement || box.matches(CONTROLS)) return false;
    const isListNamed = LIST_WORDS.test(`${classWords(box)} ${box.id}`) || box.localName === "ul";
    if (!isListNamed && (box.childElementCount < 2 || !isNamed)) return false;
    return (
      isFloating(box) ||
      (isNamed &&
        isListNamed &&
        (!isShown(box) ||
          (box.parentElement === trigger && box !== trigger.firstChild && isBelowFirstLine(box, trigger))))
    );
  };
  return [...parts.slice(1), trigger.nextElementSibling].find((box) => box && isList(box)) ?? null;
}

/**
 * @param {Element} box
 * @param {Element} trigger
 */
function isBelowFirstLine(box, trigger) {
  return (
    box.getBoundingClientRect().top - trigger.getBoundingClientRect().top >=
    parseFloat(getComputedStyle(trigger).fontSize) * 0.9
  );
}

/**
 * @param {Element} list
 * @returns {Element[]} Its items, without a search box, headings and rules.
 */
export function optionsIn(list) {
  const isWrapper = (/** @type {Element} */ child) =>
    child.childElementCount > 0 &&
    (/^(ul|ol)$/.test(child.localName) ||
      /\b(options|list|items|group|scroll|scrolling|content)$/.test(classWords(child)));
  const items = [...list.children].flatMap((child) => (isWrapper(child) ? [...child.children] : [child]));
  return items.filter(
    (item) =>
      item.textContent?.trim() &&
      !/\b(header|heading|title|divider|separator|empty|no results|search)\b/.test(classWords(item)),
  );
}

/**
 * @param {Element} list
 * @returns {string[] | undefined} Its options, if they cost less to print than a call to see them.
 */
export function fewOptionsIn(list) {
  const texts = optionsIn(list).map((option) => collapseWhitespace(option.textContent ?? "").replace(/^[✓✔] ?/, ""));
  return texts.length > 1 && texts.length <= MAX_OFFERS && texts.join("").length <= MAX_OFFERS_CHARS
    ? texts
    : undefined;
}
