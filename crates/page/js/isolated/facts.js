// What a view needs to know of one element and cannot get from the tree. The fields are those of `ElementFacts`.

/** @typedef {Record<string, unknown>} Facts */
/** @typedef {{display: string, visibility: string, cursor: string, opacity: string, withdrawn: boolean}} Look */

/** Tags that the tree gives a role which suggests running text. */
const PHRASING = /^(a|abbr|code|del|em|img|ins|label|mark|q|s|strong|sub|sup|svg|time)$/;
const STYLING = /^(span|b|i|u|font|small)$/;
const VALUED_TYPES = /^(number|range|date|time|datetime-local|month|week|color)$/;
const NATIVE_CONTROL = /^(button|input|select|textarea|summary)$/;
const RECAST = `:is(a[href],button)[role]:not(${CONTROL_ROLES.split(" ").map((role) => `[role=${role}]`)})`;
const MOST_HELD = 20;
const MOST_SEARCHED = 2000;
const MOST_FOLDED = 20000;

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Look} look
 * @param {Look} outer the parent's
 * @returns {Facts}
 */
function factsOf(element, style, look, outer) {
  /** @type {Facts} */
  const facts = {};
  const plain = !element.hasAttributes();
  const display = misleadingDisplay(element, look.display);
  if (display) facts.display = display;
  if (look.opacity === "0" && !isAppearing(element)) facts.transparent = true;
  if (look.visibility !== "visible") return facts;
  if (!plain && isDecoy(element, style)) facts.transparent = true;
  if (style.textDecorationLine.includes("line-through")) facts.struck = true;
  if (look.display === "block" && style.whiteSpace === "pre") facts.preformatted = true;
  if (look.display === "inline" && standsApart(element, style)) facts.display = "inline_block";
  // The tree lacks a span that is only styled, so its text is named instead.
  const styled = facts.struck || facts.transparent || facts.display === "inline_block";
  if (styled && look.display.startsWith("inline") && STYLING.test(element.localName)) {
    const holds = heldBy(element);
    if (holds.length) Object.assign(facts, { holds, display: facts.display ?? "inline" });
  }
  // Nor has it the rows of a CSS grid, which make no box of their own.
  if (look.display === "contents" && outer.display.endsWith("grid") && element.childElementCount > 1) {
    Object.assign(facts, { holds: heldBy(element), display: "block" });
  }
  if (!plain) Object.assign(facts, attributeFacts(element));
  if (element instanceof HTMLInputElement) Object.assign(facts, inputFacts(element, style));
  if (element instanceof HTMLSelectElement && (element.multiple || element.size > 1)) facts.input_type = "select";
  if (!plain) Object.assign(facts, validityFacts(element));
  if (element instanceof HTMLCanvasElement) Object.assign(facts, canvasFacts(element));
  // A tick or a cross may be all that a cell says.
  if (element.firstElementChild && /^(td|dd)$/.test(element.localName) && !element.textContent?.trim()) {
    const icons = [...element.querySelectorAll("i,svg,span")].filter(isShown);
    facts.icon = tellingWords(icons.slice(0, 4).flatMap(iconNames));
  }

  const control = NATIVE_CONTROL.test(element.localName) || (!plain && element.matches(CONTROLS));
  // A button or a link works whatever role it was given.
  const recast = control && !plain && element.matches(RECAST);
  const clickable = recast ? "declared" : control || facts.editor ? null : clickability(element, look, outer);
  if (clickable) Object.assign(facts, { clickable, holds: heldBy(element) }, clickable === "label" && labelFacts(element));
  if (control || clickable) {
    const opens = plain && element.localName !== "summary" ? "" : foldedText(element);
    if (opens) facts.opens = opens;
    // An icon may hold the menu that it opens.
    const text = element.ariaExpanded === null ? element.textContent?.trim() : textOf(element, 0, isShown);
    if (!text && !element.ariaLabel) facts.hint = hintOf(element);
  }
  return facts;
}

/**
 * Whether only a margin or padding parts an inline element's words from its neighbour's, as with a badge.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function standsApart(element, style) {
  const touches = (/** @type {Node | null} */ left, /** @type {Node | null} */ right) =>
    left && right && /[\p{L}\p{N}]{2}/u.test(`${left.textContent?.slice(-1)}${right.textContent?.slice(0, 1)}`);
  const room = (/** @type {string} */ margin, /** @type {string} */ padding) => parseFloat(margin) + parseFloat(padding) >= 3;
  return Boolean(
    (touches(element.previousSibling, element) && room(style.marginLeft, style.paddingLeft)) ||
      (touches(element, element.nextSibling) && room(style.marginRight, style.paddingRight)),
  );
}

/**
 * The tree calls some required, empty controls invalid from the start, and others never.
 * @param {Element} element
 * @returns {Facts}
 */
function validityFacts(element) {
  const isField = element instanceof HTMLInputElement || element instanceof HTMLSelectElement || element instanceof HTMLTextAreaElement;
  if (!isField || !element.validity.valueMissing) return {};
  if (isRejected(element)) return { missing: true };
  const { customError, badInput } = element.validity;
  return !customError && !badInput && /^(false)?$/.test(element.ariaInvalid ?? "") ? { unfilled: true } : {};
}

/**
 * Whether a control is invalid after the user has changed it or tried to submit its form.
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 */
function isRejected(control) {
  return !control.validity.valid && CSS.supports("selector(:user-invalid)") && control.matches(":user-invalid");
}

/**
 * Whether a list of options is there for screen readers only, beside the one that is drawn.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isDecoy(element, style) {
  if (element.role !== "listbox" || style.overflow === "visible" || isAppearing(element)) return false;
  return element.clientWidth <= 1 && element.clientHeight <= 1;
}

/** @param {Element} element */
function isAppearing(element) {
  return element.getAnimations().some((animation) => animation.playState === "running");
}

/**
 * @param {Element} element
 * @param {string} display
 */
function misleadingDisplay(element, display) {
  const tag = element.localName;
  if (display === "contents" || display.startsWith("table")) return null;
  if (!display.startsWith("inline")) return PHRASING.test(tag) ? "block" : null;
  if (display !== "inline") return /^(button|input|select|textarea|img)$/.test(tag) ? null : "inline_block";
  if (PHRASING.test(tag) || tag === "br" || element instanceof SVGElement) return null;
  // Chrome leaves a span that is only styled out of the tree, and a page can have thousands.
  const styledOnly = element.getAttributeNames().every((name) => name === "class" || name === "style");
  return styledOnly && STYLING.test(tag) && !listening.get(element) ? null : "inline";
}

/**
 * @param {Element} element
 * @returns {Facts}
 */
function attributeFacts(element) {
  /** @type {Facts} */
  const facts = {};
  const { ariaSort, ariaCurrent, ariaRowCount, ariaRowIndex, ariaPosInSet, ariaColSpan, ariaRowSpan } = element;
  const whole = (/** @type {unknown} */ value) => Math.min(Math.max(Math.trunc(Number(value)) || 0, 0), 2 ** 31);
  if (ariaSort && ariaSort !== "none") facts.sort = ariaSort;
  if (ariaCurrent && ariaCurrent !== "false") facts.current = true;
  if (whole(ariaRowIndex ?? ariaPosInSet)) facts.index = whole(ariaRowIndex ?? ariaPosInSet);
  if (whole(ariaRowCount)) facts.rows = whole(ariaRowCount);
  const cell = element instanceof HTMLTableCellElement ? element : null;
  // `rowspan=0` reaches to the end of its section.
  const rest = () => element.parentElement?.parentElement?.childElementCount;
  const span = [whole(cell?.colSpan ?? ariaColSpan) || 1, whole(cell ? cell.rowSpan || rest() : ariaRowSpan) || 1];
  if (span[0] > 1 || span[1] > 1) facts.span = span;
  const placeholder = element.getAttribute("placeholder") ?? element.ariaPlaceholder;
  if (placeholder) facts.placeholder = placeholder;
  if (element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable) {
    facts.editor = true;
  }
  return facts;
}

/**
 * @param {HTMLInputElement} input
 * @param {CSSStyleDeclaration} style
 * @returns {Facts}
 */
function inputFacts(input, style) {
  const type = isSecret(input, style) ? "password" : input.type;
  // The tree gives an empty spin button the value 0.
  if (type === "text") return input.role === "spinbutton" && !input.value ? { value: "" } : {};
  if (type === "file") return { input_type: type, value: [...(input.files ?? [])].map((file) => file.name).join(", ") };
  return VALUED_TYPES.test(type) ? { input_type: type, value: input.value } : { input_type: type };
}

/** @type {WeakSet<Element>} A password stays one when the page's "show password" turns its field into plain text. */
const secretFields = new WeakSet();

/**
 * @param {Element} field
 * @param {CSSStyleDeclaration} [style]
 */
function isSecret(field, style = getComputedStyle(field)) {
  if (!(field instanceof HTMLInputElement)) return false;
  const masked = !/^(none)?$/.test(style.getPropertyValue("-webkit-text-security"));
  // A combobox claims to be for a new password only to keep the browser's own suggestions away.
  const claimed = /-password$/.test(field.autocomplete) && field.role !== "combobox";
  if (field.type === "password" || masked || claimed) secretFields.add(field);
  return secretFields.has(field);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {Facts}
 */
function canvasFacts(canvas) {
  /** @type {Drawing | null} */
  const drawing = ask("drawing", canvas);
  if (!drawing || !(drawing.opaque || drawing.texts.length)) return {};
  const box = contentBox(canvas);
  const [across, down] = [box.width / canvas.width, box.height / canvas.height];
  const texts = drawing.texts.map((text) => ({
    ...text,
    x: Math.round(text.x * across),
    y: Math.round(text.y * down),
    width: Math.round(text.width * across),
    height: Math.round(text.height * down),
  }));
  return { canvas: { opaque: drawing.opaque, texts } };
}

/**
 * @param {Element} element
 * @returns {Node[]} The first and the last of its texts and pictures, by which its place in the tree is found.
 */
function heldBy(element) {
  const held = [];
  let searched = 0;
  for (const node of descend(element, isShown)) {
    if (node instanceof Text ? node.data.trim() : node instanceof HTMLImageElement && node.alt) held.push(node);
    if (held.length > MOST_HELD) held.splice(MOST_HELD / 2, 1);
    if (++searched === MOST_SEARCHED) break;
  }
  return held;
}

/**
 * The text that a control would unfold.
 * @param {Element} control
 */
function foldedText(control) {
  const details = control.localName === "summary" ? control.parentElement : null;
  if (details instanceof HTMLDetailsElement) {
    return details.open ? "" : textOf(details, MOST_FOLDED, (element) => element !== control);
  }
  const fragment = control.getAttribute("href")?.startsWith("#") ? ["href"] : [];
  const attributes = ["aria-controls", "popovertarget", "commandfor", "data-target", "data-bs-target", ...fragment];
  let panels = attributes.flatMap((name) => referents(control, name));
  if (!panels.length && control.role === "tab" && control.id) {
    const root = /** @type {Document | ShadowRoot} */ (control.getRootNode());
    panels = [...root.querySelectorAll(`[role=tabpanel][aria-labelledby~="${CSS.escape(control.id)}"]`)];
  }
  if (!panels.length && control.ariaExpanded === "false") {
    const next = control.nextElementSibling ?? control.parentElement?.nextElementSibling;
    panels = next ? [next] : [];
  }
  const folded = panels.filter(
    (panel) => !isShown(panel) || panel.ariaHidden === "true" || panel.getAttribute("hidden") === "until-found",
  );
  return [...new Set(folded)].filter(claimPanel).map((panel) => textOf(panel, MOST_FOLDED)).join(" ");
}

/** @type {WeakMap<Element, number>} The walk in which each panel's text was last given to a control. */
const claimedPanels = new WeakMap();

/**
 * Hundreds of links may open one panel, and the first is enough to name.
 * @param {Element} panel
 */
function claimPanel(panel) {
  const isFirst = claimedPanels.get(panel) !== scans;
  claimedPanels.set(panel, scans);
  return isFirst;
}
