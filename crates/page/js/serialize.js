// Serializes the result of an `eval` in the main world. The file must stay a single function declaration.

/**
 * @this {unknown}
 * @param {number} maxLength
 * @returns {Promise<Serialized>}
 */
async function serialize(maxLength) {
  const value = await this;
  /** @type {object[]} */
  const path = [];
  /**
   * JSON would silently turn each of these into `{}` or `null`, or throw.
   * @this {any}
   * @param {string} _
   * @param {unknown} item
   */
  function replace(_, item) {
    if (typeof item === "string") return item.toWellFormed();
    if (typeof item === "bigint" || typeof item === "function" || typeof item === "symbol") return item.toString();
    if (typeof item !== "object" || item === null) return item;
    while (path.length && path[path.length - 1] !== this) path.pop();
    if (path.includes(item)) return "[circular]";
    if (/** @type {Window} */ (item).window === item) return "[object Window]";
    if (item instanceof Element) return item.outerHTML;
    if (item instanceof Node) return item.textContent ?? item.nodeName;
    if (item instanceof Error || item instanceof RegExp) return String(item);
    const listed = item instanceof Set || item instanceof NodeList || item instanceof HTMLCollection || item instanceof DOMTokenList;
    const plain = item instanceof Map ? Object.fromEntries(item) : listed ? Array.from(/** @type {Iterable<unknown>} */ (item)) : item;
    path.push(item, plain);
    return plain;
  }
  if (value === undefined) return { kind: "undefined", text: "" };
  const text = typeof value === "string" ? value : JSON.stringify(value, replace);
  if (text.length > maxLength) return { kind: "long", text: "" };
  return { kind: typeof value === "string" ? "string" : "json", text };
}
