// Which list belongs to a drop-down widget, and where to click to close it.

import { classWords, stateWordsOf } from "../interpret/looks.js";
import { isFloating, pointsOn } from "../record/boxes.js";
import {
  CONTROLS,
  ancestry,
  closestDeep,
  containsDeep,
  elementAt,
  elementOf,
  isShown,
  referencedElements,
  textOf,
} from "../record/dom.js";
import { hasPressHandler } from "../record/listeners.js";

const POPUP_LISTS = "[role=listbox],[role=menu],[role=tree],[role=grid],[role=dialog]";
const OPTIONS = "[role=option],[role^=menuitem],[role=treeitem]";
/** Pixels between a widget and the list that it opens. */
const MAX_LIST_GAP = 64;

/**
 * @param {Element} widget
 * @returns {Element[]} The painted lists that it names or holds. A zero-size list is a copy for screen readers.
 */
function declaredLists(widget) {
  const parts = [
    widget,
    ...widget.querySelectorAll("[aria-controls],[aria-owns]"),
    closestDeep(widget, "[role=combobox]") ?? widget,
  ];
  const named = parts.flatMap((part) => [
    ...referencedElements(part, "aria-controls"),
    ...referencedElements(part, "aria-owns"),
  ]);
  const lists = [...named, widget].flatMap((each) => [each, ...each.querySelectorAll(POPUP_LISTS)]);
  return lists.filter(
    (list) => list.matches(POPUP_LISTS) && isShown(list) && list.clientHeight > 1 && list.clientWidth > 1,
  );
}

/**
 * @param {Element} widget
 * @returns {boolean} Whether ARIA calls it open, unless the list that it names is hidden: some pages leave the
 * attribute set when they close the list. An empty list may be hidden only until its options arrive.
 */
export function isDeclaredOpen(widget) {
  const owner = closestDeep(widget, "[aria-expanded]");
  if (!owner)
    return widget.matches("input") && declaredLists(widget).some((list) => ancestry(list).slice(0, 3).some(isFloating));
  if (owner.ariaExpanded !== "true") return false;
  const lists = [...referencedElements(owner, "aria-controls"), ...referencedElements(owner, "aria-owns")];
  return !lists.length || lists.some((list) => isShown(list) || !list.textContent?.trim());
}

/**
 * @param {Element} element
 * @param {Element} widget
 * @returns {Element[]} The element and its ancestors, up to the last one that does not hold the widget.
 */
function ancestryApartFrom(element, widget) {
  const shared = ancestry(widget);
  return ancestry(element).filter((each) => !shared.includes(each));
}

/**
 * Whether `node` lies in the list of `owner`, and is not something that appeared elsewhere as the list opened.
 * @param {Node} owner
 * @param {Node} node
 */
export function isInListOf(owner, node) {
  const [widget, option] = [elementOf(owner), elementOf(node)];
  const around = ancestryApartFrom(option, widget);
  const popups = around.filter(isFloating);
  const lists = declaredLists(widget);
  if (lists.length)
    return lists.some((list) => containsDeep(list, option) || popups.some((popup) => containsDeep(popup, list)));
  if (containsDeep(widget, option) || closestDeep(option, OPTIONS)) return true;

  const from = widget.getBoundingClientRect();
  const isBeside = (/** @type {Element} */ element) => {
    const box = element.getBoundingClientRect();
    return (
      Math.max(box.left - from.right, from.left - box.right, box.top - from.bottom, from.top - box.bottom) <=
      MAX_LIST_GAP
    );
  };
  if (popups.length)
    return popups.some((popup) => isBeside(popup) || popup.matches(POPUP_LISTS) || popup.matches(":modal"));
  // In the page's flow, a link that leads away is content rather than a suggestion.
  const leadsAway = closestDeep(option, "a[href]:not([href=''],[href^='#'],[href^='javascript:'])");
  return !leadsAway && around.some(isBeside);
}

/**
 * @param {Node} node an option, which may be hidden by now
 */
export function isMarkedChosen(node) {
  const option = elementOf(node);
  const isStated = option.ariaSelected === "true" || option.ariaChecked === "true";
  return (
    option.isConnected &&
    (isStated || stateWordsOf(option).some(({ word }) => /^(selected|checked|chosen|current|active)$/.test(word)))
  );
}

/**
 * Whether a plain text that has appeared is offered by `owner`, and is no echo of the typed words and no remark on them.
 * @param {Node} owner
 * @param {Node} node
 */
export function isSuggestionOf(owner, node) {
  const [widget, item] = [elementOf(owner), elementOf(node)];
  const isRemark =
    /^(no|nothing|sorry|loading|searching|(search )?results? for)\b|\bnot found\b/i.test(textOf(item, 80)) ||
    /\b(empty|no results?|header|heading|message|notice)\b/.test(classWords(item));
  const isListed = (/** @type {Element} */ box) =>
    isFloating(box) || hasPressHandler(box) || box.matches(`li,${POPUP_LISTS}`);
  // A listener on the document tells its rows by their data. An echo has none.
  const isKeyed = item.getAttributeNames().some((name) => /^data-(?!testid|v-)/.test(name));
  return !isRemark && (isKeyed || ancestryApartFrom(item, widget).some(isListed)) && isInListOf(widget, item);
}

/**
 * @param {Node} owner
 * @returns {Point | null} A point on the bare background of the panel that holds the widget. A backdrop is left out,
 *   since a click on it would close a dialog too.
 */
export function blankPointNear(owner) {
  if (window !== top) return null;
  const [widget, ...around] = ancestry(owner);
  const isOpaque = (/** @type {Element} */ element) => /^rgb\(/.test(getComputedStyle(element).backgroundColor);
  const boundary = around.findIndex(
    (each) => each.matches("dialog,[role=dialog],[role=alertdialog]") || isFloating(each),
  );
  const panels = boundary < 0 ? around : around.slice(0, around.slice(0, boundary + 1).findLastIndex(isOpaque) + 1);
  const isBare = (/** @type {Element} */ panel) =>
    !panel.matches("dialog") &&
    !closestDeep(panel, `${CONTROLS},label`) &&
    getComputedStyle(panel).cursor !== "pointer" &&
    !hasPressHandler(panel);
  // The outermost first: the page may take the widget's own wrapper for part of the widget.
  for (const panel of panels.filter(isBare).reverse()) {
    const point = pointsOn(panel.getBoundingClientRect()).find(({ x, y }) => elementAt(x, y) === panel);
    if (point && !containsDeep(widget, panel)) return point;
  }
  return null;
}
