// Collects, during a scan, the boxes that may be tables or regions, and afterwards records what they are.

import { CONTROLS, contentNodes } from "../record/dom.js";
import { MAX_TESTED_BOXES, blockingOverlay, isFloatingWindow, pageFurniture } from "./regions.js";
import { drawnTables, mayHoldHeaders } from "./tables.js";

/** @import { StyleSummary } from "./facts.js" */
/** @import { Traversal } from "./traversal.js" */

export class StructureFinder {
  constructor() {
    /** @type {Element[]} */
    this.headerRows = [];
    /** @type {Element[]} */
    this.lifted = [];
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {StyleSummary} computed
   */
  visit(element, style, { display, visibility }) {
    if (
      visibility !== "visible" ||
      display === "inline" ||
      display === "table-cell" ||
      !(element instanceof HTMLElement)
    )
      return;
    if (mayHoldHeaders(element, display)) this.headerRows.push(element);
    // Positioning makes a block of any box.
    if (/^(block|flex|grid|table|flow-root)$/.test(display) && /^(fixed|absolute)$/.test(style.position))
      this.lifted.push(element);
  }

  /** @param {Traversal} traversal */
  addFacts(traversal) {
    let table = 0;
    for (const rows of drawnTables(this.headerRows)) {
      for (const [row, cells] of rows.entries()) {
        for (const [element, column] of cells) {
          // The tree lacks most inline boxes.
          const holds = element.localName === "div" ? {} : { holds: contentNodes(element) };
          traversal.add(element, { cell: [table, row, column], ...holds });
        }
      }
      table++;
    }
    const mark = (/** @type {Element} */ element, /** @type {Region} */ region) =>
      traversal.add(element, { region, holds: traversal.facts.get(element)?.holds ?? contentNodes(element) });
    const isControl = (/** @type {Element} */ element) =>
      element.matches(CONTROLS) || Boolean(traversal.facts.get(element)?.clickable);
    for (const [element, region] of pageFurniture(isControl)) mark(element, region);
    for (const box of this.lifted.slice(-MAX_TESTED_BOXES))
      if (!traversal.unseen.has(box) && isFloatingWindow(box)) mark(box, "window");
    const overlay = blockingOverlay(
      this.lifted.filter((box) => box !== document.body && box !== document.documentElement),
      traversal.unseen,
    );
    for (const box of overlay?.above ?? []) mark(box, "above_modal");
    if (overlay) mark(overlay.dialog, "modal");
  }
}
