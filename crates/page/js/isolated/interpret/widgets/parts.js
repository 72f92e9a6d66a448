// What the widgets are made of: their visible texts, their fields, and the box that is drawn around a field.

import {
  MAX_SEARCHED_NODES,
  ancestry,
  collapseWhitespace,
  flatSubtree,
  isShown,
  labelsOf,
  parentOf,
} from "../../record/dom.js";
import { isPaintedAtAll, pseudosOf } from "../looks.js";

export const TEXT_INPUTS =
  "input:is(:not([type]),[type=text],[type=search],[type=email],[type=tel],[type=number],[type=password])";
/** No field's box is one of these. */
const PAGE_PARTS =
  "body,form,td,tr,dialog,header,footer,nav,aside,main,[role=banner],[role=navigation],[role=toolbar],[role=dialog]";
const MAX_FRAME_DEPTH = 7;
const MAX_BACKING_DEPTH = 3;
const MAX_FRAME_HEIGHT = 240;

/**
 * @param {WidgetKind} kind
 * @param {Element} root
 * @param {Partial<Widget>} more
 * @returns {Widget}
 */
export function newWidget(kind, root, more) {
  return {
    kind,
    root,
    anchor: root,
    values: [],
    parts: [],
    removers: [],
    hidden: 0,
    prompt: "",
    backing: null,
    ...more,
  };
}

/**
 * @param {Element} root
 * @param {string} selector
 * @returns {Element[]} The rendered elements in it that match, itself included.
 */
export function shownIn(root, selector) {
  const found = [];
  for (const node of flatSubtree(root, isShown).take(5 * MAX_SEARCHED_NODES))
    if (node instanceof Element && node.matches(selector)) found.push(node);
  return found;
}

/**
 * @param {Element} root
 * @param {(element: Element) => boolean} [enters]
 * @returns {Text[]} The texts in it that a person sees.
 */
export function textsIn(root, enters = () => true) {
  const isEntered = (/** @type {Element} */ each) =>
    isShown(each) && enters(each) && !/^(svg|select|textarea)$/.test(each.localName);
  const texts = [];
  for (const node of flatSubtree(root, isEntered).take(5 * MAX_SEARCHED_NODES)) {
    const holder = node instanceof Text && /[^\s\u200b]/.test(node.data) ? parentOf(node) : null;
    if (holder && isPaintedAtAll(holder) && holder.getBoundingClientRect().width > 1)
      texts.push(/** @type {Text} */ (node));
  }
  return texts;
}

/** @param {Text[]} texts */
export function joinTexts(texts) {
  // A framework writes one string as several adjacent nodes.
  const parts = texts.map((text, at) => (text.previousSibling === texts[at - 1] ? "" : " ") + text.data);
  return collapseWhitespace(parts.join(""));
}

/**
 * @param {Element} element
 * @returns {Element[]} The fields in it that a person sees.
 */
export function fieldsIn(element) {
  return shownIn(element, "input:not([type=hidden]),select,textarea").filter(
    (field) => field.ariaHidden !== "true" && !isBacking(field),
  );
}

/**
 * Whether a native control is out of sight, and only keeps the value of a widget for the form.
 * @param {Element} control
 */
export function isBacking(control) {
  if (
    !control.matches("select,input:not([type=checkbox],[type=radio],[type=range],[role=combobox],[aria-autocomplete])")
  )
    return false;
  const { width, height, right } = control.getBoundingClientRect();
  const style = getComputedStyle(control);
  const isClipped = style.position === "absolute" && (style.clip !== "auto" || style.clipPath !== "none");
  return (
    !isShown(control) ||
    Math.min(width, height) <= 1 ||
    right < -scrollX ||
    isClipped ||
    (style.opacity === "0" && style.pointerEvents === "none")
  );
}

/**
 * @param {Element} frame
 * @returns {Element | undefined} The control behind a widget. It lies in the widget's box, or next to that.
 */
export function backingOf(frame) {
  const fields = fieldsIn(frame).length;
  const isOwn = (/** @type {Element} */ box) =>
    box.getBoundingClientRect().height <= frame.getBoundingClientRect().height + 12;
  const boxes = ancestry(frame)
    .slice(0, MAX_BACKING_DEPTH)
    .filter((box) => isOwn(box) && fieldsIn(box).length <= fields + 1);
  const near = boxes.flatMap((box) =>
    [...box.children].slice(0, 3).concat(box.previousElementSibling ?? [], box.nextElementSibling ?? []),
  );
  const isKept = (/** @type {Element} */ control) =>
    control.matches("select") || labelsOf(control).length > 0 || (isShown(control) && control.hasAttribute("tabindex"));
  return [...frame.querySelectorAll("select"), ...near].find(
    (control) => control.matches("select,input") && isKept(control) && isBacking(control),
  );
}

/** @param {Element} element */
export function hasFrame(element) {
  const hasLine = (/** @type {CSSStyleDeclaration} */ style) => parseFloat(style.borderBottomWidth) > 0;
  const style = getComputedStyle(element);
  if (hasLine(style) || /\d/.test(style.boxShadow)) return true;
  const isOutline = (/** @type {CSSStyleDeclaration} */ drawn) => drawn.position === "absolute" && hasLine(drawn);
  return (
    element.localName !== "input" &&
    [...pseudosOf(element), ...[...element.children].slice(-3).map((child) => getComputedStyle(child))].some(isOutline)
  );
}

/**
 * @param {Element} input
 * @param {number} [fields] how many the box may hold
 * @returns {Element} The box that a person takes for the field. An input that has no border lies in one that has.
 */
export function frameOf(input, fields = 1) {
  if (hasFrame(input)) return input;
  for (const box of ancestry(input).slice(1, MAX_FRAME_DEPTH + 1)) {
    if (box.matches(PAGE_PARTS) || box.getBoundingClientRect().height > MAX_FRAME_HEIGHT) break;
    if (fieldsIn(box).length > fields) break;
    if (hasFrame(box)) return box;
  }
  return input;
}

/**
 * @param {Element[]} elements
 * @returns {boolean} Whether they are of one size, and stand in one line.
 */
export function standInRow(elements) {
  const [first, ...others] = elements.map((element) => element.getBoundingClientRect());
  const isLike = (/** @type {DOMRect} */ box) =>
    Math.abs(box.top - first.top) < first.height / 2 && Math.abs(box.width - first.width) <= first.width / 3;
  return first.width > 0 && others.every(isLike);
}
