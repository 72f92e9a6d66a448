// Reads the state of icons: stars and bookmarks that are on or off, and the dots and signs that say something of a row.

import { iconNames, tooltipOf } from "./hints.js";
import {
  classWords,
  colorName,
  iconColor,
  isFaded,
  isPaintedAtAll,
  partsOf,
  pseudosOf,
  readColor,
  stateWordsOf,
  statedOn,
  wordsIn,
} from "./looks.js";
import {
  DOT_STATES,
  HOLLOW_SIGNS,
  HOLLOW_WORDS,
  INDICATOR_DOTS,
  INDICATOR_ICONS,
  KEEPING_ICONS,
  KEPT_WORDS,
  SOLID_SIGNS,
  SOLID_WORDS,
} from "./vocabulary.js";

/**
 * A control that has no words. It is `keeping` if it is a star, a bookmark or the like, which is hollow while it is off.
 * @typedef {{kind: string, keeping: boolean, stated?: boolean, solid?: boolean, vivid?: boolean, color?: string, faded: boolean}} Icon
 */

/**
 * What the page shows of each kind of icon. A solid one is known to be on only if its kind is also drawn hollow, and a
 * plain one to be off only if its kind says when it is on.
 * @typedef {Map<string, {hollow: boolean, stated: boolean, colors: Set<string>}>} IconKinds
 */

const MAX_INDICATOR_SIZE = 28;

/**
 * @param {Element} element a control with no words
 * @param {string} text
 * @param {IconKinds} iconKinds which this adds to
 * @returns {Icon}
 */
export function readIcon(element, text, iconKinds) {
  const parts = partsOf(element, 4);
  const sign = HOLLOW_SIGNS.test(text) ? false : SOLID_SIGNS.test(text) ? true : undefined;
  const names = [
    ...parts.flatMap(iconNames),
    tooltipOf(element),
    element.ariaLabel,
    element.getAttribute("data-action"),
  ];
  const words = `${parts.map(classWords).join(" ")} ${wordsIn(names.join(" ")).join(" ")}`;
  const isKept = parts.some((part) => stateWordsOf(part).some(({ word, bare }) => bare && KEPT_WORDS.test(word)));
  const kind = `${element.localName} ${element.classList[0]} ${element.parentElement?.localName}`;
  const faded = element.hasAttribute("style") && isFaded(getComputedStyle(element)) && !element.matches(":disabled");
  const isKeeping = sign !== undefined || KEEPING_ICONS.test(words);
  // A class such as `btn` is shared by icons of all kinds, and a word on one says nothing of the others.
  const isOwnKind = isKeeping || (element.classList.length > 0 && !/^(icon |btn|button)/.test(classWords(element)));
  if (!isKeeping && !isKept) return { kind, keeping: false, faded };
  const shape = parts.find((part) => part instanceof SVGSVGElement)?.querySelector("path,polygon,use");
  const style = getComputedStyle(shape ?? parts.at(-1) ?? element);
  const paint = shape ? style.fill : style.color;
  const ink = readColor(paint);
  const iconWords = classWords(parts.at(-1));
  const byClass = SOLID_WORDS.test(iconWords) ? true : HOLLOW_WORDS.test(iconWords) ? false : undefined;
  // An outline may be a filled path too, so a grey fill says nothing.
  const solid =
    sign ??
    (shape && !ink.painted
      ? false
      : (byClass ?? (shape && (ink.vivid || readColor(style.stroke).painted) ? true : undefined)));
  // The pointer's highlight is no state.
  const color = ink.vivid && (solid || isKept) ? colorName(paint) : undefined;
  /** @type {Icon} */
  const icon = { kind, keeping: true, stated: statedOn(parts), solid, vivid: ink.vivid, color, faded };
  const known = iconKinds.get(kind) ?? { hollow: false, stated: false, colors: new Set() };
  if (isOwnKind) iconKinds.set(kind, known);
  known.hollow ||= solid === false;
  known.stated ||= icon.stated === true;
  if (color && icon.stated && !element.matches(":hover")) known.colors.add(color);
  return icon;
}

/**
 * @param {Icon} icon once its like on the page have been read
 * @param {IconKinds} iconKinds
 * @returns {ElementFacts}
 */
export function iconFacts({ kind, keeping, stated, solid, vivid, color, faded }, iconKinds) {
  const known = iconKinds.get(kind);
  const marks = faded ? ["faded"] : [];
  if (stated !== undefined) return { on: stated, marks: color && known && known.colors.size > 1 ? [color] : [] };
  if (!keeping) return known?.stated && !/\b(btn|button|icon) /.test(kind) ? { on: false, marks } : { marks };
  if (solid === false) return { on: false };
  if (solid && known?.hollow && !faded) return { on: true, solid };
  if (!vivid && known?.stated) return { on: false };
  return { marks: solid && vivid && !faded ? ["filled"] : marks, solid: (solid && !faded) || undefined };
}

/**
 * @param {Element} element one that is no control, and has no words
 * @returns {string | undefined} What a dot or a small icon says of its row.
 */
export function indicatorOf(element) {
  if (
    element.childElementCount > 1 ||
    element.ariaLabel ||
    element.matches("img[title],svg[title]") ||
    element.textContent?.trim()
  )
    return undefined;
  const words = classWords(element);
  const isDot = INDICATOR_DOTS.test(words) && !element.firstElementChild;
  const said = (isDot ? DOT_STATES : INDICATOR_ICONS).exec(words)?.[0];
  if (!said && !/\b(status|state|health|severity|priority)\b/.test(words)) return undefined;
  const { width, height } = element.getBoundingClientRect();
  if (Math.max(width, height) > MAX_INDICATOR_SIZE || Math.min(width, height) < 4 || !isPaintedAtAll(element))
    return undefined;
  if (!isDot && !said) {
    const color = iconColor(element.firstElementChild?.matches("svg,i") ? element.firstElementChild : element);
    return color && `${color}-icon`;
  }
  if (!isDot)
    return element.firstElementChild || element instanceof SVGElement || pseudosOf(element).length
      ? `${said}-icon`
      : undefined;
  const color = colorName(getComputedStyle(element).backgroundColor);
  return color && `${said ?? color}-dot`;
}
