// Shows the session's frames, and sends the person's input back. src/viewer.rs is the other end.

/**
 * @typedef {{jpeg: string, width: number, height: number}} Frame
 * @typedef {{label: string, selected: boolean, disabled: boolean}} ListedOption
 * @typedef {object} State
 * @property {[number, string][]} tabs
 * @property {number | null} current
 * @property {string} address
 * @property {boolean} isReadOnly
 * @property {[kind: string, text: string, answer: string] | null} dialog
 * @property {ListedOption[] | null} options
 */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page lacks #${id}.`);
  return element;
}

const BUTTONS = ["left", "middle", "right"];
const LINE_PIXELS = 16;

const picture = byId("screen", HTMLImageElement);
const keys = byId("keys", HTMLTextAreaElement);
const status = byId("status", HTMLElement);
const question = byId("question", HTMLDialogElement);
const answer = byId("answer", HTMLInputElement);
const list = byId("list", HTMLDialogElement);
const options = byId("options", HTMLSelectElement);

// The printed address has been used up. The page's own key takes its place, so that a reload works.
history.replaceState(null, "", `/${document.scripts[0].nonce}`);
const socket = new WebSocket(location.href.replace("http", "ws"));
let size = { width: 0, height: 0 };

/** @param {unknown} request */
function send(request) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
}

socket.onmessage = (/** @type {MessageEvent} */ { data }) => {
  const { frame, state } = /** @type {{frame?: Frame, state?: State}} */ (JSON.parse(data));
  if (state) showState(state);
  if (frame) [size, picture.src] = [frame, `data:image/jpeg;base64,${frame.jpeg}`];
};
picture.onload = picture.onerror = () => send("shown");
socket.onclose = () => {
  status.textContent = "The session is no longer shown here. You can close this tab.";
  for (const element of document.querySelectorAll("nav, header, main, dialog, textarea")) element.remove();
};

/** @param {State} state */
function showState(state) {
  status.textContent = state.isReadOnly
    ? "This session is read-only, so you can only watch."
    : "Use the page as usual. When you are done, say so to whoever gave you this address.";
  byId("address", HTMLInputElement).value = state.address;
  const tabs = state.tabs.map(([number, title]) => {
    const button = Object.assign(document.createElement("button"), { textContent: title || `Tab ${number}` });
    button.ariaCurrent = number === state.current ? "true" : null;
    button.onclick = () => send({ tab: number });
    return button;
  });
  byId("tabs", HTMLElement).replaceChildren(...tabs);

  if (state.dialog && !question.open && !state.isReadOnly) {
    const [kind, text, preset] = state.dialog;
    byId("asked", HTMLElement).textContent = kind === "beforeunload" ? "Leave this page?" : text;
    Object.assign(answer, { hidden: kind !== "prompt", value: preset });
    open(question);
  } else if (!state.dialog) {
    question.close("gone");
  }
  if (state.options && !list.open) {
    const made = state.options.map(({ label, ...rest }) => Object.assign(new Option(label), rest));
    options.replaceChildren(...made);
    open(list);
  } else if (!state.options) {
    list.close("gone");
  }
}

/** @param {HTMLDialogElement} dialog */
function open(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
}

question.onclose = () => {
  if (question.returnValue === "gone") return;
  send({ answer: { accept: question.returnValue === "accept", text: answer.hidden ? null : answer.value } });
};
list.onclose = () => {
  if (list.returnValue === "gone") return;
  send({ input: { choose: list.returnValue && options.selectedIndex >= 0 ? options.selectedIndex : null } });
};
options.onclick = (/** @type {MouseEvent} */ event) =>
  event.target instanceof HTMLOptionElement && list.close("choose");
byId("back", HTMLElement).onclick = () => send({ input: "back" });
byId("reload", HTMLElement).onclick = () => send({ input: "reload" });
// A phone shows its keyboard only for a field of its own.
byId("keyboard", HTMLElement).onclick = () => keys.focus();
byId("keyboard", HTMLElement).hidden = !navigator.maxTouchPoints;

/** @param {{clientX: number, clientY: number}} event */
function placeOf({ clientX, clientY }) {
  const box = picture.getBoundingClientRect();
  return { x: ((clientX - box.x) / box.width) * size.width, y: ((clientY - box.y) / box.height) * size.height };
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  return [event.altKey, event.ctrlKey, event.metaKey, event.shiftKey].reduce((sum, on, bit) => sum | (+on << bit), 0);
}

/** A drag goes on outside the picture. */
let isPressed = false;

/**
 * @param {"mouseMoved" | "mousePressed" | "mouseReleased"} kind
 * @param {MouseEvent} event
 */
function sendMouse(kind, event) {
  const { buttons, detail: clicks } = event;
  const button = kind === "mouseMoved" ? (buttons & 1 ? "left" : "none") : (BUTTONS[event.button] ?? "none");
  send({ input: { mouse: { kind, ...placeOf(event), button, buttons, clicks, modifiers: modifiersOf(event) } } });
}

picture.onmousedown = (/** @type {MouseEvent} */ event) => {
  event.preventDefault();
  keys.focus();
  isPressed = true;
  sendMouse("mousePressed", event);
};
addEventListener("mousemove", (event) => (isPressed || event.target === picture) && sendMouse("mouseMoved", event));
addEventListener("mouseup", (event) => {
  if (isPressed) sendMouse("mouseReleased", event);
  isPressed &&= event.buttons !== 0;
});
picture.oncontextmenu = (/** @type {MouseEvent} */ event) => event.preventDefault();
picture.onwheel = (/** @type {WheelEvent} */ event) => {
  event.preventDefault();
  const unit = [1, LINE_PIXELS, size.height][event.deltaMode];
  const by = { across: event.deltaX * unit, down: event.deltaY * unit };
  send({ input: { wheel: { ...placeOf(event), ...by, modifiers: modifiersOf(event) } } });
};

/** Chrome takes small ids, and Safari gives large ones. @type {Map<number, number>} */
const fingers = new Map();
for (const kind of ["touchStart", "touchMove", "touchEnd", "touchCancel"]) {
  picture.addEventListener(kind.toLowerCase(), (any) => {
    const event = /** @type {TouchEvent} */ (any);
    // Or the browser would send a click after it.
    event.preventDefault();
    const points = [...event.changedTouches].map((touch) => {
      if (!fingers.has(touch.identifier)) fingers.set(touch.identifier, fingers.size);
      return { id: fingers.get(touch.identifier), ...placeOf(touch) };
    });
    send({ input: { touch: { kind, points: kind === "touchCancel" ? [] : points } } });
    if (!event.touches.length) fingers.clear();
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, code, keyCode } = event;
  const isShortcut = (event.ctrlKey && !event.altKey) || event.metaKey;
  const isPaste = (isShortcut && keyCode === 86) || (event.shiftKey && key === "Insert");
  // These arrive as text, below.
  if (isPaste || event.isComposing || keyCode === 229 || ["Dead", "Process", "Unidentified"].includes(key)) return;
  event.preventDefault();
  const isDown = event.type === "keydown";
  const text = !isDown || isShortcut ? "" : key === "Enter" ? "\r" : [...key].length === 1 ? key : "";
  // Alt and AltGr have already made the character what it is.
  const modifiers = modifiersOf(event) & (text && key !== "Enter" ? 8 : 15);
  send({ input: { key: { isDown, key, code, keyCode, text, modifiers } } });
}

function sendTyped() {
  if (keys.value) send({ input: { text: keys.value } });
  keys.value = "";
}

keys.onkeydown = keys.onkeyup = onKey;
keys.addEventListener("compositionend", sendTyped);
keys.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || sendTyped());
keys.onpaste = (/** @type {ClipboardEvent} */ event) => {
  event.preventDefault();
  send({ input: { paste: event.clipboardData?.getData("text/plain") ?? "" } });
};
if (!navigator.maxTouchPoints) keys.focus();
