// Decides what kind of control an element is drawn as, and in what state, from itself and its like.

import { isFloating } from "../record/boxes.js";
import { ancestry, collapseWhitespace, hasMoreChildrenThan } from "../record/dom.js";
import { dropdownOf } from "./dropdowns.js";
import { isLigature } from "./hints.js";
import { iconFacts, readIcon } from "./icons.js";
import { FIELDS } from "./labels.js";
import { classWords, stateWordsOf } from "./looks.js";
import { MAX_TAB_CHARS, Peers, looksDisabled } from "./peers.js";
import { toggleFacts } from "./toggles.js";
import { BUTTON_WORDS, HOLLOW_SIGNS, MENU_ITEM_WORDS, OPTION_WORDS, SWITCH_TEXTS } from "./vocabulary.js";

/** @import { Dropdown } from "./dropdowns.js" */
/** @import { Icon, IconKinds } from "./icons.js" */

export const STATED_BY_ARIA = "[aria-checked],[aria-pressed],[aria-selected],[aria-current]";
/** A clickable with more text than this is a row or a card. */
export const MAX_CONTROL_CHARS = 240;

/**
 * @param {Element} option
 * @param {Look} looks_like
 * @returns {ElementFacts}
 */
export function optionFacts(option, looks_like) {
  const words = stateWordsOf(option).map(({ word }) => word);
  const marks = words.filter((word) => word === "active" || (word === "disabled" && looksDisabled(option)));
  // `active` may only be where the arrow keys have got to.
  return words.some((word) => /^(selected|checked|chosen|current)$/.test(word))
    ? { looks_like, on: true }
    : { looks_like, marks };
}

/**
 * @param {Element} row
 * @param {Peers} peers
 * @param {boolean} isItem whether it is known to be one of a list
 */
export function rowMarks(row, peers, isItem) {
  const words = peers.statusWords(row, isItem || /\b(row|card|item)\b/.test(classWords(row)));
  if (words.length || !isItem) return words;
  const mark = peers.standout(row);
  if (!mark || [...peers.standoutsAmong(row).keys()].slice(0, 3).some((each) => peers.wordsOf(each).length)) return [];
  // A lone first or last row that stands out is a header or a total.
  const isEnd = peers.standoutsAmong(row).size <= 2 && !(row.previousElementSibling && row.nextElementSibling);
  return isEnd && getComputedStyle(row).cursor !== "pointer" ? [] : [mark];
}

/**
 * What a button, a link or a clickable looks like, as far as it and its like show.
 * @param {Element} element
 * @param {Peers} peers
 * @returns {{drawn: ElementFacts, dropdown?: Dropdown, icon?: Icon}}
 */
export function drawnControl(element, peers) {
  const { role, localName } = element;
  if (
    !element.hasAttributes() &&
    localName === "button" &&
    !element.firstElementChild &&
    !hasMoreChildrenThan(element.parentElement, 1)
  )
    return { drawn: {} };
  const isLink = localName === "a" && element.hasAttribute("href");
  const isStated =
    element.ariaExpanded !== null ||
    element.ariaHasPopup !== null ||
    ((role !== null || localName === "button" || isLink) && element.matches(STATED_BY_ARIA));
  // A list that says when it is open may still not say that it holds a value.
  const declared =
    element.ariaHasPopup !== null && /^(button|menu|listbox)?$/.test(role ?? "") && !isLink && dropdownOf(element);
  if (declared && declared.valued)
    return { drawn: {}, dropdown: { ...declared, list: null, open: false, declared: true } };
  if (isStated || localName === "summary" || (role && !/^(button|link|tab|row|listitem|presentation|none)$/.test(role)))
    return { drawn: {} };
  const content = element.textContent ?? "";
  const text = content.length > 20 * MAX_CONTROL_CHARS ? content : collapseWhitespace(content);
  const words = classWords(element);
  const isRole = localName === "button" || isLink || role !== null;
  const isRow = localName === "tr" || role === "row" || text.length > MAX_CONTROL_CHARS;
  if (!isRow && !(isLink && text.length > 2) && (element.firstElementChild || text.length < 30)) {
    const toggle =
      (element.firstElementChild || !/[\p{L}\p{N}]/u.test(text) || isWordless(element)) && toggleFacts(element, text);
    if (toggle)
      return {
        drawn: {
          ...toggle,
          marks: [...(toggle.marks ?? []), ...peers.statusWords(element, false).filter((word) => word === "disabled")],
        },
      };
  }
  const dropdown = !isLink && localName !== "tr" && dropdownOf(element);
  if (dropdown) return { drawn: {}, dropdown };
  const isIcon = !/[\p{L}]/u.test(text) || HOLLOW_SIGNS.test(text) || (/^[a-z_]+$/.test(text) && isLigature(element));
  const icon =
    isIcon && !isRow && (element.firstElementChild || !/\d/.test(text))
      ? readIcon(element, text.replace(/[\d ]/g, ""), peers.icons)
      : undefined;
  /** @type {Look | undefined} */
  const kind = isRole
    ? undefined
    : BUTTON_WORDS.test(words) || (isIcon && isIconSized(element) && !/\d/.test(text))
      ? "button"
      : undefined;
  if (icon?.keeping) return { drawn: { looks_like: kind, marks: peers.statusWords(element, false) }, icon };
  if (
    !isRole &&
    (OPTION_WORDS.test(words) || MENU_ITEM_WORDS.test(words)) &&
    ancestry(element).slice(1, 4).some(isFloating) &&
    /\b(menu|dropdown|options|popup|popover)\b/.test(classWords(element.parentElement))
  ) {
    return { drawn: optionFacts(element, OPTION_WORDS.test(words) ? "option" : "menuitem") };
  }
  if (isRow || text.length > MAX_TAB_CHARS) return { drawn: { marks: rowMarks(element, peers, true) } };
  const status = peers.statusWords(element, false);
  // The tree drops `aria-selected` from what has no role. One that stands out all the same is only highlighted.
  const choice = element.ariaSelected === "false" ? {} : peers.choiceFacts(element);
  return { drawn: { looks_like: kind, ...choice, marks: status.length ? status : choice.marks }, icon };
}

/** @param {Element} element */
function isIconSized(element) {
  const { width, height } = element.getBoundingClientRect();
  return width <= 64 && height <= 64 && !(element instanceof HTMLCanvasElement);
}

/**
 * @param {Element} element
 * @param {IconKinds} icons those of the last scan
 * @returns {ElementFacts} What it looks like now, which may be since the last scan.
 */
export function drawnNow(element, icons) {
  if (element.matches(FIELDS) || !element.isConnected) return {};
  const { drawn, dropdown, icon } = drawnControl(element, Object.assign(new Peers(), { icons }));
  return { ...drawn, ...(icon && iconFacts(icon, icons)), expanded: dropdown?.declared ? undefined : dropdown?.open };
}

/** @param {Element} element */
export function isWordless(element) {
  const text = collapseWhitespace(element.textContent ?? "");
  return SWITCH_TEXTS.test(text) || !/[\p{L}\p{N}]/u.test(text) || /^check(_box\w*)?$/.test(text);
}
