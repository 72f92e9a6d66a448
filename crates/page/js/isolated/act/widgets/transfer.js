// Reads both lists of a transfer, and the buttons that move items between them.

import { shownIn } from "../../interpret/widgets/parts.js";
import { itemName, itemsOf, transferAround } from "../../interpret/widgets/transfer.js";
import { CONTROLS, elementOf } from "../../record/dom.js";
import { isDisabled } from "../aim.js";
import { isCellChosen } from "./calendar.js";
import { wordsAbout } from "./popups.js";

/**
 * @param {Node} node one of the two lists
 * @returns {Transfer | null}
 */
export function transferOf(node) {
  const side = elementOf(node);
  const bars = [side.previousElementSibling, side.nextElementSibling];
  const found = bars
    .flatMap((bar) => (bar ? shownIn(bar, CONTROLS).slice(0, 1) : []))
    .map(transferAround)
    .find((each) => each?.sides.includes(side));
  if (!found) return null;
  const describe = (/** @type {Element} */ item) => {
    const box = item.querySelector("input[type=checkbox],[role=checkbox]");
    const chosen = box ? box.matches(":checked,[aria-checked=true]") : isCellChosen(item);
    return { node: box ?? item, text: itemName(item), chosen, disabled: isDisabled(box ?? item) };
  };
  const buttons = shownIn(found.bar, CONTROLS).filter(
    (button) => !/\b(all|double|chevrons|up|down)\b|[«»≪≫]|<<|>>/.test(wordsAbout(button)),
  );
  const toward = (/** @type {RegExp} */ words) => buttons.find((button) => words.test(wordsAbout(button))) ?? null;
  const moves = [toward(/\b(left|remove|back)\b|[<‹←]/), toward(/\b(right|add|forward)\b|[>›→]/)];
  const at = found.sides.indexOf(side);
  const [own, other] = [side, found.sides[1 - at]].map((list) => itemsOf(list).map(describe));
  return { own, other, take: moves[at], give: moves[1 - at] };
}
