// One walk over the rendered page. It gathers the facts for a view, and fingerprints each element, so that the next
// walk can tell exactly where the tree may have changed. An observer alone would miss values, focus, hover styles,
// edits to style sheets and popovers; all of those show in an element's computed style or its live state.

/** With fewer elements, the whole tree is read as quickly as a part of it, so no fingerprints are kept. */
const LARGE_PAGE = 400;
const MOST_REGIONS = 24;
/** A change to or in one of these reaches nodes that lie elsewhere. */
const FAR_REACHING = "dialog,[popover],[aria-modal],[aria-owns],[aria-activedescendant],label[for],map,base";

/** @type {WeakMap<Element, string>} */
const fingerprints = new WeakMap();
/** @type {WeakSet<Element>} Elements that could not be seen when we last looked. */
const unseen = new WeakSet();
/** @type {WeakMap<Element, Animation>} */
const revealed = new WeakMap();
/** @type {Set<Element> | null} Where the tree may have changed since the last walk; null for anywhere. */
let touched = null;
let lastSetting = "";
let lastWalk = { fingerprinting: false, generated: false };
/** @type {Element | null} */
let lastFocus = null;
/** @type {Set<Element>} */
let lastReferents = new Set();
/** @type {[Element, string][]} The elements that have a live state, and what it was. */
let lastStates = [];
let scans = 0;

/** @param {Element | null} element */
function touch(element) {
  if (!element || (touched?.add(element).size ?? 0) > 500) touchAll();
}

function touchAll() {
  touched = null;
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
 * @returns {string} What of a control's state is in no attribute.
 */
function liveState(element) {
  if (element instanceof HTMLInputElement) {
    const { value, checked, indeterminate, validity } = element;
    return `${value}|${checked}|${indeterminate}|${validity.valid}|${validity.badInput}|${isRejected(element)}`;
  }
  if (element instanceof HTMLTextAreaElement) return `${element.value}|${element.validity.valid}|${isRejected(element)}`;
  if (element instanceof HTMLSelectElement) {
    const open = CSS.supports("selector(:open)") && element.matches(":open");
    return `${[...element.selectedOptions].map((option) => option.index)}|${element.validity.valid}|${open}|${isRejected(element)}`;
  }
  if (element instanceof HTMLMediaElement) {
    return `${element.currentTime}|${element.paused}|${element.muted}|${element.volume}|${element.readyState}`;
  }
  if (element instanceof HTMLCanvasElement) return JSON.stringify(ask("drawing", element));
  return element instanceof HTMLImageElement ? `${element.complete}|${element.naturalWidth}` : "";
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

/** Everything that one walk gathers. */
class Walk {
  /** @param {boolean} fingerprinting */
  constructor(fingerprinting) {
    this.fingerprinting = fingerprinting;
    this.generated = fingerprinting && hasGeneratedContent(document);
    /** @type {[Element, Facts][]} */
    this.facts = [];
    /** @type {Element[]} */
    this.frames = [];
    /** @type {(Document | ShadowRoot)[]} */
    this.roots = [document];
    /** @type {Text | null} */
    this.lastText = null;
    this.counters = false;
    /** @type {[Element, string][]} */
    this.states = [];
  }

  run() {
    const outermost = { display: "block", visibility: "visible", cursor: "auto", opacity: "1", withdrawn: false };
    /** @type {[Node, Look][]} */
    const stack = document.documentElement ? [[document.documentElement, outermost]] : [];
    for (let next = stack.pop(); next; next = stack.pop()) {
      const [node, outer] = next;
      if (node instanceof Text && node.data.trim()) this.lastText = node;
      const look = node instanceof Element && this.visit(node, outer);
      if (look) for (const child of this.rendered(node).reverse()) stack.push([child, look]);
    }
    return this;
  }

  /** @param {Element} element */
  rendered(element) {
    const root = shadowOf(element);
    if (root) {
      observe(root);
      this.roots.push(root);
      this.generated ||= this.fingerprinting && hasGeneratedContent(root);
    }
    if (element instanceof HTMLSelectElement) {
      for (const option of element.options) if (option.matches(":disabled")) this.facts.push([option, { disabled: true }]);
      return [];
    }
    if (element instanceof HTMLDetailsElement && !element.open) return [...element.querySelectorAll(":scope>summary")];
    return childrenOf(element);
  }

  /**
   * @param {Element} element
   * @param {Look} outer
   * @returns {Look | null} Null when nothing below it is rendered.
   */
  visit(element, outer) {
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === "none") {
      unseen.add(element);
      this.fingerprint(element, display);
      return null;
    }
    let { contentVisibility } = style;
    if (contentVisibility === "auto") {
      reveal(element);
      ({ contentVisibility } = style);
    }
    // An icon or a chart is hidden from the tree as decoration. Controls are hidden while a pop-up has taken over.
    const holdsControls = () => Boolean(element.querySelector(CONTROLS) ?? shadowOf(element)?.querySelector(CONTROLS));
    const withdrawn = outer.withdrawn || ((element.ariaHidden === "true" || element.hasAttribute("inert")) && holdsControls());
    const look = { display, visibility: style.visibility, cursor: style.cursor, opacity: style.opacity, withdrawn };
    if (look.visibility !== "visible" || look.opacity === "0") unseen.add(element);
    else unseen.delete(element);
    if (this.fingerprinting) {
      const generated = this.generated ? generatedContent(element, display) : "";
      this.counters ||= generated.includes("counter");
      const marker = display === "list-item" ? style.listStyleType : "";
      const more = contentVisibility + style.textTransform + style.whiteSpace + style.getPropertyValue("interactivity");
      const state = liveState(element);
      if (state) this.states.push([element, state]);
      // What a canvas draws is in the facts alone.
      const inTree = element instanceof HTMLCanvasElement ? "" : state;
      this.fingerprint(element, display + look.visibility + more + marker + generated + inTree);
    }
    const facts = factsOf(element, style, look, outer);
    if (withdrawn && (facts.clickable || !outer.withdrawn)) facts.withdrawn = true;
    if (!withdrawn && (facts.canvas || /** @type {Node[] | undefined} */ (facts.holds)?.length === 0)) {
      facts.near = [this.lastText ?? [], lineage(element).slice(1, 6)].flat();
    }
    if (Object.values(facts).some((fact) => fact !== undefined)) this.facts.push([element, facts]);
    if (/^(iframe|frame|object|embed)$/.test(element.localName) && look.visibility === "visible") this.frames.push(element);
    return look;
  }

  /**
   * @param {Element} element
   * @param {string} print
   */
  fingerprint(element, print) {
    const before = fingerprints.get(element);
    if (before === print) return;
    fingerprints.set(element, print);
    // An element that we have not met lies below one that was changed or newly shown.
    if (before === undefined) return;
    touch(parentOf(element));
    if (element.matches(FAR_REACHING)) touchAll();
  }

  /** @returns {Set<Element>} The elements whose content names or describes another. */
  referents() {
    const found = new Set();
    for (const root of this.roots) {
      for (const element of root.querySelectorAll("[aria-labelledby],[aria-describedby],[aria-errormessage],[aria-owns]")) {
        const { ariaLabelledByElements, ariaDescribedByElements } = /** @type {any} */ (element);
        const named = ["aria-labelledby", "aria-describedby", "aria-errormessage", "aria-owns"].flatMap((name) =>
          referents(element, name),
        );
        for (const each of [...named, ...(ariaLabelledByElements ?? []), ...(ariaDescribedByElements ?? [])]) found.add(each);
      }
    }
    return found;
  }
}

/**
 * @param {Walk} walk
 * @param {Set<Element>} named the referents of this walk and of the last
 * @returns {Element[][] | null} The lineage of each changed region, or null when only the whole tree will do.
 */
function changedRegions(walk, named) {
  if (!touched) return null;
  if (touched.size && walk.counters) return null;
  const regions = new Set();
  for (const element of touched) {
    if (!element.isConnected) continue;
    const chain = lineage(element);
    if (chain.some((each) => named.has(each) || each.matches("label[for],[aria-owns],map"))) return null;
    if (element.matches(FAR_REACHING) || element.querySelector(FAR_REACHING)) return null;
    // The walk does not enter what is not rendered, but the change may have been what hid it.
    if (chain.slice(1).some((each) => fingerprints.get(each) === "none")) continue;
    // A part may name the whole, and Chrome guesses from a short table's cells whether it is there for layout.
    const whole = chain.findLast(
      (each) =>
        /^(label|legend|caption|figcaption|summary|svg|select)$/.test(each.localName) ||
        (each instanceof HTMLTableElement && !each.tHead && !each.caption && each.rows.length < 20),
    );
    regions.add((whole && parentOf(whole)) ?? element);
  }
  const chains = [...regions].map(lineage).filter((chain) => !chain.slice(1).some((each) => regions.has(each)));
  const spreads = [...named].some((each) => !each.isConnected || lineage(each).some((outer) => regions.has(outer)));
  return chains.length > MOST_REGIONS || (spreads && touched.size) ? null : chains;
}

/** @returns {string} What bears on the whole tree. */
function setting() {
  return [location.href, document.title, document.designMode, !document.fullscreenElement].join();
}

/**
 * Brings style and layout up to date, and tells whether all else is as the last walk left it. If Chrome's own counts
 * of style and layout passes have not moved either, a new walk would find just what that one did.
 */
function glance() {
  flushMutations();
  document.documentElement?.getBoundingClientRect();
  const untouched = touched?.size === 0 && lastWalk.fingerprinting && setting() === lastSetting && focusedElement() === lastFocus;
  const still = untouched && lastStates.every(([element, state]) => liveState(element) === state);
  return still ? { serial: scans, document: DOCUMENT, seen: takeObservations() } : null;
}

/** Walks the page. `changed` tells where the tree may differ from the one that was read after walk `serial - 1`. */
function scan() {
  flushMutations();
  retractGone();
  const walk = new Walk(!LATE && document.getElementsByTagName("*").length >= LARGE_PAGE).run();
  const focus = focusedElement();
  if (focus !== lastFocus) {
    for (const element of [lastFocus, focus]) if (element && element !== document.body) touch(element);
  }
  const named = walk.fingerprinting ? walk.referents() : new Set();
  const comparable = walk.fingerprinting && lastWalk.fingerprinting && walk.generated === lastWalk.generated && setting() === lastSetting;
  const changed = comparable ? changedRegions(walk, new Set([...named, ...lastReferents])) : null;
  [touched, lastFocus, lastSetting, lastReferents] = [new Set(), focus, setting(), named];
  [lastStates, lastWalk] = [walk.states, { fingerprinting: walk.fingerprinting, generated: walk.generated }];
  return {
    serial: ++scans,
    document: DOCUMENT,
    url: location.href,
    title: document.title,
    lang: document.documentElement?.lang ?? "",
    elements: walk.facts,
    frames: walk.frames,
    changed,
    seen: takeObservations(),
  };
}
