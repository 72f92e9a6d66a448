// What a picture of the page shows, and where.

import { elementOf, flatSubtree, focusedElement } from "../record/dom.js";
import { hasShadowRoots } from "../watch/mutations.js";

/** A frame that is off the screen reports no intersections. */
const INTERSECTION_MS = 300;

/** @type {Animation | undefined} */
let caretHiding;

/**
 * A caret blinks, so two pictures of one page would differ. An animation hides it without changing the DOM.
 * @param {boolean} isHidden
 */
export function hideCaret(isHidden) {
  caretHiding?.cancel();
  const clear = { caretColor: "transparent" };
  caretHiding = isHidden ? focusedElement()?.animate([clear, clear], { fill: "forwards" }) : undefined;
}

/**
 * @param {Node[]} nodes
 * @returns {Promise<Area[]>} The part of each box that no scroller around it cuts off, from the viewport's corner.
 */
export async function visibleBoxes(...nodes) {
  const elements = nodes.map(elementOf);
  /** @type {IntersectionObserverEntry[]} */
  const entries = await new Promise((resolve) => {
    const observer = new IntersectionObserver(resolve, { root: document, rootMargin: "1000000px" });
    for (const element of elements) observer.observe(element);
    setTimeout(() => [observer.disconnect(), resolve([])], INTERSECTION_MS);
  });
  const cut = new Map(entries.map((entry) => [entry.target, entry.intersectionRect]));
  return elements.map((element) => cut.get(element) ?? element.getBoundingClientRect());
}

/** @returns {string} All text that a picture could show, including what the accessibility tree leaves out. */
export function drawnText() {
  const root = document.documentElement;
  // The browser's own walk is ten times as fast, but does not enter shadow roots.
  const nodes = hasShadowRoots ? [...flatSubtree(root)] : [...root.querySelectorAll("input, textarea")];
  const text = hasShadowRoots ? nodes.map((node) => (node instanceof Text ? node.data : "")).join("") : root.innerText;
  const fields = nodes.filter((node) => node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement);
  const values = fields.filter((field) => !["password", "hidden"].includes(field.type)).map((field) => field.value);
  return [text ?? root.textContent, ...values, ...fields.map((field) => field.placeholder)].join("\n");
}
