// Runs in the recorded page. It copies what a scan may read, and knows nothing of how a scan interprets it.

/**
 * @param {string} channel the one that our script in the main world talks on
 * @param {string} strippedAttributes a pattern
 */
export function installRecorder(channel, strippedAttributes) {
  const STYLES = `display visibility cursor opacity white-space white-space-collapse content-visibility text-transform
    interactivity list-style-type text-decoration-line font-size font-weight font-family font-style vertical-align
    position top left width height margin-left margin-right padding-left padding-right overflow overflow-x clip
    clip-path direction writing-mode color background-color background-image backdrop-filter box-shadow outline-style
    border-color border-width border-top-width border-left-width border-bottom-width border-top-color
    border-bottom-color border-top-left-radius content transform translate scale justify-content float mask-image fill
    stroke pointer-events -webkit-text-security`.split(/\s+/);
  const PROPERTIES = `value checked indeterminate type selected label open multiple size required autocomplete colSpan
    rowSpan href src alt width height complete naturalWidth isContentEditable clientWidth clientHeight clientLeft
    offsetWidth offsetHeight scrollWidth scrollHeight scrollLeft scrollTop start`.split(/\s+/);
  const STATES = ["hover", "focus", "disabled", "checked", "user-invalid", "modal", "popover-open", "open"];
  const CLICKABLE = "a[href],button,input,textarea,summary,label,[onclick],[tabindex='0'],[contenteditable=true]";
  const HIT_STEP = 20;
  const QUIET_MS = 150;

  /** @type {WeakMap<Element, number>} */
  const listeners = new WeakMap();
  performance.addEventListener(`${channel}listeners`, (/** @type {any} */ event) => {
    listeners.set(event.relatedTarget, event.detail);
  });
  /** @type {any} */
  let answer;
  performance.addEventListener(`${channel}answer`, (/** @type {any} */ event) => (answer = event.detail));
  /** @type {(topic: string, node: Node) => any} */
  const ask = (topic, node) => {
    answer = undefined;
    performance.dispatchEvent(new FocusEvent(channel + topic, { relatedTarget: node }));
    return answer ?? undefined;
  };
  let lastMutation = 0;
  const observed = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(() => (lastMutation = performance.now())).observe(document, observed);

  /** @type {Node[]} Those of the latest recording. */
  let nodes = [];
  /** @type {[Element, string, string][]} */
  let stripped = [];

  /** @type {(box: DOMRect) => Rect} */
  const rect = ({ x, y, width, height }) => [x, y, width, height];

  /** @type {(text: Text, start: number, end: number) => Rect} */
  function textBox(text, start, end) {
    const range = new Range();
    range.setStart(text, start);
    range.setEnd(text, end);
    return rect(range.getBoundingClientRect());
  }

  /** @type {(element: any) => string | undefined} */
  function reactKey(element) {
    const keys = [];
    let fiber = element[Object.keys(element).find((name) => name.startsWith("__reactFiber$")) ?? ""];
    for (; fiber && (fiber.stateNode === element || typeof fiber.type !== "string"); fiber = fiber.return) {
      if (fiber.key !== null) keys.push(fiber.key);
    }
    return keys.join("/") || undefined;
  }

  /** @type {(rule: any) => string[]} */
  function pointerRules(rule) {
    try {
      if (rule.disabled || (rule.media?.mediaText && !matchMedia(rule.media.mediaText).matches)) return [];
      const isUsed = () => document.querySelector(rule.selectorText.replaceAll(/(?<![( ]):hover/g, ""));
      const own = rule.style?.cursor === "pointer" && isUsed() ? [rule.selectorText] : [];
      return [...own, ...[...((rule.styleSheet ?? rule).cssRules ?? [])].flatMap(pointerRules)];
    } catch {
      return []; // A sheet from another origin, or a selector that needs its parent rule.
    }
  }

  /**
   * @param {any} element
   * @param {(style: CSSStyleDeclaration) => number} intern
   * @returns {Partial<RecordedNode>}
   */
  function describe(element, intern) {
    const isSet = (/** @type {any} */ value) => value && typeof value !== "object";
    const properties = Object.fromEntries(
      PROPERTIES.map((name) => [name, element[name]]).filter(([, value]) => isSet(value)),
    );
    if (element.validity) {
      const { valid, valueMissing, customError, badInput } = element.validity;
      properties.validity = { valid, valueMissing, customError, badInput };
    }
    const isRendered = element.checkVisibility();
    const pseudos = (isRendered ? ["::before", "::after"] : []).flatMap((pseudo) => {
      const style = getComputedStyle(element, pseudo);
      return style.content === "none" ? [] : [[pseudo, intern(style)]];
    });
    const isLoneShape = element instanceof SVGGeometryElement && element.parentElement?.childElementCount === 1;
    const length = isLoneShape && isRendered ? element.getTotalLength() : 0;
    const along = (/** @type {number} */ share) => element.getPointAtLength(length * share);
    return {
      tag: element.localName,
      svg: element instanceof SVGElement || undefined,
      attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value.slice(0, 2000)])),
      style: intern(getComputedStyle(element)),
      pseudos: Object.fromEntries(pseudos),
      box: rect(element.getBoundingClientRect()),
      properties,
      visibility:
        Number(isRendered) +
        2 * Number(element.checkVisibility({ visibilityProperty: true })) +
        4 * Number(element.checkVisibility({ opacityProperty: true })),
      states: STATES.filter((state) => element.matches(`:${state}`)),
      answers: {
        listeners: listeners.get(element),
        delegates: listeners.get(element) ? ask("delegates", element) : undefined,
        drawing: element.localName === "canvas" ? ask("drawing", element) : undefined,
        editor: element.matches(".monaco-editor,.CodeMirror,.cm-editor,.ace_editor")
          ? ask("editor", element)
          : undefined,
      },
      outline: length ? [0, 1 / 3, 2 / 3, 1].map(along).map(({ x, y }) => [x, y]) : undefined,
      key: reactKey(element),
    };
  }

  /** @returns {RecordedDom} Without the nodes' ids, which only the protocol knows. */
  function record() {
    /** @type {Map<string, number>} */
    const styles = new Map();
    const intern = (/** @type {CSSStyleDeclaration} */ style) => {
      const values = JSON.stringify(STYLES.map((name) => style.getPropertyValue(name)));
      return styles.get(values) ?? styles.set(values, styles.size).size - 1;
    };
    /** @type {any[]} */
    const recorded = [];
    /** @type {Map<Node | null, number>} */
    const indexes = new Map();
    /** @type {(node: any, parent: number) => void} */
    const visit = (node, parent) => {
      if (!(node instanceof Text || node instanceof Element)) return;
      const index = indexes.set(node, indexes.size).size - 1;
      if (node instanceof Text) {
        const [first, end] = [node.data.search(/\S/), node.data.trimEnd().length];
        const boxes =
          first < 0
            ? {}
            : {
                box: textBox(node, 0, node.length),
                ends: [textBox(node, first, first + 1), textBox(node, end - 1, end)],
              };
        return void recorded.push({ parent, text: node.data, ...boxes });
      }
      recorded.push({ parent, ...describe(node, intern) });
      if (/^(head|script|style)$/.test(node.localName)) return;
      const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
      for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) visit(child, index);
    };
    visit(document.documentElement, -1);
    nodes = /** @type {Node[]} */ ([...indexes.keys()]);
    const indexOf = (/** @type {Node | null} */ node) => indexes.get(node) ?? -1;
    for (const [index, node] of nodes.entries()) {
      if (node instanceof HTMLElement && node.offsetParent)
        recorded[index].properties.offsetParent = indexOf(node.offsetParent);
    }
    const columns = Math.ceil(innerWidth / HIT_STEP);
    const hit = (/** @type {unknown} */ _, /** @type {number} */ at) =>
      indexOf(
        document.elementFromPoint(((at % columns) + 0.5) * HIT_STEP, (Math.floor(at / columns) + 0.5) * HIT_STEP),
      );
    return {
      url: location.href,
      title: document.title,
      viewport: { width: innerWidth, height: innerHeight, scrollX, scrollY },
      nodes: recorded,
      styleNames: STYLES,
      styles: [...styles.keys()].map((values) => JSON.parse(values)),
      pointerRules: [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(pointerRules),
      delegates: ask("delegates", document) ?? [],
      focus: indexOf(document.activeElement),
      middle: document.elementsFromPoint(innerWidth / 2, innerHeight / 2).map(indexOf),
      hits: {
        step: HIT_STEP,
        columns,
        nodes: Array.from({ length: columns * Math.ceil(innerHeight / HIT_STEP) }, hit),
      },
    };
  }

  /** @returns {[index: number, kind: string][]} What a person might click, each with a name for its kind. */
  function candidates() {
    return nodes.flatMap((node, index) => {
      if (
        !(node instanceof Element) ||
        !node.checkVisibility({ visibilityProperty: true }) ||
        node.matches(":disabled")
      )
        return [];
      const hasPointer = (/** @type {Element | null} */ element) =>
        element !== null && getComputedStyle(element).cursor === "pointer";
      const isSmallPart =
        node.hasAttribute("data-action") || (listeners.has(node) && node.getElementsByTagName("*").length < 12);
      if (!node.matches(CLICKABLE) && !isSmallPart && !(hasPointer(node) && !hasPointer(node.parentElement))) return [];
      const leaves =
        node instanceof HTMLAnchorElement &&
        node.href.startsWith("http") &&
        (node.origin !== location.origin || node.target);
      if (
        leaves ||
        node.matches("[type=file],[type=color],[download]") ||
        /(log|sign) ?(out|off)/i.test(node.outerHTML.slice(0, 400))
      )
        return [];
      return [[index, `${node.localName} ${node.getAttribute("class")} ${node.getAttribute("data-action")}`]];
    });
  }

  /** @type {(index: number) => [number, number] | null} Scrolls a node into view, and gives a point that hits it. */
  function pointOn(index) {
    const element = /** @type {Element} */ (nodes[index]);
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const { x, y, width, height } = element.getBoundingClientRect();
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    const inner = hit?.closest(`${CLICKABLE},[data-action]`) ?? null;
    return element.contains(hit) && (inner === element || !element.contains(inner))
      ? [x + width / 2, y + height / 2]
      : null;
  }

  /** @param {number} limit in milliseconds */
  async function settle(limit) {
    const start = performance.now();
    const isMoving = () =>
      document
        .getAnimations()
        .some((each) => each.playState === "running" && each.effect?.getComputedTiming().endTime !== Infinity);
    const isQuiet = () =>
      performance.now() - Math.max(lastMutation, start) > QUIET_MS && !isMoving() && document.body?.innerText.trim();
    while (!isQuiet() && performance.now() - start < limit) await new Promise((resolve) => setTimeout(resolve, 30));
  }

  function strip() {
    const pattern = new RegExp(strippedAttributes);
    stripped = [...document.querySelectorAll("*")].flatMap((element) =>
      [...element.attributes]
        .filter(({ name }) => pattern.test(name))
        .map(({ name, value }) => /** @type {[Element, string, string]} */ ([element, name, value])),
    );
    for (const [element, name] of stripped) element.removeAttribute(name);
  }

  function restore() {
    for (const [element, name, value] of stripped) element.setAttribute(name, value);
  }

  const holderOf = (/** @type {string} */ text) =>
    nodes.findIndex((/** @type {any} */ node) => node.value?.includes?.(text));
  const isIntact = () => nodes.every((node) => node.isConnected);
  const recorder = {
    id: Math.floor(Math.random() * 2 ** 40),
    record,
    isIntact,
    nodes: () => nodes,
    candidates,
    pointOn,
    settle,
    strip,
    restore,
    holderOf,
  };
  Object.defineProperty(window, "recorder", { value: recorder });
}
