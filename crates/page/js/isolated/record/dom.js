// Traversal of the flat tree, which follows shadow roots and slots.

export const CONTROL_ROLES =
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox textbox searchbox slider spinbutton";
export const CONTROLS = `a[href],button,input,select,textarea,summary,${CONTROL_ROLES.split(" ").map((role) => `[role=${role}]`)}`;
export const NEVER_RENDERED = /^(script|style|template|noscript|head|title|desc|defs|datalist)$/;
/** @type {WeakMap<Element, ShadowRoot>} Includes closed roots. */
export const shadowRoots = new WeakMap();
export const DIALOGS = "dialog,[role=dialog],[role=alertdialog]";
export const LIVE =
  "[role=alert],[role=status],[role=log],[role=alertdialog],[aria-live=polite],[aria-live=assertive],output";
export const TYPABLE =
  "input:not([type=hidden],[type=checkbox],[type=radio],[type=button],[type=submit]),textarea,[contenteditable]:not([contenteditable=false])";
export const MAX_SEARCHED_NODES = 2000;
const MAX_CONTENT_NODES = 20;

/**
 * @param {Element} element
 * @returns {ShadowRoot | null}
 */
export function shadowOf(element) {
  return element.shadowRoot ?? shadowRoots.get(element) ?? null;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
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
export function childrenOf(element) {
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
export function hasMoreChildrenThan(element, most) {
  let child = element?.firstElementChild;
  for (let left = most; child && left; left--) child = child.nextElementSibling;
  return Boolean(child);
}

/**
 * @param {Node | null} node
 * @returns {Element[]} The node, if it is an element, and its ancestors, nearest first.
 */
export function ancestry(node) {
  const chain = [];
  for (let at = node instanceof Element || !node ? node : parentOf(node); at; at = parentOf(at)) chain.push(at);
  return chain;
}

/**
 * @param {Element} outer
 * @param {Node | null} inner
 */
export function containsDeep(outer, inner) {
  return ancestry(inner).includes(outer);
}

/**
 * @param {Node | null} node
 * @param {string} selector
 */
export function closestDeep(node, selector) {
  return ancestry(node).find((element) => element.matches(selector)) ?? null;
}

/**
 * Yields `root` and its descendants in document order.
 * @param {Node} root
 * @param {(element: Element) => boolean} [enters]
 * @returns {Generator<Node>}
 */
export function* flatSubtree(root, enters = () => true) {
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
export function isShown(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return parent !== null && getComputedStyle(element).display === "contents" && isShown(parent);
}

/** @param {Element} element */
export function isVisible(element) {
  return isShown(element) && getComputedStyle(element).opacity !== "0";
}

/** @param {string} text */
export function collapseWhitespace(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * A node's text content. Stops at the first text node that takes it past `maxChars` characters.
 * @param {Node} root
 * @param {number} maxChars
 * @param {(element: Element) => boolean} [enters]
 */
export function textOf(root, maxChars, enters) {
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
export function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/**
 * @param {number} x
 * @param {number} y
 * @returns {Element | null} What a click there would hit.
 */
export function elementAt(x, y) {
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
export function referencedElements(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => root.getElementById?.(id.replace(/^#/, "")) ?? []);
}

/**
 * @param {string} text
 * @param {number} maxChars
 */
export function shorten(text, maxChars) {
  return text.length > maxChars ? `${text.slice(0, maxChars)}…` : text;
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
export function labelsOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return [...(labels ?? [])];
}

/**
 * @param {Node} node
 * @returns {Element}
 */
export function elementOf(node) {
  return ancestry(node)[0] ?? document.documentElement;
}

/**
 * @param {Element} element
 * @returns {Node[]} Its first and last text nodes and images, which locate it in the accessibility tree.
 */
export function contentNodes(element) {
  const held = [];
  let searched = 0;
  for (const node of flatSubtree(element, isShown)) {
    if (node instanceof Text ? node.data.trim() : node instanceof HTMLImageElement && node.alt) held.push(node);
    if (held.length > MAX_CONTENT_NODES) held.splice(MAX_CONTENT_NODES / 2, 1);
    if (++searched === MAX_SEARCHED_NODES) break;
  }
  return held;
}
