// Reads the part of a picker that sets the time: a field, or columns of hours and minutes, or a list of times.

import { shownIn, textsIn } from "../../interpret/widgets/parts.js";
import { ancestry, containsDeep, elementOf } from "../../record/dom.js";
import { dateAround, datePartsOf } from "../dates.js";
import { isCellChosen, isCellDisabled } from "./calendar.js";
import { panelsOf } from "./popups.js";

const TIME_TEXT = /^(\d\d?(:\d\d){0,2}( ?[ap]m)?|[ap]\.?m\.?)$/i;

/**
 * @param {Node} owner
 * @returns {Clock}
 */
export function clockOf(owner) {
  const panels = panelsOf(owner);
  const inputs = panels.flatMap((panel) => shownIn(panel, "input,[role=spinbutton],select"));
  const hasHour = (/** @type {Element | null} */ box) => box && datePartsOf(box).some(({ unit }) => unit === "hour");
  const isTime = (/** @type {Element} */ input) =>
    input instanceof HTMLInputElement &&
    (input.type === "time" || /^(\d\d?|hh|--):(\d\d|mm|--)/i.test(input.value || input.placeholder));
  const cells = panels
    .flatMap((panel) => textsIn(panel))
    .filter((text) => TIME_TEXT.test(text.data.trim()))
    .map(elementOf);
  /** @type {Map<Element | undefined, Element[]>} */
  const lists = Map.groupBy(cells, (cell) => {
    const neighbours = [cells[cells.indexOf(cell) - 1], cells[cells.indexOf(cell) + 1]];
    return ancestry(cell).find((box) => neighbours.some((other) => other && containsDeep(box, other)));
  });
  const isColumn = (/** @type {Element[]} */ items) => {
    const [a, b] = items.map((item) => item.getBoundingClientRect());
    return b !== undefined && (b.top >= a.bottom - 2 || /:/.test(items[0].textContent ?? ""));
  };
  const describe = (/** @type {Element} */ node) => ({
    node,
    text: node.textContent?.trim() ?? "",
    chosen: isCellChosen(node),
    disabled: isCellDisabled(node),
  });
  return {
    field: inputs.find(isTime) ?? inputs.map(dateAround).find(hasHour) ?? null,
    halves: cells.filter((cell) => /^[ap]/i.test(cell.textContent?.trim() ?? "")).map(describe),
    columns: [...lists.values()].filter(isColumn).map((items) => items.map(describe)),
  };
}
