// Sends short texts to the daemon as soon as they appear, since a toast may be gone before the next snapshot.

const LIVE = "[role=alert],[role=status],[role=log],[role=alertdialog],[aria-live=polite],[aria-live=assertive],output";
/** What appears in these is data or the user's own typing, not a message. */
const NOT_A_MESSAGE = "table,[role=grid],[role=listbox],[role=menu],select,textarea,[contenteditable],head,svg";
const MAX_MESSAGE_CHARS = 300;
/** How much text around a live region still counts as part of its message, such as a toast's title. */
const MAX_SURROUNDING_CHARS = 80;
const MAX_MESSAGES_PER_SCAN = 100;
/** More nodes than this in one change are page content, not a message. */
const MAX_MESSAGE_NODES = 6;

/** How many visible messages are watched for removal. */
const MAX_WATCHED_MESSAGES = 12;

let messagesReported = 0;
/** @type {{element: Element, text: string}[]} */
let visibleMessages = [];

/** @param {PageMessage} message */
function post(message) {
  const text = message.text.slice(0, MAX_MESSAGE_CHARS).toWellFormed();
  /** @type {any} */ (globalThis)[CHANNEL]?.(JSON.stringify({ ...message, text }));
}

/** @param {Element} element */
function messageIn(element) {
  return textOf(element, MAX_MESSAGE_CHARS, (each) => isShown(each) && (each === element || each.localName !== "button"));
}

/** Reports the messages that are no longer visible. */
function reportRemovedMessages() {
  visibleMessages = visibleMessages.filter(({ element, text }) => {
    const faded = ancestry(element).some((each) => getComputedStyle(each).opacity === "0" && !isAnimating(each));
    const stays = element.isConnected && !faded && messageIn(element).includes(text);
    if (!stays) post({ text, live: false, gone: true });
    return stays;
  });
}

/** @param {Element} element */
function isLive(element) {
  return closestDeep(element, LIVE) !== null;
}

/**
 * @param {Element} container
 * @param {Node[]} added
 */
function reportMessages(container, added) {
  if (messagesReported >= MAX_MESSAGES_PER_SCAN || added.length > MAX_MESSAGE_NODES) return;
  // A text node is often only part of a sentence, so use its parent element.
  const subjects = new Set(added.map((node) => (node instanceof Element ? node : container)));
  for (const subject of subjects.has(container) ? [container] : subjects) {
    if (!subject.isConnected || !isShown(subject)) continue;
    // A container counts as live only if it holds little besides its live region, as a toast does.
    const region = isLive(subject) ? null : subject.querySelector(LIVE);
    const live = region ? messageIn(subject).length <= messageIn(region).length + MAX_SURROUNDING_CHARS : isLive(subject);
    if (!live && (closestDeep(subject, NOT_A_MESSAGE) || subject.querySelector("input,select,textarea,table"))) continue;
    const text = messageIn(subject);
    if (!text || (text.length > MAX_MESSAGE_CHARS && !live)) continue;
    messagesReported++;
    visibleMessages = [...visibleMessages.filter((shown) => shown.text !== text).slice(1 - MAX_WATCHED_MESSAGES), { element: subject, text }];
    post({ text, live });
  }
}

/**
 * Reports a message that was already in the DOM and has been revealed by an attribute change.
 * @param {Element} element
 */
function reportIfRevealed(element) {
  if (!scans || messagesReported >= MAX_MESSAGES_PER_SCAN) return;
  const candidates = element.childElementCount <= MAX_MESSAGE_NODES ? [element, ...element.children] : [element];
  for (const candidate of candidates) {
    const shown = isShown(candidate) && (getComputedStyle(candidate).opacity !== "0" || isAnimating(candidate));
    if (!shown) invisible.add(candidate);
    else if (invisible.delete(candidate)) return reportMessages(candidate, [candidate]);
  }
}
