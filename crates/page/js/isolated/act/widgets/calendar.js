// Reads a calendar: which days, months or years it shows, and the controls that lead to others.

import { classWords, stateWordsOf } from "../../interpret/looks.js";
import { joinTexts, shownIn, textsIn } from "../../interpret/widgets/parts.js";
import { CONTROLS, ancestry, containsDeep, elementOf, flatSubtree, isShown } from "../../record/dom.js";
import { hasPressHandler } from "../../record/listeners.js";
import { isDisabled } from "../aim.js";
import { monthNamed } from "../dates.js";
import { nameOf, panelsOf, wordsAbout } from "./popups.js";

const MIN_DAYS = 28;
const MIN_YEARS = 6;
const YEAR = /\b(1[89]|2[01])\d\d(?!\d)/;

/** @param {Element} cell */
export function isCellDisabled(cell) {
  const isOff = (/** @type {Element} */ box) => stateWordsOf(box).some(({ word }) => word === "disabled");
  return isDisabled(cell) || ancestry(cell).slice(0, 2).some(isOff) || getComputedStyle(cell).pointerEvents === "none";
}

/** @param {Element} cell */
export function isCellChosen(cell) {
  const isOn = (/** @type {Element} */ box) =>
    box.matches("[aria-selected=true],[aria-pressed=true],[aria-checked=true]") ||
    stateWordsOf(box).some(({ word }) => /^(selected|active|chosen|checked)$/.test(word));
  const own = ancestry(cell)
    .slice(0, 3)
    .filter((box, at) => !at || box.childElementCount <= 2);
  return own.some(isOn);
}

/**
 * @param {Text[]} texts
 * @returns {Element[][]} For each month that is shown, the cells of its days.
 */
function monthGrids(texts) {
  const isWeek = (/** @type {Element} */ box) =>
    box.matches("th,[role=rowheader]") ||
    (box.childElementCount < 2 && [...box.classList].some((name) => /week-?(number|num)?$/i.test(name)));
  /** @type {Element[][]} */
  const runs = [];
  for (const text of texts) {
    if (!/^\s*\d\d?\s*$/.test(text.data) || ancestry(text).slice(0, 2).some(isWeek)) continue;
    const [day, run] = [Number(text.data), runs.at(-1)];
    if (run && day === run.length + 1 && day <= 31) run.push(elementOf(text));
    // A cell may hold a count beside its day.
    else if (day === 1 && (!run || run.length >= MIN_DAYS || run.length < 15)) runs.push([elementOf(text)]);
  }
  const middle = (/** @type {Element} */ cell) =>
    cell.getBoundingClientRect().left + cell.getBoundingClientRect().width / 2;
  const isInWeeks = (/** @type {Element[]} */ run) =>
    Math.abs(middle(run[9]) - middle(run[16])) < 4 && Math.abs(middle(run[9]) - middle(run[10])) > 8;
  return runs.filter((run) => run.length >= MIN_DAYS && isInWeeks(run));
}

/**
 * @param {Element} box
 * @param {Element} cell
 * @returns {{node: Element, text: string}[]} What the box shows before the cell, the values of its fields included.
 */
function headerOf(box, cell) {
  const found = [];
  for (const node of flatSubtree(box, (each) => isShown(each) && each.localName !== "option")) {
    if (node === cell) break;
    if (node instanceof HTMLSelectElement) found.push({ node, text: node.selectedOptions[0]?.label ?? "" });
    else if (node instanceof HTMLInputElement && node.value.length <= 9) found.push({ node, text: node.value });
    else if (node instanceof Text && node.data.trim()) found.push({ node: elementOf(node), text: node.data.trim() });
  }
  return found;
}

/**
 * @param {Element} cell
 * @param {Element} panel
 * @param {boolean} needsMonth
 * @returns {{year: number, month: number, box: Element, yearAt: Element, monthAt?: Element} | null}
 */
function titleAbove(cell, panel, needsMonth) {
  for (const box of ancestry(cell).slice(1, ancestry(cell).indexOf(panel) + 1)) {
    const header = headerOf(box, cell).filter(({ node }) => !node.closest("th[scope=col],[role=columnheader]"));
    const year = header.findLast(({ text }) => YEAR.test(text));
    // A weekday such as the French "mar." reads as a month, so the one nearest to the year counts.
    const distance = (/** @type {{node: Element, text: string}} */ part) =>
      Math.abs(header.indexOf(part) - header.indexOf(year ?? part));
    const month = header.filter(({ text }) => monthNamed(text)).sort((a, b) => distance(a) - distance(b))[0];
    if (year && (month || !needsMonth))
      return {
        year: Number(YEAR.exec(year.text)?.[0]),
        month: monthNamed(month?.text ?? ""),
        box,
        yearAt: year.node,
        monthAt: month?.node,
      };
  }
  return null;
}

/**
 * @param {Element} cell
 * @returns {number | undefined} The month that its markup dates it in, counted from January of the year 0.
 */
function statedMonth(cell) {
  for (const box of ancestry(cell).slice(0, 3)) {
    for (const name of ["data-date", "data-day", "datetime", "title", "aria-label"]) {
      const text = box.getAttribute(name) ?? "";
      const month = Number(/^\d{4}-(\d\d)-\d\d/.exec(text)?.[1]) || monthNamed(text);
      if (month && YEAR.test(text)) return Number(YEAR.exec(text)?.[0]) * 12 + month - 1;
    }
  }
  return undefined;
}

/** @param {Element} element */
function isPressable(element) {
  const parent = element.parentElement;
  const startsPointer =
    getComputedStyle(element).cursor === "pointer" && parent && getComputedStyle(parent).cursor !== "pointer";
  return (
    element.matches(`${CONTROLS},a`) || startsPointer || (hasPressHandler(element) && element.childElementCount < 3)
  );
}

/**
 * @param {Element} panel
 * @param {Element} firstCell
 * @returns {CalendarStep[]}
 */
function stepsIn(panel, firstCell) {
  const { top } = firstCell.getBoundingClientRect();
  const arrows = shownIn(panel, "*").filter(
    (each) =>
      each.getBoundingClientRect().height < 64 &&
      each.getBoundingClientRect().width > 0 &&
      each.getBoundingClientRect().top < top &&
      !each.matches("input,select") &&
      isPressable(each) &&
      /^(\W*|prev(ious)?( \w+)?|next( \w+)?)$/i.test(joinTexts(textsIn(each))),
  );
  const steps = arrows.map((node) => {
    const words = wordsAbout(node);
    const isBack = /\b(prev|previous|back|left)\b|[‹«<←◀]/.test(words);
    const isOn = /\b(next|forward|right)\b|[›»>→▶]/.test(words);
    const sign = /\b(prev|previous)\b/.test(words) ? -1 : /\bnext\b/.test(words) ? 1 : Number(isOn) - Number(isBack);
    return {
      node,
      by: sign * (/\b(year|super|double|fast)\b|[«»]|<<|>>/.test(words) ? 12 : 1),
      disabled: isCellDisabled(node),
    };
  });
  if (steps.some(({ by }) => by)) return steps.filter(({ by }) => by);
  // Arrows that nothing names stand at the two ends of the title.
  const unnamed = steps.filter(({ node }) => !nameOf(node) && !/\b(close|clear|up|down)\b/.test(classWords(node)));
  return unnamed.length === 2 ? unnamed.map((step, at) => ({ ...step, by: at ? 1 : -1 })) : [];
}

/**
 * @param {Element | undefined} shown what shows the month or the year
 * @returns {Element | null} The field or the drop-down by which it is changed.
 */
function fieldShowing(shown) {
  if (!shown || shown.matches("select,input")) return shown ?? null;
  const box = ancestry(shown)
    .slice(0, 3)
    .find((each) => shownIn(each, "[role=combobox]").length === 1 && textsIn(each).length === 1);
  return box ? shownIn(box, "[role=combobox]")[0] : null;
}

/**
 * @param {Element} panel
 * @param {number[]} goal the year, the month and the day; 0 for one that is not wanted
 * @returns {Calendar | null}
 */
export function calendarIn(panel, [year, month, day]) {
  const texts = textsIn(panel);
  /** @type {(level: CalendarLevel, first: Element, shown: number[], cell: Element | undefined) => Calendar} */
  const describe = (level, first, shown, cell) => {
    const title = titleAbove(first, panel, level === "days");
    const opener =
      title &&
      ancestry(title.yearAt)
        .slice(0, 3)
        .find((each) => containsDeep(title.box, each) && isPressable(each));
    return {
      level,
      shown: [Math.min(...shown), Math.max(...shown)],
      cell: cell
        ? (ancestry(cell)
            .slice(0, 2)
            .find((each) => each.matches(CONTROLS)) ?? cell)
        : null,
      disabled: cell !== undefined && isCellDisabled(cell),
      chosen: cell !== undefined && isCellChosen(cell),
      steps: stepsIn(panel, first),
      title: opener && !opener.matches("input,select") ? opener : null,
      year_field: fieldShowing(title?.yearAt),
      month_field: fieldShowing(title?.monthAt),
    };
  };
  const grids = monthGrids(texts);
  if (grids.length) {
    const monthOf = (/** @type {Element[]} */ cells) => {
      const title = titleAbove(cells[0], panel, true);
      return statedMonth(cells[14]) ?? (title ? title.year * 12 + title.month - 1 : NaN);
    };
    const shown = grids.map(monthOf);
    const cell = grids[shown.indexOf(year * 12 + month - 1)]?.[day - 1];
    return shown.some(Number.isNaN) ? null : describe("days", grids[0][0], shown, cell);
  }
  const months = texts.filter((text) => /^[\p{L}.\d]+$/u.test(text.data.trim()) && monthNamed(text.data));
  const start = months.findIndex(
    (_, at) => months.slice(at, at + 12).filter((text, nth) => monthNamed(text.data) === nth + 1).length === 12,
  );
  const title = start < 0 ? null : titleAbove(elementOf(months[start]), panel, false);
  if (title) {
    const cell = title.year === year ? elementOf(months[start + Math.max(month, 1) - 1]) : undefined;
    return describe("months", elementOf(months[start]), [title.year], cell);
  }
  const numbers = texts.filter(
    (text) => /^\s*\d{4}\s*$/.test(text.data) && elementOf(text).textContent?.trim().length === 4,
  );
  const follows = (/** @type {Text | undefined} */ a, /** @type {Text | undefined} */ b) =>
    Math.abs(Number(a?.data) - Number(b?.data)) === 1;
  const years = numbers.filter((text, at) => follows(text, numbers[at + 1]) || follows(numbers[at - 1], text));
  if (years.length < MIN_YEARS) return null;
  const cell = years.findLast((text) => Number(text.data) === year);
  return describe(
    "years",
    elementOf(years[0]),
    years.map((text) => Number(text.data)),
    cell && elementOf(cell),
  );
}

/**
 * @param {Node} owner a field that opens a calendar, or the box of one that is always shown
 * @param {number[]} goal
 * @returns {Calendar | null}
 */
export function calendarOf(owner, goal) {
  for (const panel of [elementOf(owner), ...panelsOf(owner)]) {
    const calendar = calendarIn(panel, goal);
    if (calendar) return calendar;
  }
  return null;
}
