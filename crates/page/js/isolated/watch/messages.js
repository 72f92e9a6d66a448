// Sends short texts to the daemon as soon as they appear, since a toast may be gone before the next snapshot.

import { isAnimating } from "../record/boxes.js";
import {
  LIVE,
  ancestry,
  closestDeep,
  collapseWhitespace,
  containsDeep,
  flatSubtree,
  isShown,
  parentOf,
  shadowOf,
  shorten,
} from "../record/dom.js";
import { invisible } from "./fingerprints.js";

/**
 * A message that was on screen when last checked.
 * @typedef {object} ShownMessage
 * @property {Element} element
 * @property {string[]} blocks its text, block by block
 * @property {string | null} content the element's `textContent`, to tell cheaply that it is the same
 * @property {boolean} live
 */

/** What appears in these is data or the user's own typing, not a message. */
const NOT_A_MESSAGE = "table,[role=grid],[role=listbox],[role=menu],select,textarea,[contenteditable],head,svg";
/** Where an editor or a terminal draws its text, and says it again for screen readers. */
const EDITOR_ECHOES =
  ".CodeMirror-scroll,.cm-scroller,.cm-announced,.lines-content,.margin-view-overlays,.monaco-aria-container,.ace_layer,.xterm";
const MAX_MESSAGE_CHARS = 300;
/** How much text around a live region still counts as part of its message, such as a toast's title. */
const MAX_SURROUNDING_CHARS = 80;
/** Of each kind: live, plain, and plain ones past that number that have gone again. */
export const MAX_MESSAGES_PER_SCAN = 100;
/** More nodes than this in one change are page content, unless they are in a live region. */
const MAX_MESSAGE_NODES = 6;
/** How many messages are watched for removal. The daemon's timeline keeps no more. */
const MAX_WATCHED_MESSAGES = 400;

let messagesReported = { live: 0, plain: 0, late: 0 };
/** @type {Map<string, ShownMessage>} By text. */
export const shownMessages = new Map();
/** @type {WeakMap<Node, string>} Texts that came in a flood. They are sent only if they go before the next scan. */
let unsentMessages = new WeakMap();

export function resetMessageCounts() {
  [messagesReported, unsentMessages] = [{ live: 0, plain: 0, late: 0 }, new WeakMap()];
}

/** @param {PageMessage} message */
function post(message) {
  /** @type {any} */ (globalThis)[CHANNEL]?.(JSON.stringify(message));
}

/** @param {string[]} blocks */
function messageText(blocks) {
  return shorten(blocks.join(" "), MAX_MESSAGE_CHARS).toWellFormed();
}

/**
 * @param {Element} element
 * @param {number} [maxChars]
 * @returns {string[]} The text of each block, without that of buttons. It stops soon after `maxChars`.
 */
function blocksIn(element, maxChars = MAX_MESSAGE_CHARS) {
  const blocks = [""];
  let [length, lastBlock] = [0, /** @type {Element | null} */ (null)];
  for (const node of flatSubtree(
    element,
    (each) => isShown(each) && (each === element || each.localName !== "button"),
  )) {
    if (node instanceof HTMLBRElement) blocks.push("");
    if (!(node instanceof Text)) continue;
    let block = parentOf(node);
    while (block && getComputedStyle(block).display === "inline") block = parentOf(block);
    if (block !== lastBlock) blocks.push("");
    lastBlock = block;
    blocks[blocks.length - 1] += node.data;
    if ((length += collapseWhitespace(node.data).length) > maxChars) break;
  }
  return blocks.map(collapseWhitespace).filter(Boolean);
}

/** @param {Element} element */
function isOnScreen(element) {
  return (
    element.isConnected &&
    !ancestry(element).some((each) => getComputedStyle(each).opacity === "0" && !isAnimating(each))
  );
}

/**
 * @param {Element} root
 * @param {string} block
 * @returns {Element | null} The innermost element of `root` that shows this block of text.
 */
function findBlock(root, block) {
  if (!collapseWhitespace(root.textContent ?? "").includes(block)) return null;
  for (const child of root.children) {
    const found = findBlock(child, block);
    if (found) return found;
  }
  return blocksIn(root).includes(block) && isOnScreen(root) ? root : null;
}

/**
 * @param {Element} element
 * @param {string[]} blocks
 * @param {boolean} live
 */
function watchMessage(element, blocks, live) {
  const text = messageText(blocks);
  shownMessages.delete(text);
  shownMessages.set(text, { element, blocks, content: element.textContent, live });
  if (shownMessages.size > MAX_WATCHED_MESSAGES) shownMessages.delete(shownMessages.keys().next().value ?? "");
}

/**
 * Reports the messages, or the blocks of one, that are no longer visible.
 * @param {Element[]} [redrawn] new content, in which a framework may have drawn the same text again
 */
export function reportRemovedMessages(redrawn = []) {
  /** @type {string | undefined} */
  let redrawnText;
  /** @param {string} block */
  const findRedrawn = (block) => {
    redrawnText ??= collapseWhitespace(redrawn.map((root) => root.textContent).join(" "));
    return redrawnText.includes(block)
      ? redrawn.reduce((found, root) => found ?? findBlock(root, block), /** @type {Element | null} */ (null))
      : null;
  };
  for (const [text, { element, blocks, content, live }] of [...shownMessages]) {
    const isPlain = !element.firstElementChild && !shadowOf(element);
    if (
      isPlain &&
      element.textContent === content &&
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true })
    )
      continue;
    const now = isOnScreen(element) ? blocksIn(element, 2 * MAX_MESSAGE_CHARS).join(" ") : "";
    const holders = blocks.map((block) => (now.includes(block) ? element : findRedrawn(block)));
    if (holders.every((holder) => holder === element)) continue;
    shownMessages.delete(text);
    const [went, stay] = [blocks.filter((_, at) => !holders[at]), blocks.filter((_, at) => holders[at])];
    if (went.length) post({ text, live, gone: true, part: stay.length ? messageText(went) : undefined });
    if (went.length && stay.length) post({ text: messageText(stay), live });
    const kept = holders.filter((holder) => holder !== null);
    const around = ancestry(kept[0] ?? null).find((outer) => kept.every((holder) => containsDeep(outer, holder)));
    if (around) watchMessage(around, stay, live);
  }
}

/**
 * Reports a text that came in a flood, now that its element has been removed, hidden or rewritten.
 * @param {Node} node
 */
export function reportIfUnsent(node) {
  const text = unsentMessages.get(node);
  if (!text || (node instanceof Element && isShown(node) && collapseWhitespace(node.textContent ?? "").includes(text)))
    return;
  unsentMessages.delete(node);
  if (messagesReported.late++ >= MAX_MESSAGES_PER_SCAN) return;
  watchMessage(/** @type {Element} */ (node), [text], false);
  post({ text: messageText([text]), live: false });
}

/** @param {Element} element */
export function isLive(element) {
  return closestDeep(element, LIVE) !== null;
}

/**
 * @param {Element} container
 * @param {Node[]} added
 * @param {boolean} earlier work that began before the latest action has brought them
 */
export function reportMessages(container, added, earlier) {
  // A text node is often only part of a sentence, so use its parent element.
  const subjects = new Set(added.map((node) => (node instanceof Element ? node : container)));
  const isContent = added.length > MAX_MESSAGE_NODES && !isLive(container);
  for (const subject of subjects.has(container) && !isContent ? [container] : subjects) {
    if ((isContent && !subject.matches(LIVE)) || subject.closest(EDITOR_ECHOES)) continue;
    const inLive = isLive(subject);
    if (!inLive && subject.querySelector(EDITOR_ECHOES)) continue;
    const region = inLive ? null : subject.querySelector(LIVE);
    const isData = () => closestDeep(subject, NOT_A_MESSAGE) || subject.querySelector("input,select,textarea,table");
    if ((!inLive && !region && isData()) || !subject.isConnected || !isShown(subject)) continue;
    if (
      inLive
        ? messagesReported.live >= MAX_MESSAGES_PER_SCAN
        : !region && messagesReported.plain >= MAX_MESSAGES_PER_SCAN
    ) {
      const text = collapseWhitespace(subject.textContent ?? "");
      if (text.length <= MAX_MESSAGE_CHARS) unsentMessages.set(subject, text);
      continue;
    }
    const blocks = blocksIn(subject);
    const { length } = blocks.join(" ");
    // A container counts as live only if it holds little besides its live region, as a toast does.
    const live = region ? length <= blocksIn(region).join(" ").length + MAX_SURROUNDING_CHARS : inLive;
    if (!length || (!live && (length > MAX_MESSAGE_CHARS || (region && isData())))) continue;
    messagesReported[live ? "live" : "plain"]++;
    watchMessage(subject, blocks, live);
    post({ text: messageText(blocks), live, earlier });
  }
}

/**
 * Reports a message that was already in the DOM and has been revealed by an attribute change.
 * @param {Element} element
 * @param {boolean} earlier
 */
export function reportIfRevealed(element, earlier) {
  reportIfUnsent(element);
  const candidates = element.childElementCount <= MAX_MESSAGE_NODES ? [element, ...element.children] : [element];
  for (const candidate of candidates) {
    const shown = isShown(candidate) && (getComputedStyle(candidate).opacity !== "0" || isAnimating(candidate));
    if (!shown) invisible.add(candidate);
    else if (invisible.delete(candidate)) return reportMessages(candidate, [candidate], earlier);
  }
}

/** @type {{element: Element, pseudo: string, text: string}[]} Generated texts of the elements that an action restyled. */
let generatedTexts = [];

/**
 * @param {Element} element
 * @param {string} pseudo
 * @returns {string} The words that a style rule puts before or after it.
 */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const text = style.display === "none" ? "" : (/^"(.*)"$/.exec(style.content)?.[1] ?? "");
  return /\p{L}{2}/u.test(text) ? collapseWhitespace(text) : "";
}

/** @param {Element} element One whose attribute the action has just changed. */
export function noteGeneratedTexts(element) {
  for (const pseudo of generatedTexts.length < MAX_MESSAGES_PER_SCAN ? ["::before", "::after"] : []) {
    const text = generatedText(element, pseudo);
    if (text && !generatedTexts.some((noted) => noted.element === element && noted.text === text))
      generatedTexts.push({ element, pseudo, text });
  }
}

/** A class that adds "Copied" for a moment leaves no mutation of any text. */
export function reportGoneGeneratedTexts() {
  for (const { element, pseudo, text } of generatedTexts) {
    if (!element.isConnected || generatedText(element, pseudo) === text) continue;
    for (const gone of [false, true]) post({ text: messageText([text]), live: false, gone });
  }
  generatedTexts = [];
}
