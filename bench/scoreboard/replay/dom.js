// A recording behind the read-only part of the DOM's interface, which is all that a scan's passes use.

import { matcher } from "./selectors.js";

export class DOMRect {
  constructor(x = 0, y = 0, width = 0, height = 0) {
    this.x = this.left = x;
    this.y = this.top = y;
    this.width = width;
    this.height = height;
    this.right = x + width;
    this.bottom = y + height;
  }
}

export class Node {
  /**
   * @param {Document | null} owner
   * @param {RecordedNode} recorded
   */
  constructor(owner, recorded) {
    /** @type {any} */
    this.ownerDocument = owner;
    this.recorded = recorded;
    /** @type {any[]} */
    this.childNodes = [];
    /** @type {Element[]} */
    this.children = [];
    /** @type {any} */
    this.parentNode = null;
    /** @type {any} */
    this.parentElement = null;
    /** @type {any} */
    this.previousSibling = null;
    /** @type {any} */
    this.nextSibling = null;
    /** @type {any} */
    this.previousElementSibling = null;
    /** @type {any} */
    this.nextElementSibling = null;
    /** Its descendants are the document's nodes between these two. */
    this.index = -1;
    this.end = 0;
    this.isConnected = true;
    /** @type {string | undefined} */
    this.knownText = recorded.text;
  }

  /** @returns {string} */
  get textContent() {
    return (this.knownText ??= this.childNodes.map((child) => child.textContent).join(""));
  }
  get firstChild() {
    return this.childNodes[0] ?? null;
  }
  get lastChild() {
    return this.childNodes.at(-1) ?? null;
  }
  get firstElementChild() {
    return this.children[0] ?? null;
  }
  get lastElementChild() {
    return this.children.at(-1) ?? null;
  }
  get childElementCount() {
    return this.children.length;
  }
  hasChildNodes() {
    return this.childNodes.length > 0;
  }
  getRootNode() {
    return this.ownerDocument;
  }
  /** @param {Node | null} other */
  contains(other) {
    return other !== null && other.index >= this.index && other.index < this.end;
  }
  /** @returns {any[]} */
  descendants() {
    return this.ownerDocument.nodes.slice(this.index + 1, this.end);
  }
  /** @param {string} selector */
  querySelectorAll(selector) {
    const matches = matcher(selector, this);
    return this.descendants().filter((node) => node.nodeType === 1 && matches(node));
  }
  /** @param {string} selector */
  querySelector(selector) {
    const matches = matcher(selector, this);
    return this.descendants().find((node) => node.nodeType === 1 && matches(node)) ?? null;
  }
  /** @param {string} tag */
  getElementsByTagName(tag) {
    return this.querySelectorAll(tag);
  }
  /** A page is recorded at rest. */
  getAnimations() {
    return [];
  }
  addEventListener() {}
}

export class Text extends Node {
  nodeType = 3;
  data = this.recorded.text ?? "";
  nodeValue = this.data;
}

const LABELABLE = "button,input:not([type=hidden]),meter,output,progress,select,textarea";

export class Element extends Node {
  nodeType = 1;
  localName = this.recorded.tag ?? "";
  attributeValues = this.recorded.attributes ?? {};
  classList = Object.assign(this.className.split(/\s+/).filter(Boolean), { contains: Array.prototype.includes });
  shadowRoot = null;

  get className() {
    return this.attributeValues.class ?? "";
  }
  get id() {
    return this.attributeValues.id ?? "";
  }
  get title() {
    return this.attributeValues.title ?? "";
  }
  get lang() {
    return this.attributeValues.lang ?? "";
  }
  get role() {
    return this.getAttribute("role");
  }
  get style() {
    return { cursor: /cursor: ?(\w+)/.exec(this.attributeValues.style ?? "")?.[1] };
  }
  get dataset() {
    return new Proxy({}, { get: (_, name) => this.attributeValues[`data-${String(name)}`] });
  }
  get innerText() {
    return this.textContent;
  }
  get offsetParent() {
    return this.ownerDocument.nodes[this.recorded.properties?.offsetParent] ?? null;
  }
  /** @param {string} name */
  getAttribute(name) {
    return this.attributeValues[name] ?? null;
  }
  /** @param {string} name */
  hasAttribute(name) {
    return name in this.attributeValues;
  }
  getAttributeNames() {
    return Object.keys(this.attributeValues);
  }
  hasAttributes() {
    return this.getAttributeNames().length > 0;
  }
  /** @param {string} selector */
  matches(selector) {
    return matcher(selector, this)(this);
  }
  /**
   * @param {string} selector
   * @returns {Element | null}
   */
  closest(selector) {
    return this.matches(selector) ? this : (this.parentElement?.closest(selector) ?? null);
  }
  getBoundingClientRect() {
    return new DOMRect(...(this.recorded.box ?? []));
  }
  checkVisibility({ visibilityProperty = false, opacityProperty = false } = {}) {
    const needed = 1 + 2 * Number(visibilityProperty) + 4 * Number(opacityProperty);
    return ((this.recorded.visibility ?? 0) & needed) === needed;
  }
  /** The recording already has what a scan would reveal by animating. */
  animate() {}
}

/** What a recording leaves out is unset. */
const UNSET = [
  ["", "value type label autocomplete src alt"],
  [false, "checked indeterminate selected open multiple required complete isContentEditable"],
  [
    0,
    "size colSpan rowSpan width height naturalWidth start clientWidth clientHeight clientLeft offsetWidth offsetHeight",
  ],
  [0, "scrollWidth scrollHeight scrollLeft scrollTop"],
  [undefined, "validity"],
];
/** @type {(name: string, get: (this: Element) => unknown) => void} */
const define = (name, get) => void Object.defineProperty(Element.prototype, name, { get });
for (const [unset, names] of UNSET) {
  for (const name of String(names).split(" ")) {
    define(name, function () {
      return this.recorded.properties?.[name] ?? unset;
    });
  }
}
define("href", function () {
  return this.recorded.svg
    ? { baseVal: this.getAttribute("href") ?? this.getAttribute("xlink:href") ?? "" }
    : (this.recorded.properties?.href ?? "");
});
const ARIA =
  "Hidden Label Expanded HasPopup Sort Current RowIndex PosInSet RowCount ColCount ColIndex ColSpan RowSpan ValueText ValueNow Placeholder Invalid Checked Selected Pressed Disabled";
for (const name of ARIA.split(" ")) {
  const attribute = `aria-${name.toLowerCase()}`;
  define(`aria${name}`, function () {
    return this.getAttribute(attribute);
  });
}

export class HTMLElement extends Element {}
export class SVGElement extends Element {}
export class SVGSVGElement extends SVGElement {}

export class SVGGeometryElement extends SVGElement {
  getTotalLength() {
    return this.recorded.outline ? 3 : 0;
  }
  /** @param {number} length */
  getPointAtLength(length) {
    const [x, y] = this.recorded.outline?.[Math.round(length)] ?? [];
    return { x, y };
  }
}

class Labelable extends HTMLElement {
  get labels() {
    return this.ownerDocument.labels().get(this) ?? [];
  }
}

class HTMLLabelElement extends HTMLElement {
  get control() {
    const named = this.hasAttribute("for")
      ? this.ownerDocument.getElementById(this.getAttribute("for"))
      : this.querySelector(LABELABLE);
    return named?.matches(LABELABLE) ? named : null;
  }
}

class HTMLSelectElement extends Labelable {
  get options() {
    return this.querySelectorAll("option");
  }
  get selectedOptions() {
    return this.options.filter((option) => option.selected);
  }
}

class HTMLTableElement extends HTMLElement {
  get tHead() {
    return this.querySelector(":scope>thead");
  }
  get rows() {
    return this.querySelectorAll(":scope>tr,:scope>*>tr");
  }
}

class HTMLTableSectionElement extends HTMLElement {
  get rows() {
    return this.children;
  }
}

class HTMLTableRowElement extends HTMLElement {
  get cells() {
    return this.children.filter((child) => child instanceof HTMLTableCellElement);
  }
}

class HTMLTableCellElement extends HTMLElement {
  get cellIndex() {
    return this.parentElement.cells?.indexOf(this) ?? -1;
  }
}

/** @type {Record<string, typeof HTMLElement>} */
export const CLASSES_BY_TAG = {
  a: class HTMLAnchorElement extends HTMLElement {},
  br: class HTMLBRElement extends HTMLElement {},
  button: class HTMLButtonElement extends Labelable {},
  canvas: class HTMLCanvasElement extends HTMLElement {},
  details: class HTMLDetailsElement extends HTMLElement {},
  form: class HTMLFormElement extends HTMLElement {},
  iframe: class HTMLIFrameElement extends HTMLElement {},
  img: class HTMLImageElement extends HTMLElement {},
  input: class HTMLInputElement extends Labelable {},
  label: HTMLLabelElement,
  ol: class HTMLOListElement extends HTMLElement {},
  option: class HTMLOptionElement extends HTMLElement {},
  select: HTMLSelectElement,
  table: HTMLTableElement,
  td: HTMLTableCellElement,
  textarea: class HTMLTextAreaElement extends Labelable {},
  th: HTMLTableCellElement,
  thead: HTMLTableSectionElement,
  tr: HTMLTableRowElement,
  video: class HTMLMediaElement extends HTMLElement {},
};

/** @param {RecordedNode} node */
function classOf({ tag, svg }) {
  if (!tag) return Text;
  if (!svg) return CLASSES_BY_TAG[tag] ?? HTMLElement;
  return tag === "svg"
    ? SVGSVGElement
    : /^(path|line|polyline|polygon|circle|ellipse|rect)$/.test(tag)
      ? SVGGeometryElement
      : SVGElement;
}

/** One document shows each screen of a load in turn, as a page's does. */
export class Document extends Node {
  nodeType = 9;
  /** A script that arrives late keeps no fingerprints, which a replay has no use for. */
  readyState = "complete";
  /** @type {object[]} */
  adoptedStyleSheets = [];
  /** @type {any[]} */
  nodes = [];
  /** @type {RecordedDom} */
  dom = /** @type {any} */ (null);
  /** @type {Map<Element, Element[]> | undefined} */
  knownLabels;
  /** @type {Map<string, Element>} */
  byId = new Map();
  /** @type {object[]} */
  styleSheets = [];

  constructor() {
    super(null, { id: 0, parent: -1 });
    this.ownerDocument = this;
  }

  /**
   * @param {RecordedDom} dom
   * @param {RegExp} [stripped] the attributes to leave out
   */
  load(dom, stripped) {
    [this.dom, this.childNodes, this.children, this.nodes, this.byId, this.knownLabels] = [
      dom,
      [],
      [],
      [],
      new Map(),
      undefined,
    ];
    this.styleSheets = [
      { cssRules: dom.pointerRules.map((selectorText) => ({ selectorText, style: { cursor: "pointer" } })) },
    ];
    for (const [index, recorded] of dom.nodes.entries()) {
      const attributes =
        stripped && recorded.attributes && Object.entries(recorded.attributes).filter(([name]) => !stripped.test(name));
      const node = new (classOf(recorded))(
        this,
        attributes ? { ...recorded, attributes: Object.fromEntries(attributes) } : recorded,
      );
      const parent = this.nodes[recorded.parent] ?? this;
      [node.index, node.end, node.parentNode, node.parentElement] = [
        index,
        index + 1,
        parent,
        parent === this ? null : parent,
      ];
      [node.previousSibling, node.previousElementSibling] = [parent.lastChild, parent.lastElementChild];
      if (node.previousSibling) node.previousSibling.nextSibling = node;
      parent.childNodes.push(node);
      this.nodes.push(node);
      if (!(node instanceof Element)) continue;
      if (node.previousElementSibling) node.previousElementSibling.nextElementSibling = node;
      parent.children.push(node);
      if (node.id && !this.byId.has(node.id)) this.byId.set(node.id, node);
    }
    this.end = 0;
    for (const node of this.nodes.toReversed()) node.parentNode.end = Math.max(node.parentNode.end, node.end);
    return this;
  }

  get documentElement() {
    return this.nodes[0];
  }
  get head() {
    return this.documentElement.children.find((/** @type {Element} */ child) => child.localName === "head");
  }
  get body() {
    return this.documentElement.children.find((/** @type {Element} */ child) => child.localName === "body");
  }
  get title() {
    return this.dom.title;
  }
  get dir() {
    return this.documentElement.getAttribute("dir") ?? "";
  }
  get activeElement() {
    return this.nodes[this.dom.focus] ?? null;
  }
  /** @param {string} id */
  getElementById(id) {
    return this.byId.get(id) ?? null;
  }
  labels() {
    if (this.knownLabels) return this.knownLabels;
    this.knownLabels = new Map();
    for (const label of this.querySelectorAll("label"))
      this.knownLabels.set(label.control, [...(this.knownLabels.get(label.control) ?? []), label]);
    return this.knownLabels;
  }
  /** @type {(x: number, y: number) => Element | null} */
  elementFromPoint(x, y) {
    const { step, columns, nodes } = this.dom.hits;
    const isMiddle = x === this.dom.viewport.width / 2 && y === this.dom.viewport.height / 2;
    return (
      this.nodes[isMiddle ? this.dom.middle[0] : nodes[Math.floor(y / step) * columns + Math.floor(x / step)]] ?? null
    );
  }
  /** Only the middle of the viewport is recorded. */
  elementsFromPoint() {
    return this.dom.middle.flatMap((index) => this.nodes[index] ?? []);
  }
  createRange() {
    return new Range();
  }
  /** @param {Node} root one whose texts are walked */
  createTreeWalker(root) {
    let at = root.index;
    const walker = {
      /** @type {Node | null} */
      currentNode: null,
      nextNode: () => {
        while (++at < root.end && !(this.nodes[at] instanceof Text));
        return (walker.currentNode = at < root.end ? this.nodes[at] : null);
      },
    };
    return walker;
  }
}

/** Covers a run of texts, or a text's first or last character. */
export class Range {
  /** @type {any} */
  first = null;
  /** @type {any} */
  last = null;
  /** @type {number | null} */
  offset = null;

  /** @param {Node} node */
  selectNodeContents(node) {
    [this.first, this.last, this.offset] = [node, node, null];
  }
  /** @param {Node} node */
  setEndAfter(node) {
    this.last = node;
  }
  /** @type {(node: Node, offset: number) => void} */
  setStart(node, offset) {
    [this.first, this.offset] = [node, offset];
  }
  setEnd() {}
  collapse() {}
  getBoundingClientRect() {
    const { first, last, offset } = this;
    if (offset !== null) return new DOMRect(...(first.recorded.ends?.[Number(offset > first.data.search(/\S/))] ?? []));
    /** @type {Rect[]} */
    const boxes = first.ownerDocument.nodes
      .slice(first.index, last.end)
      .flatMap((/** @type {Node} */ node) =>
        node instanceof Text && node.recorded.box?.[2] ? [node.recorded.box] : [],
      );
    if (!boxes.length) return new DOMRect();
    const [left, top] = [0, 1].map((axis) => Math.min(...boxes.map((box) => box[axis])));
    const [right, bottom] = [0, 1].map((axis) => Math.max(...boxes.map((box) => box[axis] + box[axis + 2])));
    return new DOMRect(left, top, right - left, bottom - top);
  }
}
