// Actionability checks and hit testing: finds a point where input reaches an element, or the reason that there is none.

import { hasOwnPointer, isBareAnchor } from "../interpret/clickables.js";
import { editorOf, isReadOnly } from "../interpret/editors.js";
import { contentBox, lineBoxes, pointsOn, scaleOf } from "../record/boxes.js";
import {
  CONTROLS,
  MAX_SEARCHED_NODES,
  ancestry,
  closestDeep,
  containsDeep,
  elementAt,
  elementOf,
  flatSubtree,
  isShown,
  labelsOf,
  parentOf,
  textOf,
} from "../record/dom.js";
import { delegated, hasPressHandler } from "../record/listeners.js";
import { scrolledByUs } from "../record/past.js";
import { nextFrame } from "../record/timing.js";
import { animatedProperties } from "../watch/activity.js";
import { changedSinceScan, noteUncovered } from "../watch/mutations.js";
import { isStill } from "../watch/rest.js";
import { isAsInTree } from "./locators/locate.js";
import { outlinePoints } from "./shapes.js";

/** @type {ScrollLogicalPosition[]} Tried in order, since a sticky bar may cover the element at any one of them. */
const ALIGNMENTS = ["center", "end", "start"];
const MOTION_PROPERTIES =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|width|height|maxHeight|offset[A-Z])/;
export const TEXT_TYPES = /^(text|search|email|url|tel|password|number)$/;

/**
 * Classifies the element found by a hit test, relative to the target `element`.
 * @param {Element} element
 * @param {Element | null} hit
 * @returns {"own" | "nested" | "cover"} `nested` is another control inside it, which would take the click.
 */
export function classifyHit(element, hit) {
  const chain = ancestry(hit);
  for (const owner of [element, ...labelsOf(element), editorOf(element)?.root ?? element]) {
    const depth = chain.indexOf(owner);
    if (depth < 0) continue;
    const between = chain.slice(0, depth).filter((each) => each !== element);
    return between.some((each) => each.matches(CONTROLS) || takesOwnClicks(each, element)) ? "nested" : "own";
  }
  return hit && isFieldDecoration(element, hit) ? "own" : "cover";
}

/**
 * Whether `part` of a container is a control without a role. A part that holds all of the container's text is the
 * container itself to a person, and so is each part of a real control.
 * @param {Element} part
 * @param {Element} container
 */
function takesOwnClicks(part, container) {
  if (container.matches(`:is(${CONTROLS},label,[contenteditable]):not([role=treeitem])`)) return false;
  const parent = parentOf(part);
  const startsPointer =
    getComputedStyle(part).cursor === "pointer" && parent !== null && getComputedStyle(parent).cursor !== "pointer";
  // A row may give each of its cells the pointer, as it is hovered.
  const isPointedCell =
    part.localName === "td" &&
    parent === container &&
    container.childElementCount > 1 &&
    [...container.children].every((cell) => getComputedStyle(cell).cursor === "pointer");
  if (isPointedCell) return hasPressHandler(part) && part.textContent?.trim() !== container.textContent?.trim();
  const isLabel = part instanceof HTMLLabelElement && part.control !== null;
  const isPointed = () => getComputedStyle(part).cursor === "pointer" && (isBareAnchor(part) || hasOwnPointer(part));
  const reacts =
    hasPressHandler(part) ||
    startsPointer ||
    isLabel ||
    delegated.has(part) ||
    part.matches("[data-action],[contenteditable],iframe") ||
    isPointed();
  return reacts && part.textContent?.trim() !== container.textContent?.trim();
}

/**
 * Whether `hit` is a placeholder, floating label or custom box that a widget draws over its own field.
 * @param {Element} field
 * @param {Element} hit
 */
function isFieldDecoration(field, hit) {
  if (!field.matches("input:not([type=submit],[type=button],[type=image]),textarea,select,[contenteditable]"))
    return false;
  const wrapper = ancestry(field)
    .slice(1, 5)
    .find((element) => containsDeep(element, hit));
  if (!wrapper || wrapper === document.body || wrapper === document.documentElement) return false;
  const between = ancestry(hit).slice(0, ancestry(hit).indexOf(wrapper));
  if (between.some((each) => each.matches(CONTROLS) || getComputedStyle(each).position === "fixed")) return false;
  const tallest = field.getBoundingClientRect().height + 40;
  const alone = [...wrapper.querySelectorAll("input,textarea,select")].every(
    (each) => each === field || !isShown(each),
  );
  return alone && [wrapper, hit].every((each) => each.getBoundingClientRect().height <= tallest);
}

/** @param {Element} element */
export function isDisabled(element) {
  const control = (element instanceof HTMLLabelElement && element.control) || element;
  const marked = closestDeep(control, "[aria-disabled]");
  return (
    closestDeep(control, "button:disabled") !== null || control.matches(":disabled") || marked?.ariaDisabled === "true"
  );
}

/** @param {Element} element */
function isMoving(element) {
  return ancestry(element).some((each) =>
    each.getAnimations().some((animation) => {
      // An infinite animation never finishes, so it is left to the position check across two frames.
      const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
      return (
        ends &&
        animation.playState === "running" &&
        animatedProperties(animation).some((key) => MOTION_PROPERTIES.test(key))
      );
    }),
  );
}

/**
 * @param {Element} hit
 * @param {Element} element
 * @returns {HitTest} A refusal that names the covering element and its ancestors.
 */
function covered(hit, element) {
  const shared = ancestry(element);
  const own = ancestry(hit).filter((each) => !shared.includes(each));
  const cover = own.length ? own : [hit];
  const outermost = cover[cover.length - 1];
  // A backdrop is often the empty sibling of the dialog that it belongs to.
  const dialog = textOf(outermost, 1, isShown)
    ? null
    : [outermost.nextElementSibling, outermost.previousElementSibling].find(
        (each) => each && !containsDeep(each, element) && /fixed|absolute/.test(getComputedStyle(each).position),
      );
  const box = dialog ?? outermost;
  return {
    refusal: "covered",
    cover: [box, ...cover],
    text: textOf(box, 80, isShown).slice(0, 80) || `<${box.localName}>`,
  };
}

/**
 * The wrapper to click when a custom switch or checkbox has shrunk its real input to zero size.
 * @param {Element} element
 * @returns {Element[]}
 */
export function visibleWrapper(element) {
  const wrapper = element.matches("input,select") && isShown(element) && parentOf(element);
  return wrapper && element.getBoundingClientRect().width <= 1 && isFieldDecoration(element, wrapper) ? [wrapper] : [];
}

/**
 * The text by which a row or a card is named. A click goes there first, since its other parts may do other things.
 * @param {Node} node
 * @returns {Node[]}
 */
function titleOf(node) {
  if (!(node instanceof HTMLElement) || node.matches(`${CONTROLS},label,[contenteditable],[draggable=true]`)) return [];
  if (getComputedStyle(node).cursor !== "pointer" && !hasPressHandler(node) && !delegated.has(node)) return [];
  const isOwn = (/** @type {Element} */ part) =>
    isShown(part) && (part === node || !(part.matches(CONTROLS) || takesOwnClicks(part, node)));
  const title = flatSubtree(node, isOwn)
    .take(MAX_SEARCHED_NODES)
    .find((each) => each instanceof Text && each.data.trim().length > 2);
  return title ? [title] : [];
}

/**
 * Runs the checks once, without scrolling or waiting.
 * @param {Node} node
 * @param {Requirements} required
 * @param {DrawnText | null} drawn the text to hit, when `node` is a canvas
 * @returns {HitTest}
 */
export function hitTest(node, required, drawn) {
  if (!node.isConnected) return { refusal: "detached" };
  const element = elementOf(node);
  if (required.enabled && isDisabled(element)) return { refusal: "disabled" };
  if (required.editable && isReadOnly(element)) return { refusal: "readonly" };
  const corner = drawn && contentBox(element);
  const boxes = corner
    ? [new DOMRect(corner.x + drawn.x, corner.y + drawn.y, drawn.width, drawn.height)]
    : [
        ...(required.through_cover ? [] : titleOf(node)),
        editorOf(element)?.root ?? node,
        ...labelsOf(element),
        ...visibleWrapper(element),
      ]
        .filter((each) => isShown(elementOf(each)))
        .flatMap(lineBoxes);
  const outline = outlinePoints(element);
  if (!boxes.length && !outline.length) return { refusal: "hidden" };
  if (isMoving(element)) return { refusal: "moving" };
  /** @type {Element | null} */
  let obstacle = null;
  /** @type {Point | null} */
  let inner = null;
  for (const point of [...boxes.flatMap(pointsOn), ...outline]) {
    const hit = elementAt(point.x, point.y);
    const found = required.through_cover ? "own" : classifyHit(element, hit);
    if (found === "own") return { point };
    if (found === "nested") inner ??= point;
    else if (hit && (!containsDeep(hit, element) || closestDeep(element, "[inert]"))) obstacle ??= hit;
  }
  // If a single control fills the wrapper, clicking the wrapper means clicking that control.
  const controls = inner
    ? [...flatSubtree(element)].filter((each) => each instanceof Element && each !== element && each.matches(CONTROLS))
    : [];
  if (inner && controls.length === 1 && containsDeep(/** @type {Element} */ (controls[0]), elementAt(inner.x, inner.y)))
    return { point: inner };
  if (inner) return covered(elementAt(inner.x, inner.y) ?? element, element);
  const modal = document.querySelector("dialog:modal");
  if (modal && !containsDeep(modal, element)) return covered(modal, element);
  if (obstacle) return covered(obstacle, element);
  return { refusal: getComputedStyle(element).pointerEvents === "none" ? "inert" : "offscreen" };
}

/**
 * @param {Node} node
 * @param {number} attempt
 * @param {DrawnText | null} drawn
 */
export function bringIntoView(node, attempt, drawn) {
  const own = editorOf(elementOf(node))?.root ?? elementOf(node);
  const tiny = own.getBoundingClientRect().width <= 1 || own.getBoundingClientRect().right < -scrollX;
  const element = (tiny && labelsOf(own).find(isShown)) || own;
  const align = ALIGNMENTS[attempt % ALIGNMENTS.length];
  const boxes = ancestry(element).map((box) => /** @type {const} */ ([box, box.scrollLeft, box.scrollTop]));
  element.scrollIntoView({ block: align, inline: align, behavior: "instant" });
  for (const [box, left, top] of boxes) {
    const moved = [box.scrollLeft === left ? [] : "overflow-x", box.scrollTop === top ? [] : "overflow-y"].flat();
    if (moved.length) scrolledByUs.add(box);
    if (moved.some((axis) => getComputedStyle(box).getPropertyValue(axis) === "hidden")) noteUncovered(box);
  }
  if (drawn) {
    const box = contentBox(element);
    scrollBy({ left: box.x + drawn.x - innerWidth / 2, top: box.y + drawn.y - innerHeight / 2, behavior: "instant" });
  }
}

/**
 * @param {Node} node
 * @param {Requirements} required
 * @param {DrawnText | null} drawn
 * @param {number | null} scroll the index of the alignment to scroll to first
 * @returns {Promise<HitTest>}
 */
export async function aim(node, required, drawn, scroll) {
  if (scroll !== null && node.isConnected) {
    bringIntoView(node, scroll, drawn);
    await nextFrame();
  }
  const first = hitTest(node, required, drawn);
  if (!first.point) return first;
  if (scroll === null && isStill()) return { ...first, changed: changedSinceScan(), as_in_tree: isAsInTree(node) };
  await nextFrame();
  const second = hitTest(node, required, drawn);
  if (!second.point) return second;
  const drift = Math.hypot(second.point.x - first.point.x, second.point.y - first.point.y);
  return drift > 0.5 ? { refusal: "moving" } : { ...second, changed: changedSinceScan(), as_in_tree: isAsInTree(node) };
}

/**
 * Converts a point in a child frame to this document's viewport, and checks that nothing covers it here.
 * @param {Element} frame
 * @param {Point} inner
 * @param {boolean} throughCover
 * @returns {HitTest}
 */
export function pointInParentFrame(frame, inner, throughCover) {
  if (isMoving(frame)) return { refusal: "moving" };
  const [box, scale] = [contentBox(frame), scaleOf(frame)];
  const point = { x: box.x + inner.x * scale, y: box.y + inner.y * scale };
  const hit = elementAt(point.x, point.y);
  if (hit === frame || (hit && throughCover)) return { point };
  return hit && !containsDeep(hit, frame) ? covered(hit, frame) : { refusal: "offscreen" };
}
