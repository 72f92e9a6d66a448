// Passes short texts to the daemon the moment they appear, since a toast may be gone before anyone looks.

const LIVE = "[role=alert],[role=status],[role=log],[role=alertdialog],[aria-live=polite],[aria-live=assertive],output";
/** What appears in these is data or the user's own typing, not a message. */
const NO_MESSAGE = "table,[role=grid],[role=listbox],[role=menu],select,textarea,[contenteditable],head,svg";
const LONGEST_MESSAGE = 300;
/** Of the text around a live region that belongs to its message, such as a toast's title. */
const LONGEST_FRAME = 80;
const MOST_ANNOUNCED = 100;
/** More nodes than this at once are content. */
const MOST_AT_ONCE = 6;

/** Messages whose going we watch for. */
const MOST_SHOWING = 12;

let announced = 0;
/** @type {{element: Element, text: string}[]} */
let showing = [];

/** @param {{text: string, live: boolean, gone?: boolean}} message */
function post(message) {
  const text = message.text.slice(0, LONGEST_MESSAGE).toWellFormed();
  /** @type {any} */ (globalThis)[CHANNEL]?.(JSON.stringify({ ...message, text }));
}

/** @param {Element} element */
function messageIn(element) {
  return textOf(element, LONGEST_MESSAGE, (each) => isShown(each) && (each === element || each.localName !== "button"));
}

/** Tells of the messages that are no longer on show. */
function retractGone() {
  showing = showing.filter(({ element, text }) => {
    const faded = lineage(element).some((each) => getComputedStyle(each).opacity === "0" && !isAppearing(each));
    const stays = element.isConnected && !faded && messageIn(element).includes(text);
    if (!stays) post({ text, live: false, gone: true });
    return stays;
  });
}

/** @param {Element} element */
function isLive(element) {
  return nearest(element, LIVE) !== null;
}

/**
 * @param {Element} holder
 * @param {Node[]} fresh
 */
function announce(holder, fresh) {
  if (announced >= MOST_ANNOUNCED || fresh.length > MOST_AT_ONCE) return;
  // A text node is often a piece of its sentence.
  const subjects = new Set(fresh.map((node) => (node instanceof Element ? node : holder)));
  for (const subject of subjects.has(holder) ? [holder] : subjects) {
    if (!subject.isConnected || !isShown(subject)) continue;
    // A toast's box holds its live region and little else, but so may a whole page.
    const region = isLive(subject) ? null : subject.querySelector(LIVE);
    const live = region ? messageIn(subject).length <= messageIn(region).length + LONGEST_FRAME : isLive(subject);
    if (!live && (nearest(subject, NO_MESSAGE) || subject.querySelector("input,select,textarea,table"))) continue;
    const text = messageIn(subject);
    if (!text || (text.length > LONGEST_MESSAGE && !live)) continue;
    announced++;
    showing = [...showing.filter((shown) => shown.text !== text).slice(1 - MOST_SHOWING), { element: subject, text }];
    post({ text, live });
  }
}

/**
 * A message may be in the page all along, and be shown by a class.
 * @param {Element} element
 */
function announceIfShown(element) {
  if (!scans || announced >= MOST_ANNOUNCED) return;
  const candidates = element.childElementCount <= MOST_AT_ONCE ? [element, ...element.children] : [element];
  for (const candidate of candidates) {
    const shown = isShown(candidate) && (getComputedStyle(candidate).opacity !== "0" || isAppearing(candidate));
    if (!shown) unseen.add(candidate);
    else if (unseen.delete(candidate)) return announce(candidate, [candidate]);
  }
}
