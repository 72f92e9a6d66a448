// Scans the rendered page. A scan collects the facts for a view and fingerprints each element, so that the next
// one can tell exactly where the tree may have changed. A MutationObserver alone would miss values, focus, hover styles,
// edits to style sheets and popovers; all of those show in an element's computed style or its live state.

/** With fewer elements, the whole tree is read as quickly as a part of it, so no fingerprints are kept. */
const LARGE_PAGE = 400;
const MAX_REGIONS = 24;
/** A change to or inside one of these can affect accessibility nodes anywhere in the document. */
const NON_LOCAL = "dialog,[popover],[aria-modal],[aria-owns],[aria-activedescendant],label[for],map,base";

/** @type {WeakMap<Element, string>} */
const fingerprints = new WeakMap();
/** @type {WeakSet<Element>} Elements that were invisible when last checked. */
const invisible = new WeakSet();
/** @type {WeakMap<Element, Animation>} */
const revealed = new WeakMap();
/** @type {Set<Element> | null} Where the tree may have changed since the last scan; null for anywhere. */
let dirty = null;
let lastDocumentState = "";
let lastTraversal = { fingerprinting: false, generated: false };
/** @type {Element | null} */
let lastFocus = null;
/** @type {Set<Element>} */
let lastReferenced = new Set();
/** @type {[Element, string][]} The elements that have a live state, and what it was. */
let lastStates = [];
/** @type {[Element, string][]} The boxes that hide their overflow, and how far they were scrolled. */
let lastOffsets = [];
/** @type {Map<Element, Editor>} By outermost element. An editor's text can change where no line is drawn. */
let scannedEditors = new Map();
let scans = 0;

/** @param {Element | null} element */
function markDirty(element) {
  if (!element || (dirty?.add(element).size ?? 0) > 500) markAllDirty();
}

function markAllDirty() {
  dirty = null;
}

/**
 * Chrome leaves what `content-visibility: auto` skips out of the tree. An animation overrides the property without
 * any change to the DOM.
 * @param {Element} element
 */
function reveal(element) {
  revealed.set(element, element.animate({ contentVisibility: ["visible", "visible"] }, { fill: "forwards" }));
}

/**
 * @param {Element} element
 * @returns {string} The state that no attribute reflects, and that a MutationObserver therefore misses.
 */
function liveState(element) {
  if (scannedEditors.has(element)) return askEditor(/** @type {Editor} */ (scannedEditors.get(element)))?.text ?? "";
  if (element instanceof HTMLInputElement) {
    const { value, checked, indeterminate, validity } = element;
    return `${value}|${checked}|${indeterminate}|${validity.valid}|${validity.badInput}|${isUserInvalid(element)}`;
  }
  if (element instanceof HTMLTextAreaElement) return `${element.value}|${element.validity.valid}|${isUserInvalid(element)}`;
  if (element instanceof HTMLSelectElement) {
    const open = CSS.supports("selector(:open)") && element.matches(":open");
    return `${[...element.selectedOptions].map((option) => option.index)}|${element.validity.valid}|${open}|${isUserInvalid(element)}`;
  }
  if (element instanceof HTMLMediaElement) {
    return `${element.currentTime}|${element.paused}|${element.muted}|${element.volume}|${element.readyState}`;
  }
  if (element instanceof HTMLCanvasElement) return JSON.stringify(askMainWorld("drawing", element));
  return element instanceof HTMLImageElement ? `${element.complete}|${element.naturalWidth}` : "";
}

/**
 * The text of a canvas or an editor is only in the facts, so it does not invalidate the tree.
 * @param {Element} element
 */
function hasStateInTree(element) {
  return !(element instanceof HTMLCanvasElement || scannedEditors.has(element));
}

/**
 * Asking each element for its pseudo-elements is slow, so it is done only where a rule might give it some.
 * @param {Document | ShadowRoot} root
 */
function hasGeneratedContent(root) {
  /** @type {(rule: any) => boolean} */
  const generates = (rule) =>
    /:(before|after|marker)/.test(rule.selectorText ?? "") || [...((rule.styleSheet ?? rule).cssRules ?? [])].some(generates);
  try {
    return [...root.styleSheets, ...root.adoptedStyleSheets].some(generates);
  } catch {
    return true; // A sheet from another origin cannot be read.
  }
}

/**
 * @param {Element} element
 * @param {string} display
 */
function generatedContent(element, display) {
  const pseudos = display === "list-item" ? ["::before", "::after", "::marker"] : ["::before", "::after"];
  const contents = pseudos.map((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    const { content } = style;
    return content === "none" ? "" : content + style.display + style.visibility + style.textTransform;
  });
  return contents.join("|");
}

/** One traversal of the document, and what it collects. */
class Traversal {
  /** @param {boolean} fingerprinting */
  constructor(fingerprinting) {
    this.fingerprinting = fingerprinting;
    this.generated = fingerprinting && hasGeneratedContent(document);
    /** @type {Map<Node, ElementFacts>} */
    this.facts = new Map();
    /** @type {Element[]} */
    this.frames = [];
    /** @type {(Document | ShadowRoot)[]} */
    this.roots = [document];
    /** @type {Text | null} */
    this.lastText = null;
    this.counters = false;
    this.hasRevealed = false;
    /** @type {[Element, string][]} */
    this.states = [];
    /** @type {[Element, string][]} */
    this.offsets = [];
    this.gaps = new GapFinder();
    this.structure = new StructureFinder();
    this.editors = new EditorFinder();
    this.surroundings = new Surroundings(this.facts);
    /** @type {Node | null} The last text or control that is in the tree. */
    this.lastExposed = null;
    /** @type {HiddenPart[]} */
    this.hiddenParts = [];
    /** @type {Set<Element>} Clipped or transparent. */
    this.unseen = new Set();
    /** @type {Set<Element>} The outermost elements that are only for screen readers. */
    this.spoken = new Set();
  }

  run() {
    scannedEditors = new Map();
    this.searchEditors(document);
    const style = { display: "block", visibility: "visible", cursor: "auto", opacity: "1", whiteSpace: "normal" };
    const outermost = { ...style, withdrawn: false, faded: false, ariaHidden: false, sight: pageSight(), control: false, place: null };
    /** @type {[Node, StyleSummary, "end"?][]} A node and its parent's style, or the end of an element and its own. */
    const stack = document.documentElement ? [[document.documentElement, outermost]] : [];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const [node, outer, end] = next;
      if (node instanceof Text) this.visitText(node, outer);
      if (!(node instanceof Element)) continue;
      if (end) this.gaps.cross(node, outer.display);
      const computed = !end && this.visit(node, outer);
      if (!computed) continue;
      if (computed.display !== "inline") stack.push([node, computed, "end"]);
      for (const child of this.rendered(node).reverse()) stack.push([child, computed]);
    }
    for (const element of this.spoken) for (const text of twinTexts(element, this.spoken)) this.add(text, { twin: true });
    this.structure.addFacts(this);
    this.surroundings.finish();
    this.editors.addFacts(this);
    this.addPainted();
    return this;
  }

  /** @param {Document | ShadowRoot} root */
  searchEditors(root) {
    for (const editor of this.editors.search(root)) scannedEditors.set(editor.root, editor);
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
    if (root) {
      observe(root);
      this.roots.push(root);
      this.searchEditors(root);
      this.generated ||= this.fingerprinting && hasGeneratedContent(root);
    }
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
   * @returns {StyleSummary | null} Null when nothing below it is rendered.
   */
  visit(element, outer) {
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none") {
      invisible.add(element);
      this.fingerprint(element, display);
      return null;
    }
    if (this.editors.drawing.has(element)) {
      this.facts.set(element, { drawing: true });
      return null;
    }
    let { contentVisibility } = style;
    if (contentVisibility === "auto") {
      reveal(element);
      this.hasRevealed = skipsContent = true;
      ({ contentVisibility } = style);
    }
    const isAriaHidden = element.ariaHidden === "true";
    // `aria-hidden` on an icon or a chart marks decoration. On controls, it means that a pop-up has disabled them.
    const holdsControls = () => Boolean(element.querySelector(CONTROLS) ?? shadowOf(element)?.querySelector(CONTROLS));
    const withdrawn = outer.withdrawn || ((isAriaHidden || element.hasAttribute("inert")) && holdsControls());
    const { visibility, cursor, opacity, whiteSpace } = style;
    // Chrome disregards `aria-hidden` on the whole page.
    const ariaHidden = outer.ariaHidden || (isAriaHidden && element !== document.body && element !== document.documentElement);
    const sight = sightOf(element, style, display, outer.sight);
    /** @type {StyleSummary} */
    const computed = { display, visibility, cursor, opacity, whiteSpace, withdrawn, faded: outer.faded, ariaHidden, sight, control: false, place: null };
    if (computed.visibility !== "visible" || computed.opacity === "0") invisible.add(element);
    else invisible.delete(element);
    if (this.fingerprinting) {
      const generated = this.generated ? generatedContent(element, display) : "";
      this.counters ||= generated.includes("counter");
      const marker = display === "list-item" ? style.listStyleType : "";
      const more = contentVisibility + style.textTransform + whiteSpace + style.getPropertyValue("interactivity");
      const state = liveState(element);
      if (state) this.states.push([element, state]);
      const inTree = state && hasStateInTree(element) ? state : "";
      this.fingerprint(element, display + computed.visibility + more + marker + generated + inTree);
    }
    const facts = factsOf(element, style, computed, outer);
    this.noteSight(element, facts, computed, outer);
    this.structure.visit(element, style, computed);
    computed.place = this.surroundings.enter(element, facts, computed, outer.place);
    if (ariaHidden && !outer.ariaHidden) this.hiddenParts.push({ root: element, after: this.lastExposed, spaced: this.gaps.isAfterSpace() });
    if (!ariaHidden && visibility === "visible" && NATIVE_CONTROL.test(element.localName)) this.lastExposed = element;
    this.gaps.cross(element, display);
    if (withdrawn && (facts.clickable || !outer.withdrawn)) facts.withdrawn = true;
    if (!withdrawn && (facts.canvas || (facts.clickable && facts.holds?.length === 0))) {
      facts.near = [this.lastText ?? [], ancestry(element).slice(1, 6)].flat();
    }
    if (Object.values(facts).some((fact) => fact !== undefined)) this.facts.set(element, facts);
    if (/^(iframe|frame|object|embed)$/.test(element.localName) && computed.visibility === "visible") this.frames.push(element);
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
    if (sight.reach.clipper === element && element.firstElementChild) this.offsets.push([element, scrollOffsets(element)]);
    if (sight.clipped === outer.sight.clipped) return;
    facts.clipped = sight.clipped;
    facts.holds ??= contentNodes(element);
    if (!computed.display.startsWith("inline")) facts.display ??= "block";
  }

  /**
   * @param {Element} element
   * @param {string} print
   */
  fingerprint(element, print) {
    const before = fingerprints.get(element);
    if (before === print) return;
    fingerprints.set(element, print);
    // A new element is inside one that has changed or become visible, which is already marked dirty.
    if (before === undefined) return;
    markDirty(parentOf(element));
    if (element.matches(NON_LOCAL)) markAllDirty();
  }

  /** @returns {Set<Element>} The elements whose content names or describes another. */
  referencedElements() {
    const found = new Set();
    for (const root of this.roots) {
      for (const element of root.querySelectorAll("[aria-labelledby],[aria-describedby],[aria-errormessage],[aria-owns]")) {
        const reflected = /** @type {any} */ (element);
        const named = ["aria-labelledby", "aria-describedby", "aria-errormessage", "aria-owns"].flatMap((name) =>
          referencedElements(element, name),
        );
        for (const each of [...named, ...(reflected.ariaLabelledByElements ?? []), ...(reflected.ariaDescribedByElements ?? [])]) found.add(each);
      }
    }
    return found;
  }
}

/**
 * @param {Traversal} traversal
 * @param {Set<Element>} named the elements that name or describe another, in this scan or the last
 * @returns {Element[][] | null} Each changed region's root and its ancestors, or null when the whole tree must be read.
 */
function changedRegions(traversal, named) {
  if (!dirty) return null;
  if (dirty.size && traversal.counters) return null;
  const regions = new Set();
  for (const element of dirty) {
    if (!element.isConnected) continue;
    const chain = ancestry(element);
    if (chain.some((each) => named.has(each) || each.matches("label[for],[aria-owns],map"))) return null;
    if (element.matches(NON_LOCAL) || element.querySelector(NON_LOCAL)) return null;
    // Skip changes under a `display: none` ancestor. The element itself counts, since the change may have hidden it.
    if (chain.slice(1).some((each) => fingerprints.get(each) === "none")) continue;
    // Widen to the parent of a label or caption, which names it, or of a short table, whose role depends on its cells.
    const whole = chain.findLast(
      (each) =>
        /^(label|legend|caption|figcaption|summary|svg|select)$/.test(each.localName) ||
        (each instanceof HTMLTableElement && !each.tHead && !each.caption && each.rows.length < 20),
    );
    regions.add((whole && parentOf(whole)) ?? element);
  }
  const chains = [...regions].map(ancestry).filter((chain) => !chain.slice(1).some((each) => regions.has(each)));
  const spreads = [...named].some((each) => !each.isConnected || ancestry(each).some((outer) => regions.has(outer)));
  return chains.length > MAX_REGIONS || (spreads && dirty.size) ? null : chains;
}

/** @returns {string} The document-level state that affects the whole tree. */
function documentState() {
  return [location.href, document.title, document.designMode, !document.fullscreenElement].join();
}

/** @returns {number | null} The HTTP status that the document came with. */
function responseStatus() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return (location.protocol.startsWith("http") && load?.responseStatus) || null;
}

/**
 * Brings style and layout up to date, and checks that nothing else has changed since the last scan. If Chrome's
 * counts of style and layout passes are also unchanged, that scan can be reused.
 * @returns {Unchanged | null}
 */
function checkUnchanged() {
  flushMutations();
  document.documentElement?.getBoundingClientRect();
  const clean = dirty?.size === 0 && lastTraversal.fingerprinting && documentState() === lastDocumentState && focusedElement() === lastFocus;
  const still = clean && lastOffsets.every(([box, offsets]) => scrollOffsets(box) === offsets) && lastStates.every(([element, state]) => liveState(element) === state);
  return still ? { serial: scans, document: DOCUMENT_ID, observations: takeObservations() } : null;
}

/** @returns {Scan} */
function scan() {
  flushMutations();
  reportRemovedMessages();
  const traversal = new Traversal(!INJECTED_LATE && document.getElementsByTagName("*").length >= LARGE_PAGE).run();
  const focus = focusedElement();
  if (focus !== lastFocus) {
    for (const element of [lastFocus, focus]) if (element && element !== document.body) markDirty(element);
  }
  const named = traversal.fingerprinting ? traversal.referencedElements() : new Set();
  const comparable = traversal.fingerprinting && lastTraversal.fingerprinting && traversal.generated === lastTraversal.generated && documentState() === lastDocumentState;
  const changed = comparable ? changedRegions(traversal, new Set([...named, ...lastReferenced])) : null;
  [dirty, lastFocus, lastDocumentState, lastReferenced] = [new Set(), focus, documentState(), named];
  [lastStates, lastTraversal] = [traversal.states, { fingerprinting: traversal.fingerprinting, generated: traversal.generated }];
  lastOffsets = traversal.offsets;
  return {
    serial: ++scans,
    document: DOCUMENT_ID,
    url: location.href,
    title: document.title,
    lang: document.documentElement?.lang ?? "",
    status: responseStatus(),
    // Each node costs Chrome more to send than to scan, and `labelled` only qualifies other facts.
    elements: [...traversal.facts].filter(([, facts]) => !facts.labelled || Object.values(facts).filter((fact) => fact !== undefined).length > 1),
    frames: traversal.frames,
    changed,
    since_tree: sinceTree(traversal),
    observations: takeObservations(),
  };
}
