// The panel that a widget opens, and the buttons that open and confirm it.

import { classWords } from "../../interpret/looks.js";
import { frameOf, joinTexts, shownIn, textsIn } from "../../interpret/widgets/parts.js";
import { isFloating } from "../../record/boxes.js";
import {
  CONTROLS,
  ancestry,
  closestDeep,
  containsDeep,
  elementAt,
  elementOf,
  flatSubtree,
  focusedElement,
  isVisible,
  parentOf,
  referencedElements,
} from "../../record/dom.js";
import { isDisabled } from "../aim.js";

export const BUTTONS = "button,[role=button],input[type=button],input[type=submit],a:not([href]),a[href='#']";
const CONFIRMING = /^(ok|apply|save|confirm|done|set|select|choose|submit|update)\b|^[✓✔]$/i;
const MIN_PANEL_HEIGHT = 16;
/** How far from a field its panel is looked for, in pixels. */
const PANEL_GAP = 28;

/** @type {WeakSet<Node>} */
let shownBefore = new WeakSet();

/** Notes what is on the screen, so that what comes later is known to be new. */
export function markShown() {
  shownBefore = new WeakSet(flatSubtree(document.documentElement, isVisible));
}

/** @returns {Element[]} The outermost elements that have appeared since `markShown`. */
export function appeared() {
  const isNew = (/** @type {Node} */ node) => !shownBefore.has(node);
  const enters = (/** @type {Element} */ element) => isVisible(element) && !isNew(parentOf(element) ?? element);
  return [...flatSubtree(document.documentElement, enters)].filter((node) => node instanceof Element).filter(isNew);
}

/**
 * @param {Node} owner
 * @returns {Element[]} The panels that it names, those that float at its edge, and those that have just appeared.
 */
export function panelsOf(owner) {
  const field = elementOf(owner);
  const frame = field.matches("input") ? frameOf(field) : field;
  const named = [field, closestDeep(field, "[aria-controls]") ?? field].flatMap((part) => [
    ...referencedElements(part, "aria-controls"),
    ...referencedElements(part, "aria-owns"),
  ]);
  const box = frame.getBoundingClientRect();
  const edges = [box.bottom + PANEL_GAP, box.top - PANEL_GAP].map((y) =>
    elementAt(box.left + Math.min(box.width / 2, 24), y),
  );
  const floatingAround = (/** @type {Element | null} */ part) =>
    ancestry(part).findLast((each) => !containsDeep(each, field) && isFloating(each));
  // A panel that the page redraws keeps its outer box, which is then all that is known of it.
  const fresh = appeared().map((part) => floatingAround(part) ?? part);
  const isPopup = (/** @type {Element | undefined} */ part) =>
    part &&
    (part.matches("[role=dialog],[role=listbox]") ||
      shownIn(part, "table,[role=grid],[role=tree],[role=menu],ul").length) &&
    getComputedStyle(part).position === "absolute";
  const all = [
    ...named.map((part) => floatingAround(part) ?? part),
    ...fresh,
    ...edges.map(floatingAround).filter(isPopup),
  ];
  const isPanel = (/** @type {Element} */ panel) =>
    !containsDeep(panel, field) &&
    (!containsDeep(frame, panel) || isFloating(panel)) &&
    isVisible(panel) &&
    flatSubtree(panel, isVisible).some(
      (part) => part instanceof Element && part.getBoundingClientRect().height >= MIN_PANEL_HEIGHT,
    );
  const panels = [...new Set(all)].filter((panel) => panel !== undefined).filter(isPanel);
  return panels.filter((panel) => !panels.some((other) => other !== panel && containsDeep(other, panel)));
}

/** @param {Element} button */
export function nameOf(button) {
  const text = button instanceof HTMLInputElement ? button.value : joinTexts(textsIn(button));
  return text || (button.ariaLabel ?? button.getAttribute("title") ?? "");
}

/**
 * @param {Element} control
 * @returns {string} All that its markup and its icon call it, in lower case.
 */
export function wordsAbout(control) {
  const parts = shownIn(control, "*").slice(0, 4);
  const names = ["aria-label", "title", "data-icon", "data-testid", "data-direction", "data-action", "name"];
  const words = parts.flatMap((part) => [classWords(part), ...names.map((name) => part.getAttribute(name) ?? "")]);
  return `${nameOf(control)} ${words.join(" ")}`.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
}

/**
 * @param {Element[]} boxes
 * @returns {Element | null} The one button in them that keeps what was entered.
 */
export function confirmingButton(boxes) {
  const buttons = boxes.flatMap((box) => shownIn(box, BUTTONS)).filter((button) => !isDisabled(button));
  const isPart = (/** @type {Element} */ button) =>
    /\b(month|year|all|date|time|colou?r)\b/i.test(nameOf(button)) && !/^apply/i.test(nameOf(button));
  const named = buttons.filter((button) => CONFIRMING.test(nameOf(button)) && !isPart(button));
  const ticks = buttons.filter(
    (button) => !textsIn(button).length && /\b(check|submit|save|confirm|done)\b/.test(wordsAbout(button)),
  );
  const found = named.length ? named : ticks;
  return found.length === 1 ? found[0] : null;
}

/**
 * @param {Node} owner
 * @returns {Popup}
 */
export function popupOf(owner) {
  const field = elementOf(owner);
  const isFloated = (/** @type {Element} */ panel) => [panel, ...shownIn(panel, "*").slice(0, 4)].some(isFloating);
  const holdsChoices = (/** @type {Element} */ panel) =>
    textsIn(panel).length > 3 ||
    shownIn(panel, "input,[role=slider],[role=option],[role=treeitem]").length > 0 ||
    shownIn(panel, CONTROLS).length > 3;
  // A bar that offers to save the whole form may appear too, and is none of the widget's.
  const panels = panelsOf(owner).filter((panel) => isFloated(panel) && holdsChoices(panel));
  const frame = field.matches("input") ? frameOf(field) : field;
  const box = frame === field && field.matches("input") ? (field.parentElement ?? field) : frame;
  const isOpener = (/** @type {Element} */ button) =>
    button !== field &&
    /\b(calendar|date|time|clock|pick|picker|open|choose|browse)\b/.test(wordsAbout(button)) &&
    !/\b(clear|remove|close|save|submit|delete)\b/.test(wordsAbout(button));
  const isCross = (/** @type {Element} */ part) =>
    part !== field &&
    !part.querySelector("input") &&
    (part.matches(BUTTONS) || getComputedStyle(part).cursor === "pointer") &&
    (textsIn(part).length ? /^([×✕✖]|clear)$/i.test(nameOf(part)) : /\bclear\b/.test(wordsAbout(part)));
  // The cross may lie over the frame, in a wrapper of the same size.
  const own = ancestry(box)
    .slice(0, 3)
    .filter((outer) => outer.querySelectorAll("input:not([type=hidden],[aria-hidden=true])").length <= 1)
    .findLast(
      (outer) =>
        outer.getBoundingClientRect().width <= box.getBoundingClientRect().width + 4 &&
        outer.getBoundingClientRect().height <= box.getBoundingClientRect().height + 4,
    );
  const offered = confirmingButton(panels);
  // The form's own bar changes as it saves a draft, and may then pass for a panel. Its button would send the form.
  const form = field.closest("form");
  const sendsForm =
    offered?.matches("[type=submit]") &&
    form !== null &&
    /** @type {HTMLButtonElement} */ (offered).form === form &&
    !panels.some((panel) => panel.contains(field));
  const confirm = sendsForm ? null : offered;
  return {
    open: panels.length > 0,
    has_focus: panels.some((panel) => containsDeep(panel, focusedElement())),
    opener: box.querySelectorAll("input").length > 1 ? null : (shownIn(box, BUTTONS).find(isOpener) ?? null),
    clear: [...(own ? [own] : []), ...panels].flatMap((part) => shownIn(part, "*")).find(isCross) ?? null,
    confirm,
    confirm_name: confirm ? nameOf(confirm) : "",
  };
}

/** @param {Event} event */
function cancel(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let release;

/**
 * Enter commits a token or a date. Where the widget lets the key through, it would send the form.
 * @param {boolean} isHeld
 */
export function holdForms(isHeld) {
  clearTimeout(release);
  const end = () => removeEventListener("submit", cancel, true);
  if (!isHeld) return end();
  addEventListener("submit", cancel, true);
  // The command may be interrupted before it lets go.
  release = setTimeout(end, 2000);
}

/**
 * @param {Node} node
 * @param {Point} share how far across and down its box
 * @returns {Spot | null} Null if something else lies there.
 */
export function spotIn(node, share) {
  const element = elementOf(node);
  const look = () => {
    const box = element.getBoundingClientRect();
    const point = { x: box.left + box.width * share.x, y: box.top + box.height * share.y };
    const hit = elementAt(point.x, point.y);
    return hit && (containsDeep(element, hit) || containsDeep(element.parentElement ?? element, hit))
      ? { point, hit }
      : null;
  };
  const found = look();
  if (!found) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return found ?? look();
}
