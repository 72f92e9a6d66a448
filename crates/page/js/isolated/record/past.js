// What a scan needs to know of an element that the page no longer shows.

/** @type {WeakSet<Element>} What we have moved out of such a box, to reach a target, was not hidden by the page. */
export const scrolledByUs = new WeakSet();
/** @type {WeakSet<Element>} Restyled by a repeating timer or loop of the page's own. */
export const selfMoved = new WeakSet();
/** @type {WeakSet<Element>} Remembered, so that a field stays secret after "show password" changes its type. */
export const secretFields = new WeakSet();
/** @type {WeakSet<Element>} Native checkboxes whose `aria-checked` the page has been seen to update. */
export const ariaKeptUp = new WeakSet();
