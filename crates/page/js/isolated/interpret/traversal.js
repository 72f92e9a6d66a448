// Walks the rendered page once, and runs the passes that turn what it records into facts. It changes nothing, and
// keeps nothing for the next walk.

import { scrollOffsets } from "../record/boxes.js";
import { CONTROLS, ancestry, childrenOf, contentNodes, shadowOf } from "../record/dom.js";
import { isTransparentStandIn, pageSight, sightOf } from "./clipping.js";
import { EditorFinder } from "./editors.js";
import { NATIVE_CONTROL, factsOf } from "./facts.js";
import { Painter } from "./painted.js";
import { Surroundings } from "./seen.js";
import { StructureFinder } from "./structure.js";
import { isAvatar, isGlyph } from "./hints.js";
import { GapFinder, twinTexts } from "./texts.js";

/** @import { Sight } from "./clipping.js" */
/** @import { Earlier, StyleSummary } from "./facts.js" */
/** @import { Editor } from "./editors.js" */
/** @import { HiddenPart } from "./painted.js" */

/**
 * What the caller does at each step, such as noting what has changed.
 * @typedef {object} Visitor
 * @property {(element: Element, sight: Sight) => {lastText: Text | null, lastExposed: Node | null} | undefined} skip
 * @property {(element: Element, style: CSSStyleDeclaration, display: string) => void} prepare
 * @property {(element: Element, style: CSSStyleDeclaration, computed: StyleSummary) => void} enter
 * @property {(element: Element, outer: Sight, traversal: Traversal) => void} leave
 * @property {(root: Document | ShadowRoot, editors: Editor[]) => void} enterRoot
 */

export class Traversal {
  /** @param {Visitor} visitor */
  constructor(visitor) {
    this.visitor = visitor;
    /** @type {Map<Node, ElementFacts>} */
    this.facts = new Map();
    /** @type {Element[]} */
    this.frames = [];
    /** @type {Text | null} */
    this.lastText = null;
    /** @type {Node | null} The last text or control that is in the tree. */
    this.lastExposed = null;
    /** @type {[Element, string][]} The boxes that hide their overflow, and how far they are scrolled. */
    this.offsets = [];
    /** @type {Earlier} */
    this.earlier = { hiddenColumns: new Map(), claimedPanels: new Set() };
    this.gaps = new GapFinder();
    this.structure = new StructureFinder();
    this.editors = new EditorFinder();
    this.surroundings = new Surroundings(this.facts);
    /** @type {HiddenPart[]} */
    this.hiddenParts = [];
    /** @type {Set<Element>} Clipped or transparent. */
    this.unseen = new Set();
    /** @type {Set<Element>} The outermost elements that are only for screen readers. */
    this.spoken = new Set();
  }

  run() {
    this.visitor.enterRoot(document, this.editors.search(document));
    const style = { display: "block", visibility: "visible", cursor: "auto", opacity: "1", whiteSpace: "normal" };
    const outermost = {
      ...style,
      withdrawn: false,
      faded: false,
      ariaHidden: false,
      sight: pageSight(),
      control: false,
      place: null,
    };
    /** @type {[Node, StyleSummary, string?][]} A node and its parent's style; with its own display, the end of an element. */
    const stack = document.documentElement ? [[document.documentElement, outermost]] : [];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const [node, outer, ended] = next;
      if (node instanceof Text) this.visitText(node, outer);
      if (!(node instanceof Element)) continue;
      if (ended) {
        this.gaps.cross(node, ended);
        this.visitor.leave(node, outer.sight, this);
        continue;
      }
      const computed = this.visit(node, outer);
      if (!computed) continue;
      if (computed.display !== "inline") stack.push([node, outer, computed.display]);
      for (const child of this.rendered(node).reverse()) stack.push([child, computed]);
    }
    for (const element of this.spoken) {
      for (const text of twinTexts(element, this.spoken)) this.add(text, { twin: true });
      for (const text of element.childNodes)
        if (text instanceof Text && text.data.trim()) this.add(text, { spoken: true });
    }
    this.structure.addFacts(this);
    this.surroundings.finish();
    this.editors.addFacts(this);
    this.addPainted();
    return this;
  }

  /**
   * @param {Node} node
   * @param {ElementFacts} facts
   */
  add(node, facts) {
    this.facts.set(node, { ...this.facts.get(node), ...facts });
  }

  /**
   * @param {Text} text
   * @param {StyleSummary} outer
   */
  visitText(text, outer) {
    const hasWords = /\S/.test(text.data);
    if (hasWords) this.lastText = text;
    if (outer.visibility !== "visible") return;
    if (hasWords && !outer.ariaHidden) this.lastExposed = text;
    if (hasWords) this.surroundings.addText(text, outer.place);
    const gap = this.gaps.next(text);
    if (gap) this.add(text, { gap });
    if (isGlyph(text)) this.add(text, { glyph: true });
    if (isAvatar(text)) this.add(text, { avatar: true });
  }

  addPainted() {
    const painter = new Painter(this.unseen, this.spoken);
    for (const part of this.hiddenParts) {
      const painted = painter.describe(part);
      if (!painted) continue;
      this.add(part.root, { painted });
      for (const { node } of painted.nodes) delete (node && this.facts.get(node))?.withdrawn;
    }
  }

  /** @param {Element} element */
  rendered(element) {
    const root = shadowOf(element);
    if (root) this.visitor.enterRoot(root, this.editors.search(root));
    if (element instanceof HTMLSelectElement) {
      for (const option of element.options) if (option.matches(":disabled")) this.add(option, { disabled: true });
      return [];
    }
    if (element instanceof HTMLDetailsElement && !element.open) return [...element.querySelectorAll(":scope>summary")];
    return childrenOf(element);
  }

  /**
   * @param {Element} element
   * @param {StyleSummary} outer
   * @returns {StyleSummary | null} Null when nothing below it is to be visited.
   */
  visit(element, outer) {
    const skipped = this.visitor.skip(element, outer.sight);
    if (skipped) {
      [this.lastText, this.lastExposed, this.gaps.last] = [skipped.lastText, skipped.lastExposed, null];
      return null;
    }
    const style = getComputedStyle(element);
    // An element that its parent does not draw, such as a video's fallback, has no style at all.
    const display = style.display || "none";
    const isDrawing = display !== "none" && this.editors.drawing.has(element);
    if (isDrawing) this.facts.set(element, { drawing: true });
    else this.visitor.prepare(element, style, display);
    if (isDrawing || display === "none") return null;
    const isAriaHidden = element.ariaHidden === "true";
    // `aria-hidden` on an icon or a chart marks decoration. On controls, it means that a pop-up has disabled them.
    const holdsControls = () => Boolean(element.querySelector(CONTROLS) ?? shadowOf(element)?.querySelector(CONTROLS));
    const withdrawn = outer.withdrawn || ((isAriaHidden || element.hasAttribute("inert")) && holdsControls());
    const { visibility, cursor, opacity, whiteSpace } = style;
    // Chrome disregards `aria-hidden` on the whole page.
    const ariaHidden =
      outer.ariaHidden || (isAriaHidden && element !== document.body && element !== document.documentElement);
    const sight = sightOf(element, style, display, outer.sight);
    /** @type {StyleSummary} */
    const computed = {
      display,
      visibility,
      cursor,
      opacity,
      whiteSpace,
      withdrawn,
      faded: outer.faded,
      ariaHidden,
      sight,
      control: false,
      place: null,
    };
    this.visitor.enter(element, style, computed);
    const facts = factsOf(element, style, computed, outer, this.earlier);
    this.noteSight(element, facts, computed, outer);
    this.structure.visit(element, style, computed);
    computed.place = this.surroundings.enter(element, facts, computed, outer.place);
    if (ariaHidden && !outer.ariaHidden)
      this.hiddenParts.push({ root: element, after: this.lastExposed, spaced: this.gaps.isAfterSpace() });
    if (!ariaHidden && visibility === "visible" && NATIVE_CONTROL.test(element.localName)) this.lastExposed = element;
    this.gaps.cross(element, display);
    if (withdrawn && (facts.clickable || !outer.withdrawn)) facts.withdrawn = true;
    if (!withdrawn && (facts.canvas || (facts.clickable && facts.holds?.length === 0))) {
      facts.near = [this.lastText ?? [], ancestry(element).slice(1, 6)].flat();
    }
    if (Object.values(facts).some((fact) => fact !== undefined)) this.facts.set(element, facts);
    if (/^(iframe|frame|object|embed)$/.test(element.localName) && computed.visibility === "visible")
      this.frames.push(element);
    return computed;
  }

  /**
   * Records where content stops or starts being seen.
   * @param {Element} element
   * @param {ElementFacts} facts
   * @param {StyleSummary} computed
   * @param {StyleSummary} outer
   */
  noteSight(element, facts, computed, outer) {
    const { sight } = computed;
    const standsIn = facts.transparent && isTransparentStandIn(element, sight);
    if (standsIn) delete facts.transparent;
    if (standsIn || (sight.spoken && !outer.sight.spoken)) {
      this.spoken.add(element);
      // It is positioned only to hide it, and belongs to the sentence around it.
      if (element.localName === "span" && !/flex|grid/.test(outer.display)) facts.display = "inline_block";
    }
    computed.faded ||= Boolean(facts.transparent);
    if (computed.faded || sight.clipped) this.unseen.add(element);
    if (sight.reach.clipper === element && element.firstElementChild)
      this.offsets.push([element, scrollOffsets(element)]);
    if (sight.clipped === outer.sight.clipped) return;
    facts.clipped = sight.clipped;
    facts.holds ??= contentNodes(element);
    if (!computed.display.startsWith("inline")) facts.display ??= "block";
  }
}
