// Finds what holds the value under a label or in a cell, and the editor that it opens.

import { FIELDS } from "../../interpret/labels.js";
import { widgetAt } from "../../interpret/widgets/index.js";
import { joinTexts, shownIn, textsIn } from "../../interpret/widgets/parts.js";
import { CONTROLS, ancestry, closestDeep, containsDeep, elementOf, focusedElement, isShown } from "../../record/dom.js";
import { choicesIn } from "./branches.js";
import { calendarIn } from "./calendar.js";
import { BUTTONS, appeared, confirmingButton, nameOf, wordsAbout } from "./popups.js";

export const CELLS = "td,[role=gridcell],[role=cell]";
const MAX_CALENDAR_DEPTH = 9;
/** An editor opens over its value, or this many pixels above or below it. */
const EDITOR_GAP = 64;
/** @type {WeakMap<Element, DOMRect>} Where each value was last seen, since its editor may replace it. */
const places = new WeakMap();
/** @type {WeakMap<Element, Element>} The editor of each value, which no longer has that value once it is typed into. */
const openedBy = new WeakMap();
const EDITORS = `${FIELDS},[contenteditable]:not([contenteditable=false])`;
const EDITING_WORDS = /\b(edit|editable|pencil|pen|rename|change)\b|✎|✏/;

/**
 * @param {Element} box
 * @returns {Element[]} Its fields. The hidden input behind a drop-down is none.
 */
function editorsIn(box) {
  const found = shownIn(box, `${EDITORS},button[aria-haspopup=dialog]`).filter((each) => each.ariaHidden !== "true");
  return found.filter((each) => !found.some((other) => other !== each && containsDeep(other, each)));
}

/**
 * @param {Element} box
 * @returns {Element} Its one field or widget, or else the box.
 */
function soleField(box) {
  const editors = editorsIn(box);
  // A field beside a list only searches it.
  if (choicesIn(box).length) return box;
  if (editors.length === 1) return editors[0];
  return (
    shownIn(box, "*")
      .slice(0, 12)
      .find((part) => widgetAt(part)?.anchor === part && editors.every((each) => containsDeep(part, each))) ?? box
  );
}

/**
 * Whether a box has a calendar together with the controls that turn it.
 * @param {Element} box
 */
function isWholeCalendar(box) {
  const calendar = calendarIn(box, [0, 0, 0]);
  return calendar !== null && (calendar.steps.length > 0 || (calendar.title ?? calendar.year_field) !== null);
}

/**
 * @param {Node} node a cell, or the text of a label
 * @returns {Element} The field that it holds or names, or else the box that shows its value.
 */
export function holderFor(node) {
  const element = elementOf(node);
  const isDay = /^\s*\d\d?\s*$/.test(element.textContent ?? "");
  const isOfCalendar =
    element.matches("table,[role=grid],[role=radiogroup]") || (isDay && element.closest("table,[role=grid]"));
  const calendar = isOfCalendar ? ancestry(element).slice(0, MAX_CALENDAR_DEPTH).find(isWholeCalendar) : null;
  if (calendar) return calendar;
  if (!(node instanceof Text)) return element.matches(CELLS) ? soleField(element) : element;
  const own = ancestry(element)
    .slice(0, 5)
    .filter((box) => textsIn(box).length <= textsIn(element).length && !editorsIn(box).length);
  const after = [];
  for (
    let next = own.length ? own[own.length - 1].nextElementSibling : (node.nextElementSibling ?? null);
    next && after.length < 3;
    next = next.nextElementSibling
  )
    if (isShown(next)) after.push(next);
  // A line that describes the field may come first.
  const isNote = (/** @type {Element} */ box) =>
    !shownIn(box, `${CONTROLS},svg`).length &&
    getComputedStyle(box).cursor === "auto" &&
    /[.:]$/.test(joinTexts(textsIn(box)));
  const box = after.find((each, at) => !isNote(each) || at === after.length - 1) ?? element;
  return calendarIn(box, [0, 0, 0]) ? box : soleField(box);
}

/**
 * @param {Node} node what `holderFor` has given
 * @returns {InlineEditor}
 */
export function inlineEditorOf(node) {
  const box = elementOf(node);
  const focus = focusedElement();
  const fresh = appeared();
  if (box.isConnected) places.set(box, box.getBoundingClientRect());
  // A field that comes up elsewhere, as in a panel with the row's details, may be for any value.
  const isOver = (/** @type {Element} */ editor) => {
    const [own, other] = [places.get(box) ?? new DOMRect(), editor.getBoundingClientRect()];
    const gaps = [
      other.left - own.right,
      own.left - other.right,
      other.top - own.bottom - EDITOR_GAP,
      own.top - other.bottom - EDITOR_GAP,
    ];
    return Math.max(...gaps) < 0;
  };
  // So may one in a dialog, unless it opens with the very value.
  const holdsValue = (/** @type {Element} */ editor) =>
    (editor instanceof HTMLInputElement || editor instanceof HTMLTextAreaElement) &&
    editor.value !== "" &&
    editor.value === joinTexts(textsIn(box)) &&
    fresh.flatMap(editorsIn).length === 1;
  const known = openedBy.get(box);
  const opened = fresh
    .flatMap(editorsIn)
    .filter(
      (each) =>
        !closestDeep(each, "[role=listbox],[role=menu]") && (each === known || isOver(each) || holdsValue(each)),
    );
  const isEditable = box.isConnected && box instanceof HTMLElement && box.isContentEditable;
  const own = isEditable ? [box] : box.isConnected ? editorsIn(box) : [];
  const field =
    own.length === 1 ? own[0] : (opened.find((each) => each === focus) ?? (opened.length === 1 ? opened[0] : null));
  if (field) openedBy.set(box, field);
  const parts = box.isConnected ? shownIn(box, "*") : [];
  const isIcon = (/** @type {Element} */ part) =>
    !textsIn(part).length || EDITING_WORDS.test(nameOf(part).toLowerCase());
  const pencils = parts.filter(
    (part) => part.matches(`${BUTTONS},svg,i,[role=img]`) && isIcon(part) && EDITING_WORDS.test(wordsAbout(part)),
  );
  const texts = box.isConnected ? textsIn(box, (part) => !pencils.includes(part)) : [];
  const shown = texts.length
    ? elementOf(texts[0])
    : (parts.findLast((part) => !part.matches(`${BUTTONS},svg *,svg`)) ?? box);
  const invites = (/** @type {Element} */ part) =>
    EDITING_WORDS.test(wordsAbout(part)) || getComputedStyle(part).cursor === "text";
  // A click on a link or a button would do something else than edit.
  const isInert = !closestDeep(shown, "a[href],button,[role=button],[role=link]") || invites(shown);
  const near = field ? ancestry(field).slice(0, 8) : [];
  const confirm = confirmingButton(
    fresh.filter((each) => near.some((outer) => containsDeep(outer, each) && outer !== document.body)),
  );
  const isCell = closestDeep(box, CELLS) !== null;
  return {
    field,
    text: joinTexts(texts),
    connected: box.isConnected,
    pencil: pencils[0] ?? null,
    shown:
      isInert &&
      (isCell ||
        pencils.length > 0 ||
        [box, shown].some(invites) ||
        (getComputedStyle(shown).cursor === "pointer" && parts.some((part) => part.matches("svg,i"))))
        ? shown
        : null,
    confirm,
    confirm_name: confirm ? nameOf(confirm) : "",
  };
}
