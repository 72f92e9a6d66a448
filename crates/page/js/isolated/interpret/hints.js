// Guesses what a nameless control or icon means, from the names in its markup.

import { CONTROLS, LIVE, closestDeep, collapseWhitespace, shorten } from "../record/dom.js";
import { classWords, firstLettered, partsOf, swatchColor } from "./looks.js";
import { KEEPING_ICONS, KEPT_WORDS, TOOLTIP_ATTRIBUTES } from "./vocabulary.js";

/** Words of class names that say nothing about what an icon means. */
const FILLER =
  /^(fa[srlbd]?|bi|mdi|el|ui|js|ic|(ant|oct|glyph)?icons?|material|symbols|outlined|svg|use|btn|button|link|solid|regular|light|lucide|feather|[sx]?[smlx][dgl]?|primary|secondary|ghost|outline|default|mui|tabler|root|only|font|size|small|medium|large|inherit|html?|php|png|gif|jpe?g|index)$/;

/** A name that a component or a build step has made: `Kit-IconButton-root`, `button_x7Kq2`, `select_12`, `:r7:`. */
const GENERATED = /(^|-)[A-Z][a-z]+[A-Za-z]*-|[:«]|[-_]\d+$|[-_](?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{5,}$/;

const MAX_TOOLTIP_CHARS = 120;

const ICON_FONT = /^[^,]*(icon|symbols)/i;

/**
 * What a control is called besides its text.
 * @param {Element} control
 * @param {string} text
 * @returns {ElementFacts}
 */
export function namingFacts(control, text) {
  const icon = control.firstElementChild;
  if (text && !icon && !control.hasAttributes()) return {};
  /** @type {ElementFacts} */
  const facts = {};
  const ligature = text.length < 30 && /^[a-z][a-z_\d]+$/.test(text) && isLigature(control);
  const isTerse = ligature || (text.length < 12 && !/\p{L}.*\p{L}/su.test(text));
  const inner = isTerse && icon ? control.querySelector("[title],title") : null;
  const tooltip = tooltipOf(control) ?? (inner?.getAttribute("title") || inner?.textContent);
  if (tooltip && tooltip !== text) facts.tooltip = shorten(collapseWhitespace(tooltip), MAX_TOOLTIP_CHARS);
  if (ligature) facts.ligature = true;
  if (control.ariaLabel) facts.labelled = true;
  else if (!text || /^[\ue000-\uf8ff]$/.test(text)) facts.hint = swatchColor(control) ?? hintOf(control);
  else if (isTerse && !/[\p{L}\p{N}]/u.test(text)) facts.hint = hintOf(control);
  else if (isTerse && !ligature && icon) facts.hint = meaningfulWords(partsOf(control, 4).slice(1).flatMap(iconNames));
  return facts;
}

/** @param {Element} element */
export function tooltipOf(element) {
  const names = element.getAttributeNames().filter((name) => TOOLTIP_ATTRIBUTES.includes(name));
  return (
    names.map((name) => element.getAttribute(name)).find((text) => text?.trim() && !/^(true|false)$/.test(text)) ??
    undefined
  );
}

/**
 * Whether a control's text is set in a font that draws a word as an icon.
 * @param {Element} control
 */
export function isLigature(control) {
  const holder = firstLettered(control) ?? control;
  return (
    /\b(material (icons|symbols)|mat icon)\b/.test(classWords(holder)) ||
    ICON_FONT.test(getComputedStyle(holder).fontFamily)
  );
}

/**
 * Whether a text is all of its element, and its font draws it as an icon.
 * @param {Text} text
 */
export function isGlyph(text) {
  const holder = text.parentElement;
  const mayBeIcon = holder?.childNodes.length === 1 && /^(i|span|.*-icon)$/.test(holder.localName);
  return mayBeIcon && text.length < 60 && /^\s*[a-z][a-z_\d]+\s*$/.test(text.data) && isLigature(holder);
}

/**
 * Whether an element is a live region that only screen readers are meant to notice.
 * @param {Element} element
 */
export function isAnnouncer(element) {
  if (!(element.hasAttribute("aria-live") || element.hasAttribute("role")) || !element.matches(LIVE)) return false;
  const { width, height } = element.getBoundingClientRect();
  return width <= 2 && height <= 2;
}

/**
 * Whether a text is a few capitals that fill a round, coloured box.
 * @param {Text} text
 */
export function isAvatar(text) {
  if (text.length > 40 || !/^\s*\p{Lu}{1,3}\s*$/u.test(text.data)) return false;
  return [text.parentElement, text.parentElement?.parentElement].some((box) => {
    if (!box || box.textContent?.trim() !== text.data.trim()) return false;
    const { width, height } = box.getBoundingClientRect();
    const { borderTopLeftRadius: radius, backgroundColor, backgroundImage } = getComputedStyle(box);
    const isRound = parseFloat(radius) >= (radius.endsWith("%") ? 40 : 0.4 * width);
    const isFilled = backgroundImage !== "none" || backgroundColor !== "rgba(0, 0, 0, 0)";
    return width >= 14 && Math.abs(width - height) <= 2 && isRound && isFilled;
  });
}

/**
 * @param {Element} element
 * @returns {string | undefined} The word that a style rule puts into it, if it is empty and draws that as an icon.
 */
export function generatedGlyph(element) {
  if (element.localName !== "i" || element.firstChild) return undefined;
  const drawnWord = (/** @type {string} */ pseudo) => {
    const style = getComputedStyle(element, pseudo);
    const word = /^"([a-z][a-z_\d]+)"$/.exec(style.content)?.[1];
    return word && ICON_FONT.test(style.fontFamily) ? word : undefined;
  };
  return drawnWord("::after") ?? drawnWord("::before");
}

/**
 * A word or two that describes a control with no text, taken from its own and its icon's classes and attributes.
 * @param {Element} control
 * @returns {string | undefined}
 */
function hintOf(control) {
  const icon = control.querySelector("svg") ?? control.querySelector("use,i,img,span");
  const classes = [icon, control]
    .flatMap((element) => [...(element?.classList ?? [])])
    .filter((name) => !GENERATED.test(name));
  return meaningfulWords([
    ...(icon ? iconNames(icon) : []),
    ...iconNames(control),
    control.getAttribute("name"),
    control.getAttribute("data-action"),
    /[:«]|^[a-z]{2,3}[-_].*\d$|(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{6,}$/.test(control.id) ? null : control.id,
    control.getAttribute("data-testid"),
    icon?.getAttribute("title"),
    ...classes.filter((name) => /close|delete|remove|edit|search|menu|next|prev|play|pause|share|add/i.test(name)),
    ...classes.filter(
      (name) => /[-_](btn|button|toggle)$|^(btn|button)[-_]|swatch/.test(name) || KEEPING_ICONS.test(name),
    ),
    /^\s*(?:\w+[.])*(\w+)\(/.exec(control.getAttribute("onclick") ?? "")?.[1],
  ]);
}

/**
 * @param {Element} icon
 * @returns {(string | null | undefined)[]}
 */
export function iconNames(icon) {
  const classes = [...icon.classList].filter(
    (name) => /icon|^(fa|bi|mdi|lucide|feather|ti|pi)-/i.test(name) && !GENERATED.test(name),
  );
  const tested = icon instanceof SVGElement ? /^(.*)Icon$/.exec(icon.getAttribute("data-testid") ?? "")?.[1] : null;
  return [icon.getAttribute("data-icon"), tested, icon.querySelector("use")?.href.baseVal.split("#")[1], ...classes];
}

/**
 * @param {(string | null | undefined)[]} names the likeliest first
 * @returns {string | undefined}
 */
export function meaningfulWords(names) {
  for (const name of names) {
    const words = (name ?? "")
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .split(/[^a-z0-9]+/);
    const meaningful = words.filter(
      (word) => word === "x" || (/^[a-z]{2,15}$/.test(word) && !FILLER.test(word) && !KEPT_WORDS.test(word)),
    );
    if (meaningful.length) return meaningful.slice(0, 3).join(" ");
  }
  return undefined;
}

export const NO_NAME = "no alt";
/** Outside a table's cell, a smaller picture with no text is taken for an icon or a rule. */
const MIN_PICTURE = { width: 48, height: 24 };

/**
 * What to call a picture that has no text: the name of its file, if a person could have chosen that.
 * @param {HTMLImageElement} image
 * @returns {string | undefined} Nothing for a decoration.
 */
export function pictureName(image) {
  const cell = image.closest("td,[role=cell],[role=gridcell]");
  const isAlone = cell !== null && isInDataCell(cell) && !cell.textContent?.trim();
  const isDeclaredEmpty = image.hasAttribute("alt") || /^(presentation|none)$/.test(image.role ?? "");
  if ((isDeclaredEmpty && !isAlone) || image.title || image.ariaLabel || closestDeep(image, CONTROLS)) return undefined;
  const { width, height } = image;
  if (isAlone ? Math.min(width, height) < 6 : width < MIN_PICTURE.width || height < MIN_PICTURE.height)
    return undefined;
  const file =
    image.src.startsWith("http") || image.src.startsWith("file:")
      ? (image.src.split(/[?#]/)[0]?.split("/").pop() ?? "")
      : "";
  if (/spacer|blank|pixel|transparent/i.test(file)) return undefined;
  return /^[\w.-]{1,24}$/.test(file) && (isAlone || !/\d{4}/.test(file)) ? file : NO_NAME;
}

/**
 * Whether a cell is in a table that has headers, and so is not for layout.
 * @param {Element} cell
 */
export function isInDataCell(cell) {
  const table = cell.closest("table,[role=table],[role=grid],[role=treegrid]");
  return table instanceof HTMLTableElement
    ? Boolean(table.tHead ?? table.rows[0]?.querySelector(":scope>th"))
    : table !== null;
}
