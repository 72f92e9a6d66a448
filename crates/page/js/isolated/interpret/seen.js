// Adds the facts that depend on an element's surroundings: its label, the kind of control that it looks like, and its
// drawn state. They are worked out once a traversal has seen the whole page.

import {
  CONTROLS,
  ancestry,
  collapseWhitespace,
  contentNodes,
  isShown,
  referencedElements,
  labelsOf,
  textOf,
} from "../record/dom.js";
import { MAX_CONTROL_CHARS, STATED_BY_ARIA, drawnControl, isWordless, optionFacts, rowMarks } from "./drawn.js";
import { fewOptionsIn, optionsIn } from "./dropdowns.js";
import { NATIVE_CONTROL } from "./facts.js";
import { meaningfulWords } from "./hints.js";
import { iconFacts, indicatorOf } from "./icons.js";
import { FIELDS, LabelFinder } from "./labels.js";
import { classWords } from "./looks.js";
import { Peers } from "./peers.js";
import {
  ANY_INDICATOR_WORD,
  ANY_STATE_WORD,
  ARROW_WORDS,
  DOWN_ARROWS,
  MAX_LABEL_CHARS,
  PROMPT_TEXTS,
} from "./vocabulary.js";
import { findWidgets, widgetFacts } from "./widgets/facts.js";
import { trackOf } from "./widgets/groups.js";
import { textsIn } from "./widgets/parts.js";
import { ANY_RATING_WORD } from "./widgets/rating.js";

/** @import { StyleSummary } from "./facts.js" */
/** @import { Icon } from "./icons.js" */
/** @import { Labelled, Phrase } from "./labels.js" */
/** @import { Dropdown } from "./dropdowns.js" */

/**
 * An element in the flat tree, and the nearest control or clickable that it is in, itself included. It is
 * `real` if its tag or role is that of a control.
 * @typedef {{element: Element, outer: Place | null, depth: number, inline: boolean, real: boolean, control: Place | null}} Place
 */

/**
 * A text with words in it and its parent, or a control.
 * @typedef {{text: Text | null, place: Place}} Item
 */

const ROW_TAGS = /^(tr|li|article)$/;
const MAX_COMPARED_ROWS = 12;

export class Surroundings {
  /** @param {Map<Node, ElementFacts>} facts the traversal's, which this adds to */
  constructor(facts) {
    this.facts = facts;
    /** @type {Item[]} */
    this.items = [];
    /** @type {Element[]} What is no control, and may stand out from its like. */
    this.rows = [];
    this.peers = new Peers();
    this.labels = new LabelFinder(this.items);
    /** @type {Set<Element>} The options of the open drop-downs. */
    this.options = new Set();
    /** @type {Place[]} What may be a dot or an icon that says something of its row. */
    this.indicators = [];
    /** @type {[Place, number][]} What may be a rating, and the index of the next item. */
    this.starred = [];
    /** @type {Map<Element, Place>} For a field that lies in a frame, the place of that. */
    this.frames = new Map();
  }

  /**
   * @param {Element} element
   * @param {ElementFacts} facts
   * @param {StyleSummary} computed
   * @param {Place | null} outer
   * @returns {Place}
   */
  enter(element, facts, computed, outer) {
    /** @type {Place} */
    const place = {
      element,
      outer,
      depth: (outer?.depth ?? 0) + 1,
      inline: computed.display === "inline",
      real: computed.control,
      control: outer?.control ?? null,
    };
    if (computed.visibility !== "visible") return place;
    if (ANY_RATING_WORD.test(element.getAttribute("class") ?? "")) this.noteStar(place);
    if (computed.control || facts.clickable || facts.editor) {
      place.control = place;
      this.items.push({ text: null, place });
    } else if (!outer?.control?.real) {
      const classes = element.getAttribute("class");
      if (ROW_TAGS.test(element.localName) || (classes && ANY_STATE_WORD.test(classes))) this.rows.push(element);
      if (classes && ANY_INDICATOR_WORD.test(classes)) this.indicators.push(place);
    }
    return place;
  }

  /**
   * @param {Text} text
   * @param {Place | null} place
   */
  addText(text, place) {
    if (place && /^\s*[★☆⭐]/u.test(text.data)) this.noteStar(place);
    if (place) this.items.push({ text, place });
  }

  /** @param {Place} place a rating, or one of its stars */
  noteStar(place) {
    if (place.element.firstElementChild) this.starred.push([place, this.items.length]);
    if (place.outer && !place.element.previousElementSibling) this.starred.push([place.outer, this.items.length]);
  }

  /** @returns {Set<Node>} The elements that need no facts of their own, since a widget speaks for them. */
  addWidgets() {
    const spoken = new Set();
    const modal = document.activeElement?.closest("dialog:modal") ?? document.querySelector("dialog:modal");
    for (const { widget, index, place } of findWidgets(this.items, this.starred)) {
      const { anchor, kind } = widget;
      // A widget becomes a control of the view, which one that a modal has put out of reach must not.
      const around = ancestry(anchor).slice(1);
      if ((modal && !around.includes(modal)) || around.some((box) => this.facts.get(box)?.withdrawn)) continue;
      const facts = widgetFacts(widget, this.facts);
      if (kind === "choice" || kind === "tokens") {
        this.frames.set(anchor, place);
        for (const node of [...(facts.widget?.folded ?? []), ...(facts.label ? [anchor] : [])]) spoken.add(node);
      } else if (kind !== "transfer") {
        // The name of a colour's button often only says what it opens.
        const cell = anchor.closest("td");
        const hasOwnLabel = cell !== null && textsIn(cell).length > textsIn(anchor).length;
        const header = facts.label && kind !== "color" ? "" : hasOwnLabel ? null : columnHeaderOf(anchor);
        const field = { toggle: false, named: false };
        const found = header === null && index >= 0 && !facts.widget?.fixed && this.labels.find(index, field, place);
        Object.assign(
          facts,
          found && (found.marked || !facts.label)
            ? labelFactsOf(found)
            : { label: facts.label ?? (header || undefined) },
        );
        // Boxes that have names say more than a field that has none.
        if (kind === "code" && !facts.label && widget.parts.every((part) => part.ariaLabel)) continue;
        facts.near = ancestry(anchor).slice(1, 6);
        for (const node of [anchor, ...(facts.widget?.folded ?? [])]) spoken.add(node);
      }
      this.add(anchor, facts);
    }
    return spoken;
  }

  /**
   * @param {Element} element
   * @param {ElementFacts} more
   */
  add(element, more) {
    if (!more.marks?.length) delete more.marks;
    const known = this.facts.get(element);
    if (known?.marks && more.marks) more.marks = [...new Set([...known.marks, ...more.marks])];
    if (Object.values(more).some((fact) => fact !== undefined)) this.facts.set(element, { ...known, ...more });
  }

  finish() {
    /** @type {[Element, Icon][]} */
    const icons = [];
    const inWidgets = this.addWidgets();
    for (const [index, { text, place }] of this.items.entries()) {
      const { element } = place;
      if (text || this.options.has(element) || inWidgets.has(element)) continue;
      const facts = this.facts.get(element) ?? {};
      if (facts.editor || facts.clickable === "label" || element.matches(FIELDS)) {
        this.labelField(index, facts);
        continue;
      }
      // A click on a part of a link or a button is a click on that.
      const around = place.outer?.control;
      if (around?.real && facts.clickable) continue;
      if (isDrawingOfControl(place, facts, around ? this.facts.get(around.element) : undefined)) {
        this.facts.set(element, { display: facts.display });
        continue;
      }
      const { drawn, dropdown, icon } = drawnControl(element, this.peers);
      if (icon) icons.push([element, icon]);
      this.add(element, drawn);
      if (dropdown) this.addDropdown(index, dropdown);
      else if (/^(switch|checkbox|radio)$/.test(drawn.looks_like ?? "") && isWordless(element))
        this.addLabel(index, { toggle: true, named: false });
    }
    for (const [element, icon] of icons) this.add(element, iconFacts(icon, this.peers.icons));
    for (const row of this.rows) if (!inWidgets.has(row)) this.markRow(row);
    for (const place of this.indicators) this.addIndicator(place);
  }

  /** @param {Place} place */
  addIndicator({ element, outer, control }) {
    const mark = element.closest("td,dd") ? undefined : indicatorOf(element);
    if (!mark) return;
    const isSmall = (/** @type {Element} */ box) => (box.textContent?.length ?? 0) <= 10 * MAX_CONTROL_CHARS;
    const isList =
      control &&
      this.facts.get(control.element)?.clickable === "listener" &&
      (control.element.textContent?.trim().length ?? 0) > MAX_LABEL_CHARS;
    if (control && isSmall(control.element) && !isList) return this.add(control.element, { marks: [mark] });
    let beside = outer;
    while (beside && !beside.element.textContent?.trim()) beside = beside.outer;
    if (beside && isSmall(beside.element)) this.addMarks(beside.element, [mark]);
  }

  /**
   * @param {Element} element one that the tree may lack
   * @param {string[]} marks
   */
  addMarks(element, marks) {
    const known = this.facts.get(element);
    if (ROW_TAGS.test(element.localName) || known?.holds) return this.add(element, { marks });
    const isInline = getComputedStyle(element).display.startsWith("inline");
    this.add(element, {
      marks,
      holds: contentNodes(element),
      display: known?.display ?? (isInline ? "inline" : "block"),
    });
  }

  /**
   * @param {number} index
   * @param {ElementFacts} facts
   */
  labelField(index, facts) {
    const { element } = this.items[index].place;
    const labels = element instanceof HTMLLabelElement ? [element] : labelsOf(element);
    const toggle = /^(checkbox|radio|switch)$/.test(element.role ?? facts.input_type ?? "");
    const isNamedByText =
      (toggle && !(element instanceof HTMLInputElement) && !isWordless(element)) ||
      referencedElements(element, "aria-labelledby").length > 0;
    const label = labels.find((each) => !isWordless(each));
    // The tree has only the name for screen readers, and a person reads the label.
    if (label && label !== element && element.ariaLabel && !isNamedByText) {
      const text = textOf(label, MAX_LABEL_CHARS, (part) => part !== element && isShown(part)).replace(
        /[\s:：*]+$/,
        "",
      );
      if (text && !element.ariaLabel.includes(text)) this.add(element, { label: text });
    }
    if (isNamedByText || label) return;
    // The box in a table's header is for all its rows, and the title beside it is another column's.
    if (toggle && element.closest("th")) return;
    const header = columnHeaderOf(element);
    if (header === null)
      this.addLabel(index, {
        toggle,
        worded: !facts.editor && !NATIVE_CONTROL.test(element.localName) && !isWordless(element),
        named: Boolean(facts.placeholder ?? element.ariaLabel ?? element.getAttribute("title")),
      });
    else if (header) this.add(element, { label: header });
  }

  /**
   * @param {number} index
   * @param {Labelled} field
   */
  addLabel(index, field) {
    const { element } = this.items[index].place;
    const track = element.role === "slider" ? trackOf(element)?.track : undefined;
    /** @type {Place | null} */
    let box = track ? this.items[index].place : null;
    while (box && box.element !== track) box = box.outer;
    const found = this.labels.find(index, field, box ?? this.frames.get(element));
    if (!found) return;
    // The label's star is no part of the name, and may be all that says so.
    const isStarred = /\*[\s:：]*$/.test(found.text) && !element.matches("[required],[aria-required=true]");
    this.add(element, { ...labelFactsOf(found), marks: isStarred ? ["required"] : [] });
  }

  /**
   * @param {number} index
   * @param {Dropdown} dropdown
   */
  addDropdown(index, { choice, list, open, valued, declared }) {
    const { element } = this.items[index].place;
    const header = columnHeaderOf(element);
    const found = header === null && choice ? this.labels.find(index, { toggle: false, named: !valued }) : null;
    const isNamed =
      element.ariaLabel ||
      element.hasAttribute("aria-labelledby") ||
      /** @type {HTMLButtonElement} */ (element).labels?.length;
    if (declared && (!found?.marked || isNamed)) return;
    // A bold text that opens a list is the title of a field whose values are shown under it.
    const isTitle =
      !found && !header && list !== null && element.querySelector(":is(b,strong)")?.textContent?.trim() === choice;
    const isField = valued || (found !== null && (found.marked || (found.side === "above" && list !== null)));
    if (isField && isTitle) this.add(element, { looks_like: "combobox", choice: "", label: choice });
    else if (isField)
      this.add(element, {
        looks_like: "combobox",
        choice,
        labelled: Boolean(isNamed) || undefined,
        ...(found ? labelFactsOf(found) : { label: header || undefined, hint: dropdownHint(element) }),
      });
    else this.add(element, { looks_like: "button" });
    if (isField && list && !open && PROMPT_TEXTS.test(choice)) this.add(element, { offers: fewOptionsIn(list) });
    if (!open || !list) return;
    // It stays a control although it now holds others.
    this.add(element, { expanded: true, clickable: this.facts.get(element)?.clickable && "declared" });
    for (const option of optionsIn(list)) {
      if (option.matches(CONTROLS) || option.querySelector(CONTROLS) || !isShown(option)) continue;
      const isInert =
        getComputedStyle(option).cursor !== "pointer" &&
        !this.facts.get(option)?.clickable &&
        getComputedStyle(element).cursor === "pointer" &&
        list.querySelector("[class*=item],[class*=option]") &&
        !/item|option/.test(classWords(option));
      if (isInert) continue;
      this.options.add(option);
      this.add(option, {
        clickable: "declared",
        holds: contentNodes(option),
        display: "block",
        ...optionFacts(option, isField ? "option" : "menuitem"),
      });
    }
  }

  /** @param {Element} row */
  markRow(row) {
    if (this.options.has(row) || row.childElementCount > 60 || !row.textContent?.trim()) return;
    const isRow = ROW_TAGS.test(row.localName);
    // The state of a wrapper is that of the one control in it.
    const only = row.childElementCount === 1 ? row.firstElementChild : null;
    if (
      only &&
      row.localName !== "tr" &&
      (only.matches(CONTROLS) || this.facts.get(only)?.clickable) &&
      only.textContent?.trim() === row.textContent.trim()
    )
      return;
    const marks = rowMarks(row, this.peers, isRow);
    if (!marks.length || row.matches(STATED_BY_ARIA) || (row.textContent?.length ?? 0) > 10 * MAX_CONTROL_CHARS) return;
    this.addMarks(row, marks);
  }
}

/**
 * Whether a clickable is only the drawing of the control around it: the slider in a checkbox's label, or a menu's arrow.
 * @param {Place} place
 * @param {ElementFacts} facts
 * @param {ElementFacts | undefined} outer those of the control around it
 */
function isDrawingOfControl({ element }, facts, outer) {
  if (facts.clickable !== "pointer" || element.textContent?.replace(DOWN_ARROWS, "").trim()) return false;
  if (element.closest("label")?.control || /^(switch|checkbox|radio)$/.test(outer?.looks_like ?? "")) return true;
  return (
    outer !== undefined &&
    (ARROW_WORDS.test(classWords(element)) || Boolean(element.textContent?.trim())) &&
    (outer.choice !== undefined || outer.clickable === "declared")
  );
}

/**
 * @param {Phrase} phrase
 * @returns {ElementFacts}
 */
function labelFactsOf({ text, texts }) {
  return { label: text.replace(/[\s:：*]+$/, ""), label_texts: texts };
}

/**
 * @param {Element} field
 * @returns {string | null} Null where no header names the field, as in a table that is for layout.
 */
function columnHeaderOf(field) {
  const cell = field.closest("td,[role=gridcell],[role=cell]");
  if (!cell) return null;
  if (!(cell instanceof HTMLTableCellElement)) {
    const headers = [
      ...(cell.closest("[role=grid],[role=treegrid],[role=table]")?.querySelectorAll("[role=columnheader]") ?? []),
    ];
    const header = cell.ariaColIndex && headers.findLast((each) => each.ariaColIndex === cell.ariaColIndex);
    return header ? textOf(header, MAX_LABEL_CHARS, isShown) : null;
  }
  const table = cell.closest("table");
  const headers = table?.tHead?.rows[0] ?? table?.querySelector("tr");
  if (!headers || (!table?.tHead && headers.querySelector(":scope>td"))) return null;
  const isAligned = headers.cells.length === cell.parentElement?.childElementCount;
  if (isAligned && table && holdsSettings(table, cell.cellIndex)) return null;
  return isAligned
    ? collapseWhitespace(headers.cells[cell.cellIndex]?.textContent ?? "").slice(0, MAX_LABEL_CHARS)
    : "";
}

/**
 * Whether a table's only fields are in its second column, and are of several kinds. Each row is then a setting, which
 * its first cell names.
 * @param {HTMLTableElement} table
 * @param {number} column
 */
function holdsSettings(table, column) {
  if (column !== 1) return false;
  const kinds = new Set();
  for (let at = 0; at < Math.min(table.rows.length, MAX_COMPARED_ROWS); at++) {
    const [name, value, ...others] = table.rows[at].cells;
    if ([name, ...others].some((cell) => value && cell?.querySelector(FIELDS))) return false;
    const field = value?.querySelector(FIELDS);
    if (field) kinds.add(`${field.localName} ${field.getAttribute("type") ?? "text"}`);
  }
  return kinds.size > 1;
}

/** @param {Element} trigger */
function dropdownHint(trigger) {
  const ids = [trigger, trigger.parentElement].flatMap((each) => [
    each?.getAttribute("name"),
    each?.id,
    each?.getAttribute("data-testid"),
  ]);
  return meaningfulWords(ids.map((id) => id?.replace(/drop-?down|select|trigger/gi, "")));
}
