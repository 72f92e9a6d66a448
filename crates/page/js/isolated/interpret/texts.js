// Compares neighbouring texts: those that touch in the tree and are painted apart, and those that say the same.

import { CONTROLS, LIVE, childrenOf, flatSubtree, isShown, parentOf } from "../record/dom.js";

/** A narrower gap, in pixels, is only kerning or a border. */
const MIN_GAP = 2.5;
/** Joining these would make another word or number. */
const JOINABLE = /^[\p{L}\p{N}\p{Sc}%][\p{L}\p{N}\p{Sc}+−-]$/u;
/** A longer text is not a twin for screen readers. */
export const MAX_TWIN_CHARS = 300;

/** Follows the texts of a traversal, in order, and finds the gaps between them that the tree does not show. */
export class GapFinder {
  /** @type {Text | null} The last text, unless the tree has something that parts it from the next. */
  last = null;
  /** Whether a box that the tree may lack has begun or ended since. */
  boxed = false;
  spaced = false;
  /** Whether the tree may lack that space. */
  spaceLost = false;
  range = new Range();

  /**
   * Notes the start or the end of an element.
   * @param {Element} element
   * @param {string} display
   */
  cross(element, display) {
    if ((display === "inline" || display === "contents") && element.localName !== "br") return;
    if (this.last && !display.startsWith("table") && /^(presentation|none)$/.test(element.role ?? ""))
      this.boxed = true;
    else this.last = null;
  }

  isAfterSpace() {
    return this.spaced || /\s$/.test(this.last?.data ?? "");
  }

  /**
   * @param {Text} text
   * @returns {Gap | null} The gap before it.
   */
  next(text) {
    const { data } = text;
    const start = data.search(/\S/);
    if (start < 0) {
      if (data && this.last && !this.spaceLost) this.spaceLost = isBesideUnrendered(text);
      this.spaced ||= data !== "";
      return null;
    }
    const { last, boxed, spaced, spaceLost } = this;
    [this.last, this.boxed, this.spaced, this.spaceLost] = [text, false, false, false];
    if (last && spaceLost && !boxed && start === 0 && /\S$/.test(last.data)) return "space";
    // White space at the edge of a box is not rendered, and so it is not in the tree.
    if (!last || !(boxed || (!spaced && JOINABLE.test(last.data.slice(-1) + data[0])))) return null;
    const [before, after] = [this.characterBox(last, last.data.trimEnd().length - 1), this.characterBox(text, start)];
    if (!before.height || !after.height) return null;
    const height = Math.min(before.height, after.height);
    // Inline text may wrap anywhere, even within a word.
    if (Math.min(before.bottom, after.bottom) - Math.max(before.top, after.top) < height / 4)
      return boxed ? "line" : null;
    const width = Math.max(after.left - before.right, before.left - after.right);
    return width > height && boxed ? "wide" : width >= (boxed ? height / 8 : MIN_GAP) ? "space" : null;
  }

  /**
   * @param {Text} text
   * @param {number} offset
   */
  characterBox(text, offset) {
    this.range.setStart(text, offset);
    this.range.setEnd(text, offset + 1);
    const box = this.range.getBoundingClientRect();
    // A range that stays in the page is updated at each of its mutations.
    this.range.setStart(document, 0);
    this.range.collapse(true);
    return box;
  }
}

/**
 * Chrome leaves a space that is a text of its own out of the tree when its neighbour has no box. Frameworks put comments
 * and empty texts around each part of a template.
 * @param {Text} space
 */
function isBesideUnrendered(space) {
  return /** @type {const} */ (["previousSibling", "nextSibling"]).some((side) => {
    const other = space[side] ?? space.parentNode?.[side];
    if (!other) return false;
    return other instanceof Element ? !other.checkVisibility() : !(other instanceof Text && other.data.trim());
  });
}

/**
 * @param {string} text
 * @returns {string[]} Its words and numbers, in lower case.
 */
export function wordsOf(text) {
  return text.toLowerCase().match(/\p{N}+(?:[.,:]\p{N}+)*|[\p{L}\p{M}]+/gu) ?? [];
}

/**
 * Of a text for screen readers and a visible one beside it that says the same, picks the one to leave out.
 * @param {Element} spoken
 * @param {Set<Node>} allSpoken
 * @returns {Text[]}
 */
export function twinTexts(spoken, allSpoken) {
  const parent = parentOf(spoken);
  const hidden = spoken.textContent ?? "";
  const isPlain =
    !spoken.matches(`${CONTROLS},${LIVE},label,legend,caption,h1,h2,h3,h4,h5,h6`) && !spoken.querySelector(CONTROLS);
  if (!parent || !isPlain || hidden.length > MAX_TWIN_CHARS || parent.childNodes.length > 50) return [];
  const said = wordsOf(hidden);
  if (!said.length) return [];
  const siblings = childrenOf(parent).filter(
    (node) => node === spoken || (!allSpoken.has(node) && exposedTexts(node, 1).length),
  );
  const at = siblings.indexOf(spoken);
  const [earlier, later] = [siblings.slice(0, at), siblings.slice(at + 1)];
  for (const nodes of [earlier.slice(-1), later.slice(0, 1), earlier, later]) {
    if (nodes.some((node) => node instanceof Element && (node.matches(CONTROLS) || node.querySelector(CONTROLS))))
      continue;
    const texts = nodes.flatMap((node) => exposedTexts(node, 12));
    const visible = texts.map((text) => text.data).join("");
    const shown = wordsOf(visible);
    if (!shown.length || visible.length > MAX_TWIN_CHARS) continue;
    const [whole, part] = [` ${said.join(" ")} `, ` ${shown.join(" ")} `];
    const follows = earlier.includes(/** @type {Node} */ (nodes[0]));
    // `5` and then `out of 5` are one sentence.
    const isRepeated = /^ \d+ $/.test(part)
      ? whole.startsWith(part) || (!follows && whole.endsWith(part))
      : whole.includes(part);
    // A price may be painted with raised cents, and no decimal point.
    const digits = (/** @type {string} */ text) => text.replace(/\P{N}/gu, "");
    const isRespelled =
      texts.length > 1 && digits(visible).length > 2 && whole.replace(/[ .,:]/g, "") === part.replace(/[ .,:]/g, "");
    if (!isRepeated && !isRespelled) continue;
    const saysMore = !isRepeated || digits(hidden) !== digits(visible) || said.length > shown.length + 2;
    return saysMore ? texts : exposedTexts(spoken, Infinity);
  }
  return [];
}

/**
 * @param {Node} root
 * @param {number} limit
 * @returns {Text[]} Its first text nodes that are in the tree and not blank.
 */
export function exposedTexts(root, limit) {
  const texts = [];
  for (const node of flatSubtree(root, (element) => element.ariaHidden !== "true" && isShown(element))) {
    if (node instanceof Text && node.data.trim() && texts.push(node) >= limit) break;
  }
  return texts;
}
