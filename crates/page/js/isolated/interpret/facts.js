// Collects an element's facts: what a view needs and the accessibility tree lacks. The fields are in facts.d.ts.

import { contentBox, isAnimating } from "../record/boxes.js";
import { askMainWorld } from "../record/bridge.js";
import {
  CONTROLS,
  CONTROL_ROLES,
  MAX_SEARCHED_NODES,
  ancestry,
  collapseWhitespace,
  contentNodes,
  flatSubtree,
  isShown,
  parentOf,
  referencedElements,
  textOf,
} from "../record/dom.js";
import { listenerKinds, pointerRules } from "../record/listeners.js";
import { clickability, isResizer, labelFacts } from "./clickables.js";
import {
  NO_NAME,
  generatedGlyph,
  isAnnouncer,
  iconNames,
  isInDataCell,
  meaningfulWords,
  namingFacts,
  pictureName,
} from "./hints.js";
import { inputFacts, isDrawnSpinbutton, validityFacts, overruledCheck } from "./inputs.js";
import { iconColor } from "./looks.js";
import { isEditingHost, richTextFacts } from "./rich_text.js";

/** @import { Sight } from "./clipping.js" */
/** @import { Place } from "./seen.js" */

/**
 * What an element passes on to its children. `faded` and `ariaHidden` hold for it or an ancestor.
 * @typedef {object} StyleSummary
 * @property {string} display
 * @property {string} visibility
 * @property {string} cursor
 * @property {string} opacity
 * @property {string} whiteSpace
 * @property {boolean} withdrawn
 * @property {boolean} faded
 * @property {boolean} ariaHidden
 * @property {Sight} sight
 * @property {boolean} control whether its tag or role is that of a control
 * @property {Place | null} place
 */

/**
 * What the elements before this one have left for it.
 * @typedef {object} Earlier
 * @property {Map<Element, number>} hiddenColumns for the cell after some hidden ones, the columns that those take up
 * @property {Set<Element>} claimedPanels hundreds of links may open one panel, and only the first records its text
 */

/** Tags whose accessibility role suggests inline text. */
const PHRASING = /^(a|abbr|code|del|em|img|ins|label|mark|q|s|strong|sub|sup|svg|time)$/;
const STYLING = /^(span|b|i|u|font|small)$/;
export const NATIVE_CONTROL = /^(button|input|select|textarea|summary)$/;
const ROLE_OVERRIDDEN = `:is(a[href],button)[role]:not(${CONTROL_ROLES.split(" ").map((role) => `[role=${role}]`)})`;
const KEEPS_SPACES = /^(pre|pre-wrap|break-spaces|preserve nowrap|break-spaces nowrap)$/;
const INDENTED = /^ {2,}\S|\n +\S|\S {3,}\S|\t/;
export const MAX_COLLAPSED_CHARS = 20000;

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {StyleSummary} computed
 * @param {StyleSummary} outer the parent's style
 * @param {Earlier} earlier
 * @returns {ElementFacts}
 */
export function factsOf(element, style, computed, outer, earlier) {
  /** @type {ElementFacts} */
  const facts = {};
  const plain = !element.hasAttributes();
  const display = misleadingDisplay(element, computed.display);
  if (display) facts.display = display;
  if (computed.opacity === "0" && !isAnimating(element)) facts.transparent = true;
  if (element instanceof HTMLTableCellElement) addFacts(facts, placeAfterHiddenCells(element, computed, earlier));
  if (computed.visibility !== "visible") return facts;
  if (!plain && isScreenReaderListbox(element, style)) facts.transparent = true;
  if (style.textDecorationLine.includes("line-through")) facts.struck = true;
  if (isPreformatted(element, computed, outer)) facts.preformatted = true;
  if (computed.display === "inline" && isSpacedByStyle(element, style)) facts.display = "inline_block";
  if (computed.display.startsWith("inline") && STYLING.test(element.localName) && isRaisedNumber(element, style))
    facts.raised = true;
  // Chrome omits purely presentational spans from the tree, so record the span's text nodes to locate it.
  const styled =
    facts.struck || facts.raised || facts.transparent || facts.preformatted || facts.display === "inline_block";
  if (styled && computed.display.startsWith("inline") && STYLING.test(element.localName)) {
    const holds = contentNodes(element);
    if (holds.length) addFacts(facts, { holds, display: facts.display ?? "inline" });
  }
  // It also omits the `display: contents` rows of a CSS grid.
  if (computed.display === "contents" && outer.display.endsWith("grid") && element.childElementCount > 1) {
    addFacts(facts, { holds: contentNodes(element), display: "block" });
  }
  if (!plain) addFacts(facts, attributeFacts(element));
  const glyph = !plain && generatedGlyph(element);
  if (glyph) facts.generated_glyph = glyph;
  if (isAnnouncer(element)) facts.announcer = true;
  if (facts.editor) addFacts(facts, richTextFacts(element));
  if (element instanceof HTMLInputElement) addFacts(facts, inputFacts(element, style));
  if (element instanceof HTMLSelectElement && (element.multiple || element.size > 1)) facts.input_type = "select";
  if (!plain) addFacts(facts, validityFacts(element));
  if (element instanceof HTMLCanvasElement) addFacts(facts, canvasFacts(element));
  const picture = element instanceof HTMLImageElement && !element.alt && pictureName(element);
  // The tree lacks a picture whose `alt` is empty, so its place is that of its parent.
  if (picture) addFacts(facts, { picture, near: ancestry(element).slice(1, 6) });
  // A cell may contain nothing but an icon, such as a check mark.
  if (element.firstElementChild && /^(td|dd)$/.test(element.localName) && !element.textContent?.trim()) {
    const icons = [...element.querySelectorAll("i,svg,span")].filter(isShown);
    const color = icons.length ? iconColor(icons[icons.length - 1]) : undefined;
    const name = meaningfulWords(icons.slice(0, 4).flatMap(iconNames));
    // A tick or a cross says it all. A circle or a flag says it by its colour.
    facts.icon =
      color && /^$|circle$|dot|square|flag|record|lens|bullet/.test(name ?? "") && !/check|close|x /.test(name ?? "")
        ? `${color} ${name ?? "icon"}`
        : name;
    if (!facts.icon && icons.some((icon) => icon instanceof SVGSVGElement) && isInDataCell(element))
      facts.picture = NO_NAME;
  }

  const control = NATIVE_CONTROL.test(element.localName) || (!plain && element.matches(CONTROLS));
  computed.control = control;
  // A button or a link stays clickable when its role is overridden.
  const roleOverridden = control && !plain && element.matches(ROLE_OVERRIDDEN);
  const clickable = roleOverridden
    ? "declared"
    : control || facts.editor
      ? null
      : clickability(element, computed, outer);
  if (clickable) addFacts(facts, { clickable, holds: contentNodes(element) });
  if (clickable === "listener" && (computed.cursor === "pointer" || pointerRules?.onHover.has(element)))
    facts.pointer = true;
  if (clickable === "label") addFacts(facts, labelFacts(element));
  if (control || clickable) {
    const opens = plain && element.localName !== "summary" ? "" : collapsedText(element, earlier);
    if (opens) facts.opens = opens;
    // An icon button may contain its hidden menu, so count only visible text.
    const text = element.ariaExpanded === null ? element.textContent?.trim() : textOf(element, 30, isShown);
    addFacts(facts, namingFacts(element, text ?? ""));
    if (clickable === "draggable" && isResizer(element, computed, outer)) facts.hint = "resize";
  }
  return facts;
}

/**
 * `Object.assign` with a type, so that tsc rejects a field that is not a fact.
 * @param {ElementFacts} facts
 * @param {ElementFacts} more
 */
function addFacts(facts, more) {
  Object.assign(facts, more);
}

/**
 * Whether an element's spacing carries meaning. Chats and comments keep their white space too, but they are prose.
 * @param {Element} element
 * @param {StyleSummary} computed
 * @param {StyleSummary} outer
 */
function isPreformatted(element, { display, whiteSpace }, outer) {
  if (!KEEPS_SPACES.test(whiteSpace) || NATIVE_CONTROL.test(element.localName)) return false;
  if (element.localName === "pre" || (display === "block" && whiteSpace === "pre")) return true;
  const isOutermost = !KEEPS_SPACES.test(outer.whiteSpace) || element.parentElement === document.body;
  if (!isOutermost || element === document.body) return false;
  let searched = 0;
  for (const node of flatSubtree(element)) {
    if (node instanceof Text && (INDENTED.test(node.data) || /^\n? {2,}$/.test(node.data))) return true;
    if (++searched === MAX_SEARCHED_NODES) break;
  }
  return false;
}

/**
 * A cell with `visibility: hidden` keeps its column and is not in the tree. Cells must come in document order.
 * @param {HTMLTableCellElement} cell
 * @param {StyleSummary} computed
 * @param {Earlier} earlier
 * @returns {ElementFacts}
 */
function placeAfterHiddenCells(cell, { visibility }, { hiddenColumns }) {
  const skipped = hiddenColumns.get(cell) ?? 0;
  if (visibility === "visible") return skipped ? { skipped_columns: skipped } : {};
  if (cell.nextElementSibling) hiddenColumns.set(cell.nextElementSibling, skipped + cell.colSpan);
  return {};
}

/**
 * Whether an element lifts its digits above those just before it, as the cents of a price or an exponent are.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isRaisedNumber(element, style) {
  if (!/\d$/.test(element.previousSibling?.textContent ?? "") || !/^\d/.test(element.textContent ?? "")) return false;
  const isSmaller = parseFloat(style.fontSize) < parseFloat(getComputedStyle(parentOf(element) ?? element).fontSize);
  return (
    style.verticalAlign === "super" || (isSmaller && (style.verticalAlign !== "baseline" || parseFloat(style.top) < 0))
  );
}

/**
 * Whether margin or padding is all that separates an inline element's text from its neighbour's, as with a badge.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isSpacedByStyle(element, style) {
  const touches = (/** @type {Node | null} */ left, /** @type {Node | null} */ right) =>
    left && right && /[\p{L}\p{N}]{2}/u.test(`${left.textContent?.slice(-1)}${right.textContent?.slice(0, 1)}`);
  const room = (/** @type {string} */ margin, /** @type {string} */ padding) =>
    parseFloat(margin) + parseFloat(padding) >= 3;
  return Boolean(
    (touches(element.previousSibling, element) && room(style.marginLeft, style.paddingLeft)) ||
    (touches(element, element.nextSibling) && room(style.marginRight, style.paddingRight)),
  );
}

/**
 * Whether a listbox is a zero-size copy for screen readers, beside the one that is painted.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isScreenReaderListbox(element, style) {
  if (element.role !== "listbox" || style.overflow === "visible" || isAnimating(element)) return false;
  return element.clientWidth <= 1 && element.clientHeight <= 1;
}

/**
 * @param {Element} element
 * @param {string} display
 * @returns {Display | null} The display, where the element's role would suggest another.
 */
function misleadingDisplay(element, display) {
  const tag = element.localName;
  if (display === "contents" || display.startsWith("table")) return null;
  if (!display.startsWith("inline")) return PHRASING.test(tag) ? "block" : null;
  if (display !== "inline") return /^(button|input|select|textarea|img)$/.test(tag) ? null : "inline_block";
  if (PHRASING.test(tag) || tag === "br" || element instanceof SVGElement) return null;
  // Chrome leaves a span that is only styled out of the tree, and a page can have thousands.
  const styledOnly = element.getAttributeNames().every((name) => name === "class" || name === "style");
  return styledOnly && STYLING.test(tag) && !listenerKinds.get(element) ? null : "inline";
}

/**
 * @param {Element} element
 * @returns {ElementFacts}
 */
function attributeFacts(element) {
  /** @type {ElementFacts} */
  const facts = {};
  const whole = (/** @type {unknown} */ value) => Math.min(Math.max(Math.trunc(Number(value)) || 0, 0), 2 ** 31);
  if (element.ariaSort && element.ariaSort !== "none") facts.sort = element.ariaSort;
  // The tree drops `aria-pressed` from these roles, and then calls them unchecked.
  if (
    element.ariaPressed === "true" &&
    element.ariaChecked === null &&
    /^(checkbox|switch|radio)$/.test(element.role ?? "")
  )
    facts.on = true;
  if (overruledCheck(element) !== undefined) facts.on = overruledCheck(element);
  if (element.ariaCurrent && element.ariaCurrent !== "false") facts.current = true;
  if (whole(element.ariaRowIndex ?? element.ariaPosInSet))
    facts.index = whole(element.ariaRowIndex ?? element.ariaPosInSet);
  if (whole(element.ariaRowCount)) facts.rows = whole(element.ariaRowCount);
  // Grids also count the columns that the user has switched off.
  if (whole(element.ariaColCount) && mayHideColumns(element)) facts.columns = whole(element.ariaColCount);
  if (whole(element.ariaColIndex)) facts.column = whole(element.ariaColIndex);
  // A text field shows its value itself.
  const isTyped = element instanceof HTMLInputElement && element.type !== "range";
  if (element.ariaValueText?.trim() && !isTyped) facts.value_text = element.ariaValueText;
  // The tree gives one that has no number the value 0.
  else if (element.ariaValueNow === null && isDrawnSpinbutton(element))
    facts.value = collapseWhitespace(element.textContent ?? "");
  const cell = element instanceof HTMLTableCellElement ? element : null;
  // `rowspan=0` reaches to the end of its section.
  const rest = () => element.parentElement?.parentElement?.childElementCount;
  /** @type {[number, number]} */
  const span = [
    whole(cell?.colSpan ?? element.ariaColSpan) || 1,
    whole(cell ? cell.rowSpan || rest() : element.ariaRowSpan) || 1,
  ];
  if (span[0] > 1 || span[1] > 1) facts.span = span;
  const placeholder = element.getAttribute("placeholder") ?? element.ariaPlaceholder;
  if (placeholder) facts.placeholder = placeholder;
  if (isEditingHost(element)) facts.editor = true;
  return facts;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {ElementFacts}
 */
function canvasFacts(canvas) {
  const drawing = askMainWorld("drawing", canvas);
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
 * The hidden text that clicking a control would reveal.
 * @param {Element} control
 * @param {Earlier} earlier
 */
function collapsedText(control, { claimedPanels }) {
  const details = control.localName === "summary" ? control.parentElement : null;
  if (details instanceof HTMLDetailsElement) {
    return details.open ? "" : panelText(details, (element) => element !== control);
  }
  const fragment = control.getAttribute("href")?.startsWith("#") ? ["href"] : [];
  const attributes = ["aria-controls", "popovertarget", "commandfor", "data-target", "data-bs-target", ...fragment];
  let panels = attributes.flatMap((name) => referencedElements(control, name));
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
  return folded
    .filter((panel) => !claimedPanels.has(panel) && claimedPanels.add(panel))
    .map((panel) => panelText(panel))
    .join(" ");
}

/**
 * @param {Element} panel
 * @param {(element: Element) => boolean} [enters]
 */
function panelText(panel, enters) {
  const text = textOf(panel, 2 * MAX_COLLAPSED_CHARS, enters);
  return text.length > MAX_COLLAPSED_CHARS ? `${text.slice(0, MAX_COLLAPSED_CHARS)}…` : text;
}

/**
 * @param {Element} grid
 * @returns {boolean} Whether something in or around it is wider than its box, or its cells are placed one by one, as
 * in a grid that handles the wheel itself.
 */
function mayHideColumns(grid) {
  const isRow = (/** @type {Element} */ element) => element.role === "row" || element.localName === "tr";
  const boxes = [...flatSubtree(grid, (each) => !isRow(each))].slice(0, MAX_SEARCHED_NODES);
  const overflows = (/** @type {Node} */ box) => box instanceof Element && box.scrollWidth > box.clientWidth + 1;
  const cell = grid.querySelector("[role=gridcell],[role=cell]");
  return (
    [...boxes, ...ancestry(grid)].some(overflows) || (cell !== null && getComputedStyle(cell).position === "absolute")
  );
}
