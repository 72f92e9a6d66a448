// Finds tables that have no table markup: rows of boxes, or the cells of one CSS grid, that line up under headers.

import { collapseWhitespace, flatSubtree, hasMoreChildrenThan, isShown, parentOf } from "../record/dom.js";
import { hasPressHandler } from "../record/listeners.js";

/** @typedef {{element: Element, box: DOMRect}} Cell */
/** @typedef {[Element, number][]} PlacedCells Each cell's element and its column. Column 0 lies before the first header. */

const HEADER_WORDS = /(^|[^a-z])(t?head(er|ers|ing|ings)?|hdr|th|columns|titles)([^a-z]|$)|[a-z]Head/;
/** A first row that is marked so is a record in some state, however it is styled. */
const RECORD_STATE_WORDS = /unread|unseen|selected|active|current|highlight|new\b/i;
const MARKED_TABLE = "table,[role=table],[role=grid],[role=treegrid],[role=row],[role=tablist],nav,[role=navigation]";
const MAX_HEADER_CHARS = 40;
const MAX_TABLE_COLUMNS = 40;
/** How far, in pixels, a cell's edge may be from its header's. */
const COLUMN_SLACK = 14;
/** How many boxes may lie between a table and its rows. */
const MAX_ROW_DEPTH = 3;
/** How many boxes in a row that are no rows, such as the title of a group, a table may have. */
const MAX_STRAY_BOXES = 2;

/**
 * A quick test, made during the scan, of whether an element may be a header row or a grid that starts with one.
 * @param {Element} element
 * @param {string} display
 */
export function mayHoldHeaders(element, display) {
  if (
    !/^(block|list-item|flex|grid|table-row)$/.test(display) ||
    element.childElementCount < 2 ||
    element.localName === "tr"
  )
    return false;
  const before = element.previousElementSibling;
  const isLikeRowAbove =
    before?.localName === element.localName &&
    before.className === element.className &&
    before.childElementCount === element.childElementCount;
  if (display === "grid") return !isLikeRowAbove || element.childElementCount > 5;
  return (
    !isLikeRowAbove &&
    element.childElementCount <= MAX_TABLE_COLUMNS &&
    (element.firstElementChild?.childElementCount ?? 0) <= 3
  );
}

/**
 * @param {Element[]} candidates in document order
 * @returns {Generator<PlacedCells[]>} The rows of each table, its headers first.
 */
export function* drawnTables(candidates) {
  /** @type {Set<Element | null>} */
  const taken = new Set();
  for (const candidate of candidates) {
    if (taken.has(candidate) || taken.has(candidate.parentElement)) continue;
    const rows = tableFrom(candidate);
    if (!rows) continue;
    for (const row of rows) for (const [cell] of row) taken.add(cell).add(cell.parentElement);
    yield rows;
  }
}

/**
 * @param {Element} start
 * @returns {PlacedCells[] | null}
 */
function tableFrom(start) {
  const lines = linesOf(start);
  const headers = lines.next().value;
  if (!headers || !areHeaderTexts(headers) || start.closest(MARKED_TABLE)) return null;
  const rows = [];
  const second = lines.next().value;
  if (second && getComputedStyle(start).display !== "grid") return null;
  for (const cells of second ? chained([second], lines) : rowsAfter(start, headers)) {
    const row = placed(cells, headers);
    if (row && !rows.length && !areSetApart(start, headers, row, !second)) return null;
    if (row) rows.push(row);
    else if (!rows.length) return null;
  }
  // Labels over a single row of fields are a form.
  const isForm = rows.length === 1 && rows[0]?.some(([cell]) => holdsField(cell));
  if (!rows.length || isForm || (rows.length === 1 && !second && headsOneOfSeveralCards(start))) return null;
  return [headers.map(({ element }, at) => /** @type {[Element, number]} */ ([element, at + 1])), ...rows];
}

/**
 * @param {Element} header
 * @returns {boolean} Whether the box beside its own starts alike, with other words. A table's headers would be the same.
 */
function headsOneOfSeveralCards(header) {
  const card = header.parentElement;
  return [card?.previousElementSibling, card?.nextElementSibling].some((other) => {
    const its = other?.className === card?.className ? other?.firstElementChild : null;
    return (
      its?.localName === header.localName &&
      its.className === header.className &&
      its.textContent !== header.textContent
    );
  });
}

/**
 * @template T
 * @param {Iterable<T>} first
 * @param {Iterable<T>} rest
 */
function* chained(first, rest) {
  yield* first;
  yield* rest;
}

/** @param {Element} cell */
export function holdsField(cell) {
  const fields = "input:not([type=checkbox],[type=radio],[type=hidden],[type=button],[type=submit]),select,textarea";
  return cell.matches(fields) || cell.querySelector(fields) !== null;
}

/**
 * @param {Element} parent
 * @returns {Generator<Cell | null>} The boxes directly in it, and null for a text that has no box.
 */
export function* boxesIn(parent) {
  for (let child = parent.firstChild; child; child = child.nextSibling) {
    if (child instanceof Text && /\S/.test(child.data)) yield null;
    if (!(child instanceof Element)) continue;
    const box = child.getBoundingClientRect();
    if (box.width) yield { element: child, box };
    else if (!box.height && getComputedStyle(child).display === "contents") yield* boxesIn(child);
  }
}

/**
 * @param {Element} parent
 * @returns {Generator<Cell[], undefined>} Its boxes, in runs that stand side by side.
 */
function* linesOf(parent) {
  /** @type {Cell[]} */
  let line = [];
  for (const cell of boxesIn(parent)) {
    if (!cell) return;
    const first = line[0]?.box;
    const isUnder =
      first && cell.box.top >= first.bottom - 1 && cell.box.top > first.top && sharedWidth(cell.box, first) > 1;
    if (isUnder) yield line;
    if (isUnder) line = [cell];
    else line.push(cell);
  }
  if (line.length) yield line;
}

/**
 * @param {DOMRect} one
 * @param {DOMRect} other
 */
export function sharedWidth(one, other) {
  return Math.min(one.right, other.right) - Math.max(one.left, other.left);
}

/** @param {Cell[]} cells */
function areHeaderTexts(cells) {
  if (cells.length < 2 || cells.length > MAX_TABLE_COLUMNS) return false;
  const texts = cells.map(({ element }) => collapseWhitespace(element.textContent ?? "")).filter(Boolean);
  const words = texts.filter((text) => /\p{L}/u.test(text));
  if (words.length < 2 || texts.some((text) => text.length > MAX_HEADER_CHARS)) return false;
  const isApart = (/** @type {Cell} */ cell, /** @type {number} */ at) =>
    at === 0 || sharedWidth(cell.box, /** @type {Cell} */ (cells[at - 1]).box) <= 1;
  return (
    cells.every(isApart) &&
    !cells.some(
      ({ element }) =>
        holdsField(element) || /^(h[1-3]|label)$/.test(element.localName) || element.querySelector("h1,h2,h3"),
    )
  );
}

/**
 * Whether a first row is told from the second as headers are: by its class, or by the style of all its texts.
 * @param {Element} holder
 * @param {Cell[]} headers
 * @param {PlacedCells} below
 * @param {boolean} isOwnBox `holder` has only the headers
 */
function areSetApart(holder, headers, below, isOwnBox) {
  const titled = headers.filter(({ element }) => element.textContent?.trim());
  const first = /** @type {Cell} */ (titled[0]).element;
  const boxes = [
    first.parentElement,
    hasMoreChildrenThan(holder.parentElement, 1) ? null : holder.parentElement,
  ].filter((box) => box && (isOwnBox || box !== holder));
  const marks = (/** @type {Element | null} */ element) =>
    `${element?.getAttribute("class") ?? ""} ${element?.id ?? ""} ${element?.localName === "header" ? "header" : ""}`;
  const isNamed = (/** @type {Element | null | undefined} */ element) => HEADER_WORDS.test(marks(element ?? null));
  const rowBelow = below[0]?.[0].parentElement;
  if (boxes.some(isNamed) && (rowBelow === holder || !isNamed(rowBelow))) return true;
  if (titled.every(({ element }) => isNamed(element)) && !below.every(([cell]) => isNamed(cell))) return true;
  const isClickable = isOwnBox && (getComputedStyle(holder).cursor === "pointer" || hasPressHandler(holder));
  if (isClickable || RECORD_STATE_WORDS.test(boxes.map(marks).join())) return false;
  const looks = new Set(titled.map(({ element }) => textLook(element)));
  const values = below.filter(([cell]) => cell.textContent?.trim()).map(([cell]) => textLook(cell));
  // The first column's values are often as bold as the headers.
  const differing = values.filter((look) => !looks.has(look)).length;
  const numbers = titled.filter(({ element }) => /\d/.test(element.textContent ?? "")).length;
  return looks.size === 1 && differing >= Math.max(2, values.length - 1) && numbers * 4 <= titled.length;
}

/**
 * @param {Element} cell
 * @returns {string} How its first text is set.
 */
function textLook(cell) {
  const text = flatSubtree(cell).find((node) => node instanceof Text && /\S/.test(node.data));
  const style = getComputedStyle((text && parentOf(text)) ?? cell);
  return [style.fontWeight, style.fontSize, style.textTransform, style.color].join();
}

/**
 * The rows that follow a header row, as its siblings or within them.
 * @param {Element} header
 * @param {Cell[]} headers
 * @returns {Generator<Cell[]>}
 */
function* rowsAfter(header, headers) {
  let outer = header;
  for (
    let depth = 0;
    depth < MAX_ROW_DEPTH && outer.parentElement && !hasMoreChildrenThan(outer.parentElement, 1);
    depth++
  )
    outer = outer.parentElement;
  let strays = 0;
  for (let next = outer.nextElementSibling; next && strays <= MAX_STRAY_BOXES; next = next.nextElementSibling) {
    if (
      next.matches("h1,h2,h3") ||
      (outer.className && next.className === outer.className && HEADER_WORDS.test(String(outer.className)))
    )
      return;
    if (!isShown(next)) continue;
    strays++;
    for (const row of rowsIn(next, header, headers, MAX_ROW_DEPTH)) {
      if (!row) return;
      strays = 0;
      yield row;
    }
  }
}

/**
 * @param {Element} box
 * @param {Element} header
 * @param {Cell[]} headers
 * @param {number} depth
 * @returns {Generator<Cell[] | null>} Null where the headers of another table come.
 */
function* rowsIn(box, header, headers, depth) {
  const [line, second] = linesOf(box);
  if (!line) return;
  const cells = line.flatMap((cell) => splitAtColumns(cell, headers));
  if (line.length > 1 && placed(cells, headers)) {
    if (box.className && box.className === header.className && HEADER_WORDS.test(String(box.className))) yield null;
    else if (second && placed(second, headers)) yield* linesOf(box);
    else yield cells;
  } else if (depth > 0) {
    let strays = 0;
    for (const child of boxesIn(box)) {
      if (!child || strays++ > MAX_STRAY_BOXES) return;
      for (const row of rowsIn(child.element, header, headers, depth - 1)) {
        strays = 0;
        yield row;
      }
    }
  }
}

/**
 * A box that lies under several headers may only group the cells of those columns.
 * @param {Cell} cell
 * @param {Cell[]} headers
 * @returns {Cell[]}
 */
function splitAtColumns(cell, headers) {
  const covered = headers.filter(({ box }) => sharedWidth(box, cell.box) > box.width / 2);
  const [line, second] = covered.length > 1 ? linesOf(cell.element) : [];
  return line && line.length > 1 && !second ? line : [cell];
}

/**
 * @param {Cell[]} cells
 * @param {Cell[]} headers
 * @returns {PlacedCells | null} Null unless most of the cells line up with the headers.
 */
function placed(cells, headers) {
  const isNear = (/** @type {number} */ one, /** @type {number} */ other) => Math.abs(one - other) <= COLUMN_SLACK;
  const [aligned, exact] = [new Set(), new Set()];
  /** @type {PlacedCells} */
  const row = [];
  let column = 0;
  for (const { element, box } of cells) {
    const shares = headers.map((header) => sharedWidth(header.box, box));
    const best = shares.indexOf(Math.max(...shares));
    const above = /** @type {Cell} */ (headers[best]).box;
    if ((shares[best] ?? 0) > 0) {
      column = Math.max(column, best + 1);
      const [left, right] = [isNear(box.left, above.left), isNear(box.right, above.right)];
      if (left || right || isNear(box.left + box.right, above.left + above.right)) aligned.add(column);
      if (left && right) exact.add(column);
    } else if (column === headers.length) column++;
    if (element.hasChildNodes() || element.matches("input,img,select,textarea,button,[class],[role]"))
      row.push([element, column]);
  }
  // Any two boxes at the two ends of a line would line up by one edge each.
  const isConvincing = aligned.size > 2 || (aligned.size === 2 && exact.size === 2);
  return isConvincing && aligned.size >= 0.6 * Math.min(cells.length, headers.length) && row.length ? row : null;
}
