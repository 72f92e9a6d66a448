// Tells whether several buttons do the same, as the Save above a form and the Save below it do.

import { listenerKinds } from "../record/listeners.js";

/** Attributes that cannot change what a press does. */
const LOOKS = /^(class|style|id|title|tabindex|accesskey|aria-.*)$/;

/** @param {Node} node */
function describe(node) {
  const isButton = node instanceof HTMLButtonElement || node instanceof HTMLInputElement;
  if (!isButton || node.type !== "submit" || !node.form || listenerKinds.get(node)) return null;
  const attributes = node.getAttributeNames().filter((name) => !LOOKS.test(name) && name !== "type");
  if (attributes.some((name) => name.startsWith("on"))) return null;
  const said = attributes.sort().map((name) => [name, node.getAttribute(name)]);
  return { form: node.form, said: JSON.stringify([said, node.textContent?.trim()]) };
}

/**
 * Only buttons that send one form with the same data, and have no script of their own, are known to.
 * @param {Node[]} nodes
 */
export function doTheSame(...nodes) {
  const [first, ...others] = nodes.map(describe);
  return first !== null && others.every((other) => other?.form === first.form && other.said === first.said);
}
