// A button that shows a colour and opens a picker, and a row of colour samples to choose from.

import { channelsOf, hexOf } from "../../record/colors.js";
import { CONTROLS, ancestry, hasMoreChildrenThan } from "../../record/dom.js";
import { classWords, partsOf, pseudosOf, statedOn } from "../looks.js";
import { fieldsIn, newWidget, shownIn, textsIn } from "./parts.js";

export const COLOR_TEXT = /^(#[\da-f]{3,8}|(rgb|hsl|hsb|oklch)a?\(.*\))$/i;
const MIN_SAMPLES = 4;
const MAX_SAMPLE_SIZE = 64;
const MAX_SAMPLE_PARTS = 8;
/** The sign on the sample that takes the colour away. */
const CROSS = /^[×✕✖✗✘⊘∅🚫/]$/u;

/**
 * @param {Element} sample
 * @returns {string | null} The colour that a small box without words is painted in.
 */
export function sampleColor(sample) {
  const { width, height } = sample.getBoundingClientRect();
  if (width < 8 || Math.max(width, height) > MAX_SAMPLE_SIZE || /[\p{L}\p{N}]/u.test(sample.textContent ?? ""))
    return null;
  const fills = partsOf(sample, MAX_SAMPLE_PARTS)
    .filter((part) => part.getBoundingClientRect().width >= width * 0.6)
    .flatMap((part) => [
      getComputedStyle(part),
      ...pseudosOf(part).filter((drawn) => parseFloat(drawn.width) >= width * 0.6),
    ])
    .map((style) => style.backgroundColor);
  const fill = fills.findLast((color) => channelsOf(color)?.[3]);
  return fill ? hexOf(fill) : null;
}

/**
 * @param {Element[]} samples
 * @returns {Element | undefined} The one that says that it is chosen, or is alone in having a tick or a ring.
 */
function chosenSample(samples) {
  const isStated = (/** @type {Element} */ sample) =>
    shownIn(sample, ":checked,[aria-checked=true],[aria-pressed=true],[aria-selected=true]").length > 0 ||
    sample.querySelector("input:checked") ||
    statedOn(partsOf(sample, 2));
  const stated = samples.filter(isStated);
  if (stated.length) return stated.length === 1 ? stated[0] : undefined;
  const colored = samples.filter((sample) => !CROSS.test(sample.textContent?.trim() ?? ""));
  const ticked = colored.filter((sample) => shownIn(sample, "svg").length || sample.textContent?.trim());
  if (ticked.length !== 1) return ringedSample(colored);
  // An icon that is not on the sample with the ring may as well be a cross, so neither is known to be chosen.
  return ringedSample(colored.filter((sample) => sample !== ticked[0])) ? undefined : ticked[0];
}

/**
 * @param {Element[]} samples
 * @returns {Element | undefined} The one that is alone in having its ring.
 */
function ringedSample(samples) {
  const rings = samples.map((sample) => {
    const style = getComputedStyle(sample);
    return `${style.borderTopWidth} ${style.borderTopColor} ${style.boxShadow}`;
  });
  const [odd, ...more] = samples.filter((_, at) => rings.indexOf(rings[at]) === rings.lastIndexOf(rings[at]));
  if (!odd || more.length) return undefined;
  // The ring of the pointer or of the focus is no choice. It comes from a style sheet, and not from the element's own style.
  const hasOwnRing = /(border(-color|-width)?|box-shadow)\s*:/.test(odd.getAttribute("style") ?? "");
  return hasOwnRing || !odd.matches(":hover,:focus-visible") ? odd : undefined;
}

/**
 * @param {Element} control one of the samples
 * @returns {Widget | null}
 */
export function paletteOf(control) {
  const root = ancestry(control)
    .slice(1, 4)
    .find((box) => hasMoreChildrenThan(box, MIN_SAMPLES - 1));
  if (!root || hasMoreChildrenThan(root, 200) || !sampleColor(root.firstElementChild ?? root)) return null;
  const parts = [...root.children].filter((child) => !child.matches("input"));
  const colors = parts.map(sampleColor);
  const isIcons = parts.filter((part) => shownIn(part, "svg,img,i").length).length > 1;
  if (colors.includes(null) || isIcons || new Set(colors).size < Math.max(MIN_SAMPLES, parts.length * 0.75))
    return null;
  // Samples that have names, such as a product's colours, say more one by one.
  const isNamed = (/** @type {Element} */ part) =>
    partsOf(part, 3).some((each) => /^[\p{L} ]+$/u.test(each.ariaLabel ?? each.getAttribute("title") ?? ""));
  if (parts.every(isNamed)) return null;
  const chosen = chosenSample(parts);
  return newWidget("color", root, { parts, values: chosen ? [sampleColor(chosen) ?? ""] : [] });
}

/**
 * @param {Element} control
 * @returns {Widget | null}
 */
export function colorButtonOf(control) {
  const isNamed = /\bcolou?r ?(picker|input|select|well)\b/.test(
    `${classWords(control)} ${control.ariaLabel}`.toLowerCase(),
  );
  if (!isNamed && !COLOR_TEXT.test(control.textContent?.trim() ?? "")) return null;
  const isSmall = control.getBoundingClientRect().height <= MAX_SAMPLE_SIZE && textsIn(control).length <= 3;
  if (!isSmall || fieldsIn(control).length || control.querySelector(CONTROLS)) return null;
  const isTrigger =
    control.matches("button,[aria-haspopup]") || /\b(trigger|button|btn|toggle|well)\b/.test(classWords(control));
  const color = partsOf(control, MAX_SAMPLE_PARTS).map(sampleColor).findLast(Boolean);
  return color && (isTrigger || control.textContent?.trim()) ? newWidget("color", control, { values: [color] }) : null;
}
