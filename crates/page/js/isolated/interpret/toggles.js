// Recognizes switches, checkboxes, radio buttons and stars that are only drawn, and whether they are on.

import { CONTROLS } from "../record/dom.js";
import { classWords, hasOutline, isPaintedAtAll, isRounded, partsOf, pseudosOf, readColor, statedOn } from "./looks.js";
import {
  CHECKBOX_WORDS,
  EMPTY_BOXES,
  MENU_ITEM_WORDS,
  OPTION_WORDS,
  RADIO_WORDS,
  SWITCH_TEXTS,
  SWITCH_WORDS,
  TICKED_BOXES,
  TICKS,
} from "./vocabulary.js";

const MAX_TOGGLE_PARTS = 10;
const TRACK = { minHeight: 10, maxHeight: 44, minRatio: 1.35, maxRatio: 3.2 };
const BOX = { min: 10, max: 30 };
/** A knob nearer to the middle of its track than this share of the track's width is at neither end. */
const KNOB_OFFSET = 0.08;

/**
 * @param {Element} element a control with no role that takes a state
 * @param {string} text its own
 * @returns {ElementFacts | null}
 */
export function toggleFacts(element, text) {
  if (EMPTY_BOXES.test(text) || TICKED_BOXES.test(text)) return { looks_like: "checkbox", on: !EMPTY_BOXES.test(text) };
  const parts = partsOf(element, MAX_TOGGLE_PARTS);
  if (parts.length === MAX_TOGGLE_PARTS || parts.some((part) => part !== element && part.matches(CONTROLS)))
    return null;
  const words = classWords(element);
  for (const part of parts) {
    if (part instanceof SVGElement || (part.textContent?.length ?? 0) > 200) continue;
    const own = part === element ? text : (part.textContent?.trim() ?? "");
    if (!SWITCH_TEXTS.test(own) && !TICKS.test(own)) continue;
    const box = part.getBoundingClientRect();
    const around = [...new Set([part, element])];
    const said = `${words} ${classWords(part)}`;
    const found = switchFacts(part, box, said, around) ?? boxFacts(part, box, said, around, own);
    // A box in a row that has more to it belongs to a control of its own, or is a picture.
    if (found && (part === element || isLabelledToggle(element, text, words))) return found;
  }
  return null;
}

/**
 * Whether a clickable is no more than a toggle with its label.
 * @param {Element} element
 * @param {string} text
 * @param {string} words
 */
function isLabelledToggle(element, text, words) {
  if (
    !text ||
    element.localName === "label" ||
    [SWITCH_WORDS, CHECKBOX_WORDS, RADIO_WORDS].some((kind) => kind.test(words))
  )
    return true;
  return (
    element.childElementCount <= 2 &&
    !/^(tr|td)$/.test(element.localName) &&
    !OPTION_WORDS.test(words) &&
    !MENU_ITEM_WORDS.test(words)
  );
}

/**
 * @param {Element} track
 * @param {DOMRect} box
 * @param {string} words
 * @param {Element[]} around
 * @returns {ElementFacts | null}
 */
function switchFacts(track, box, words, around) {
  const ratio = box.width / box.height;
  if (!(
    box.height >= TRACK.minHeight &&
    box.height <= TRACK.maxHeight &&
    ratio >= TRACK.minRatio &&
    ratio <= TRACK.maxRatio
  ))
    return null;
  const style = getComputedStyle(track);
  const isNamed = SWITCH_WORDS.test(words);
  const inner = partsOf(track, MAX_TOGGLE_PARTS);
  const isPill = isRounded(style, box.height) && (readColor(style.backgroundColor).painted || hasOutline(style));
  if (!isNamed && !isPill) return null;
  const offset = knobOffset(inner, box);
  const stated = statedOn([...around, ...inner]);
  if (offset === undefined) {
    const isBare =
      isNamed &&
      isPill &&
      !track.querySelector("svg,img,i") &&
      !pseudosOf(track).some(({ content }) => content !== '""');
    return isBare ? { looks_like: "switch", on: stated } : null;
  }
  const side = Math.abs(offset) < KNOB_OFFSET ? undefined : offset > 0 === (style.direction === "ltr");
  if (side === undefined && !isNamed) return null;
  const isMoving = track.getAnimations({ subtree: true }).some(({ playState }) => playState === "running");
  if (isMoving) return { looks_like: "switch", on: stated };
  const isContradicted = stated !== undefined && side !== undefined && stated !== side;
  if (isContradicted) return { looks_like: "switch", marks: [offset > 0 ? "knob-right" : "knob-left"] };
  return { looks_like: "switch", on: side ?? stated };
}

/**
 * @param {Element[]} parts of a track
 * @param {DOMRect} track
 * @returns {number | undefined} How far right of the track's middle its knob is, as a share of the track's width.
 */
function knobOffset(parts, track) {
  const isKnob = (
    /** @type {CSSStyleDeclaration} */ style,
    /** @type {number} */ width,
    /** @type {number} */ height,
  ) =>
    height >= track.height * 0.45 &&
    height <= track.height * 1.6 &&
    Math.abs(width - height) <= height * 0.3 &&
    width < track.width * 0.75 &&
    readColor(style.backgroundColor).painted &&
    style.getPropertyValue("mask-image") === "none";
  const share = (/** @type {number} */ middle) => (middle - track.left) / track.width - 0.5;
  for (const part of parts) {
    const box = part.getBoundingClientRect();
    const style = getComputedStyle(part);
    if (part !== parts[0] && isKnob(style, box.width, box.height)) return share(box.left + box.width / 2);
    for (const pseudo of pseudosOf(part)) {
      const width = parseFloat(pseudo.width);
      if (!isKnob(pseudo, width, parseFloat(pseudo.height))) continue;
      // A pseudo-element has no box to ask for. Its place is certain only at the start of its parent's.
      const isPlaced =
        pseudo.position === "absolute"
          ? style.position !== "static"
          : /^(normal|flex-start|start)$/.test(style.justifyContent) && pseudo.cssFloat === "none";
      if (!isPlaced) return 0;
      const translated = (parseFloat(pseudo.translate) || 0) * (/^\S+%/.test(pseudo.translate) ? width / 100 : 1);
      const shift =
        new DOMMatrix(pseudo.transform).e +
        translated +
        (parseFloat(pseudo.left) || 0) +
        (parseFloat(pseudo.marginLeft) || 0);
      return share(box.left + part.clientLeft + shift + width / 2);
    }
  }
  return undefined;
}

/**
 * @param {Element} part
 * @param {DOMRect} box
 * @param {string} words
 * @param {Element[]} around
 * @param {string} text
 * @returns {ElementFacts | null}
 */
function boxFacts(part, box, words, around, text) {
  if (
    box.height < BOX.min ||
    box.height > BOX.max ||
    Math.abs(box.width - box.height) > 3 ||
    (text && !TICKS.test(text))
  )
    return null;
  const style = getComputedStyle(part);
  const background = readColor(style.backgroundColor);
  if (!hasOutline(style) && !background.painted) return null;
  const isRound = isRounded(style, box.height);
  const isRadio = RADIO_WORDS.test(words);
  const isNamed = isRadio || CHECKBOX_WORDS.test(words);
  const inner = partsOf(part, MAX_TOGGLE_PARTS).slice(1);
  const shown = inner.filter(isPaintedAtAll);
  const pseudos = pseudosOf(part).filter(
    (pseudo) =>
      pseudo.content !== '""' || readColor(pseudo.backgroundColor).painted || parseFloat(pseudo.borderBottomWidth) > 0,
  );
  const isInked = (/** @type {Element} */ each) =>
    readColor(getComputedStyle(each).color).painted && getComputedStyle(each).color !== style.backgroundColor;
  const lettered = text ? (inner.find((each) => each.textContent?.trim()) ?? part) : null;
  const hasTick =
    (lettered !== null && isPaintedAtAll(lettered) && isInked(lettered)) ||
    shown.some((each) => isTickIcon(each) && isInked(each)) ||
    pseudos.some(
      (pseudo) =>
        TICKS.test(pseudo.content.slice(1, -1)) &&
        readColor(pseudo.color).painted &&
        pseudo.color !== style.backgroundColor,
    );
  const isEmpty = !hasTick && !shown.length && !pseudos.length && style.backgroundImage === "none";
  const isBlank = isEmpty && hasOutline(style) && background.pale;
  // An unnamed box may be a colour sample, a dot or an icon button.
  const isFilled = background.vivid && !readColor(style.color).vivid;
  const isButton =
    part.localName === "button" &&
    !isFilled &&
    (hasTick || inner.some((each) => each.localName === "svg" && !isTickIcon(each)));
  if (!isNamed && (isRound || isButton || !(isBlank || hasTick) || /background/.test(part.getAttribute("style") ?? "")))
    return null;
  const stated = statedOn([...around, ...inner]);
  const seen =
    hasTick || (isRadio && !isEmpty && shown.every((each) => readColor(getComputedStyle(each).backgroundColor).painted))
      ? true
      : isEmpty && !background.vivid
        ? false
        : undefined;
  const looks_like = isRadio ? "radio" : "checkbox";
  if (/\b(indeterminate|mixed|partial)\b/.test(words)) return { looks_like, marks: ["mixed"] };
  // A radio button may be marked by its border alone, so an empty box does not contradict a word.
  if (stated !== undefined && !(seen && !stated)) return { looks_like, on: stated };
  if (stated === undefined && seen !== undefined) return { looks_like, on: seen };
  return { looks_like, marks: background.vivid ? ["filled"] : [] };
}

/** @param {Element} icon */
function isTickIcon(icon) {
  if (
    /\b(check|tick|checkmark)\b/.test(`${classWords(icon)} ${icon.getAttribute("data-icon")}`) &&
    /^(svg|i)$/.test(icon.localName)
  )
    return true;
  const shape = icon instanceof SVGSVGElement && icon.childElementCount === 1 ? icon.firstElementChild : null;
  if (!(shape instanceof SVGGeometryElement) || !shape.getTotalLength()) return false;
  // A short stroke down and a long one up, drawn from either end.
  const along = (/** @type {number} */ share) => shape.getPointAtLength(shape.getTotalLength() * share);
  const [left, corner, right] =
    along(0).x < along(1).x ? [along(0), along(1 / 3), along(1)] : [along(1), along(2 / 3), along(0)];
  return left.x < corner.x && corner.x < right.x && right.y < left.y - 1 && left.y < corner.y;
}
