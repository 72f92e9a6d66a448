// The texts that are on one canvas now. They are filed by place, so that a stroke costs the same however many there are.

import { OwnMap, OwnSet, floor, max, min, push } from "./builtins.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const MAX_TEXTS = 50000;
/** The size of a cell of the index, in the canvas's pixels. */
const CELL_WIDTH = 64;
const CELL_HEIGHT = 16;
const CELLS_ACROSS = 4096;

/**
 * @param {Box} cover
 * @param {Box} box
 * @returns {number} The share of `box` that lies under `cover`.
 */
export function coverage(cover, box) {
  const width = min(cover.x + cover.width, box.x + box.width) - max(cover.x, box.x);
  const height = min(cover.y + cover.height, box.y + box.height) - max(cover.y, box.y);
  return width > 0 && height > 0 ? (width * height) / (box.width * box.height) : 0;
}

export class Drawing {
  /** Its text cannot be captured. */
  opaque = false;
  /** Texts past the limit were left out. */
  overflowed = false;
  /** @type {Map<DrawnText, Set<DrawnText>>} Each text, in the order of drawing, and its cell. */
  texts = new OwnMap();
  /** @type {Map<number, Set<DrawnText>>} A text is filed under the middle of its visible part. */
  cells = new OwnMap();
  /** @type {Box} */
  surface = { x: 0, y: 0, width: 0, height: 0 };

  clear() {
    this.overflowed = false;
    this.texts.clear();
    this.cells.clear();
  }

  /** @param {DrawnText} text */
  remove(text) {
    this.texts.get(text)?.delete(text);
    this.texts.delete(text);
  }

  /**
   * Visits at least the texts of which `area` covers more than half.
   * @param {Box} area
   * @param {(text: DrawnText) => void} visit
   */
  near({ x, y, width, height }, visit) {
    const left = floor(max(x, 0) / CELL_WIDTH);
    const top = floor(max(y, 0) / CELL_HEIGHT);
    const right = floor(min(x + width, this.surface.width) / CELL_WIDTH);
    const bottom = floor(min(y + height, this.surface.height) / CELL_HEIGHT);
    if (right < left || bottom < top) return;
    if ((right - left + 1) * (bottom - top + 1) > 4 * this.texts.size + 16)
      return this.texts.forEach((_, text) => visit(text));
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) this.cells.get(row * CELLS_ACROSS + column)?.forEach(visit);
    }
  }

  /** @param {DrawnText} drawn */
  add(drawn) {
    const { surface } = this;
    if (!(coverage(surface, drawn) > 0)) return;
    // Text drawn in the same place, such as an outline, a shadow or an updated number, replaces the old entry.
    this.near(drawn, (old) => coverage(drawn, old) >= 0.5 && coverage(old, drawn) >= 0.5 && this.remove(old));
    this.overflowed ||= this.texts.size >= MAX_TEXTS;
    if (this.texts.size >= MAX_TEXTS) return;
    const x = (max(drawn.x, 0) + min(drawn.x + drawn.width, surface.width)) / 2;
    const y = (max(drawn.y, 0) + min(drawn.y + drawn.height, surface.height)) / 2;
    const key = floor(y / CELL_HEIGHT) * CELLS_ACROSS + floor(x / CELL_WIDTH);
    let cell = this.cells.get(key);
    if (!cell) this.cells.set(key, (cell = new OwnSet()));
    this.texts.set(drawn, cell.add(drawn));
  }

  /**
   * @param {Box} cover
   * @param {() => boolean} [hides] whether the paint is solid; asked only if it matters
   */
  erase(cover, hides = () => true) {
    if (coverage(cover, this.surface) >= 1) return void (hides() && this.clear());
    this.near(
      cover,
      (text) => coverage(cover, text) >= 0.6 * coverage(this.surface, text) && hides() && this.remove(text),
    );
  }

  /** @returns {Canvas} */
  describe() {
    /** @type {DrawnText[]} */
    const texts = [];
    this.texts.forEach((_, text) => push(texts, text));
    if (this.overflowed) {
      push(texts, {
        ...texts[0],
        y: this.surface.height,
        text: `… only this canvas's first ${MAX_TEXTS} texts were read`,
      });
    }
    return { opaque: this.opaque, texts };
  }
}
