// Traversal of the flat tree, which follows shadow roots and slots.

const CONTROL_ROLES =
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox textbox searchbox slider spinbutton";
const CONTROLS = `a[href],button,input,select,textarea,summary,${CONTROL_ROLES.split(" ").map((role) => `[role=${role}]`)}`;
const NEVER_RENDERED = /^(script|style|template|noscript|head|title|desc|defs|datalist)$/;

/**
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
function shadowOf(element) {
  return element.shadowRoot ?? shadowRoots.get(element) ?? null;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` is null for a closed root.
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (slotted.length) return slotted;
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * `childElementCount` walks all the children, so asking it of each item's parent takes quadratic time.
 * @param {Element | null | undefined} element
 * @param {number} most
 */
function hasMoreChildrenThan(element, most) {
  let child = element?.firstElementChild;
  for (let left = most; child && left; left--) child = child.nextElementSibling;
  return Boolean(child);
}

/**
 * @param {Node | null} node
 * @returns {Element[]} The node, if it is an element, and its ancestors, nearest first.
 */
function ancestry(node) {
  const chain = [];
  for (let at = node instanceof Element || !node ? node : parentOf(node); at; at = parentOf(at)) chain.push(at);
  return chain;
}

/**
 * @param {Element} outer
 * @param {Node | null} inner
 */
function containsDeep(outer, inner) {
  return ancestry(inner).includes(outer);
}

/**
 * @param {Node | null} node
 * @param {string} selector
 */
function closestDeep(node, selector) {
  return ancestry(node).find((element) => element.matches(selector)) ?? null;
}

/**
 * Yields `root` and its descendants in document order.
 * @param {Node} root
 * @param {(element: Element) => boolean} [enters]
 * @returns {Generator<Node>}
 */
function* flatSubtree(root, enters = () => true) {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (node instanceof Element) {
      if (NEVER_RENDERED.test(node.localName) || !enters(node)) continue;
      for (const child of childrenOf(node).reverse()) stack.push(child);
    }
    yield node;
  }
}

/**
 * @param {Element} element
 * @returns {boolean} Whether it is rendered. One with `display: contents` has no box of its own, but its children do.
 */
function isShown(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return parent !== null && getComputedStyle(element).display === "contents" && isShown(parent);
}

/** @param {string} text */
function collapseWhitespace(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * A node's text content. Stops at the first text node that takes it past `maxChars` characters.
 * @param {Node} root
 * @param {number} maxChars
 * @param {(element: Element) => boolean} [enters]
 */
function textOf(root, maxChars, enters) {
  let text = "";
  /** @type {Element | undefined} */
  let lastBlock;
  for (const node of flatSubtree(root, enters)) {
    if (node instanceof HTMLBRElement) text += " ";
    if (!(node instanceof Text)) continue;
    const block = ancestry(node).find((element) => getComputedStyle(element).display !== "inline");
    text += (block === lastBlock ? "" : " ") + node.data.replace(/\s+/g, " ");
    lastBlock = block;
    if (text.length > maxChars && text.trim().length > maxChars) break;
  }
  return collapseWhitespace(text);
}

/** @returns {Element | null} */
function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement); ) element = inner;
  return element;
}

/**
 * @param {number} x
 * @param {number} y
 * @returns {Element | null} What a click there would hit.
 */
function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  const passed = new Set();
  while (element && !passed.has(element)) {
    passed.add(element);
    element = shadowOf(element)?.elementFromPoint(x, y) ?? element;
  }
  return element;
}

/**
 * The elements that an attribute such as `aria-controls` names.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
function referencedElements(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById?.(id.replace(/^#/, "")) ?? []);
}

/** @returns {Promise<void>} Resolves once the next frame has been drawn and its observers have run. */
function nextFrame() {
  if (isScriptless()) return Promise.resolve();
  return new Promise((resolve) => {
    // A frame that is off the screen is not drawn at all.
    const timer = setTimeout(resolve, 100);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      setTimeout(resolve);
    });
  });
}
