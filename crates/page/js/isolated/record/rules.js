// Reads from the page's style sheets what computed styles cannot tell: who asks for a pointer cursor, and when.

/** @typedef {{own: string[], onHover: string[]}} PointerSelectors */

const MAX_POINTER_RULES = 300;

/** @type {WeakMap<CSSStyleSheet, {count: number, found: PointerSelectors}>} */
const readSheets = new WeakMap();

/**
 * @param {CSSStyleSheet} sheet
 * @returns {PointerSelectors}
 */
function pointerSelectors(sheet) {
  /** @type {PointerSelectors} */
  const found = { own: [], onHover: [] };
  /** @param {any} rule */
  const read = (rule) => {
    if (rule.media?.mediaText && !matchMedia(rule.media.mediaText).matches) return;
    const isPointer = rule.style?.cursor === "pointer" && rule.selectorText && !rule.selectorText.includes("&");
    // Commas within brackets do not part selectors.
    for (const selector of isPointer ? rule.selectorText.split(/,(?![^([]*[)\]])/) : []) {
      const last =
        selector
          .trim()
          .split(/[ >+~]+(?![^([]*[)\]])/)
          .pop() ?? "";
      if (last.includes("::")) continue;
      if (/[^(]:hover/.test(last)) found.onHover.push(selector.replaceAll(/(?<![( ]):hover/g, ""));
      // A rule for a bare tag, such as every cell of a row, marks no control.
      else if (/[.#[]/.test(last)) found.own.push(selector);
    }
    for (const inner of (rule.styleSheet ?? rule).cssRules ?? []) read(inner);
  };
  try {
    const known = readSheets.get(sheet);
    if (known?.count === sheet.cssRules.length) return known.found;
    read(sheet);
    readSheets.set(sheet, { count: sheet.cssRules.length, found });
  } catch {
    // A sheet from another origin cannot be read.
  }
  return found;
}

/** The style sheets' pointer cursors, as they are during one scan. */
export class PointerRules {
  constructor() {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets]
      .filter((sheet) => !sheet.disabled)
      .map(pointerSelectors);
    const joined = (/** @type {string[]} */ selectors) => `:is(${selectors.slice(-MAX_POINTER_RULES).join()})`;
    /** The elements that have one of their own, and do not only inherit it. */
    this.own = joined(sheets.flatMap((sheet) => sheet.own));
    const onHover = sheets.flatMap((sheet) => sheet.onHover);
    /** The elements that get one under the mouse. */
    this.onHover = new Set(onHover.length ? document.querySelectorAll(joined(onHover)) : []);
  }
}
