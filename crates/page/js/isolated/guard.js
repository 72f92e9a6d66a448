// Confirms that input arrived where it was aimed, and swallows a press that did not.

const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"];
const KEY_EVENTS = ["keydown", "beforeinput", "input"];

/**
 * @typedef {object} Guard
 * @property {Element | null} element null accepts any
 * @property {boolean} moved the pointer has come over it
 * @property {"hit" | "missed" | null} press
 * @property {"moved" | "covered" | "replaced" | null} missed_release why the release did not reach what the press did
 * @property {boolean} canvas the press was on a canvas
 * @property {number} keys
 * @property {number} until so that a daemon that dies cannot leave the page deaf
 */

/** @type {Guard | null} */
let guard = null;
/** The action's own press or key has arrived, as against the pointer's way there. */
let pressed = false;

/** @param {Event} event */
function checkInput(event) {
  if (!event.isTrusted) return;
  if (event.type !== "pointermove") pressed = true;
  if (!guard || performance.now() > guard.until) return;
  if (!(event instanceof MouseEvent)) {
    guard.keys++;
    return;
  }
  const { element } = guard;
  const onTarget = () => !element || relation(element, elementAt(event.clientX, event.clientY)) !== "cover";
  const reached = () => event.composedPath().includes(/** @type {Element} */ (element)) || onTarget();
  if (event.type === "pointermove") guard.moved = true;
  else if (event.type === "pointerdown") guard.press ??= reached() ? "hit" : "missed";
  else if (event.type === "pointerup" && element && !reached()) guard.missed_release ??= slipOf(element, event);
  if (event.type === "pointerdown") guard.canvas = elementAt(event.clientX, event.clientY) instanceof HTMLCanvasElement;
  if (guard.press === "missed" && event.type !== "pointermove") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/**
 * A press takes the focus from a field, whose error message may then push the button from under the pointer.
 * @param {Element} element
 * @param {MouseEvent} release
 */
function slipOf(element, { clientX: x, clientY: y }) {
  // An option that acts on the press and goes is usual. A button or a link acts on the click, which never came.
  if (!element.isConnected || !isShown(element)) return element.matches("button:not([role]),a[href]:not([role])") ? "replaced" : null;
  const boxes = [element, ...labelsOf(element), ...standIn(element)].flatMap(lineBoxes);
  return boxes.some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom) ? "covered" : "moved";
}

/** Listening before the page does means that it cannot keep an event from us. */
function listenToInput() {
  for (const type of ["pointermove", ...PRESS_EVENTS, ...KEY_EVENTS]) addEventListener(type, checkInput, true);
}
listenToInput();

/** @param {Node | null} node */
function arm(node) {
  listenToInput(); // `document.open` drops listeners.
  const element = node && elementOf(node);
  guard = { element, moved: false, press: null, missed_release: null, canvas: false, keys: 0, until: performance.now() + 30000 };
}

/**
 * Whether the pointer has arrived, and the element is still under it now that it is hovered.
 * @param {Point} point
 */
function hovering(point) {
  const element = guard?.element;
  return { arrived: Boolean(guard?.moved) || isScriptless(), on_target: !element || relation(element, elementAt(point.x, point.y)) !== "cover" };
}

function disarm() {
  // Where no listener runs, no script can move anything either.
  const { press = null, missed_release = null, canvas = false, keys = 0 } = isScriptless() ? { ...guard, press: "hit", keys: 1 } : guard ?? {};
  guard = null;
  return { press, missed_release, canvas, keys };
}
