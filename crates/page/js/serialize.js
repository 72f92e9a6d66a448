// Serializes the result of an `eval` in the main world. The file must stay a single function declaration.
//
// It runs after the page's scripts, so it names no global: the page may have its own `JSON`, `Map` or `Node`.

/**
 * @this {unknown}
 * @param {number} maxLength
 * @returns {Promise<Serialized>}
 */
async function serialize(maxLength) {
  const value = await this;
  const { hasOwnProperty, toString } = {};
  /** @type {Record<string, string>} */
  const escapes = { '"': '\\"', "\\": "\\\\", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t" };
  const escape = (/** @type {string} */ sign) =>
    escapes[sign] ?? `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const quote = (/** @type {string} */ text) => `"${text.toWellFormed().replace(/["\\]|[^ -\uffff]/g, escape)}"`;

  /** @typedef {{item: object, outer: Path} | null} Path */
  /**
   * As `JSON.stringify`, which would silently turn maps, sets, nodes and errors into `{}`, or throw.
   * @param {any} item
   * @param {string} key
   * @param {Path} outer
   * @returns {string | undefined}
   */
  function write(item, key, outer) {
    if (item === undefined) return undefined;
    if (typeof item === "number") return item - item === 0 ? `${item}` : "null";
    if (item === null || typeof item === "boolean") return `${item}`;
    if (typeof item !== "object") return quote(item.toString());
    if (item.window === item) return quote("[object Window]");
    for (let at = outer; at; at = at.outer) if (at.item === item) return quote("[circular]");
    const path = { item, outer };
    const kind = toString.call(item).slice("[object ".length, -1);
    if (/^(Number|String|Boolean)$/.test(kind)) return write(item.valueOf(), key, outer);
    if (/^(Error|DOMException|RegExp)$/.test(kind)) return quote(`${item}`);
    if (kind !== "Object" && typeof item.cloneNode === "function")
      return quote(item.outerHTML ?? item.textContent ?? item.nodeName);
    // Old libraries give every array, or every object, a `toJSON` that returns text.
    if (kind !== "Array" && typeof item.toJSON === "function" && item.toJSON !== /** @type {any} */ ({}).toJSON) {
      const own = item.toJSON(key);
      if (own !== item) return write(own, key, path);
    }
    let members = "";
    const add = (/** @type {string} */ member) => (members += members ? `,${member}` : member);
    if (/^(Array|Set|(Radio)?NodeList|HTML\w*Collection|DOMTokenList)$/.test(kind)) {
      if (kind === "Set") item.forEach((/** @type {unknown} */ each) => add(write(each, "", path) ?? "null"));
      else
        for (let at = 0; at < item.length && members.length <= maxLength; at++)
          add(write(item[at], `${at}`, path) ?? "null");
      return `[${members}]`;
    }
    const addNamed = (/** @type {unknown} */ each, /** @type {unknown} */ name) => {
      const text = members.length > maxLength || typeof name === "symbol" ? undefined : write(each, `${name}`, path);
      if (text !== undefined) add(`${quote(`${name}`)}:${text}`);
    };
    if (kind === "Map") item.forEach(addNamed);
    else for (const name in item) if (hasOwnProperty.call(item, name)) addNamed(item[name], name);
    return `{${members}}`;
  }

  const text = typeof value === "string" ? value : write(value, "", null);
  if (text === undefined) return { kind: "undefined", text: "" };
  if (text.length > maxLength) return { kind: "long", text: "" };
  return { kind: typeof value === "string" ? "string" : "json", text };
}
