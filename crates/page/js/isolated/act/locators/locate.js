// Finds a locator that fits one element alone, for an exported test. Rust asks only where Chrome's tree gives none.

import {
  CONTROLS,
  DIALOGS,
  ancestry,
  containsDeep,
  elementAt,
  elementOf,
  isShown,
  labelsOf,
} from "../../record/dom.js";
import { kindWay, namedWays, recordWays, selectorWays } from "./ways.js";

/** @typedef {import("./ways.js").Way} Way */
/** @typedef {{parts: LocatorPart[], roots: (Element | Document)[]}} Scope */

const MAX_SCOPE_DEPTH = 12;
/** After this, only the element's position is left to try, so that a huge page does not hold up the input. */
const SEARCH_MS = 150;
const HEADINGS = "h1,h2,h3,h4,h5,h6,[role=heading]";

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isInClosedRoot(element) {
  const root = element.getRootNode();
  return root instanceof ShadowRoot && (root.mode === "closed" || isInClosedRoot(root.host));
}

/**
 * Whether a click in the middle of an element, which is where other tools click, reaches it and no control inside it.
 * @param {Element} element
 */
function takesCentreClick(element) {
  const box = element.getClientRects()[0];
  const chain = ancestry(box ? elementAt(box.x + box.width / 2, box.y + box.height / 2) : null);
  const depth = chain.indexOf(element);
  return depth >= 0 && !chain.slice(0, depth).some((each) => each.matches(CONTROLS));
}

/**
 * Whether another tool finds and clicks it by the role and the name that Chrome's tree has. That tree lacks what is
 * inert, and has a text in the case in which it is drawn.
 * @param {Node} node
 */
export function isAsInTree(node) {
  if (!(node instanceof Element) || !node.matches(CONTROLS) || isInClosedRoot(node)) return false;
  if (node.matches("summary,[aria-labelledby],[role^=doc-],[role*=' '],input:is([type=file],[type=image])"))
    return false;
  const sources = [node, ...labelsOf(node)].flatMap((each) => [each, ...each.querySelectorAll("*")]);
  const isAsWritten = (/** @type {Element} */ each) =>
    getComputedStyle(each).textTransform === "none" && (each === node || !each.matches(`${CONTROLS},[title],title`));
  return (
    sources.length <= MAX_SCOPE_DEPTH &&
    sources.every(isAsWritten) &&
    takesCentreClick(node) &&
    !document.querySelector("[inert],dialog[open]")
  );
}

/** One search, which goes into open shadow roots as a locator does. */
class Search {
  /** @type {Map<ParentNode, ParentNode[]>} */
  #trees = new Map();
  /** @type {Map<string, Scope>} */
  #scopes = new Map();
  #until = performance.now() + SEARCH_MS;

  get isLate() {
    return performance.now() > this.#until;
  }

  /**
   * @param {ParentNode} root
   * @returns {ParentNode[]} It, and the shadow roots in it.
   */
  #treesIn(root) {
    let trees = this.#trees.get(root);
    if (!trees) {
      trees = [root];
      for (const each of [root, ...root.querySelectorAll("*")])
        if (each instanceof Element && each.shadowRoot) trees.push(...this.#treesIn(each.shadowRoot));
      this.#trees.set(root, trees);
    }
    return trees;
  }

  /**
   * @param {Way} way
   * @param {ParentNode[]} roots
   * @returns {Generator<Element>}
   */
  *find({ selector, fits }, roots) {
    const seen = new Set();
    for (const root of roots)
      for (const tree of this.#treesIn(root))
        for (const each of tree.querySelectorAll(selector))
          if (!seen.has(each) && seen.add(each) && fits(each)) yield each;
  }

  /** @param {Way} way */
  scope(way) {
    const key = JSON.stringify(way.parts);
    const scope = this.#scopes.get(key) ?? { parts: way.parts, roots: [...this.find(way, [document])] };
    this.#scopes.set(key, scope);
    return scope;
  }

  /**
   * The locator, if it finds only the element or a text inside it.
   * @param {Element} element
   * @param {Way} way
   * @param {Scope} scope
   * @returns {LocatorPart[] | null}
   */
  alone(element, way, scope) {
    const isIt = (/** @type {Element} */ found) =>
      found === element || (way.parts[0].by === "text" && element.contains(found));
    let [count, hasHiddenTwin] = [0, false];
    for (const found of this.find(way, scope.roots)) {
      if (isIt(found)) count++;
      else if (isShown(found) || !isShown(element)) return null;
      else hasHiddenTwin = true;
    }
    /** @type {LocatorPart[]} */
    const filter = hasHiddenTwin ? [{ by: "visible", text: "", role: "" }] : [];
    return count === 1 ? [...scope.parts, ...way.parts, ...filter] : null;
  }
}

/**
 * The pairs of a way to the element and a way to a container around it (null for the page), the best first.
 * @param {Element} element
 * @param {string | null} record
 * @param {boolean} mayEndInside
 * @returns {Generator<[Way, Way | null]>}
 */
function* attempts(element, record, mayEndInside) {
  const around = ancestry(element).slice(1);
  const near = around.slice(0, MAX_SCOPE_DEPTH).filter((each) => !each.matches("body,html"));
  const [named, selectors] = [[...namedWays(element, mayEndInside)], selectorWays(element)];
  const plain = [...selectors, kindWay(element)];
  /** @type {(ways: Way[], scopes: Iterable<Way | null>) => Generator<[Way, Way | null]>} */
  const pairs = function* (ways, scopes) {
    for (const scope of ways.length ? scopes : []) for (const way of ways) yield [way, scope];
  };
  /** @type {(of: (each: Element) => Iterable<Way>) => Iterable<Way>} */
  const scopes = (of) => near.values().flatMap(of);
  const isListed = (/** @type {Element} */ each) => each.matches("tr,li,article,[role=row],[role=listitem]");
  if (record !== null) {
    yield* pairs(
      named,
      scopes((each) => recordWays(each, record)),
    );
    if (!named.length) yield* pairs([...recordWays(element, record)], [null]);
    if (!named.length)
      yield* pairs(
        plain,
        scopes((each) => recordWays(each, record)),
      );
  }
  const dialogs = around.filter((each) => each.matches(DIALOGS)).map(kindWay);
  for (const way of named) yield* pairs([way], [...dialogs, null]);
  if (isListed(element)) yield* pairs([...recordWays(element, null)], [null]);
  const containers = (/** @type {Element} */ each) =>
    isListed(each) ? recordWays(each, null) : [...namedWays(each, false).take(1), ...selectorWays(each)];
  yield* pairs(named, scopes(containers));
  yield* pairs(selectors, [null]);
  yield* pairs([...recordWays(element, null)], [null]);
  yield* pairs(plain, scopes(containers));
  yield* pairs(
    [...named, ...plain],
    scopes((each) => recordWays(each, null)),
  );
}

/**
 * The path from the nearest element around it that a selector finds alone.
 * @param {Element} element
 * @param {Search} search
 * @returns {LocatorPart[]}
 */
function byPosition(element, search) {
  const steps = [];
  /** @type {Element | null} */
  let at = element;
  while (at) {
    /** @type {Element} */
    const here = at;
    const parent = here.parentNode;
    /** @type {Way | undefined} */
    const anchor = selectorWays(here).find((way) => search.find(way, [document]).take(2).toArray().length === 1);
    const kin = [...(parent?.children ?? [])].filter((each) => each.localName === here.localName);
    const nth = kin.length > 1 ? `:nth-of-type(${kin.indexOf(here) + 1})` : "";
    steps.unshift(anchor?.selector ?? CSS.escape(here.localName) + nth);
    at = anchor || here === document.body ? null : parent instanceof ShadowRoot ? parent.host : here.parentElement;
  }
  const text = steps.join(" > ");
  return [{ by: text.includes(":nth-of-type") ? "position" : "css", text, role: "" }];
}

/**
 * The element that holds a heading's section and no other, or the element itself if it is no heading.
 * @param {Element} element
 */
function areaOf(element) {
  if (!element.matches(HEADINGS)) return element;
  const area = ancestry(element).find((each) => each.textContent?.trim() !== element.textContent?.trim());
  const [first, ...others] = area?.querySelectorAll(HEADINGS) ?? [];
  return area && first === element && others.every((other) => other.localName > element.localName) ? area : null;
}

/** @param {Element} element */
function isScroller(element) {
  const overflows = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  return overflows && !element.matches("body,html") && /auto|scroll/.test(getComputedStyle(element).overflow);
}

/**
 * @param {Node | null} node null for what is at the point
 * @param {Sighting} sighting
 * @returns {Located | null} Null if no locator can reach it.
 */
export function locate(node, { part, point, record }) {
  const hit = point && elementAt(point.x, point.y);
  /** @type {Element | null} */
  let element = node ? elementOf(node) : hit;
  if (element && part === "area") element = areaOf(element);
  if (element && part === "scroller") element = ancestry(element).find(isScroller) ?? null;
  // The click went to its label, or to what is drawn over it.
  if (element && hit && !containsDeep(element, hit))
    element = labelsOf(element).find((label) => containsDeep(label, hit)) ?? hit;
  if (!element?.isConnected || isInClosedRoot(element)) return null;

  const isCentred = !point || part === "scroller" || (part !== "spot" && takesCentreClick(element));
  const box = element.getBoundingClientRect();
  const position = isCentred
    ? null
    : { x: point.x - box.x - element.clientLeft, y: point.y - box.y - element.clientTop };
  const search = new Search();
  for (const [way, scope] of attempts(element, record, point !== null && isCentred && part === "whole")) {
    const parts = search.alone(element, way, scope ? search.scope(scope) : { parts: [], roots: [document] });
    if (parts) return { parts, position };
    if (search.isLate) break;
  }
  return { parts: byPosition(element, search), position };
}
