// Recognizes a date or a time that is entered in parts: in spinbuttons, text fields or lists.

import {
  CONTROLS,
  MAX_SEARCHED_NODES,
  TYPABLE,
  ancestry,
  closestDeep,
  collapseWhitespace,
  flatSubtree,
  isShown,
  labelsOf,
  referencedElements,
  textOf,
} from "../record/dom.js";

/** @type {[DateUnit, RegExp][]} In the order of trying, since "day period" has the word for a day too. */
const DATE_UNIT_WORDS = [
  ["period", /\b(day ?period|am ?pm|meridiem|meridian)\b/],
  ["year", /\b(year|yyyy|yy|aaaa|jjjj|jahr|annee|ano|anno|jaar)\b|年/],
  ["month", /\b(months?|monat|mois|mese?|maand)\b|月/],
  ["day", /\b(day|dd|tt|jj|tag|jour|dia|giorno|dag)\b|日/],
  ["hour", /\b(hours?|hh|stunden?|heures?|horas?)\b|時/],
  ["minute", /\b(min|minutes?|minuten|minutos?)\b|分/],
  ["second", /\b(ss|seconds?|sekunden?|secondes?|segundos?)\b|秒/],
];
const MONTH_LANGUAGES = ["en", "de", "fr", "es", "it", "nl", "pt"];
const MAX_DATE_PARTS = 7;
const MAX_PART_DEPTH = 4;

/**
 * @param {Element} part
 * @returns {DateUnit | "mm" | undefined} `mm` is a month or a minute, depending on the other parts.
 */
function unitOf(part) {
  const labels = [
    ...labelsOf(part),
    ...referencedElements(part, "aria-labelledby").filter((each) => each !== part),
  ].map((label) => textOf(label, 40, (each) => each !== part));
  const prompt = part instanceof HTMLSelectElement ? part.options[0]?.label : part.getAttribute("placeholder");
  // A name such as "month, First day" starts with its own unit.
  const sources = [
    part.getAttribute("data-type"),
    part.getAttribute("autocomplete"),
    part.ariaLabel?.split(",")[0],
    prompt,
    ...labels,
    part.getAttribute("name"),
    part.id,
  ];
  for (const source of sources) {
    const words = (source ?? "")
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .replace(/[_/-]/g, " ")
      .toLowerCase();
    const unit = words === "mm" ? "mm" : DATE_UNIT_WORDS.find(([, pattern]) => pattern.test(words))?.[0];
    if (unit) return unit;
  }
  const most = Number(part.ariaValueMax ?? part.getAttribute("max"));
  return most > 1000 ? "year" : most >= 28 && most <= 31 ? "day" : most === 11 || most === 12 ? "month" : undefined;
}

/**
 * @param {Element} group
 * @returns {DatePart[]} None, unless each of its fields is another part of one date or time.
 */
export function datePartsOf(group) {
  if (group.matches(CONTROLS) && !group.firstElementChild) return [];
  const isPart = (/** @type {Node} */ node) =>
    node instanceof Element &&
    node.matches(`${TYPABLE},select,[role=spinbutton]`) &&
    node.ariaHidden !== "true" &&
    !node.querySelector("[role=spinbutton]");
  const fields = /** @type {Element[]} */ (
    [...flatSubtree(group, isShown).take(MAX_SEARCHED_NODES)].filter(
      (node) => node !== group && isPart(node) && !closestDeep(node, "[aria-hidden=true]"),
    )
  );
  if (fields.length < 2 || fields.length > MAX_DATE_PARTS) return [];
  const named = fields.map(unitOf);
  const units = named.map((unit, at) => (unit === "mm" ? (named[at - 1] === "hour" ? "minute" : "month") : unit));
  if (units.includes(undefined) || new Set(units).size < units.length) return [];
  return fields.map((node, at) => datePart(node, /** @type {DateUnit} */ (units[at])));
}

/**
 * @param {Element} part
 * @returns {Element | null} The box that has it and the other parts of its date.
 */
export function dateAround(part) {
  const boxes =
    part.matches("input,select,[role=spinbutton]") && unitOf(part) ? ancestry(part).slice(1, MAX_PART_DEPTH + 1) : [];
  return boxes.find((box) => datePartsOf(box).length > 0) ?? null;
}

/** @type {string[][] | undefined} */
let knownMonths;

/** @returns {string[][]} The names of the months in lower case, in the page's language and in some others. */
function monthNames() {
  const own = /^[a-z]{2,3}$/.exec(document.documentElement.lang.split("-")[0]) ?? [];
  return (knownMonths ??= [...new Set([...own, ...MONTH_LANGUAGES])].map((language) => {
    const format = new Intl.DateTimeFormat(language, { month: "long" });
    return Array.from({ length: 12 }, (_, month) => format.format(new Date(2001, month, 15)).toLowerCase());
  }));
}

/**
 * @param {string} text
 * @returns {number} The month that it names, from 1, or else 0.
 */
export function monthNamed(text) {
  const numbered = /(\d+) ?[月월]/.exec(text);
  if (numbered) return Number(numbered[1]);
  const words = text.toLowerCase().match(/\p{L}{3,}/gu) ?? [];
  for (const isWhole of [true, false]) {
    for (const names of monthNames()) {
      const at = names.findIndex((name) =>
        words.some((word) => (isWhole ? name === word : word.length <= 5 && name.startsWith(word))),
      );
      if (at >= 0) return at + 1;
    }
  }
  return 0;
}

/**
 * @param {HTMLSelectElement} list
 * @returns {(number | null)[]} The month that each option stands for, if it can be told.
 */
function monthsOf(list) {
  const labels = [...list.options].map((option) => option.label.trim().toLowerCase().replace(/\.$/, ""));
  const hasAll = (/** @type {(number | null)[]} */ months) => new Set(months.filter(Boolean)).size === 12;
  const numbered = labels.map((label) => Number(label.match(/\d+/)?.[0]) || null);
  const named = monthNames().map((names) =>
    labels.map((label) => (label.length >= 3 && names.findIndex((name) => name.startsWith(label)) + 1) || null),
  );
  const known = [numbered, ...named].find(hasAll);
  if (known) return known;
  // In another language, the months are twelve options that follow a prompt at most.
  const first = Number(/^(|0|-1)$/.test(list.options[0]?.value) && list.length === 13);
  if (list.length - first === 12) return labels.map((_, at) => (at < first ? null : at - first + 1));
  return numbered.some(Boolean) ? numbered : named[0];
}

/**
 * @param {Element} node
 * @param {DateUnit} unit
 * @returns {DatePart}
 */
function datePart(node, unit) {
  const numberIn = (/** @type {string | null | undefined} */ text) => {
    if (unit === "period") return /^\s*[ap]/i.test(text ?? "") ? Number(/^\s*p/i.test(text ?? "")) : null;
    return /\d/.test(text ?? "") ? Number(text?.match(/\d+/)?.[0]) : null;
  };
  if (node instanceof HTMLSelectElement) {
    const choices = unit === "month" ? monthsOf(node) : [...node.options].map((option) => numberIn(option.label));
    const short = unit === "year" && choices.every((year) => (year ?? 0) < 100);
    return {
      node,
      unit,
      value: choices[node.selectedIndex] ?? null,
      text: node.selectedOptions[0]?.label ?? "",
      choices,
      offset: 0,
      short,
    };
  }
  const input = node instanceof HTMLInputElement ? node : null;
  const text = input?.value ?? collapseWhitespace(node.textContent ?? "");
  const offset = unit === "month" && node.ariaValueMin === "0" && !input ? 1 : 0;
  const number = input || unit === "period" ? numberIn(text) : numberIn(node.ariaValueNow);
  const short = unit === "year" && (input?.maxLength === 2 || /^yy$/i.test(input?.placeholder ?? ""));
  return { node, unit, value: number === null ? null : number + offset, text, choices: [], offset, short };
}
