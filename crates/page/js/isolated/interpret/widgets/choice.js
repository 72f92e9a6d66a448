// A drop-down that shows its choice beside its input, and a field that shows several choices as tokens.

import { isFloating } from "../../record/boxes.js";
import { channelsOf } from "../../record/colors.js";
import {
  ancestry,
  closestDeep,
  collapseWhitespace,
  containsDeep,
  elementOf,
  labelsOf,
  referencedElements,
} from "../../record/dom.js";
import { classWords, hasOutline, readColor } from "../looks.js";
import { DOWN_ARROWS, PROMPT_TEXTS } from "../vocabulary.js";
import { TEXT_INPUTS, backingOf, frameOf, isBacking, joinTexts, newWidget, shownIn, textsIn } from "./parts.js";

const OFFERS_LIST = "[role=combobox],[aria-haspopup=listbox],[aria-autocomplete=list],[aria-autocomplete=both]";
const POPUPS = "[role=listbox],[role=menu],[role=tree],[role=dialog]";
const CROSS = /^\s*([×✕✖✗⨯xX]|close|cancel|clear)\s*$/;
const REMOVING_WORDS = /\b(remove|close|delete|cancel|clear|dismiss|times|x)\b/i;
const TOKEN_WORDS = /\b(multi|multiple|multiselect|tags?|pills?|chips?|tokens?)\b/i;
const MAX_TOKEN_DEPTH = 4;
/** One that clears the field, and one that opens it or adds to it. */
const MAX_OWN_BUTTONS = 2;

/** @param {Element} field */
export function offersList(field) {
  return field.matches(OFFERS_LIST) || closestDeep(field, "[role=combobox]") !== null;
}

/** @param {Element} part */
function isRemoveButton(part) {
  return part.matches("button,[role=button]") && /^\s*(remove|delete|clear)\b/i.test(part.textContent ?? "");
}

/** @param {Element} box */
function isPainted(box) {
  return readColor(getComputedStyle(box).backgroundColor).painted || hasOutline(getComputedStyle(box));
}

/**
 * @param {Element} token
 * @returns {Element | null} The cross that takes it out.
 */
function removerOf(token) {
  const isCross = (/** @type {Element} */ part) => {
    const text = part.textContent ?? "";
    if (part === token || (text.trim() && !CROSS.test(text) && !isRemoveButton(part))) return false;
    const words = `${classWords(part)} ${part.ariaLabel} ${part.getAttribute("title")}`;
    // A button that is named for something else is none, wherever it stands.
    const isNameless = !part.ariaLabel && !part.getAttribute("title");
    const namesToken = Boolean(token.textContent?.trim() && words.includes(token.textContent.trim()));
    const isButton = part.matches("button,[role=button]") && (isNameless || namesToken || isPainted(token));
    return CROSS.test(text) || REMOVING_WORDS.test(words) || isButton;
  };
  const parts = shownIn(token, "*").filter((part) => part.getBoundingClientRect().width > 0);
  const last = token.lastElementChild;
  return parts.find(isCross) ?? (last?.matches("svg,i") && last.previousSibling && !last.nextSibling ? last : null);
}

/**
 * @param {Text} text
 * @param {Element} outer what the token cannot hold
 * @returns {Element | undefined} The small box, filled or with a cross, that the text stands in.
 */
function tokenAround(text, outer) {
  const boxes = ancestry(text)
    .slice(0, MAX_TOKEN_DEPTH)
    .filter((box) => !containsDeep(box, outer));
  const words = (/** @type {Element} */ box) =>
    textsIn(box, (part) => !isRemoveButton(part)).filter((each) => !CROSS.test(each.data));
  const [filled, crossed] = [boxes.find(isPainted), boxes.find((box) => removerOf(box))];
  // A cross beyond the filled box is the token's only if no other text shares it.
  const isOwn = crossed && (!filled || words(crossed).length <= words(filled).length);
  return isOwn && (!filled || containsDeep(crossed, filled)) ? crossed : filled;
}

/** @param {Text} text */
function isPrompt(text) {
  const boxes = ancestry(text).slice(0, 2);
  const alpha = channelsOf(getComputedStyle(boxes[0]).color)?.[3] ?? 1;
  return (
    boxes.some((box) => /\bplaceholder\b/.test(classWords(box)) || box.hasAttribute("data-placeholder")) ||
    (PROMPT_TEXTS.test(text.data) && (alpha < 0.7 || /(…|\.\.\.)\s*$/.test(text.data)))
  );
}

/**
 * @param {Element} field
 * @param {Element} box
 * @returns {Text[]} What the box shows of the field's value: no label, arrow or open list.
 */
function valueTexts(field, box) {
  const labels = [...labelsOf(field), ...referencedElements(field, "aria-labelledby")].filter(
    (label) => !containsDeep(label, field) && !containsDeep(field, label),
  );
  const { bottom, top } = box.getBoundingClientRect();
  const hangsOut = (/** @type {Element} */ part) =>
    isFloating(part) &&
    (part.getBoundingClientRect().bottom > bottom + 8 || part.getBoundingClientRect().top < top - 8);
  // Tokens may stand in a listbox too.
  const isOpenList = (/** @type {Element} */ part) => part.matches(POPUPS) && !part.querySelector("button");
  const enters = (/** @type {Element} */ part) =>
    containsDeep(part, field) ||
    !(
      labels.includes(part) ||
      part.matches("label,legend") ||
      isRemoveButton(part) ||
      isOpenList(part) ||
      hangsOut(part)
    );
  return textsIn(box, enters).filter((text) => text.data.replace(DOWN_ARROWS, "").trim());
}

/**
 * @param {Element} field
 * @param {Element} root
 * @param {Text[]} texts
 * @returns {Widget | null}
 */
function tokensOf(field, root, texts) {
  const counter = texts.find((text) =>
    /^\+ ?\d+( more| others?| ?\.\.\.| ?…)?$/.test(joinTexts(textsIn(elementOf(text)))),
  );
  const words = texts.filter((text) => !CROSS.test(text.data) && elementOf(text) !== (counter && elementOf(counter)));
  const owners = words.map((text) => tokenAround(text, field));
  const tokens = [...new Set(owners)].filter((token) => token !== undefined);
  const removers = tokens.map(removerOf);
  // A lone filled box may be the way that a single choice is drawn.
  const isSeveral = tokens.length > 1 || counter || removers.some(Boolean) || (tokens.length && suggestsTokens(field));
  if (!isSeveral || (!offersList(field) && !removers.some(Boolean))) return null;
  // The widget's line stands for all that its box holds, so a bar that has other things beside a field is no widget.
  const isOther = (/** @type {Element} */ part) => !tokens.some((token) => containsDeep(token, part));
  if (!offersList(field) && shownIn(root, "a[href],button").filter(isOther).length > MAX_OWN_BUTTONS) return null;
  return newWidget("tokens", root, {
    anchor: field,
    values: tokens.map((token) => joinTexts(words.filter((_, at) => owners[at] === token))),
    parts: [...tokens, ...(counter ? [elementOf(counter)] : [])],
    removers,
    hidden: Number(counter ? elementOf(counter).textContent?.match(/\d+/)?.[0] : 0),
  });
}

/**
 * Whether a field's markup or prompt hints that it holds several values. An empty one has no other sign of that.
 * @param {Element} field
 */
export function suggestsTokens(field) {
  const frame = frameOf(field);
  const prompt = field.getAttribute("placeholder") ?? "";
  if (/\b(press|hit) (enter|return)\b.*\badd\b|\badd\b.*\b(enter|return)\b|^add (a |new )?tags?\b/i.test(prompt))
    return true;
  if (!offersList(field) && frame === field) return false;
  const boxes = ancestry(field).slice(0, ancestry(field).indexOf(frame) + 2);
  const names = [prompt, field.ariaLabel, ...labelsOf(field).map((label) => label.textContent)];
  return boxes.some((box) => TOKEN_WORDS.test(classWords(box))) || /\btags\b/i.test(names.join(" "));
}

/**
 * @param {Element} box
 * @returns {Element[]} It and the boxes of its kind beside it, since tokens may have no box around them all.
 */
function likeSiblings(box) {
  const isLike = (/** @type {Element} */ other) =>
    other.localName === box.localName && other.classList[0] === box.classList[0] && removerOf(other) !== null;
  return [...(box.parentElement?.children ?? [])].filter((other) => other === box || isLike(other));
}

/**
 * Tokens that stand just before or after an input that has a border of its own.
 * @param {Element} input
 * @returns {Widget | null}
 */
function tokensBeside(input) {
  const isSearch = /search|filter/i.test(
    `${input.getAttribute("type")} ${input.ariaLabel} ${input.getAttribute("placeholder")}`,
  );
  // The chips beside a search box are its page's filters.
  if (!input.parentElement || !(suggestsTokens(input) || (offersList(input) && !isSearch))) return null;
  for (const box of [input.previousElementSibling, input.nextElementSibling]) {
    const texts =
      box && !box.matches(`label,${POPUPS}`) && !isFloating(box)
        ? likeSiblings(box).flatMap((each) => textsIn(each))
        : [];
    const found = texts.length ? tokensOf(input, input, texts) : null;
    if (found?.removers.length && found.removers.every(Boolean)) return found;
  }
  return null;
}

/**
 * @param {Element} field a text input, an editable box, or an element with the role of a combobox
 * @returns {Widget | null} Null where the field shows all that there is to it.
 */
export function choiceOf(field) {
  const isInput = field.role !== "combobox" || field.matches("input");
  const frame = isInput ? frameOf(field) : field;
  const isInFrame = (/** @type {Element} */ input) =>
    !isBacking(input) &&
    !ancestry(input)
      .slice(0, ancestry(input).indexOf(field))
      .some((box) => box !== input && isFloating(box));
  // The input in a combobox stands for it, unless that is the search box of its list.
  const inner = isInput ? undefined : shownIn(field, TEXT_INPUTS).find(isInFrame);
  if (inner) return choiceOf(inner);
  if (isInput && (isBacking(field) || (field.parentElement?.closest("[role=combobox]") && frame === field)))
    return null;
  if (isInput && frame === field) return tokensBeside(field);
  const all = valueTexts(field, frame);
  const texts = all.filter((text) => !isPrompt(text));
  const prompt = joinTexts(all.filter(isPrompt));
  const tokens = texts.length ? tokensOf(field, frame, texts) : null;
  const backing = tokens || offersList(field) || suggestsTokens(field) ? (backingOf(frame) ?? null) : null;
  if (backing instanceof HTMLSelectElement) {
    const chosen = [...backing.selectedOptions]
      .filter((option) => option.value)
      .map((option) => collapseWhitespace(option.label));
    const isCounted = backing.multiple && tokens?.values.length === chosen.length;
    // Some widgets write to it only as the form is sent.
    const values = backing.multiple
      ? chosen
      : chosen.filter((name) => joinTexts(texts).includes(name) || !texts.length);
    if (isCounted && tokens) return { ...tokens, backing };
    if (values.length || !texts.length)
      return newWidget(backing.multiple ? "tokens" : "choice", frame, { anchor: field, values, prompt, backing });
  }
  if (tokens) return { ...tokens, backing };
  if (backing && suggestsTokens(field) && !texts.length)
    return newWidget("tokens", frame, { anchor: field, prompt, backing });
  if (!(field instanceof HTMLInputElement) || !offersList(field)) return null;
  const own = field.getBoundingClientRect();
  const isMinimal = own.width < 24 || own.right < 0 || getComputedStyle(field).opacity === "0";
  // A text that stands apart from a visible input is a unit or a caption.
  const isOver = (/** @type {Text} */ text) => {
    const box = elementOf(text).getBoundingClientRect();
    return isMinimal || (box.left < own.right - 4 && box.right > own.left + 4 && box.bottom > own.top + 4);
  };
  if (!texts.every(isOver)) return null;
  const value = field.value || joinTexts(texts);
  return newWidget("choice", frame, { anchor: field, values: value ? [value] : [], prompt, backing });
}
