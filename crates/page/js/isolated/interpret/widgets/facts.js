// Gives each widget of a page the facts that make it one line of a view.

import { CONTROLS } from "../../record/dom.js";
import { sampleColor } from "./color.js";
import { backingLabels, declaredName, foldedNodes, widgetsWith } from "./index.js";
import { joinTexts, textsIn } from "./parts.js";
import { isSettable, ratingOf } from "./rating.js";

/** @import { Item, Place } from "../seen.js" */

const MAX_OFFERS = 500;

/**
 * @param {Widget} widget
 * @returns {{value: string, detail?: string, offers?: string[], items?: string[]}}
 */
function describe({ kind, values, parts, hidden, backing }) {
  const bound = (/** @type {string} */ name) =>
    parts[name === "min" ? 0 : 1].getAttribute(`aria-value${name}`) ?? parts[0].getAttribute(name);
  const ends = values.some(Boolean) ? values.join("..") : "";
  switch (kind) {
    case "range":
      return { value: ends, detail: bound("max") ? `${bound("min") ?? 0} to ${bound("max")}` : undefined };
    case "period":
      return { value: ends, detail: "start..end" };
    case "code":
      return { value: values.join(""), detail: `${parts.length} characters` };
    case "rating":
      return { value: values[0], detail: `rating of ${parts.length || hidden}` };
    case "color":
      return {
        value: values[0] ?? "",
        detail: parts.length ? `${parts.length} colours` : "colour",
        offers: parts.flatMap((part) => sampleColor(part) ?? []),
      };
    default:
      return {
        value: values.join(", "),
        items: kind === "choice" ? [] : values,
        detail: hidden ? `and ${hidden} more` : undefined,
        offers:
          backing instanceof HTMLSelectElement
            ? [...backing.options]
                .slice(0, MAX_OFFERS)
                .map(({ label }) => label)
                .filter(Boolean)
            : [],
      };
  }
}

/**
 * A widget of the page, with the index of one of its items and the place of its box.
 * @typedef {{widget: Widget, index: number, place: Place}} Placed
 */

/**
 * @param {Item[]} items the page's texts and controls
 * @param {[Place, number][]} starred the boxes that may be ratings, each with the index of the next item
 * @returns {Placed[]}
 */
export function findWidgets(items, starred) {
  /** @type {Map<Element, Placed>} */
  const found = new Map();
  /** @type {Set<Element>} */
  const taken = new Set();
  const placeOf = (/** @type {Place} */ inner, /** @type {Element} */ box) => {
    /** @type {Place | null} */
    let place = inner;
    while (place && place.element !== box) place = place.outer;
    return place;
  };
  for (const [place, index] of starred) {
    const widget = found.has(place.element) ? null : ratingOf(place.element);
    if (widget) found.set(place.element, { widget, index: Math.min(index, items.length - 1), place });
  }
  for (const [index, { text, place }] of items.entries()) {
    const { element } = place;
    if (
      text ||
      taken.has(element) ||
      (element.localName === "button" && !element.hasAttributes() && (element.textContent?.length ?? 0) > 12)
    )
      continue;
    for (const widget of widgetsWith(element)) {
      if (!found.has(widget.anchor))
        found.set(widget.anchor, { widget, index, place: placeOf(place, widget.root) ?? place });
      for (const part of widget.parts) taken.add(part);
    }
  }
  return [...found.values()];
}

/**
 * @param {Widget} widget
 * @param {Map<Node, ElementFacts>} known
 * @returns {ElementFacts} Those of its anchor.
 */
export function widgetFacts(widget, known) {
  const { kind, root, anchor, prompt } = widget;
  const folded = foldedNodes(widget, (node) => known.has(node));
  const isBox = kind !== "choice" && kind !== "tokens";
  const isDisabled =
    isBox &&
    kind !== "transfer" &&
    root.querySelector(CONTROLS) !== null &&
    widget.parts.every((part) => part.matches(":disabled,[aria-disabled=true]"));
  const texts = backingLabels(widget).flatMap((label) => textsIn(label));
  const name =
    joinTexts(texts).replace(/[\s:：*]+$/, "") ||
    anchor.parentElement?.closest("[role=combobox]")?.ariaLabel ||
    undefined;
  return {
    ...(name && !isBox && { label: name, label_texts: texts }),
    widget: {
      name: isBox ? undefined : name,
      kind,
      ...describe(widget),
      folded,
      fixed: kind === "rating" && !isSettable(widget),
      disabled: isDisabled,
    },
    ...(isBox
      ? {
          holds: folded,
          label: declaredName(widget) || undefined,
          display: known.get(anchor)?.display ?? "inline_block",
        }
      : { placeholder: prompt || known.get(anchor)?.placeholder }),
  };
}
