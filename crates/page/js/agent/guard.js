// Confirms that input arrived where it was aimed, and swallows a press that did not.

const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu"];
const KEY_EVENTS = ["keydown", "beforeinput", "input"];

/**
 * @typedef {object} Guard
 * @property {Element | null} element null accepts any
 * @property {boolean} moved the pointer has come over it
 * @property {"hit" | "missed" | null} press
 * @property {boolean} slipped the press hit, but the release was elsewhere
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
  else if (event.type === "pointerup" && element?.isConnected && isShown(element)) guard.slipped ||= !reached();
  if (guard.press === "missed" && event.type !== "pointermove") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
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
  guard = { element, moved: false, press: null, slipped: false, keys: 0, until: performance.now() + 30000 };
}

/**
 * Whether the pointer has arrived, and the element is still under it now that it is hovered.
 * @param {Point} point
 */
function hovering(point) {
  const element = guard?.element;
  return { arrived: Boolean(guard?.moved), on_target: !element || relation(element, elementAt(point.x, point.y)) !== "cover" };
}

function disarm() {
  const { press = null, slipped = false, keys = 0 } = guard ?? {};
  guard = null;
  return { press, slipped, keys };
}
