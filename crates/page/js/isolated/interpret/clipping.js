// Finds what is rendered and in the tree, but cannot be seen or scrolled to: it is clipped away, or off the screen.

import { ancestry, closestDeep, containsDeep, parentOf, shadowOf } from "../record/dom.js";
import { scrolledByUs, selfMoved } from "../record/past.js";

/**
 * The part of the plane in which content can be seen or scrolled to, in viewport coordinates, and the box that last
 * narrowed it.
 * @typedef {{left: number, top: number, right: number, bottom: number, clipper: Element | null}} Reach
 */

/**
 * Whether an element's own text can be seen, and the reach of its content. A descendant may be seen although the
 * element is not: it may overflow it, or be positioned outside it.
 * @typedef {{element: Element | null, reach: Reach, clipped: boolean, spoken: boolean, outer: Sight | null}} Sight
 */

/** @type {Reach} */
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity, clipper: null };
/** @type {Reach} */
const NOWHERE = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity, clipper: null };
/** Boxes that are left to share their parent's fate: they are many, or they have no single rectangle. */
const UNMEASURED = /^(inline|contents|ruby.*|math|table-(?!row$).*)$/;
/** Text for screen readers is put at least this many pixels off the page. */
const FAR_OFF = 900;
/** What is meant for screen readers when it is hidden in one of the usual ways. A `div` or a `p` may be a hidden message. */
const SPOKEN =
  "span,a,button,label,legend,caption,thead,h1,h2,h3,h4,h5,h6,[aria-live],[role=status],[class*=sr-],[class*=reader i],[class*=visually i]";
/** Widgets that often hide their overflow and scroll it by script. */
const SCROLLED_WIDGETS = "[role=grid],[role=treegrid],[role=listbox],[role=tree]";
const SCROLLER_NAMES = /(?<!no-?)scroll|virtual|smooth|\bps\b/i;

/** @returns {Reach} */
function viewportReach() {
  const right = document.documentElement?.clientWidth;
  // A frame that has not been laid out yet has no size.
  return right && innerHeight ? { left: 0, top: 0, right, bottom: innerHeight, clipper: null } : EVERYWHERE;
}

/** @returns {Sight} That of the page. Hidden overflow does not count vertically, as a dialog locks scrolling with it. */
export function pageSight() {
  const [root, body] = [document.documentElement, document.body];
  const viewport = viewportReach();
  const reach = { ...EVERYWHERE };
  if (root && body && viewport !== EVERYWHERE) {
    const style = getComputedStyle(body);
    const isLocked = [style, getComputedStyle(root)].some(({ overflowX }) => /hidden|clip/.test(overflowX));
    const startsLeft = style.direction === "ltr" && style.writingMode === "horizontal-tb";
    if (startsLeft) reach.left = -scrollX;
    if (startsLeft && isLocked && body.offsetWidth <= viewport.right) reach.right = viewport.right;
    if (style.position !== "fixed") reach.top = -scrollY;
  }
  return { element: null, reach, clipped: false, spoken: false, outer: null };
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} display
 * @param {Sight} outer the parent's
 * @returns {Sight} `outer` itself, where the element changes nothing.
 */
export function sightOf(element, style, display, outer) {
  if (UNMEASURED.test(display) || outer.spoken || !(element instanceof HTMLElement)) return outer;
  if (element === document.body || element === document.documentElement) return outer;
  if (display === "table-row" && !outer.reach.clipper) return outer;
  // An empty box is often the real input under a styled one.
  if (!element.hasChildNodes() && !shadowOf(element)) return outer;
  const { position } = style;
  const isLifted = position === "absolute" || position === "fixed";
  const box = element.getBoundingClientRect();
  let around = isLifted ? containingReach(element, position, outer) : outer.reach;
  if (!overlaps(box, around) && isScrolledByScript(element, around)) around = EVERYWHERE;
  const isErased = isClippedToNothing(element, style, box, isLifted);
  const reach = isErased ? NOWHERE : contentReach(element, style, box, around);
  const clipped = reach === NOWHERE || !overlaps(box, around);
  const isDot =
    box.width <= 2 && box.height <= 2 && box.width + box.height > 0 && (isErased || style.overflowX !== "visible");
  const isPutAway = () => isLifted && (isErased || box.right + scrollX < -FAR_OFF || box.bottom + scrollY < -FAR_OFF);
  if (!outer.clipped && (isDot || (clipped && isPutAway() && element.matches(SPOKEN)))) {
    return { element, reach, clipped: false, spoken: true, outer };
  }
  // What is on its way in or out counts as seen.
  if (clipped && !outer.clipped && (isInCarousel(element) || ancestry(element).some(isAnimatedByTime)))
    return { element, reach: EVERYWHERE, clipped: false, spoken: false, outer };
  return reach === outer.reach && clipped === outer.clipped && position === "static"
    ? outer
    : { element, reach, clipped, spoken: false, outer };
}

/**
 * Whether a transparent element is there to be read out in place of the `aria-hidden` text beside it.
 * @param {Element} element
 * @param {Sight} sight
 */
export function isTransparentStandIn(element, sight) {
  const isHiddenText = (/** @type {Element | null} */ other) =>
    other?.ariaHidden === "true" && /[\p{L}\p{N}]/u.test(other.textContent ?? "");
  const isBeside = isHiddenText(element.nextElementSibling) || isHiddenText(element.previousElementSibling);
  return element.localName === "span" && sight.element === element && isBeside;
}

/**
 * Whether the page moves an element in and out of sight by itself. Its turns would pass for the effects of actions.
 * @param {Element} element
 */
function isInCarousel(element) {
  return ancestry(element)
    .slice(0, 3)
    .some((each) => selfMoved.has(each));
}

/** @param {Element} element */
function isAnimatedByTime(element) {
  // An animation that follows the scroll position is always running, and has no duration in milliseconds.
  return element
    .getAnimations()
    .some(({ playState, timeline }) => playState === "running" && timeline === document.timeline);
}

/**
 * A positioned element is clipped only by its containing block and the boxes around that.
 * @param {HTMLElement} element
 * @param {string} position
 * @param {Sight} outer
 * @returns {Reach}
 */
function containingReach(element, position, outer) {
  const block = element.matches(":modal,:popover-open") ? null : element.offsetParent;
  if (!block && position === "fixed") return viewportReach();
  let sight = outer;
  while (sight.outer && !(block && sight.element && containsDeep(sight.element, block))) sight = sight.outer;
  return sight.reach;
}

/**
 * @param {DOMRect} box
 * @param {Reach} reach
 */
function overlaps(box, reach) {
  // A box with no size counts where it lies, since its content overflows it.
  const shared = (/** @type {number} */ size, /** @type {number} */ length) => length >= Math.min(size, 1) - 0.01;
  return (
    shared(box.width, Math.min(box.right, reach.right) - Math.max(box.left, reach.left)) &&
    shared(box.height, Math.min(box.bottom, reach.bottom) - Math.max(box.top, reach.top))
  );
}

/**
 * @param {Element} element one that lies outside `reach`
 * @param {Reach} reach
 */
function isScrolledByScript(element, { clipper }) {
  if (!clipper) return false;
  const isPartOfTable = element.localName === "tr" && clipper.scrollWidth > clipper.clientWidth;
  return (
    isPartOfTable ||
    SCROLLER_NAMES.test(`${clipper.id} ${clipper.className}`) ||
    closestDeep(parentOf(element), SCROLLED_WIDGETS) !== null
  );
}

/**
 * Whether `clip`, `clip-path` or a scale of 0 leaves nothing of an element.
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 * @param {boolean} isLifted
 */
function isClippedToNothing(element, style, box, isLifted) {
  if ((!box.width && element.offsetWidth) || (!box.height && element.offsetHeight)) return true;
  if (isLifted && style.clip !== "auto") {
    const [top = 0, right = 0, bottom = 0, left = 0] = style.clip.slice(5, -1).split(",").map(parseFloat);
    if (right - left <= 1 || bottom - top <= 1) return true;
  }
  const { clipPath } = style;
  if (clipPath === "none") return false;
  const [, shape, list = ""] = /^(inset|circle|ellipse|polygon)\(([^()]*)\)/.exec(clipPath) ?? [];
  const pixels = (/** @type {string} */ length, /** @type {number} */ whole) =>
    parseFloat(length) * (length.endsWith("%") ? whole / 100 : 1);
  if (shape === "inset") {
    const [top = "0", right = top, bottom = top, left = right] = list.replace(/ round .*/, "").split(" ");
    return (
      pixels(top, box.height) + pixels(bottom, box.height) >= box.height ||
      pixels(left, box.width) + pixels(right, box.width) >= box.width
    );
  }
  if (shape !== "polygon") return parseFloat(list) === 0;
  const points = list.split(", ").map((point) => point.split(" "));
  return [box.width, box.height].some(
    (whole, axis) => new Set(points.map((point) => pixels(point[axis] ?? "", whole))).size === 1,
  );
}

/**
 * What a box's overflow leaves of the reach around it. Along an axis that scrolls, everything can be reached.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMRect} box
 * @param {Reach} around
 * @returns {Reach}
 */
function contentReach(element, style, box, around) {
  const { overflow } = style;
  if (overflow === "visible" || element.localName === "tr") return around;
  const [across, down = across] = overflow.split(" ");
  const isShut = (across !== "visible" && element.clientWidth < 1) || (down !== "visible" && element.clientHeight < 1);
  if (isShut || !overlaps(box, around)) return NOWHERE;
  const reach = { ...around };
  const scrolls = (/** @type {string | undefined} */ axis, /** @type {number} */ offset) =>
    axis === "auto" || axis === "scroll" || (offset !== 0 && scrolledByUs.has(element));
  if (scrolls(across, element.scrollLeft)) [reach.left, reach.right] = [-Infinity, Infinity];
  else if (across !== "visible")
    [reach.left, reach.right, reach.clipper] = [
      Math.max(box.left, around.left),
      Math.min(box.right, around.right),
      element,
    ];
  if (scrolls(down, element.scrollTop)) [reach.top, reach.bottom] = [-Infinity, Infinity];
  else if (down !== "visible")
    [reach.top, reach.bottom, reach.clipper] = [
      Math.max(box.top, around.top),
      Math.min(box.bottom, around.bottom),
      element,
    ];
  return reach;
}
