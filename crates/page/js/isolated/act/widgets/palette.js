// Reads a colour picker: its samples, and the fields that take a colour or its channels.

import { COLOR_TEXT, sampleColor } from "../../interpret/widgets/color.js";
import { TEXT_INPUTS, frameOf, joinTexts, shownIn, textsIn } from "../../interpret/widgets/parts.js";
import { hexOf } from "../../record/colors.js";
import { CONTROLS, elementOf } from "../../record/dom.js";
import { panelsOf, wordsAbout } from "./popups.js";

/**
 * @param {Node} owner
 * @param {string} wanted in any CSS notation
 * @returns {Palette}
 */
export function paletteFor(owner, wanted) {
  const field = elementOf(owner);
  const boxes = [...(field.matches("input") ? [] : [field]), ...panelsOf(owner)];
  const within = (/** @type {string} */ selector) =>
    boxes.flatMap((box) => shownIn(box, selector)).filter((each) => each !== field);
  const isSample = (/** @type {Element} */ each) =>
    !each.matches("input,[role=slider]") &&
    (each.matches(CONTROLS) || getComputedStyle(each).cursor === "pointer") &&
    sampleColor(each) !== null &&
    [each.previousElementSibling, each.nextElementSibling].some((other) => other && sampleColor(other));
  const inputs = /** @type {HTMLInputElement[]} */ (within(TEXT_INPUTS)).filter((input) => !input.readOnly);
  const most = (/** @type {Element} */ input) => Number(input.ariaValueMax ?? input.getAttribute("max"));
  const named = (/** @type {Element} */ input) =>
    `${wordsAbout(input)} ${input.parentElement?.textContent}`.toLowerCase();
  const channels = inputs.filter(
    (input) => most(input) === 255 || /(^|\s)(r|g|b|red|green|blue)\s*$/.test(named(input)),
  );
  const isAlpha = (/** @type {Element} */ input) =>
    /\b(alpha|opacity)\b/.test(`${named(input)} ${wordsAbout(frameOf(input))}`);
  const isFormat = (/** @type {Element} */ list) =>
    /^(hex|rgb|hs[lbv])a?$/i.test(
      list instanceof HTMLSelectElement ? list.value : joinTexts(textsIn(list.parentElement?.parentElement ?? list)),
    );
  const text = inputs.find(
    (input) =>
      COLOR_TEXT.test(input.value) || /^([\da-f]{6}|[\da-f]{8})$/i.test(input.value) || /\bhex\b/.test(named(input)),
  );
  return {
    wanted: hexOf(/^([\da-f]{6}|[\da-f]{8})$/i.test(wanted) ? `#${wanted}` : wanted),
    held: field instanceof HTMLInputElement ? hexOf(field.value) : null,
    samples: within("*")
      .filter(isSample)
      .map((sample) => [sampleColor(sample) ?? "", sample]),
    text: text ?? null,
    channels: channels.length === 3 ? channels : [],
    alpha: inputs.find(isAlpha) ?? null,
    format: within("select,[role=combobox]").find(isFormat) ?? null,
  };
}
