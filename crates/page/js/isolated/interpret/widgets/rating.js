// A row of stars, and how many of them are filled: by a radio button, by their colour, or by the width of a copy over them.

import { isFloating } from "../../record/boxes.js";
import { CONTROLS, childrenOf, isShown } from "../../record/dom.js";
import { classWords, partsOf, pseudosOf, readColor } from "../looks.js";
import { HOLLOW_SIGNS, HOLLOW_WORDS, SOLID_SIGNS } from "../vocabulary.js";
import { newWidget, shownIn, standInRow, textsIn } from "./parts.js";

/** A quick test for the markup of a rating or of one of its stars. */
export const ANY_RATING_WORD = /star(?!t)|rating|\brate\b/i;
const STARS = { min: 3, max: 10, maxSize: 72 };
const STAR_SIGNS = /^([\s★☆⭐♥♡❤\ue000-\uf8ff]\ufe0f?)*$|^star(_\w+)?$/u;

/**
 * @param {Element} star
 * @returns {{look: string, vivid: boolean, hollow: boolean}} How its topmost drawing is painted.
 */
function paintOf(star) {
  const drawn = shownIn(star, "*").filter(
    (part) => !part.matches("input,title") && part.getBoundingClientRect().width > 1,
  );
  const last = drawn.at(-1) ?? star;
  const pseudo = pseudosOf(last)[0];
  const style = pseudo ?? getComputedStyle(last);
  const paint = last instanceof SVGElement ? style.fill : style.color;
  const sign = pseudo?.content.slice(1, -1) ?? (last instanceof SVGElement ? "" : (last.textContent?.trim() ?? ""));
  const isNamedHollow = partsOf(star, 4).some((part) => HOLLOW_WORDS.test(classWords(part)));
  const hollow = !readColor(paint).painted || HOLLOW_SIGNS.test(sign) || isNamedHollow;
  const shape = last.getAttribute("d") ?? last.getAttribute("src") ?? last.getAttribute("href");
  return {
    look: [paint, sign, shape, style.backgroundImage, style.opacity, hollow].join(),
    vivid: !hollow && (readColor(paint).vivid || (SOLID_SIGNS.test(sign) && paint === "rgb(0, 0, 0)")),
    hollow,
  };
}

/**
 * @param {Element[]} stars
 * @returns {number | null} Null where their looks do not say.
 */
function filledCount(stars) {
  const half = stars.findIndex((star) => partsOf(star, 4).some((part) => /\bhalf\b/.test(classWords(part))));
  if (half >= 0) return half + 0.5;
  const paints = stars.map(paintOf);
  const [first, last] = [paints[0], paints[paints.length - 1]];
  if (first.look === last.look) {
    if (!paints.every(({ look }) => look === first.look)) return null;
    const isPicture = stars[0].querySelector("img") ?? stars[0].matches("img");
    return isPicture ? null : first.vivid ? stars.length : 0;
  }
  const count = paints.findIndex(({ look }) => look !== first.look);
  const isPlain = paints.slice(count).every(({ look }) => look === last.look);
  return isPlain && !first.hollow && (first.vivid || !last.vivid) ? count : null;
}

/**
 * @param {Element} root
 * @returns {Widget | null} A rating drawn by a copy of its stars that is cut to a share of their width.
 */
function ratingByWidth(root) {
  const cut = partsOf(root, 4).find(
    (part) => part !== root && /^[\d.]+%$/.test(/** @type {HTMLElement} */ (part).style?.width ?? ""),
  );
  if (!cut || !(isFloating(cut) || getComputedStyle(cut).overflow === "hidden" || pseudosOf(cut).length)) return null;
  const drawn = `${cut.textContent} ${pseudosOf(cut).map((pseudo) => pseudo.content)}`;
  const count = drawn.match(/[★☆⭐]/gu)?.length ?? shownIn(cut, "svg,i").length;
  const share = parseFloat(/** @type {HTMLElement} */ (cut).style.width) / 100;
  if (count < STARS.min || count > STARS.max) return null;
  return newWidget("rating", root, { values: [`${Number((share * count).toFixed(2))}`], hidden: count });
}

/**
 * @param {Element} root
 * @returns {Widget | null}
 */
export function ratingOf(root) {
  const box = root.getBoundingClientRect();
  if (box.height > STARS.maxSize || box.width < 2 * box.height) return null;
  if (!textsIn(root).every((text) => STAR_SIGNS.test(text.data))) return null;
  const isStar = (/** @type {Node} */ child) =>
    child instanceof Element &&
    isShown(child) &&
    !child.matches("input") &&
    !isFloating(child) &&
    child.getBoundingClientRect().width > 4;
  const parts = /** @type {Element[]} */ (childrenOf(root).filter(isStar));
  parts.sort((a, b) => a.getBoundingClientRect().left - b.getBoundingClientRect().left);
  if (getComputedStyle(root).direction === "rtl" && document.dir === "rtl") parts.reverse();
  const byWidth = parts.length < STARS.min || parts.length < root.childElementCount ? ratingByWidth(root) : null;
  if (byWidth || parts.length < STARS.min || parts.length > STARS.max || !standInRow(parts)) return byWidth;
  const isStarred = (/** @type {Element} */ part) =>
    ANY_RATING_WORD.test(`${partsOf(part, 3).map(classWords).join(" ")} ${part.ariaLabel}`) ||
    /[★☆⭐]/u.test(`${part.textContent}${pseudosOf(part).map((pseudo) => pseudo.content)}`);
  if (!parts.every(isStarred) && !/\b(rating|rate|stars)\b/i.test(`${classWords(root)} ${root.ariaLabel}`)) return null;
  const radios = /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll("input[type=radio]")]);
  const isCounted = radios.length > 0 && radios.every((radio) => Number(radio.value) <= parts.length);
  const count = isCounted ? Number(radios.find((radio) => radio.checked)?.value ?? 0) : filledCount(parts);
  return count === null ? null : newWidget("rating", root, { parts, values: [`${count}`] });
}

/** @param {Widget} rating */
export function isSettable({ root, parts }) {
  const isPointed = (/** @type {Element} */ part) => getComputedStyle(part).cursor === "pointer";
  return (
    parts.length > 0 &&
    !root.parentElement?.closest("a[href],button") &&
    (root.querySelector(CONTROLS) !== null ||
      (isPointed(parts[0]) && !(root.parentElement?.parentElement && isPointed(root.parentElement.parentElement))))
  );
}
