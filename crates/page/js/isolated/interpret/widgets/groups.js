// Fields that are made of several like inputs: a slider with two thumbs, the boxes of a code, and the ends of a period.

import { ancestry } from "../../record/dom.js";
import { isSecret } from "../inputs.js";
import { classWords } from "../looks.js";
import { TEXT_INPUTS, fieldsIn, frameOf, newWidget, shownIn, standInRow, textsIn } from "./parts.js";

export const THUMBS = "[role=slider],input[type=range]";
const MAX_DEPTH = 4;
const CODE_LENGTHS = { min: 4, max: 12 };
const MAX_CODE_BOX_WIDTH = 80;

/** @param {Element} thumb */
export function thumbValue(thumb) {
  return thumb instanceof HTMLInputElement ? thumb.value : (thumb.ariaValueNow ?? "");
}

/**
 * @param {Element} thumb
 * @returns {Track | null} The line that it moves on.
 */
export function trackOf(thumb) {
  const isVertical = thumb.ariaOrientation === "vertical";
  const isLong = (/** @type {Element} */ box) => {
    const { width, height } = box.getBoundingClientRect();
    if (Math.min(width, height) < 1) return false;
    return isVertical ? height > 2.5 * width && height > 40 : width > 2.5 * height && width > 40;
  };
  const track = ancestry(thumb).slice(0, MAX_DEPTH).find(isLong);
  return track ? { track, vertical: isVertical } : null;
}

/**
 * @param {Element} thumb
 * @returns {Widget | null}
 */
export function rangeOf(thumb) {
  const line = trackOf(thumb);
  // Two native sliders may be laid over each other.
  const root = line?.track === thumb ? thumb.parentElement : line?.track;
  const parts = root ? shownIn(root, THUMBS) : [];
  if (!line || !root || parts.length !== 2) return null;
  const [a, b] = parts.map((part) => part.getBoundingClientRect());
  const isOnOneLine = line.vertical ? Math.abs(a.left - b.left) < 6 : Math.abs(a.top - b.top) < 6;
  const isShared = line.track !== thumb || Math.abs(a.left - b.left) + Math.abs(a.top - b.top) < 6;
  return isOnOneLine && isShared ? newWidget("range", root, { parts, values: parts.map(thumbValue) }) : null;
}

/**
 * @param {Element} input
 * @returns {Widget | null}
 */
export function codeOf(input) {
  const isBox = (/** @type {Element} */ field) => {
    if (!(field instanceof HTMLInputElement) || !field.matches(TEXT_INPUTS) || field.value.length > 1) return false;
    const { width, height } = field.getBoundingClientRect();
    const isMarked =
      field.maxLength === 1 ||
      field.getAttribute("size") === "1" ||
      field.autocomplete === "one-time-code" ||
      /\b(otp|pin|digit)\b/i.test(`${classWords(field)} ${field.ariaLabel}`);
    return isMarked && width > 0 && width <= Math.max(MAX_CODE_BOX_WIDTH, 3 * height);
  };
  if (!isBox(input)) return null;
  const root = ancestry(input)
    .slice(1, MAX_DEPTH + 2)
    .find((box) => fieldsIn(box).length >= CODE_LENGTHS.min);
  const parts = root ? fieldsIn(root) : [];
  if (!root || /^(tr|tbody|table)$/.test(root.localName) || parts.length > CODE_LENGTHS.max) return null;
  if (!parts.every(isBox) || !standInRow(parts)) return null;
  // Another row of boxes beside it makes a grid, such as a puzzle's.
  const isRow = (/** @type {Element | null} */ other) =>
    other?.className === root.className &&
    other.localName === root.localName &&
    fieldsIn(other).length === parts.length;
  if (!textsIn(root).length && (isRow(root.nextElementSibling) || isRow(root.previousElementSibling))) return null;
  const texts = parts.map((part) => /** @type {HTMLInputElement} */ (part).value);
  return newWidget("code", root, { parts, values: isSecret(input) ? texts.map((text) => text && "•") : texts });
}

/**
 * @param {Element} input
 * @returns {Widget | null} Two inputs in one frame, for the start and the end of a period.
 */
export function periodOf(input) {
  const root = frameOf(input, 2);
  const parts = /** @type {HTMLInputElement[]} */ (root === input ? [] : fieldsIn(root));
  if (parts.length !== 2 || !parts.every((part) => part.matches(TEXT_INPUTS) && !isSecret(part))) return null;
  const words = `${classWords(root)} ${parts.map((part) => `${part.placeholder} ${part.ariaLabel}`).join(" ")}`;
  const isDated = /\b(date|time|picker)\b/i.test(words) && /\b(range|start|from|begin)\b/i.test(words);
  const isBare = textsIn(root).every((text) => text.data.trim().length <= 4);
  return isDated && isBare && standInRow(parts)
    ? newWidget("period", root, { parts, values: parts.map((part) => part.value) })
    : null;
}

/**
 * @param {Element} box what a label stands over
 * @returns {Widget | null} Its two fields, which `a..b` may mean although each has a frame of its own.
 */
export function pairIn(box) {
  const parts = /** @type {HTMLInputElement[]} */ (box.matches("input,td") ? [] : fieldsIn(box));
  const isPair =
    parts.length === 2 &&
    parts.every((part) => part.matches(`${TEXT_INPUTS},[type^=date],[type=time]`) && !isSecret(part));
  return isPair ? newWidget("period", box, { parts, values: parts.map((part) => part.value) }) : null;
}
