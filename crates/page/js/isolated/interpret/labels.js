// Finds the label that a person would read for a field, by where it is on the screen.

import { boxOfRun } from "../record/boxes.js";
import { CONTROLS, collapseWhitespace, hasMoreChildrenThan, isShown } from "../record/dom.js";
import { editorOf } from "./editors.js";
import { classWords, isPaintedAtAll } from "./looks.js";
import { LABEL_WORDS, MAX_LABEL_CHARS, NOTE_WORDS, SEARCH_WORDS } from "./vocabulary.js";

/** @import { Item, Place } from "./seen.js" */

/** How far a label is looked for: in ancestors, and in texts and controls on either side of the field. */
const MAX_LABEL_LEVELS = 7;
const MAX_LABEL_ITEMS = 30;
/** A checkbox may stand for a whole sentence. */
const MAX_TOGGLE_LABEL_CHARS = 120;
/** The widest gaps, in pixels, between a label and its field. Across a row that holds nothing else there is no limit. */
const LABEL_GAPS = { above: 36, left: 240, right: 32 };
/** A narrower control beside a label is its help button, and no field of its own. */
const MAX_ICON_WIDTH = 40;
/** A label's cost is its distance in pixels, with these. The cheapest one wins. */
const LABEL_COSTS = { above: 8, perLeftPixel: 0.1, leftOfToggle: 20, unmarked: 30, perTextBetween: 1 };

/**
 * A run of text that is painted as one.
 * @typedef {{texts: Text[], text: string, box: DOMRect, holder: Element, place: Place, marked: boolean, note: boolean}} Phrase
 */

/**
 * What is labelled. It is `named` if it has a name to fall back on, such as a placeholder, and `worded` if it shows words
 * that may be its own label.
 * @typedef {{toggle: boolean, named: boolean, worded?: boolean}} Labelled
 */

/** @typedef {"above" | "left" | "right" | "inside"} Side */

export class LabelFinder {
  /** @param {Item[]} items the page's texts and controls, in order */
  constructor(items) {
    this.items = items;
    /** @type {Map<number, Phrase | null>} By the index of each of its texts. */
    this.phrases = new Map();
    /** @type {Map<Element, DOMRect>} */
    this.boxes = new Map();
  }

  /**
   * @param {number} index of the field among the items
   * @param {Labelled} field
   * @param {Place} [place] that of the box around it, if a person takes the box for the field
   * @returns {(Phrase & {side: Side}) | null}
   */
  find(index, field, place = this.items[index].place) {
    const { items } = this;
    const box = this.boxOf(place.element);
    if (!box.width) return null;
    let [low, high] = [index, isWithin(items[index].place, place) ? index + 1 : index];
    let around = place.outer;
    for (let level = 0; around && level < MAX_LABEL_LEVELS; level++, around = around.outer) {
      const size = high - low;
      while (low > Math.max(index - MAX_LABEL_ITEMS, 0) && isWithin(items[low - 1].place, around)) low--;
      while (high < Math.min(index + MAX_LABEL_ITEMS, items.length) && isWithin(items[high].place, around)) high++;
      const found = high - low > size ? this.best(low, high, place, box, field) : null;
      if (found) return found;
      if (
        items.slice(low, high).some((item) => item.text && !isWithin(item.place, place)) &&
        isOneOfRows(around.element)
      )
        break;
      if (
        /^(form|fieldset|dialog|li|tr|body)$/.test(around.element.localName) &&
        !(around.element.localName === "tr" && high - low === 1)
      )
        break;
    }
    return null;
  }

  /**
   * @param {number} low
   * @param {number} high
   * @param {Place} place the field's
   * @param {DOMRect} box
   * @param {Labelled} field
   */
  best(low, high, place, box, field) {
    /** @type {Set<Phrase>} */
    const phrases = new Set();
    /** @type {Place[]} */
    const places = [];
    for (let at = low; at < high; at++) {
      const item = this.items[at];
      if (isWithin(item.place, place)) continue;
      if (!item.text) {
        if (!isWithin(place, item.place) && !isLabelOnly(item.place.element)) places.push(item.place);
        continue;
      }
      const { control } = item.place;
      const phrase = !control || isWithin(place, control) || isLabelOnly(control.element) ? this.phraseAt(at) : null;
      if (phrase && phrase.text.length <= (field.toggle ? MAX_TOGGLE_LABEL_CHARS : MAX_LABEL_CHARS))
        phrases.add(phrase);
    }
    if (!phrases.size) return null;
    const others = places
      .map((other) => other.element)
      .filter((other) => other.closest("label") !== place.element.closest("label") || !other.closest("label"));
    const wide = places.filter((other) => this.boxOf(other.element).width > MAX_ICON_WIDTH);
    const obstacles = others
      .map((other) => this.boxOf(other))
      .filter((other) => other.width > 0 && !encloses(box, other) && !encloses(other, box));
    const fields = others
      .filter((other) => other.matches(FIELDS))
      .map((other) => this.boxOf(other))
      .filter((other) => other.width > 0);
    let [found, lowest] = [/** @type {(Phrase & {side: Side}) | null} */ (null), Infinity];
    for (const phrase of phrases) {
      const stack = stackUnder(phrase, [...phrases], box);
      const placing = placingOf(stack, box, field.toggle, !others.length);
      if (!placing || obstacles.some((other) => liesBetween(other, stack, box, placing.side))) continue;
      if (isOfAnotherPart(phrase, stack, placing.side, [...phrases], place, box, field)) continue;
      const isOthers = () => wide.some((other) => sharedDepth(phrase.place, other) > sharedDepth(phrase.place, place));
      if (!phrase.marked && ((field.worded && others.length) || isOthers())) continue;
      if (!phrase.marked && !isPlausibleLabel(phrase, placing, place.element, field, fields)) continue;
      // A text that lies between the two is nearer, unless it is this label's description.
      const between = [...phrases].filter(
        (other) => other !== phrase && !encloses(stack, other.box) && liesBetween(other.box, stack, box, placing.side),
      );
      if (between.length > (phrase.marked ? 1 : 0) || between.some((other) => other.marked)) continue;
      const isDescription =
        stack === phrase.box &&
        [...phrases].some((other) => other !== phrase && encloses(stackUnder(other, [...phrases], box), phrase.box));
      const cost =
        placing.cost + (phrase.marked ? 0 : LABEL_COSTS.unmarked) + between.length * LABEL_COSTS.perTextBetween;
      if (cost < lowest && !isDescription) [found, lowest] = [{ ...phrase, side: placing.side }, cost];
    }
    return found;
  }

  /**
   * @param {Element} control
   * @returns {DOMRect} Where it is painted. An input that is hidden under a drawing has the box of its wrapper.
   */
  boxOf(control) {
    let box = this.boxes.get(control);
    if (box) return box;
    box = (editorOf(control)?.root ?? control).getBoundingClientRect();
    const wrapper = control.parentElement;
    if (
      wrapper &&
      control instanceof HTMLInputElement &&
      (box.width <= 4 || box.height <= 4 || !isPaintedAtAll(control)) &&
      !wrapper.textContent?.trim()
    ) {
      box = wrapper.getBoundingClientRect();
    }
    this.boxes.set(control, box);
    return box;
  }

  /**
   * @param {number} index of a text
   * @returns {Phrase | null} Null if it could label no field but its own.
   */
  phraseAt(index) {
    const known = this.phrases.get(index);
    if (known !== undefined) return known;
    const { items } = this;
    const place = blockOf(items[index].place);
    const joins = (/** @type {Item | undefined} */ a, /** @type {Item | undefined} */ b) => {
      if (!a?.text || !b?.text || blockOf(a.place) !== place || blockOf(b.place) !== place) return false;
      const [left, right] = [boxOfRun(a.text, a.text), boxOfRun(b.text, b.text)];
      const isSameSize = getComputedStyle(a.place.element).fontSize === getComputedStyle(b.place.element).fontSize;
      return right.top < left.bottom - 2 && right.left - left.right < 8 && (isSameSize || !/\p{L}/u.test(b.text.data));
    };
    let [low, high] = [index, index + 1];
    while (high - low < 8 && !this.phrases.has(low - 1) && joins(items[low - 1], items[low])) low--;
    while (high - low < 8 && !this.phrases.has(high) && joins(items[high - 1], items[high])) high++;
    const texts = items.slice(low, high).flatMap((item) => item.text ?? []);
    const text = collapseWhitespace(
      texts.map((each, at) => (at && !/^\s/.test(each.data) ? " " : "") + each.data).join(""),
    );
    const holder = items[low].place.element;
    const label = holder.closest("label");
    const words = `${classWords(holder)} ${classWords(place.element)}`;
    const isTaken = label?.control && isShown(label.control);
    const box =
      /\p{L}/u.test(text) && !isTaken && text.length <= MAX_TOGGLE_LABEL_CHARS
        ? boxOfRun(texts[0], texts[texts.length - 1])
        : null;
    const note = NOTE_WORDS.test(words) || holder.localName === "small";
    const marked =
      !note &&
      (label !== null ||
        LABEL_WORDS.test(words) ||
        /[:：*]$/.test(text) ||
        /^(dt|th|legend)$/.test(place.element.localName));
    const phrase =
      box && box.width > 2 && isPaintedAtAll(holder) ? { texts, text, box, holder, place, marked, note } : null;
    for (let at = low; at < high; at++) this.phrases.set(at, phrase);
    return phrase;
  }
}

export const FIELDS =
  "input:not([type=button],[type=submit],[type=reset],[type=image]),select,textarea,[role=textbox],[role=searchbox],[role=combobox],[role=checkbox],[role=radio],[role=switch],[role=slider],[role=spinbutton]";

/**
 * Whether a text is near the field only because their parts of the page are: two columns that each have their own
 * texts, or a row and the heading over its list.
 * @param {Phrase} phrase
 * @param {DOMRect} stack its box, with its description
 * @param {Side} side
 * @param {Phrase[]} phrases
 * @param {Place} place the field's
 * @param {DOMRect} box the field's
 * @param {Labelled} field
 */
function isOfAnotherPart(phrase, stack, side, phrases, place, box, field) {
  const depth = sharedDepth(phrase.place, place);
  const inPartOf = (/** @type {Place} */ member) => phrases.filter((other) => sharedDepth(other.place, member) > depth);
  if (side === "above") {
    const isLevel = (/** @type {Phrase} */ own) => own.box.top < box.bottom && own.box.bottom > box.top;
    return field.toggle && !phrase.marked && inPartOf(place).some(isLevel);
  }
  const isApart = (/** @type {Phrase} */ other) => other.box.top > stack.bottom + 14 || other.box.bottom < stack.top;
  return (
    side === "left" && inPartOf(place).some((own) => own.box.bottom <= box.top) && inPartOf(phrase.place).some(isApart)
  );
}

/**
 * Whether a box is one of three or more like rows, so that the texts above it belong to another row.
 * @param {Element} box
 */
function isOneOfRows(box) {
  const isLike = (/** @type {Element | null} */ other) =>
    other?.localName === box.localName && other.className === box.className;
  const before = box.previousElementSibling;
  return (
    box.className !== "" &&
    isLike(before) &&
    (isLike(box.nextElementSibling) || isLike(before?.previousElementSibling ?? null))
  );
}

/**
 * A `label` that can be clicked, or has a pointer cursor, is still a label.
 * @param {Element} element
 */
function isLabelOnly(element) {
  return element instanceof HTMLLabelElement
    ? !element.control
    : /\blabel$/.test(classWords(element)) && !element.matches(CONTROLS);
}

/**
 * @param {Place} place
 * @returns {Place} The nearest label or box around a text.
 */
function blockOf(place) {
  while (place.inline && place.outer && place.element.localName !== "label") place = place.outer;
  return place;
}

/**
 * @param {Place} a
 * @param {Place} b
 * @returns {number} The depth of the nearest element that holds both.
 */
function sharedDepth(a, b) {
  while (a !== b && a.outer && b.outer) [a, b] = a.depth > b.depth ? [a.outer, b] : [a, b.outer];
  return Math.min(a.depth, b.depth);
}

/**
 * @param {DOMRect} outer
 * @param {DOMRect} inner
 */
function encloses(outer, inner) {
  return (
    inner.left >= outer.left - 1 &&
    inner.right <= outer.right + 1 &&
    inner.top >= outer.top - 1 &&
    inner.bottom <= outer.bottom + 1
  );
}

/**
 * @param {Phrase} phrase
 * @param {Phrase[]} phrases
 * @param {DOMRect} field
 * @returns {DOMRect} The box of a label together with the fainter description under it, if it has one.
 */
function stackUnder(phrase, phrases, field) {
  const { box } = phrase;
  const isFainter = (/** @type {Phrase} */ other) => {
    if (other.note || (phrase.marked && !other.marked)) return true;
    // Of two lines that have a box to themselves beside the field, the first is its name, and the second its type or so.
    const pair = phrase.place.outer === other.place.outer ? phrase.place.outer?.element : null;
    const isBeside =
      pair &&
      hasMoreChildrenThan(pair, 1) &&
      !hasMoreChildrenThan(pair, 2) &&
      pair.getBoundingClientRect().right <= field.left + 2;
    if (isBeside && !other.marked && !/^h\d$/.test(phrase.place.element.localName)) return true;
    const [a, b] = [getComputedStyle(phrase.holder), getComputedStyle(other.holder)];
    const [larger, bolder] = [
      parseFloat(a.fontSize) - parseFloat(b.fontSize),
      Number(a.fontWeight) - Number(b.fontWeight),
    ];
    const isSentence = /[.。]$/.test(other.text) || other.text.length > phrase.text.length * 1.5;
    return (
      !other.marked &&
      isSentence &&
      (larger > 0 || bolder > 0 || a.color !== b.color) &&
      !/^h[12]$/.test(phrase.place.element.localName)
    );
  };
  // The description may be too long to be among the phrases.
  const next = phrase.place.element.nextElementSibling;
  const isLong =
    next &&
    (next.textContent?.length ?? 0) > MAX_LABEL_CHARS &&
    !next.querySelector(`${FIELDS},button`) &&
    !next.matches(FIELDS);
  const below = phrases.filter((other) => other !== phrase && !phrase.note).map((other) => ({ other, box: other.box }));
  const under = [...below, ...(isLong ? [{ other: null, box: next.getBoundingClientRect() }] : [])].find(
    (each) =>
      Math.abs(each.box.left - box.left) < 4 &&
      each.box.top >= box.bottom - 4 &&
      each.box.top - box.bottom < 14 &&
      each.box.top < field.bottom + 14 &&
      !encloses(each.box, field) &&
      (!each.other || isFainter(each.other)),
  )?.box;
  return under
    ? new DOMRect(box.left, box.top, Math.max(box.right, under.right) - box.left, under.bottom - box.top)
    : box;
}

/**
 * @param {DOMRect} text
 * @param {DOMRect} field
 * @param {boolean} isToggle
 * @param {boolean} isAlone whether the field is the only control in the box that holds both
 * @returns {{side: Side, gap: number, cost: number} | null}
 */
function placingOf(text, field, isToggle, isAlone) {
  const isLevel =
    Math.min(text.bottom, field.bottom) - Math.max(text.top, field.top) >= Math.min(text.height, field.height) * 0.4;
  const [left, right, above] = [field.left - text.right, text.left - field.right, field.top - text.bottom];
  const [before, after] = document.dir === "rtl" ? [right, left] : [left, right];
  if (isLevel && before >= -2 && (before <= LABEL_GAPS.left || isAlone || isToggle)) {
    return {
      side: "left",
      gap: before,
      cost: Math.min(before, LABEL_GAPS.left) * LABEL_COSTS.perLeftPixel + (isToggle ? LABEL_COSTS.leftOfToggle : 0),
    };
  }
  if (isLevel && isToggle && after >= -2 && after <= LABEL_GAPS.right)
    return { side: "right", gap: after, cost: after / 2 };
  if (
    !isToggle &&
    text.left >= field.left &&
    text.left - field.left < 48 &&
    text.bottom > field.top + 4 &&
    text.top < field.bottom
  )
    return { side: "inside", gap: 0, cost: 0 };
  const shift = Math.min(
    Math.abs(text.left - field.left),
    Math.abs(text.right - field.right),
    Math.abs(text.left + text.right - field.left - field.right) / 2,
  );
  const isOver = text.left < field.right && text.right > field.left - 24 && shift <= 48;
  return isOver && above >= -4 && above <= LABEL_GAPS.above
    ? { side: "above", gap: above, cost: LABEL_COSTS.above + above + shift / 2 + (isToggle ? LABEL_COSTS.unmarked : 0) }
    : null;
}

/**
 * @param {DOMRect} other
 * @param {DOMRect} text
 * @param {DOMRect} field
 * @param {Side} side
 */
function liesBetween(other, text, field, side) {
  if (side === "inside") return false;
  if (side === "above")
    return (
      other.top >= text.bottom - 4 &&
      other.bottom <= field.top + 4 &&
      other.left < Math.min(text.right, field.right) &&
      other.right > Math.max(text.left, field.left)
    );
  const isLevel =
    other.top < Math.min(text.bottom, field.bottom) - 2 && other.bottom > Math.max(text.top, field.top) + 2;
  return (
    isLevel && other.left >= Math.min(text.right, field.right) - 2 && other.right <= Math.max(text.left, field.left) + 2
  );
}

/**
 * Whether a text that is not marked up as a label reads as one, and not as a title, a sentence or another field's note.
 * @param {Phrase} phrase
 * @param {{side: Side, gap: number}} placing
 * @param {Element} control
 * @param {Labelled} field
 * @param {DOMRect[]} fields the other fields nearby
 */
function isPlausibleLabel({ text, box, holder, place, note }, { side, gap }, control, { toggle, named }, fields) {
  if (note || side === "inside" || /^h[12]$/.test(place.element.localName)) return false;
  if (toggle && side === "right") return true;
  if (/[.!。]$/.test(text) && text.split(" ").length > 2 && !toggle) return false;
  const isSearch = SEARCH_WORDS.test(`${control.getAttribute("type")} ${control.getAttribute("placeholder")}`);
  const isTitle = /^h\d$/.test(place.element.localName) || parseFloat(getComputedStyle(holder).fontSize) > 18;
  if (named && (isSearch || isTitle || /^\d/.test(text))) return false;
  const isHeldByOther = (/** @type {DOMRect} */ other) =>
    side === "above"
      ? box.top - other.bottom >= -2 &&
        box.top - other.bottom < gap - 2 &&
        other.left < box.right &&
        other.right > box.left
      : other.top < box.bottom &&
        other.bottom > box.top &&
        box.left - other.right >= -2 &&
        box.left - other.right < Math.min(gap - 4, 16);
  const followsToggle = (/** @type {DOMRect} */ other) =>
    other.width < 30 && other.top < box.bottom && other.bottom > box.top && Math.abs(box.left - other.right) < 16;
  return !fields.some((other) => isHeldByOther(other) || followsToggle(other));
}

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
