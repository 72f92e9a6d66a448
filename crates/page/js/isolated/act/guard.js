// The input guard: checks that trusted input reaches its target, and cancels a press that hits something else.

import { lineBoxes } from "../record/boxes.js";
import { isScriptless } from "../record/bridge.js";
import { elementAt, elementOf, isShown, labelsOf } from "../record/dom.js";
import { notePress, pressed } from "../watch/action.js";
import { noteApproach, noteHoverChanges, notePointerAt } from "../watch/hover.js";
import { followsPointer } from "../watch/rest.js";
import { classifyHit, hitTest, visibleWrapper } from "./aim.js";
import { followEdits, rewriteBefore } from "./rewrites.js";

const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
const KEY_EVENTS = ["keydown", "beforeinput", "input"];
const FORM_EVENTS = ["change", "blur", "submit"];
const GUARD_LIFETIME_MS = 30000;

/**
 * @typedef {object} Guard
 * @property {Element | null} element the target; null accepts any
 * @property {Point | null} unhovered where the press comes straight behind the move, so that the hover is yet to be checked
 * @property {boolean} moved a pointer move has reached this frame
 * @property {PressResult | null} press
 * @property {MissedRelease | null} missed_release why the release did not reach the pressed element
 * @property {boolean} canvas the press was on a canvas
 * @property {number} keys
 * @property {[string, string] | null} rewritten the value of a field that the input left, before and after
 * @property {number} until when the guard expires, so that it stops cancelling input if the daemon dies
 */

/** @type {Guard | null} */
let guard = null;

/** @param {Event} event */
function checkInput(event) {
  if (!event.isTrusted) return;
  followEdits(event);
  const isInput = !FORM_EVENTS.includes(event.type);
  if (event instanceof PointerEvent && event.type === "pointermove")
    notePointerAt({ x: event.clientX, y: event.clientY });
  if (event.type === "pointerdown" && !pressed) noteHoverChanges();
  if (isInput && event.type !== "pointermove") notePress(event.composedPath()[0]);
  if (!guard || performance.now() > guard.until) return;
  const rewritten = rewriteBefore(event);
  if (rewritten) {
    guard.rewritten = rewritten;
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  if (!isInput) return;
  if (!(event instanceof MouseEvent)) {
    guard.keys++;
    return;
  }
  const { element, unhovered } = guard;
  const onTarget = () => !element || classifyHit(element, elementAt(event.clientX, event.clientY)) !== "cover";
  const reached = () => event.composedPath().includes(/** @type {Element} */ (element)) || onTarget();
  if (event.type === "pointermove") guard.moved = true;
  else if (event.type === "pointerdown")
    guard.press ??= (element && unhovered ? isStillBestPoint(element, unhovered) : reached()) ? "hit" : "missed";
  else if (event.type === "pointerup" && element && !reached())
    guard.missed_release ??= missedReleaseReason(element, event);
  if (event.type === "pointerdown") guard.canvas = elementAt(event.clientX, event.clientY) instanceof HTMLCanvasElement;
  if (guard.press === "missed" && event.type !== "pointermove") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/**
 * Why a release missed. For example, the press blurs a field, whose validation message then moves the button.
 * @param {Element} element
 * @param {MouseEvent} release
 * @returns {MissedRelease | null}
 */
function missedReleaseReason(element, { clientX: x, clientY: y }) {
  // Options often act on the press and then disappear. Buttons and links need the click event, which did not fire.
  if (!element.isConnected || !isShown(element))
    return element.matches("button:not([role]),a[href]:not([role])") ? "replaced" : null;
  const boxes = [element, ...labelsOf(element), ...visibleWrapper(element)].flatMap(lineBoxes);
  return boxes.some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom) ? "covered" : "moved";
}

/** Our listeners are added before the page's, so it cannot stop an event from reaching them. */
function listenToInput() {
  for (const type of ["pointermove", ...PRESS_EVENTS, ...KEY_EVENTS, ...FORM_EVENTS])
    addEventListener(type, checkInput, true);
}
listenToInput();

/**
 * @param {Node | null} node
 * @param {Point | null} [point] where a press is to come, if it may follow the pointer's move at once
 * @returns {boolean} Whether it may.
 */
export function armGuard(node, point) {
  listenToInput(); // `document.open` drops listeners.
  const element = node && elementOf(node);
  if (element) noteApproach(element);
  const unhovered = point && !followsPointer() ? point : null;
  guard = {
    element,
    unhovered,
    moved: false,
    press: null,
    missed_release: null,
    canvas: false,
    keys: 0,
    rewritten: null,
    until: performance.now() + GUARD_LIFETIME_MS,
  };
  return unhovered !== null;
}

/**
 * Whether the pointer has arrived, and the element is still under it now that it is hovered.
 * @param {Point} point
 * @returns {HoverState}
 */
export function hoverState(point) {
  const element = guard?.element;
  return { arrived: Boolean(guard?.moved) || isScriptless(), on_target: !element || isStillBestPoint(element, point) };
}

/**
 * Hovering may bring up a row's buttons under the pointer. They may take the click only if they fill the element.
 * @param {Element} element
 * @param {Point} point
 */
function isStillBestPoint(element, point) {
  const hit = elementAt(point.x, point.y);
  const found = classifyHit(element, hit);
  if (found !== "nested") return found === "own";
  const best = hitTest(element, { enabled: false, editable: false, through_cover: false }, null).point;
  return Boolean(best && classifyHit(element, elementAt(best.x, best.y)) === "nested");
}

/** @returns {InputReceipt} */
export function disarmGuard() {
  // Without scripts our listeners do not run, but nothing can move the target either, so assume a hit.
  /** @type {Partial<Guard>} */
  const {
    press = null,
    missed_release = null,
    canvas = false,
    keys = 0,
    rewritten = null,
  } = isScriptless() ? { ...guard, press: "hit", keys: 1 } : (guard ?? {});
  guard = null;
  return { press, missed_release, canvas, keys, rewritten };
}
