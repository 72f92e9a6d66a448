// Two lists side by side, with buttons between them that move the marked items across.

import { CONTROLS, ancestry, containsDeep } from "../../record/dom.js";
import { joinTexts, newWidget, shownIn, textsIn } from "./parts.js";

const BUTTONS = "button,[role=button],input[type=button]";
const BOXES = "input[type=checkbox],[role=checkbox]";
const MAX_BAR_WIDTH = 220;
const MAX_BUTTONS = 6;

/**
 * @param {Element} side
 * @returns {Element[]} Its items, without a header that ticks them all.
 */
export function itemsOf(side) {
  const declared = shownIn(side, "[role=option],li,[role=listitem],tbody>tr");
  const rowOf = (/** @type {Element} */ box) => ancestry(box).find((each) => each === side || textsIn(each).length);
  const rows = declared.length ? declared : shownIn(side, BOXES).flatMap((box) => rowOf(box) ?? []);
  const isHeader = (/** @type {Element} */ row) =>
    /\d+ ?(\/ ?\d+|items?|selected)|^select all$/i.test(joinTexts(textsIn(row)));
  const isPager = (/** @type {Element} */ row) => row.closest("nav,[class*=pagination i]") !== null;
  return rows.filter(
    (row) => row !== side && textsIn(row).length && !isPager(row) && (declared.length || !isHeader(row)),
  );
}

/** @param {Element} item */
export function itemName(item) {
  const texts = textsIn(item);
  return joinTexts(texts.filter((text) => text.parentElement === texts[0].parentElement));
}

/**
 * @param {Element} button
 * @returns {{bar: Element, sides: Element[]} | null}
 */
export function transferAround(button) {
  if (!button.matches(BUTTONS)) return null;
  const bar = ancestry(button)
    .slice(1, 5)
    .find((box) => box.parentElement?.childElementCount === 3 && box === box.parentElement.children[1]);
  if (!bar?.previousElementSibling || !bar.nextElementSibling) return null;
  const sides = [bar.previousElementSibling, bar.nextElementSibling];
  const [left, middle, right] = [sides[0], bar, sides[1]].map((box) => box.getBoundingClientRect());
  const isBetween = left.right <= middle.left + 1 && middle.right <= right.left + 1 && middle.width <= MAX_BAR_WIDTH;
  if (!isBetween || left.width < 80 || right.width < 80 || Math.max(left.height, right.height) < 80) return null;
  const controls = shownIn(bar, CONTROLS);
  if (controls.length > MAX_BUTTONS || !controls.every((control) => control.matches(BUTTONS))) return null;
  const isMarkable = (/** @type {Element} */ item) => item.matches("[role=option]") || item.querySelector(BOXES);
  const items = sides.flatMap(itemsOf);
  return items.length > 1 && items.some(isMarkable) ? { bar, sides } : null;
}

/**
 * @param {Element} side
 * @returns {Widget}
 */
export function sideWidget(side) {
  const parts = itemsOf(side);
  const isTitle = (/** @type {Text} */ text) =>
    /\p{L}{2}/u.test(text.data) &&
    !/^\s*(items?|selected)\s*$/.test(text.data) &&
    !/\d+ ?(items?|selected)/i.test(text.data) &&
    !parts.some((part) => containsDeep(part, text));
  const title = textsIn(side).find(isTitle);
  const prompt = title?.data.replace(/\s*\(\d*\)?\s*$/, "").trim() ?? "";
  return newWidget("transfer", side, { parts, values: parts.map(itemName), prompt });
}
