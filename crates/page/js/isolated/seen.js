// Adds the facts that depend on an element's surroundings: its label, the kind of control that it looks like, and its
// drawn state. They are worked out once a traversal has seen the whole page.

/**
 * An element in the flat tree, and the nearest control or clickable that it is in, itself included.
 * @typedef {{element: Element, outer: Place | null, depth: number, inline: boolean, control: Place | null}} Place
 */

/**
 * A text with words in it and its parent, or a control.
 * @typedef {{text: Text | null, place: Place}} Item
 */

/** A clickable with more text than this is a row or a card. */
const MAX_CONTROL_CHARS = 240;
const ROW_TAGS = /^(tr|li|article)$/;
const STATED_BY_ARIA = "[aria-checked],[aria-pressed],[aria-selected],[aria-current]";

/**
 * @param {Place} inner
 * @param {Place} outer
 */
function isWithin(inner, outer) {
  /** @type {Place | null} */
  let at = inner;
  while (at && at.depth > outer.depth) at = at.outer;
  return at === outer;
}

class Surroundings {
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
    const place = { element, outer, depth: (outer?.depth ?? 0) + 1, inline: computed.display === "inline", control: outer?.control ?? null };
    if (computed.visibility !== "visible") return place;
    if (computed.control || facts.clickable || facts.editor) {
      place.control = place;
      this.items.push({ text: null, place });
    } else if (ROW_TAGS.test(element.localName) || ANY_STATE_WORD.test(element.getAttribute("class") ?? "")) {
      if (!outer?.control || !isRealControl(outer.control.element)) this.rows.push(element);
    }
    return place;
  }

  /**
   * @param {Text} text
   * @param {Place | null} place
   */
  addText(text, place) {
    if (place) this.items.push({ text, place });
  }

  /**
   * @param {Element} element
   * @param {ElementFacts} more
   */
  add(element, more) {
    if (more.marks?.length === 0) delete more.marks;
    const known = this.facts.get(element);
    if (known?.marks && more.marks) more.marks = [...new Set([...known.marks, ...more.marks])];
    if (Object.values(more).some((fact) => fact !== undefined)) this.facts.set(element, { ...known, ...more });
  }

  finish() {
    /** @type {[Element, NonNullable<ReturnType<typeof keepingIconOf>>][]} */
    const icons = [];
    for (const [index, { text, place }] of this.items.entries()) {
      const { element } = place;
      if (text || this.options.has(element)) continue;
      const facts = this.facts.get(element) ?? {};
      if (facts.editor || facts.clickable === "label" || element.matches(FIELDS)) {
        this.labelField(index, facts);
        continue;
      }
      // A click on a part of a link or a button is a click on that.
      if (place.outer?.control && facts.clickable && isRealControl(place.outer.control.element)) continue;
      const { drawn, dropdown, icon } = drawnControl(element, this.peers);
      if (icon) icons.push([element, icon]);
      this.add(element, drawn);
      if (dropdown) this.addDropdown(index, dropdown);
      else if (/^(switch|checkbox|radio)$/.test(drawn.looks_like ?? "") && isWordless(element)) this.addLabel(index, { toggle: true, named: false });
    }
    for (const [element, icon] of icons) this.add(element, keepingFacts(icon));
    for (const row of this.rows) this.markRow(row);
  }

  /**
   * @param {number} index
   * @param {ElementFacts} facts
   */
  labelField(index, facts) {
    const { element } = this.items[index].place;
    const labels = element instanceof HTMLLabelElement ? [element] : [...(/** @type {HTMLInputElement} */ (element).labels ?? [])];
    const toggle = /^(checkbox|radio|switch)$/.test(element.role ?? facts.input_type ?? "");
    const isNamedByText = (toggle && !(element instanceof HTMLInputElement) && !isWordless(element)) || referencedElements(element, "aria-labelledby").length > 0;
    if (isNamedByText || labels.some((label) => !isWordless(label))) return;
    const cell = element.closest("td");
    const header = cell && columnHeaderOf(cell);
    if (header === null) this.addLabel(index, { toggle, named: Boolean(facts.placeholder ?? element.ariaLabel ?? element.getAttribute("title")) });
    else if (header) this.add(element, { label: header });
  }

  /**
   * @param {number} index
   * @param {{toggle: boolean, named: boolean}} field
   */
  addLabel(index, field) {
    const found = this.labels.find(index, field);
    if (found) this.add(this.items[index].place.element, labelFactsOf(found));
  }

  /**
   * @param {number} index
   * @param {Dropdown} dropdown
   */
  addDropdown(index, { choice, list, open, valued }) {
    const { element } = this.items[index].place;
    const cell = element.closest("td");
    const header = cell && columnHeaderOf(cell);
    const found = header === null && choice ? this.labels.find(index, { toggle: false, named: !valued }) : null;
    const isField = valued || (found !== null && (found.marked || (found.side === "above" && list !== null)));
    if (isField) this.add(element, { looks_like: "combobox", choice, ...(found ? labelFactsOf(found) : { label: header || undefined, hint: dropdownHint(element) }) });
    else this.add(element, { looks_like: "button" });
    if (!open || !list) return;
    // It stays a control although it now holds others.
    this.add(element, { expanded: true, clickable: this.facts.get(element)?.clickable && "declared" });
    for (const option of optionsIn(list)) {
      if (option.matches(CONTROLS) || option.querySelector(CONTROLS) || !isShown(option)) continue;
      const isInert = getComputedStyle(option).cursor !== "pointer" && !this.facts.get(option)?.clickable && getComputedStyle(element).cursor === "pointer" && list.querySelector("[class*=item],[class*=option]") && !/item|option/.test(classWords(option));
      if (isInert) continue;
      this.options.add(option);
      this.add(option, { clickable: "declared", holds: contentNodes(option), display: "block", ...optionFacts(option, isField ? "option" : "menuitem") });
    }
  }

  /** @param {Element} row */
  markRow(row) {
    if (this.options.has(row) || row.childElementCount > 60 || !row.textContent?.trim()) return;
    const isRow = ROW_TAGS.test(row.localName);
    // The state of a wrapper is that of the one control in it.
    const only = row.childElementCount === 1 ? row.firstElementChild : null;
    if (only && row.localName !== "tr" && (only.matches(CONTROLS) || this.facts.get(only)?.clickable) && only.textContent?.trim() === row.textContent.trim()) return;
    const marks = rowMarks(row, this.peers, isRow);
    if (!marks.length || row.matches(STATED_BY_ARIA) || (row.textContent?.length ?? 0) > 10 * MAX_CONTROL_CHARS) return;
    const isInline = getComputedStyle(row).display.startsWith("inline");
    this.add(row, isRow ? { marks } : { marks, holds: contentNodes(row), display: this.facts.get(row)?.display ?? (isInline ? "inline" : "block") });
  }
}

/** @param {Element} element */
function isRealControl(element) {
  return NATIVE_CONTROL.test(element.localName) || element.matches(CONTROLS);
}

/** @param {Element} element */
function isWordless(element) {
  const text = collapseWhitespace(element.textContent ?? "");
  return SWITCH_TEXTS.test(text) || !/[\p{L}\p{N}]/u.test(text) || /^check(_box\w*)?$/.test(text);
}

/**
 * @param {Phrase} phrase
 * @returns {ElementFacts}
 */
function labelFactsOf({ text, texts }) {
  return { label: text.replace(/[\s:：*]+$/, ""), label_texts: texts };
}

/**
 * @param {HTMLTableCellElement} cell
 * @returns {string | null} Null in a table that is for layout.
 */
function columnHeaderOf(cell) {
  const table = cell.closest("table");
  const headers = table?.tHead?.rows[0] ?? table?.querySelector("tr");
  if (!headers || (!table?.tHead && headers.querySelector(":scope>td"))) return null;
  const isAligned = headers.cells.length === cell.parentElement?.childElementCount;
  return isAligned ? collapseWhitespace(headers.cells[cell.cellIndex]?.textContent ?? "").slice(0, MAX_LABEL_CHARS) : "";
}

/** @param {Element} trigger */
function dropdownHint(trigger) {
  const ids = [trigger, trigger.parentElement].flatMap((each) => [each?.getAttribute("name"), each?.id, each?.getAttribute("data-testid")]);
  return meaningfulWords(ids.map((id) => id?.replace(/drop-?down|select|trigger/gi, "")));
}

/**
 * @param {Element} option
 * @param {Look} looks_like
 * @returns {ElementFacts}
 */
function optionFacts(option, looks_like) {
  const words = stateWordsOf(option).map(({ word }) => word);
  const marks = words.filter((word) => word === "active" || (word === "disabled" && looksDisabled(option)));
  // `active` may only be where the arrow keys have got to.
  return words.some((word) => /^(selected|checked|chosen|current)$/.test(word)) ? { looks_like, on: true } : { looks_like, marks };
}

/**
 * @param {Element} row
 * @param {Peers} peers
 * @param {boolean} isItem whether it is known to be one of a list
 */
function rowMarks(row, peers, isItem) {
  const words = peers.statusWords(row, isItem || /\b(row|card|item)\b/.test(classWords(row)));
  if (words.length || !isItem) return words;
  const mark = peers.standout(row);
  if (!mark || [...peers.standoutsAmong(row).keys()].slice(0, 3).some((each) => peers.wordsOf(each).length)) return [];
  // A lone first or last row that stands out is a header or a total.
  const isEnd = peers.standoutsAmong(row).size <= 2 && !(row.previousElementSibling && row.nextElementSibling);
  return isEnd && getComputedStyle(row).cursor !== "pointer" ? [] : [mark];
}

/**
 * What a button, a link or a clickable looks like, as far as it and its like show.
 * @param {Element} element
 * @param {Peers} peers
 * @returns {{drawn: ElementFacts, dropdown?: Dropdown, icon?: NonNullable<ReturnType<typeof keepingIconOf>>}}
 */
function drawnControl(element, peers) {
  const { role, localName } = element;
  if (!element.hasAttributes() && localName === "button" && !element.firstElementChild && (element.parentElement?.childElementCount ?? 0) < 2) return { drawn: {} };
  const isLink = localName === "a" && element.hasAttribute("href");
  const isStated = element.ariaExpanded !== null || element.ariaHasPopup !== null || (role !== null || localName === "button" || isLink) && element.matches(STATED_BY_ARIA);
  if (isStated || localName === "summary" || (role && !/^(button|link|tab|row|listitem|presentation|none)$/.test(role))) return { drawn: {} };
  const content = element.textContent ?? "";
  const text = content.length > 20 * MAX_CONTROL_CHARS ? content : collapseWhitespace(content);
  const words = classWords(element);
  const isRole = localName === "button" || isLink || role !== null;
  const isRow = localName === "tr" || role === "row" || text.length > MAX_CONTROL_CHARS;
  if (!isRow && !(isLink && text.length > 2) && (element.firstElementChild || text.length < 30)) {
    const toggle = (element.firstElementChild || !/[\p{L}\p{N}]/u.test(text) || isWordless(element)) && toggleFacts(element, text);
    if (toggle) return { drawn: { ...toggle, marks: [...(toggle.marks ?? []), ...peers.statusWords(element, false).filter((word) => word === "disabled")] } };
  }
  const dropdown = !isLink && localName !== "tr" && dropdownOf(element);
  if (dropdown) return { drawn: {}, dropdown };
  const isIcon = !/[\p{L}]/u.test(text) || HOLLOW_SIGNS.test(text) || (/^[a-z_]+$/.test(text) && isLigature(element));
  const icon = isIcon && !isRow && !/^\d+$/.test(element.firstElementChild ? "" : text) && keepingIconOf(element, text.replace(/[\d ]/g, ""));
  /** @type {Look | undefined} */
  const kind = isRole ? undefined : BUTTON_WORDS.test(words) || (isIcon && isIconSized(element) && !/\d/.test(text)) ? "button" : undefined;
  if (icon) return { drawn: { looks_like: kind, marks: peers.statusWords(element, false) }, icon };
  if (!isRole && (OPTION_WORDS.test(words) || MENU_ITEM_WORDS.test(words)) && ancestry(element).slice(1, 4).some(isFloating) && /\b(menu|dropdown|options|popup|popover)\b/.test(classWords(element.parentElement))) {
    return { drawn: optionFacts(element, OPTION_WORDS.test(words) ? "option" : "menuitem") };
  }
  if (isRow || text.length > MAX_TAB_CHARS) return { drawn: { marks: rowMarks(element, peers, true) } };
  const status = peers.statusWords(element, false);
  const choice = peers.choiceFacts(element);
  return { drawn: { looks_like: kind, ...choice, marks: status.length ? status : choice.marks } };
}

/** @param {Element} element */
function isIconSized(element) {
  const { width, height } = element.getBoundingClientRect();
  return width <= 64 && height <= 64 && !(element instanceof HTMLCanvasElement);
}

/**
 * @param {Element} element
 * @returns {ElementFacts} What it looks like now, which may be since the last scan.
 */
function drawnNow(element) {
  if (element.matches(FIELDS) || !element.isConnected) return {};
  const { drawn, dropdown, icon } = drawnControl(element, new Peers());
  return { ...drawn, ...(icon && keepingFacts(icon)), expanded: dropdown?.open };
}
