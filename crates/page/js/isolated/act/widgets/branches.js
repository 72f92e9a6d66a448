// Reads trees and cascading lists: the items under an item, and what opens each.

import { classWords, stateWordsOf } from "../../interpret/looks.js";
import { joinTexts, shownIn, textsIn } from "../../interpret/widgets/parts.js";
import { boxOfRun } from "../../record/boxes.js";
import { ancestry, closestDeep, containsDeep, elementOf, isShown, referencedElements } from "../../record/dom.js";
import { isCellChosen, isCellDisabled } from "./calendar.js";
import { appeared, panelsOf, wordsAbout } from "./popups.js";

const TREE_ITEMS = "[role=treeitem],[role=treegrid] [role=row],tbody>tr";
const ITEMS = `${TREE_ITEMS},[role=option],[role^=menuitem]`;
/** What may be one of the choices that a box always shows. */
const CHOICES =
  "[role=treeitem],[role=option],[role^=menuitem],[role=radio],[role=tab],[aria-pressed],[aria-selected],label:has(input:is([type=radio],[type=checkbox])),input:is([type=radio],[type=checkbox])+label,:is(ul,nav) :is([role=button],a:not([href]))";
const OPENING_WORDS =
  /\b(switcher|toggle|toggler|expand|expander|collapse|caret|chevron|arrow|twisty|twistie|icon container)\b|^[▸▶►▾▼›>+−]/;
/** A child's label starts at least this much further in than its parent's, in pixels. */
const MIN_INDENT = 8;

/**
 * @param {Element} item
 * @returns {Text[]} Its own, and not those of the items in it.
 */
function labelOf(item) {
  const enters = (/** @type {Element} */ part) => part === item || !part.matches(`${ITEMS},[role=group],ul`);
  const texts = textsIn(item, enters).filter((text) => /[\p{L}\p{N}]/u.test(text.data));
  return item.matches("tr,[role=row]") ? texts.filter((text) => elementOf(text) === elementOf(texts[0])) : texts;
}

/**
 * @param {Element} item
 * @param {string} selector
 */
function ownParts(item, selector) {
  return shownIn(item, selector).filter(
    (part) => part !== item && (!item.matches(ITEMS) || closestDeep(part.parentElement, ITEMS) === item),
  );
}

/**
 * @param {Element} item
 * @returns {number} A number that is greater for its children than for it: its level, or else its indentation.
 */
function depthOf(item) {
  const level = Number(item.ariaLevel ?? item.getAttribute("data-level"));
  if (level) return level * 2 * MIN_INDENT;
  const nesting = ancestry(item).filter((box) => box.matches("[role=treeitem]")).length;
  if (nesting > 1 || item.querySelector("[role=treeitem]") || item.matches("li[role=treeitem]"))
    return nesting * 2 * MIN_INDENT;
  const [first] = labelOf(item);
  return first ? boxOfRun(first, first).left : 0;
}

/**
 * @param {Element} box
 * @returns {Element[]} The items that it shows. Without roles, each text is one.
 */
function itemsIn(box) {
  const declared = shownIn(box, ITEMS).filter(
    (item) => labelOf(item).length && !closestDeep(item, "[aria-hidden=true]:not(body>*)"),
  );
  const rowOf = (/** @type {Text} */ text) =>
    ancestry(text)
      .slice(0, 3)
      .findLast(
        (row) =>
          row !== box && containsDeep(box, row) && textsIn(row).filter((each) => /\p{L}/u.test(each.data)).length <= 1,
      ) ?? elementOf(text);
  return declared.length
    ? declared
    : [
        ...new Set(
          textsIn(box)
            .filter((text) => /[\p{L}\p{N}]/u.test(text.data))
            .map(rowOf),
        ),
      ];
}

/**
 * @param {Element} item
 * @returns {Element | null} The arrow or the button that opens it without choosing it.
 */
function toggleOf(item) {
  const [label] = labelOf(item);
  const parts = ownParts(item, "*").filter(
    (part) => part.getBoundingClientRect().width > 4 && !/[\p{L}\p{N}]/u.test(joinTexts(textsIn(part))),
  );
  const isBefore = (/** @type {Element} */ part) =>
    label && part.getBoundingClientRect().right <= boxOfRun(label, label).left + 1;
  const isLeaf = (/** @type {Element} */ part) => /\b(noop|spaced|leaf|placeholder)\b/.test(classWords(part));
  return (
    ownParts(item, "[aria-expanded]:not([aria-haspopup],[role=combobox])")[0] ??
    parts.find(
      (part) =>
        isBefore(part) &&
        !isLeaf(part) &&
        (part.firstChild || part.matches("svg,i,button")) &&
        OPENING_WORDS.test(wordsAbout(part).trim()),
    ) ??
    null
  );
}

/**
 * @param {Element} item
 * @param {Element[]} all the items of its tree
 * @returns {Element[]} Those that are shown under it.
 */
function descendantsOf(item, all) {
  const [depth, after] = [depthOf(item), all.slice(all.indexOf(item) + 1)];
  const end = after.findIndex((other) => depthOf(other) < depth + MIN_INDENT);
  return end < 0 ? after : after.slice(0, end);
}

/** @param {Element} item */
function treeOf(item) {
  return closestDeep(item, "[role=tree],[role=treegrid],tbody");
}

/**
 * @param {Element} item
 * @returns {boolean | null} Whether it is open. Null if nothing says.
 */
function isExpanded(item) {
  const stated = item.ariaExpanded ?? toggleOf(item)?.ariaExpanded ?? null;
  if (stated !== null) return stated === "true";
  if (item.matches("summary")) return item.parentElement?.hasAttribute("open") ?? null;
  const tree = item.matches(TREE_ITEMS) ? treeOf(item) : null;
  if (tree && (item.role === "treeitem" || toggleOf(item))) return descendantsOf(item, itemsIn(tree)).length > 0;
  const panel = ["aria-controls", "data-bs-target", "data-target"].flatMap((name) => referencedElements(item, name))[0];
  if (panel) return isShown(panel) && panel.clientHeight > 1;
  const words = [item, item.parentElement].map(classWords).join(" ");
  return /\b(collapsed|closed)\b/.test(words) ? false : /\b(expanded|open|opened)\b/.test(words) ? true : null;
}

/** @param {Element} item */
function isMarked(item) {
  const stated = item.ariaSelected ?? item.ariaPressed ?? item.ariaChecked;
  if (stated !== null) return stated === "true";
  // Where one item is called selected, another that is only called active has the focus or the pointer.
  const isSelected = (/** @type {Element} */ each) => stateWordsOf(each).some(({ word }) => word === "selected");
  const isOutdone = !isSelected(item) && [...(item.parentElement?.children ?? [])].slice(0, 200).some(isSelected);
  return !isOutdone && isCellChosen(item);
}

/**
 * @param {Element} box
 * @returns {Element[]} The choices that it shows all the time, if it has several.
 */
export function choicesIn(box) {
  const found = shownIn(box, CHOICES).filter((item) => item !== box && labelOf(item).length);
  const own = found.filter(
    (item) => item.matches("[role=treeitem]") || !found.some((other) => other !== item && containsDeep(other, item)),
  );
  return own.length > 1 || own[0]?.matches("[role=treeitem]") ? own : [];
}

/**
 * @param {Element} item
 * @returns {Branch}
 */
function describe(item) {
  const texts = labelOf(item);
  const box = ownParts(item, "input[type=checkbox],[role=checkbox],span[class*=checkbox i]")[0] ?? null;
  const input = ownParts(item, "input[type=checkbox]")[0];
  const labelled = item instanceof HTMLLabelElement ? item.control : null;
  const isTicked = (/** @type {Element} */ part) =>
    part.ariaChecked === "true" || stateWordsOf(part).some(({ word }) => word === "checked");
  return {
    node: item,
    label: texts.length ? elementOf(texts[0]) : item,
    text: joinTexts(texts),
    depth: depthOf(item),
    expanded: isExpanded(item),
    toggle: toggleOf(item),
    checkbox: input ?? box,
    chosen:
      (input ?? labelled)?.matches(":checked") ?? (box ? isTicked(box) || item.ariaChecked === "true" : isMarked(item)),
    disabled: isCellDisabled(item) && (item.matches("[aria-disabled=true]") || /\bdisabled\b/.test(classWords(item))),
    in_tree: item.matches(TREE_ITEMS),
  };
}

/**
 * @param {Node} owner the field whose panel has the items
 * @param {Node | null} parent
 * @returns {Branch[]} The items under `parent`, or all that are shown.
 */
export function branchesOf(owner, parent) {
  const item = parent?.isConnected ? elementOf(parent) : null;
  const tree = item?.matches(TREE_ITEMS) ? treeOf(item) : null;
  if (item && tree) return descendantsOf(item, itemsIn(tree)).map(describe);
  const named = item ? referencedElements(item, "aria-controls") : [];
  const details = item?.matches("summary") ? [item.parentElement ?? item] : [];
  const boxes = [...named, ...details, ...panelsOf(owner), ...(item && item === owner ? appeared() : [])];
  const inline = item === owner ? [] : choicesIn(elementOf(owner));
  const ordered = inline.length ? inline : [...new Set(boxes.flatMap(itemsIn))];
  const all = ordered.filter((each) => each !== item);
  if (!item || item === owner || named.length) return all.map(describe);
  // A cascade shows an item's children in the next column.
  const { left, right } = item.getBoundingClientRect();
  const further = all.filter((each) => each.getBoundingClientRect().left >= right - MIN_INDENT);
  const nearest = Math.min(...further.map((each) => each.getBoundingClientRect().left));
  const column = further.filter((each) => each.getBoundingClientRect().left < nearest + MIN_INDENT);
  const nested = ordered.includes(item)
    ? descendantsOf(item, ordered).filter((each) => each.getBoundingClientRect().left >= left)
    : [];
  return (column.length ? column : nested).map(describe);
}

/**
 * @param {Node} node an item, a heading or a button that opens something, or a part of one
 * @returns {Branch}
 */
export function branchAt(node) {
  const element = elementOf(node);
  const near = ancestry(element).slice(0, 5);
  const owner = near.find((box) => box.matches(`[aria-expanded],summary,${TREE_ITEMS}`));
  const beside = near
    .slice(0, 3)
    .find((box) => textsIn(box).length <= 3 && shownIn(box, "[aria-expanded]").length === 1);
  return describe(owner ?? (beside ? shownIn(beside, "[aria-expanded]")[0] : element));
}
