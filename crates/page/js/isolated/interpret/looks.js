// Reads what an element's markup says of it, and how it is painted.

import { channelsOf, hexOf } from "../record/colors.js";
import { NEVER_RENDERED, shadowOf } from "../record/dom.js";
import {
  ANY_STATE_WORD,
  DISOWNING_WORDS,
  HUES,
  KEPT_WORDS,
  OFF_WORDS,
  ON_WORDS,
  STATE_ATTRIBUTES,
  STATE_PREFIXES,
  STATUS_WORDS,
} from "./vocabulary.js";

/**
 * @param {string} name such as `menuItem--is-open`
 * @returns {string[]}
 */
export function wordsIn(name) {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter(Boolean);
}

/** @type {Map<string, string>} */
const splitClasses = new Map();
const MAX_SPLIT_CLASSES = 2000;

/**
 * @param {Element | null | undefined} element
 * @returns {string} The words of its tag and classes, without utility classes such as `hover:underline` and `select-none`.
 */
export function classWords(element) {
  if (!element) return "";
  const names = `${element.localName.includes("-") ? element.localName : ""} ${element.getAttribute("class") ?? ""}`;
  let words = splitClasses.get(names);
  if (words === undefined) {
    if (splitClasses.size === MAX_SPLIT_CLASSES) splitClasses.clear();
    words = names
      .split(/\s+/)
      .filter((name) => !/[:[]|^select-(none|all|text)$/.test(name))
      .flatMap(wordsIn)
      .join(" ");
    splitClasses.set(names, words);
  }
  return words;
}

/**
 * A state word in an element's markup. It is `bare` if the class or attribute says nothing else: `selected-tags` is no
 * state at all, and `row-selected` only may be one.
 * It is `pictured` if the class names an icon, as `icon-checked` does.
 * @typedef {{word: string, bare: boolean, pictured?: boolean}} StateWord
 */

/**
 * @param {Element} element
 * @returns {StateWord[]}
 */
export function stateWordsOf(element) {
  /** @type {StateWord[]} */
  const found = [];
  const isState = (/** @type {string} */ word) =>
    ON_WORDS.test(word) || OFF_WORDS.test(word) || KEPT_WORDS.test(word) || STATUS_WORDS.test(word);
  const classes = element.getAttribute("class") ?? "";
  const names = ANY_STATE_WORD.test(classes) ? classes.split(/\s+/).filter((name) => !/[:[]/.test(name)) : [];
  for (const name of names) {
    // CSS modules end a name with a hash.
    const words = wordsIn(name.replace(/_+(?=[\w-]*[\dA-Z])[\w-]{5}(_\d+)?$/, ""));
    const word = words.pop() ?? "";
    if (!isState(word) || words.some((each) => DISOWNING_WORDS.test(each))) continue;
    // A library may give all its buttons a class such as `kit-active`, which styles a press.
    const isNamespace = words.length === 1 && names.filter((other) => other.startsWith(`${words[0]}-`)).length > 2;
    if (word === "active" && isNamespace && !names.includes(words[0])) continue;
    const isModifier =
      name.includes("--") || names.some((other) => other !== name && wordsIn(other).join() === words.join());
    found.push({
      word,
      bare: isModifier || words.every((each) => STATE_PREFIXES.test(each)),
      pictured: words[0] === "icon",
    });
  }
  for (const name of element.getAttributeNames()) {
    if (!name.startsWith("data-") && !name.startsWith("aria-")) continue;
    const value = element.getAttribute(name) ?? "";
    // The tree drops these from an element whose role does not take them.
    const word =
      STATE_ATTRIBUTES.exec(name)?.[1] ??
      (element.role ? undefined : /^aria-(selected|checked|pressed)$/.exec(name)?.[1]);
    if (word && /^(true|1|yes|)$/.test(value)) found.push({ word, bare: true });
    else if (word && ON_WORDS.test(word) && /^(false|0|no)$/.test(value)) found.push({ word: "off", bare: true });
    else if (name === "data-state" && isState(value)) found.push({ word: value, bare: true });
  }
  return found;
}

/**
 * @param {Element[]} parts
 * @returns {boolean | undefined} Whether the markup of a control's parts says that it is on or off.
 */
export function statedOn(parts) {
  // After a prefix, `active` is as often the class that styles a press, which every button has.
  const words = parts.flatMap(stateWordsOf).filter(({ word, bare }) => bare || !/^(on|active)$/.test(word));
  if (words.some(({ word }) => OFF_WORDS.test(word))) return false;
  return words.some(({ word }) => ON_WORDS.test(word) || KEPT_WORDS.test(word)) || undefined;
}

/**
 * @param {Element} element
 * @param {number} most
 * @returns {Element[]} The element and its first descendants, without the shapes of an SVG.
 */
export function partsOf(element, most) {
  const parts = [element];
  for (const part of parts) {
    if (part instanceof SVGElement) continue;
    for (
      let child = (shadowOf(part) ?? part).firstElementChild;
      child && parts.length < most;
      child = child.nextElementSibling
    ) {
      if (!NEVER_RENDERED.test(child.localName)) parts.push(child);
    }
  }
  return parts;
}

/**
 * @param {string} color as computed
 * @returns {{painted: boolean, vivid: boolean, pale: boolean}} `vivid` is far from grey, and `pale` near white.
 */
export function readColor(color) {
  const [red, green, blue, alpha] = channelsOf(color) ?? [0, 0, 0, 0];
  const [low, high, painted] = [Math.min(red, green, blue), Math.max(red, green, blue), alpha > 0.05];
  return { painted, vivid: painted && high - low > 60, pale: !painted || low > 235 };
}

/**
 * @param {string} color as computed
 * @returns {string | undefined} What a person would call it.
 */
export function colorName(color) {
  const [red, green, blue, alpha] = channelsOf(color) ?? [0, 0, 0, 0];
  if (alpha <= 0.05) return undefined;
  const [low, high] = [Math.min(red, green, blue), Math.max(red, green, blue)];
  if (high - low < 28) return high < 50 ? "black" : low > 235 ? "white" : "grey";
  const sixths =
    high === red
      ? (green - blue) / (high - low)
      : high === green
        ? 2 + (blue - red) / (high - low)
        : 4 + (red - green) / (high - low);
  return HUES.find(([end]) => (sixths * 60 + 360) % 360 < end)?.[1];
}

/** @param {CSSStyleDeclaration} style */
export function isFaded(style) {
  return Number(style.opacity) > 0.05 && Number(style.opacity) <= 0.6;
}

/** @param {CSSStyleDeclaration} style */
export function hasOutline(style) {
  return (
    parseFloat(style.borderTopWidth) > 0 &&
    parseFloat(style.borderLeftWidth) > 0 &&
    readColor(style.borderTopColor).painted
  );
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {number} height
 */
export function isRounded(style, height) {
  const radius = style.borderTopLeftRadius;
  return parseFloat(radius) >= (radius.endsWith("%") ? 40 : height * 0.4);
}

/**
 * @param {Element} element
 * @returns {CSSStyleDeclaration[]} The styles of its `::before` and `::after`, where they are painted.
 */
export function pseudosOf(element) {
  const isPainted = (/** @type {CSSStyleDeclaration} */ style) =>
    !/^(none|normal)$/.test(style.content) && style.display !== "none" && isOpaqueAndSized(style);
  return ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo)).filter(isPainted);
}

/** @param {CSSStyleDeclaration} style */
function isOpaqueAndSized(style) {
  return (
    style.opacity !== "0" &&
    style.visibility === "visible" &&
    !style.transform.startsWith("matrix(0, 0, 0, 0") &&
    style.scale !== "0"
  );
}

/** @param {Element} element */
export function isPaintedAtAll(element) {
  return (
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    element.getBoundingClientRect().width > 0
  );
}

/**
 * How an item is set off from its like.
 * @typedef {{bold: boolean, faded: boolean, background: string, underline: string}} Emphasis
 */

/**
 * @param {Element} element
 * @param {Element} lettered the element that holds its first words
 * @returns {Emphasis}
 */
export function emphasisOf(element, lettered) {
  const [style, letters] = [getComputedStyle(element), getComputedStyle(lettered)];
  const isUnderlined =
    parseFloat(style.borderBottomWidth) >= 2 && readColor(style.borderBottomColor).painted && !hasOutline(style);
  const { backgroundColor } = style;
  return {
    bold: Number(letters.fontWeight) >= 600,
    faded: isFaded(style),
    background: readColor(backgroundColor).painted ? backgroundColor : "",
    underline: isUnderlined ? style.borderBottomColor : "",
  };
}

/**
 * @param {Element} element
 * @param {Element} lettered the element that holds its first words
 * @returns {unknown[]} Its emphasis, and all else that may set it off.
 */
export function wholeLookOf(element, lettered) {
  const [style, letters] = [getComputedStyle(element), getComputedStyle(lettered)];
  const drawn = pseudosOf(element).map((pseudo) => pseudo.content + pseudo.backgroundColor + pseudo.width);
  const borders = style.borderColor + style.borderWidth + style.boxShadow + style.outlineStyle;
  const text = [letters.color, letters.fontWeight, letters.backgroundColor, letters.textDecorationLine];
  return [emphasisOf(element, lettered), text, style.opacity, style.backgroundImage, borders, drawn];
}

const MAX_NODES_TO_FIRST_WORDS = 40;
const WORDED = /\p{L}{3}|[^\0-\u2e7f]\p{L}/u;

/**
 * @param {Element} element
 * @returns {Element | null} The element that holds its first words.
 */
export function firstLettered(element) {
  const first = element.firstChild;
  if (first instanceof Text && WORDED.test(first.data)) return element;
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let left = MAX_NODES_TO_FIRST_WORDS; left && texts.nextNode(); left--) {
    if (WORDED.test(texts.currentNode.nodeValue ?? "")) return texts.currentNode.parentElement;
  }
  return null;
}

/**
 * @param {Element} control one that has no content
 * @returns {string | undefined} The colour of a colour sample.
 */
export function swatchColor(control) {
  if (control.firstElementChild || !/background/.test(control.getAttribute("style") ?? "")) return undefined;
  const color = getComputedStyle(control).backgroundColor;
  const name = colorName(color);
  return name && `${name} ${hexOf(color)}`;
}

/**
 * @param {Element} icon
 * @returns {string | undefined} The colour that it is drawn in, unless that is a grey.
 */
export function iconColor(icon) {
  const shape = icon instanceof SVGElement ? (icon.lastElementChild ?? icon) : null;
  const style = getComputedStyle(shape ?? icon);
  const paints = shape
    ? [style.fill, style.stroke]
    : [style.backgroundColor, ...pseudosOf(icon).map(({ color }) => color)];
  const paint = paints.find((each) => readColor(each).vivid);
  return paint && colorName(paint);
}
