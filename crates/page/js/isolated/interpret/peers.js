// Compares an item with the like items beside it: which tab is chosen, and which rows stand out.

import { hasMoreChildrenThan, isShown } from "../record/dom.js";
import { classWords, emphasisOf, firstLettered, readColor, stateWordsOf, wholeLookOf } from "./looks.js";
import {
  ALTERNATIVE_ATTRIBUTES,
  CHIP_WORDS,
  EMPHASIS_WORDS,
  ON_WORDS,
  PAGER_WORDS,
  STATUS_WORDS,
  TAB_WORDS,
} from "./vocabulary.js";

/** @import { StateWord } from "./looks.js" */
/** @import { IconKinds } from "./icons.js" */

const MAX_TABS = 40;
export const MAX_TAB_CHARS = 60;
const MAX_PEER_DISTANCE = 50;

/** The comparisons of one look at the page. Styles are read once for all the items that have the same markup. */
export class Peers {
  constructor() {
    /** @type {Map<Element, Map<Element, string>>} For each parent, its children that stand out, and by what. */
    this.standouts = new Map();
    /** @type {Map<Element, StateWord[]>} */
    this.words = new Map();
    /** @type {Map<Element, Element[]>} */
    this.children = new Map();
    /** @type {Map<Element, Map<string, Element | null>>} By parent and purpose. */
    this.emphasized = new Map();
    /** @type {IconKinds} */
    this.icons = new Map();
  }

  /** @param {Element} element */
  wordsOf(element) {
    const words = this.words.get(element) ?? stateWordsOf(element);
    this.words.set(element, words);
    return words;
  }

  /**
   * @param {Element} item or a wrapper that holds only the item
   * @returns {string[]}
   */
  onWords(item) {
    const parts = item.childElementCount === 1 && item.firstElementChild ? [item, item.firstElementChild] : [item];
    return parts
      .flatMap((part) => this.wordsOf(part))
      .filter(({ word, bare, pictured }) => ON_WORDS.test(word) && !pictured && (bare || !/^(on|enabled)$/.test(word)))
      .map(({ word }) => word);
  }

  /**
   * @param {Element} item
   * @returns {Element[]} The siblings that are built like it, itself included. Only itself, if they are too many for tabs.
   */
  groupOf(item) {
    const parent = item.parentElement;
    if (!parent || hasMoreChildrenThan(parent, MAX_TABS)) return [item];
    const children = this.children.get(parent) ?? [...parent.children];
    this.children.set(parent, children);
    return children.filter((other) => other === item || areAlike(item, other));
  }

  /**
   * Whether a tab, a chip, a link or a button is the chosen one among its like.
   * @param {Element} control
   * @returns {ElementFacts}
   */
  choiceFacts(control) {
    const parent = control.parentElement;
    const isWrapped =
      parent &&
      !hasMoreChildrenThan(parent, 1) &&
      /^(li|div|span)$/.test(parent.localName) &&
      parent.textContent?.trim() === control.textContent?.trim();
    const item = isWrapped ? parent : control;
    const own = this.onWords(item);
    const words = `${classWords(control)} ${classWords(item)}`;
    if (!own.length && !hasMoreChildrenThan(item.parentElement, 1)) return {};
    const group = this.groupOf(item);
    const chosen = group.filter((each) => this.onWords(each).length);
    const isNamedTab =
      group.length > 1 && (TAB_WORDS.test(words) || /\b(tabs|tab ?(bar|list))\b/.test(classWords(item.parentElement)));
    /** @type {ElementFacts} */
    const facts = isNamedTab && !control.matches("a[href]") ? { looks_like: "tab" } : {};
    if (!chosen.length) {
      const emphasized = this.emphasizedAmong(item);
      if (emphasized === item)
        return {
          ...facts,
          marks: [PAGER_WORDS.test(`${words} ${classWords(item.parentElement)}`) ? "current" : "highlighted"],
        };
      const mark = emphasized ? undefined : this.standout(item);
      if (isNamedTab && this.standoutsAmong(item).size === 1) return { ...facts, on: mark !== undefined };
      if (mark) return { ...facts, marks: [mark] };
      const isPlainChip =
        CHIP_WORDS.test(words) && control.classList.length === 1 && group.length > 1 && !control.hasAttribute("style");
      return isPlainChip && group.every((each) => each.getAttribute("class") === item.getAttribute("class"))
        ? { on: false }
        : facts;
    }
    const [on, off] = [own.length ? item : chosen[0], own.length ? group.find((each) => !chosen.includes(each)) : item];
    const isPlainlySaid = own.some((word) => /^(selected|checked|pressed|chosen)$/.test(word));
    if (!own.length) return looksDifferent(on, item) ? { ...facts, on: false } : facts;
    const isBare = [item, control].some((part) =>
      this.wordsOf(part).some(({ word, bare }) => bare && own.includes(word)),
    );
    // What is enabled is not thereby chosen.
    if (own.every((word) => word === "enabled")) return { ...facts, marks: own.slice(0, 1) };
    if (off && looksDifferent(item, off)) return { ...facts, on: true };
    // A toolbar marks the item at which the focus enters it.
    if (item.getAttribute("tabindex") === "0" && off?.getAttribute("tabindex") === "-1") return facts;
    if (isPlainlySaid && isBare) return { ...facts, on: true };
    return isBare ? { ...facts, marks: own.slice(0, 1) } : facts;
  }

  /**
   * @param {Element} item
   * @returns {Element | null} The one that is filled with a colour, of the page numbers or other alternatives beside it.
   */
  emphasizedAmong(item) {
    const parent = item.parentElement;
    const purpose = purposeOf(item);
    if (!parent || !purpose || hasMoreChildrenThan(parent, MAX_TABS)) return null;
    const known = this.emphasized.get(parent) ?? new Map();
    if (!known.has(purpose)) {
      const alternatives = [...parent.children].filter((each) => purposeOf(each) === purpose);
      const isUnique = (/** @type {Element} */ one) =>
        alternatives.every((other) => other === one || other.getAttribute("class") !== one.getAttribute("class"));
      const filled = alternatives.filter((each) => readColor(getComputedStyle(each).backgroundColor).vivid);
      const isChosen =
        alternatives.length > 1 &&
        filled.length === 1 &&
        isUnique(filled[0]) &&
        !/\b(danger|destructive)\b/.test(classWords(filled[0]));
      this.emphasized.set(parent, known.set(purpose, isChosen ? filled[0] : null));
    }
    return known.get(purpose);
  }

  /**
   * The state words of a row, a card or a part of one.
   * @param {Element} item
   * @param {boolean} isChoosable whether words such as `selected` count too
   * @returns {string[]}
   */
  statusWords(item, isChoosable) {
    const counts = (/** @type {string} */ word) =>
      STATUS_WORDS.test(word) || (isChoosable && /^(selected|current|active|checked)$/.test(word));
    const said = this.wordsOf(item).filter(({ word }) => counts(word));
    if (!said.length) return [];
    const text = item.textContent?.slice(0, 400).toLowerCase() ?? "";
    const isState = (/** @type {StateWord} */ { word, bare }) => {
      // A badge says its word itself.
      if (word !== "disabled" && text.includes(word) && text.length < 60) return false;
      if (bare && !/^(active|current|disabled)$/.test(word)) return true;
      if (word === "disabled") return bare && looksDisabled(item);
      const plain = nearestPeer(
        item,
        (other) => isShown(other) && !this.wordsOf(other).some((each) => each.word === word),
      );
      return (
        plain !== null &&
        looksDifferent(item, plain) &&
        (bare || item.classList.length > 1 || !item.matches("a,button"))
      );
    };
    return [...new Set(said.filter(isState).map(({ word }) => word))];
  }

  /**
   * @param {Element} item
   * @returns {string | undefined} How it is set off from its like, where no word in its markup says why.
   */
  standout(item) {
    return this.standoutsAmong(item).get(item);
  }

  /** @param {Element} item */
  standoutsAmong(item) {
    const parent = item.parentElement;
    if (!parent || !hasMoreChildrenThan(parent, 1)) return NO_STANDOUTS;
    const found = this.standouts.get(parent) ?? findStandouts(parent, item);
    this.standouts.set(parent, found);
    return found;
  }
}

/**
 * @param {Element} control
 * @returns {string | undefined} What it has in common with its alternatives, if it may have any.
 */
function purposeOf(control) {
  if (control.childElementCount <= 1 && /^\s*\d{1,4}\s*$/.test(control.textContent ?? "")) return "number";
  const call = /^\s*([\w.]+)\([^)]/.exec(control.getAttribute("onclick") ?? "")?.[1];
  const attribute = control.getAttributeNames().find((name) => ALTERNATIVE_ATTRIBUTES.test(name));
  return attribute ? `${attribute} ${control.getAttribute("data-action")}` : call;
}

/** @type {Map<Element, string>} */
const NO_STANDOUTS = new Map();

/**
 * @param {Element} a
 * @param {Element} b
 */
function areAlike(a, b) {
  if (a.localName !== b.localName) return false;
  const isUnclassed = (/** @type {Element} */ each) => each.classList.length <= Math.min(stateWordsOf(each).length, 1);
  return [...a.classList].some((name) => b.classList.contains(name)) || (isUnclassed(a) && isUnclassed(b));
}

/**
 * @param {Element} item
 * @param {(other: Element) => boolean} suits
 */
function nearestPeer(item, suits) {
  let [before, after] = [item.previousElementSibling, item.nextElementSibling];
  for (let left = MAX_PEER_DISTANCE; left && (before || after); left--) {
    for (const other of [before, after]) if (other?.localName === item.localName && suits(other)) return other;
    [before, after] = [before?.previousElementSibling ?? null, after?.nextElementSibling ?? null];
  }
  return null;
}

/**
 * @param {Element} a
 * @param {Element} b
 */
function looksDifferent(a, b) {
  const look = (/** @type {Element} */ each) => {
    const inner = each.firstElementChild;
    return JSON.stringify([each, inner].map((part) => part && wholeLookOf(part, firstLettered(part) ?? part)));
  };
  return look(a) !== look(b);
}

/** @param {Element} element */
export function looksDisabled(element) {
  const { opacity, pointerEvents, cursor } = getComputedStyle(element);
  return Number(opacity) < 0.8 || pointerEvents === "none" || cursor === "not-allowed";
}

/**
 * Only items whose markup differs are compared, since stripes and the pointer's highlight are no states.
 * @param {Element} parent
 * @param {Element} sample one of its items
 * @returns {Map<Element, string>}
 */
function findStandouts(parent, sample) {
  /** @type {Map<string, {own: string, items: Element[]}>} */
  const kinds = new Map();
  const dress = (/** @type {Element} */ each) =>
    `${each.getAttribute("class")} ${each.getAttribute("style")?.match(/(font-weight|background|border-bottom|opacity)[^;]*/g)}`;
  let count = 0;
  for (let item = parent.firstElementChild; item; item = item.nextElementSibling) {
    const lettered =
      item.localName === sample.localName &&
      Math.abs(item.childElementCount - sample.childElementCount) <= 1 &&
      firstLettered(item);
    if (!lettered || lettered.localName === "th") continue;
    const own = dress(item);
    const key = lettered === item ? own : `${own} ${lettered.localName} ${dress(lettered)}`;
    (kinds.get(key) ?? kinds.set(key, { own, items: [] }).get(key))?.items.push(item);
    count++;
  }
  if (kinds.size < 2 || kinds.size > Math.max(2, Math.min(count / 2, 8))) return NO_STANDOUTS;
  const isTabs = TAB_WORDS.test(`${classWords(sample)} ${classWords(parent)}`);
  if (count < 3 && !isTabs) return NO_STANDOUTS;
  const looks = [...kinds.values()].flatMap(({ own, items }) => {
    const shown = items.find((each) => !each.matches(":hover")) ?? items[0];
    const lettered = firstLettered(shown) ?? shown;
    const { fontSize } = getComputedStyle(lettered);
    const isItem = isShown(shown) && !EMPHASIS_WORDS.test(classWords(shown)) && !/^h\d$/.test(lettered.localName);
    return isItem ? [{ own, items, shown, fontSize, ...emphasisOf(shown, lettered) }] : [];
  });
  looks.sort(
    (a, b) => b.items.length - a.items.length || Number(Boolean(a.background)) - Number(Boolean(b.background)),
  );
  /** @type {Map<Element, string>} */
  const found = new Map();
  for (const look of looks) {
    const others = looks.filter(
      (other) =>
        other !== look &&
        other.fontSize === look.fontSize &&
        (areAlike(look.shown, other.shown) || !look.shown.classList.length || !other.shown.classList.length),
    );
    const [usual] = others;
    if (!usual) continue;
    const isRare = looks.indexOf(usual) < looks.indexOf(look) && look.own !== usual.own;
    const isStripe =
      Math.abs(look.items.length - usual.items.length) <= 1 &&
      look.items.length > 1 &&
      look.items.every((each) => !look.items.includes(/** @type {Element} */ (each.nextElementSibling)));
    const mark =
      (look.bold && others.some((other) => !other.bold) && "bold") ||
      (look.faded && !usual.faded && "faded") ||
      (look.underline && !usual.underline && look.items.length === 1 && "underlined") ||
      (isRare &&
        !isStripe &&
        look.background &&
        look.background !== usual.background &&
        usual.bold === look.bold &&
        "highlighted");
    if (mark) for (const item of look.items) found.set(item, mark);
  }
  return found;
}
