// Describes content that is painted although `aria-hidden` keeps it out of the tree. Most such content is decoration,
// a double of other text, or the page behind a pop-up, and that stays out.

import {
  CONTROLS,
  ancestry,
  childrenOf,
  closestDeep,
  containsDeep,
  elementAt,
  focusedElement,
  isShown,
  parentOf,
  referencedElements,
  textOf,
} from "../record/dom.js";
import { MAX_COLLAPSED_CHARS } from "./facts.js";
import { isSecret } from "./inputs.js";
import { MAX_TWIN_CHARS, exposedTexts, wordsOf } from "./texts.js";

/**
 * An outermost `aria-hidden` element, the last text or control of the tree before it, and whether white space parts
 * it from the text before.
 * @typedef {{root: Element, after: Node | null, spaced: boolean}} HiddenPart
 */

/** For all parts of one document together. */
const MAX_PAINTED_NODES = 5000;
/** How much of the text around a part is searched for its double. */
const MAX_NEARBY_TEXTS = 200;
const DECORATION_NAMES = /icon|symbol|awesome|glyph|avatar|initials|emoji|gutter|line-?num/i;
const POP_UPS = "dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]";
/** @type {Record<string, string>} */
const TAG_ROLES = {
  button: "button",
  summary: "button",
  textarea: "textbox",
  select: "combobox",
  option: "option",
  label: "LabelText",
  p: "paragraph",
  ul: "list",
  ol: "list",
  li: "listitem",
  table: "table",
  tr: "row",
  td: "cell",
  th: "columnheader",
  nav: "navigation",
  main: "main",
  dialog: "dialog",
  del: "deletion",
  s: "deletion",
  sup: "superscript",
  br: "LineBreak",
};
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
  button: "button",
  submit: "button",
  reset: "button",
  image: "button",
  file: "button",
};

/** Describes the hidden parts that one traversal found. */
export class Painter {
  /**
   * @param {Set<Element>} unseen the elements that are clipped or transparent
   * @param {Set<Element>} spoken those that are only for screen readers
   */
  constructor(unseen, spoken) {
    this.unseen = unseen;
    this.spoken = spoken;
    this.room = MAX_PAINTED_NODES;
    this.parts = 0;
    /** @type {Element | null | undefined} */
    this.popUp = undefined;
  }

  /** @param {Element} element */
  isSeen = (element) => !this.unseen.has(element) && !this.spoken.has(element) && isShown(element);

  /**
   * @param {HiddenPart} part
   * @returns {Painted | null}
   */
  describe({ root, after, spaced }) {
    const hasControls = root.matches(CONTROLS) || root.querySelector(CONTROLS) !== null;
    if (!(root instanceof HTMLElement) || !(hasControls || root.textContent?.trim()) || !this.isSeen(root)) return null;
    if (closestDeep(root, "[inert],[role=img],[role=math],[role=progressbar],[role=slider],svg")) return null;
    const text = textOf(root, MAX_COLLAPSED_CHARS, (element) => this.isSeen(element) && !isDecoration(element));
    const hasFields =
      hasControls &&
      [root, ...root.querySelectorAll("input,select,textarea")].some(
        (each) => "labels" in each && each.localName !== "button" && this.isSeen(each),
      );
    const isOverlay = (hasControls || text !== "") && isOnTop(root);
    if (!isOverlay && !hasFields && !isTelling(root, text, spaced)) return null;
    if (!isOverlay && (this.isBehindPopUp(root) || (!hasFields && this.isDouble(root, text)))) return null;
    if (!text && !hasFields) return null;
    const nodes = this.nodesOf(root, spaced);
    const [top] = nodes;
    if (top && isOverlay && after && coversViewport(root) && !root.querySelector("main,[role=main]")) {
      [top.role, top.states] = [top.role === "alertdialog" ? top.role : "dialog", ["modal"]];
    }
    return { order: this.parts++, after, within: ancestry(root).slice(1, 9), nodes, cut: this.room <= 0 };
  }

  /**
   * Libraries hide the page from screen readers while a dialog, a menu or a list is open.
   * @param {Element} root
   */
  isBehindPopUp(root) {
    if (this.popUp === undefined) {
      const isExposed = (/** @type {Element} */ element) =>
        this.isSeen(element) && !closestDeep(element, "[aria-hidden=true]");
      const focus = focusedElement();
      const opener = closestDeep(focus, "[role=menu],[role=listbox],[role=combobox][aria-expanded=true]");
      const shade = ancestry(elementAt(innerWidth / 2, innerHeight / 2)).findLast(coversViewport);
      const dialog = [...document.querySelectorAll(POP_UPS)].findLast(isExposed);
      const isDeadened = document.body && getComputedStyle(document.body).pointerEvents === "none";
      this.popUp = dialog ?? opener ?? shade ?? (isDeadened ? document.head : null);
    }
    // They hide whole blocks, so an inline part was hidden for another reason.
    return (
      this.popUp !== null && !containsDeep(this.popUp, root) && !getComputedStyle(root).display.startsWith("inline")
    );
  }

  /**
   * Whether the tree has the same words near by, or a text that stands in for them.
   * @param {HTMLElement} root
   * @param {string} text
   */
  isDouble(root, text) {
    const standsIn = (/** @type {Element | null} */ other) =>
      other && this.spoken.has(other) && exposedTexts(other, 1).length;
    const scope = /** @type {Document | ShadowRoot} */ (root.getRootNode());
    if (root instanceof HTMLLabelElement && root.control) return true;
    if (root.id && scope.querySelector(`[aria-labelledby~="${CSS.escape(root.id)}"]`)) return true;
    if (isSecondLink(root)) return true;
    const words = wordsOf(text);
    if (text.length <= MAX_TWIN_CHARS && (standsIn(root.previousElementSibling) || standsIn(root.nextElementSibling)))
      return true;
    if (!words.length) return false;
    for (const around of ancestry(root).slice(1, 4)) {
      const labelled = [
        around,
        ...[...around.querySelectorAll("[aria-label],img[alt],[placeholder]")].slice(0, MAX_NEARBY_TEXTS),
      ];
      const labels = labelled
        .filter((each) => !root.contains(each))
        .flatMap((each) => ["aria-label", "alt", "placeholder"].map((name) => each.getAttribute(name)));
      const near = wordsOf([...labels, ...exposedTexts(around, MAX_NEARBY_TEXTS).map((each) => each.data)].join(" "));
      // A name is given so that it is read instead of the content, but it may lack a count.
      if (around.ariaLabel && !/\d/.test(text) && (around.matches(CONTROLS) || around.childElementCount === 1))
        return true;
      if (` ${near.join(" ")} `.includes(` ${words.join(" ")} `)) return true;
      if (words.join("").length > 3 && !/^[\d.,:]+$/.test(words.join("")) && near.join("").includes(words.join("")))
        return true;
      // A number that is said elsewhere in the row or the page may be another number.
      if (
        around.matches("td,th,li,p,dd,[role=cell],[role=gridcell]") ||
        (words.length === 1 && /\d/.test(text) && near.length)
      )
        break;
    }
    return false;
  }

  /**
   * @param {Element} root
   * @param {boolean} spaced
   * @returns {PaintedNode[]} In page order.
   */
  nodesOf(root, spaced) {
    /** @type {PaintedNode[]} */
    const nodes = [];
    /** @type {[Node, number][]} */
    const stack = [[root, 0]];
    let lead = spaced ? " " : "";
    for (let next = stack.pop(); next && (this.room > 0 || !nodes.length); next = stack.pop()) {
      const [node, depth] = next;
      const before = nodes.length;
      if (node instanceof Text) {
        const isKept = /^(preserve|break-spaces)/.test(
          getComputedStyle(parentOf(node) ?? root).getPropertyValue("white-space-collapse"),
        );
        nodes.push({
          node,
          depth,
          role: "StaticText",
          name: lead + (isKept ? node.data : node.data.replace(/\s+/g, " ")),
        });
        lead = "";
      } else if (node instanceof HTMLSelectElement && isShown(node)) {
        nodes.push(paintedElement(node, depth), { depth: depth + 1, role: "MenuListPopup" });
        for (const option of node.options) nodes.push(paintedElement(option, depth + 2));
      } else if (
        node instanceof HTMLElement &&
        (isShown(node) || node.localName === "br") &&
        !isDecoration(node) &&
        !this.spoken.has(node)
      ) {
        const described = paintedElement(node, depth);
        const isListed = node === root || described.role !== "generic" || getComputedStyle(node).display !== "inline";
        if (isListed) nodes.push(described);
        if (node.localName !== "textarea")
          for (const child of childrenOf(node).reverse()) stack.push([child, depth + Number(isListed)]);
      }
      this.room -= nodes.length - before;
    }
    return nodes;
  }
}

/**
 * Whether an element is an icon, such as a ligature in an icon font, or the like.
 * @param {Element} element
 */
function isDecoration(element) {
  if (!(element instanceof HTMLElement)) return true;
  if (element.matches(CONTROLS) || element.querySelector(CONTROLS)) return false;
  const isWord = !/\S\s+\S/.test(element.textContent ?? "") || /^[\d\s]+$/.test(element.textContent ?? "");
  const [font] = getComputedStyle(element).fontFamily.split(",");
  return isWord && DECORATION_NAMES.test(`${element.localName} ${element.className} ${font}`);
}

/**
 * Whether a text says something: it is more than a symbol, a letter or a line number.
 * @param {Element} root
 * @param {string} text
 * @param {boolean} spaced
 */
function isTelling(root, text, spaced) {
  // Without its point or its sign, a number would be another.
  if (/^[.,:/]$/.test(text))
    return (
      !spaced && /\d$/.test(root.previousSibling?.textContent ?? "") && /^\d/.test(root.nextSibling?.textContent ?? "")
    );
  if (/^[−\p{Sc}-]$/u.test(text)) return /^\d/.test(root.nextSibling?.textContent ?? "") && root.textContent === text;
  if (/^[\d ]+$/.test(text) && root.closest("pre,code")) return false;
  return /\p{N}|\p{L}.*\p{L}|\p{Ideographic}/u.test(text);
}

/**
 * Whether an element is a link to where a link of the tree near it leads, as the one that covers a whole card is.
 * @param {Element} element
 */
function isSecondLink(element) {
  if (!(element instanceof HTMLAnchorElement) || /^(#|javascript:|$)/.test(element.getAttribute("href") ?? ""))
    return false;
  const links = ancestry(element).slice(1, 4).at(-1)?.querySelectorAll("a") ?? [];
  return [...links]
    .slice(0, MAX_NEARBY_TEXTS)
    .some((link) => link.href === element.href && !link.closest("[aria-hidden=true]"));
}

/** @param {Element} element */
function coversViewport(element) {
  if (getComputedStyle(element).position !== "fixed") return false;
  const { width, height } = element.getBoundingClientRect();
  return width >= 0.9 * innerWidth && height >= 0.9 * innerHeight;
}

/**
 * Whether an element is a fixed layer with controls that nothing covers.
 * @param {Element} root
 */
function isOnTop(root) {
  if (!root.querySelector(CONTROLS) || !(root.matches(POP_UPS) || coversViewport(root))) return false;
  if (focusedElement()?.matches("[role=combobox][aria-expanded=true]") && !containsDeep(root, focusedElement()))
    return false;
  const { x, y, width, height } = root.getBoundingClientRect();
  return containsDeep(root, elementAt(x + width / 2, y + height / 2));
}

/**
 * @param {HTMLElement} element
 * @param {number} depth
 * @returns {PaintedNode}
 */
function paintedElement(element, depth) {
  const level = Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? 0);
  const input = element instanceof HTMLInputElement ? element : null;
  const field =
    input ?? (element instanceof HTMLSelectElement || element instanceof HTMLTextAreaElement ? element : null);
  const implied = input
    ? (INPUT_ROLES[input.type] ?? "textbox")
    : level
      ? "heading"
      : element.matches("a[href]")
        ? "link"
        : TAG_ROLES[element.localName];
  const role = element.role ?? (element instanceof HTMLImageElement && element.alt ? "image" : (implied ?? "generic"));
  const ownText = (/** @type {Element} */ source) =>
    textOf(source, MAX_TWIN_CHARS, (each) => each !== field && isShown(each) && !isDecoration(each));
  const labels = [
    ...referencedElements(element, "aria-labelledby"),
    ...(element.ariaLabel ? [] : (field?.labels ?? [])),
  ];
  const isNamedByText = !field && (role === "heading" || element.matches(CONTROLS));
  const content =
    element instanceof HTMLOptionElement
      ? element.label
      : isNamedByText
        ? ownText(element)
        : role === "button"
          ? input?.value
          : "";
  const fallback =
    element.getAttribute("alt") || (field || isNamedByText ? element.title || element.getAttribute("placeholder") : "");
  /** @type {[string, unknown][]} */
  const states = [
    ["checked", input?.checked || element.ariaChecked === "true"],
    ["selected", (element instanceof HTMLOptionElement && element.selected) || element.ariaSelected === "true"],
    ["pressed", element.ariaPressed === "true"],
    ["expanded", element.ariaExpanded === "true"],
    ["disabled", element.matches(":disabled") || element.ariaDisabled === "true"],
    ["required", field?.required],
    ["invalid", element.ariaInvalid === "true"],
    ["readonly", field?.hasAttribute("readonly")],
    [
      "editable",
      field && /^(textbox|searchbox|spinbutton|combobox)$/.test(role) && !(field instanceof HTMLSelectElement),
    ],
  ];
  return {
    node: element,
    depth,
    role,
    level,
    name: labels.map(ownText).join(" ") || element.ariaLabel || content || fallback || "",
    value: field && !/^(button|checkbox|radio|switch)$/.test(role) ? shownValue(field) : "",
    url: element instanceof HTMLAnchorElement ? element.href : "",
    labels,
    states: states.filter(([, isSet]) => isSet).map(([state]) => state),
  };
}

/** @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} field */
function shownValue(field) {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((option) => option.label).join(", ");
  return isSecret(field) && field.value ? "•" : field.value;
}
