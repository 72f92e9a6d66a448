// Recognizes the fields that are drawn from several parts, and reads each one's whole value.

import { CONTROLS, ancestry, flatSubtree, referencedElements, labelsOf, textOf } from "../../record/dom.js";
import { MAX_LABEL_CHARS } from "../vocabulary.js";
import { choiceOf } from "./choice.js";
import { colorButtonOf, paletteOf, sampleColor } from "./color.js";
import { THUMBS, codeOf, periodOf, rangeOf } from "./groups.js";
import { TEXT_INPUTS, shownIn } from "./parts.js";
import { ANY_RATING_WORD, ratingOf } from "./rating.js";
import { sideWidget, transferAround } from "./transfer.js";

export const EDITABLE_LINE = "span[contenteditable]:not([contenteditable=false])";

/**
 * @param {Element} control
 * @returns {Widget[]} The widgets that it is a part of. A button between two lists belongs to both.
 */
export function widgetsWith(control) {
  let found;
  if (control.matches(THUMBS)) found = rangeOf(control);
  else if (control.matches(TEXT_INPUTS)) found = codeOf(control) ?? periodOf(control) ?? choiceOf(control);
  else if (control.matches(`[role=combobox],${EDITABLE_LINE}`)) found = choiceOf(control);
  else if (control.matches("a[href],select,textarea")) return [];
  else found = (control.textContent?.trim() ? null : paletteOf(control)) ?? colorButtonOf(control);
  return found ? [found] : (transferAround(control)?.sides.map(sideWidget) ?? []);
}

/**
 * @param {Element} element
 * @returns {Widget | null} The widget that it stands for, or is a part of.
 */
export function widgetAt(element) {
  const own = element.matches(`${CONTROLS},${EDITABLE_LINE}`)
    ? widgetsWith(element).find(({ kind }) => kind !== "transfer")
    : null;
  if (own) return own;
  const isStarred = (/** @type {Element} */ box) =>
    ANY_RATING_WORD.test(`${box.className} ${box.firstElementChild?.getAttribute("class")} ${box.ariaLabel}`) ||
    /[★☆⭐]/u.test(box.firstElementChild?.textContent ?? "");
  const rating = isStarred(element) ? ratingOf(element) : null;
  if (rating || element.matches(CONTROLS)) return rating;
  const [before, after] = [element.previousElementSibling, element.nextElementSibling];
  const inner = [element, before, after].flatMap((box) => (box ? shownIn(box, CONTROLS).slice(0, 1) : []));
  const sample = element.firstElementChild && sampleColor(element.firstElementChild) ? [element.firstElementChild] : [];
  return [...inner, ...sample, element].flatMap(widgetsWith).find(({ anchor }) => anchor === element) ?? null;
}

/**
 * @param {Widget} widget one whose box stands for it
 * @returns {string} The name that its markup gives it, or all its parts alike.
 */
export function declaredName({ kind, root, parts, prompt }) {
  const nameOf = (/** @type {Element} */ element) =>
    [...referencedElements(element, "aria-labelledby"), ...labelsOf(element)]
      .map((label) => textOf(label, MAX_LABEL_CHARS))
      .join(" ") ||
    (element.ariaLabel ?? "");
  if (kind === "transfer") return prompt;
  const group = ancestry(root)
    .slice(0, 2)
    .find((box) => (box === root ? nameOf(box) : box.role === "group" && nameOf(box)));
  if (group) return nameOf(group);
  const [first, second] = /^(range|code|period)$/.test(kind) ? parts.map(nameOf) : [];
  return first && (first === second || (!second && labelsOf(parts[0]).length)) ? first : "";
}

/**
 * @param {Widget} widget
 * @param {(node: Node) => boolean} hasFacts
 * @returns {Node[]} What a view leaves out in favour of the widget's one line.
 */
export function foldedNodes(widget, hasFacts) {
  const { kind, root, anchor, parts, backing } = widget;
  const isChoice = kind === "choice" || kind === "tokens";
  const isBeside = kind === "tokens" && !parts.every((part) => root.contains(part));
  const boxes = kind === "transfer" || isBeside ? parts : [root];
  // Beside its frame, a drop-down may repeat its value for screen readers.
  const isEcho = (/** @type {Element} */ each) =>
    each.matches("span[aria-live]") && each.getBoundingClientRect().width <= 1;
  const echoes = isChoice
    ? [...(root.parentElement?.children ?? [])].filter(isEcho).flatMap((echo) => [...echo.childNodes])
    : [];
  const isPrinted = (/** @type {Node} */ node) =>
    node instanceof Element
      ? node.matches(`${CONTROLS},img,ul,[role],[aria-label]`) || hasFacts(node)
      : Boolean(node.nodeValue?.trim());
  const { top, bottom } = root.getBoundingClientRect();
  const isOutside = (/** @type {Element} */ part) => {
    const box = part.getBoundingClientRect();
    return (
      part.matches("label") ||
      (box.height > 1 && (box.bottom > bottom + 8 || box.top < top - 8)) ||
      (part.matches("[role=listbox]") && !parts.some((token) => part.contains(token)))
    );
  };
  const enters = (/** @type {Element} */ part) => !isChoice || isBeside || part.contains(anchor) || !isOutside(part);
  const wrapper = isChoice ? anchor.parentElement?.closest("[role=combobox]") : null;
  const inside = boxes.flatMap((box) => [...flatSubtree(box, enters)]).filter(isPrinted);
  return [...new Set([...inside, ...echoes, wrapper ?? anchor, backing ?? anchor, ...backingLabels(widget)])].filter(
    (node) => node !== anchor,
  );
}

/**
 * @param {Widget} widget
 * @returns {Element[]} The labels of the hidden control behind it.
 */
export function backingLabels({ backing }) {
  return backing ? labelsOf(backing).filter((label) => !label.contains(backing)) : [];
}
