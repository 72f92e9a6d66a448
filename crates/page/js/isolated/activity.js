// What the page is still doing. The daemon decides how long each kind of work is worth waiting for.

/** `Saving your order…`, `Chargement…`, `Please wait`; not a headline that was cut short. */
const WAITING_TEXT = /^(\S+ing\b[^.!?]{0,30}|\S{2,16}) ?(…|\.\.\.)$|^(loading|please wait|one moment)\b[^!?]{0,30}$/i;
const WAITING = "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value])";
/** These names are also given to other things, so they count only while they move. */
const SPINNING = ["spin", "skeleton", "shimmer", "loader", "loading", "splash"]
  .flatMap((word) => ["class", "id", "data-testid"].map((name) => `[${name}*=${word} i]`))
  .join();

/** @type {Set<Animation>} */
let animationsBefore = new Set();
let waitingSignsBefore = 0;

/** @returns {Animation[]} */
function allAnimations() {
  const shadows = new Set(lineage(focusedElement()).map((element) => element.getRootNode()));
  const roots = /** @type {(Document | ShadowRoot)[]} */ ([...shadows.add(document)]);
  return roots.flatMap((root) => root.getAnimations());
}

/**
 * @param {Animation} animation
 * @returns {string[]} The properties that it animates.
 */
function animated(animation) {
  const frames = animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes() : [];
  return frames.flatMap(Object.keys).filter((key) => !/^(offset|computedOffset|easing|composite)$/.test(key));
}

/** @returns {number[]} How long each transition that began with the action has yet to run. Colours alter no view. */
function transitions() {
  return allAnimations()
    .filter((animation) => animation.playState === "running" && !animationsBefore.has(animation))
    .filter((animation) => animated(animation).some((key) => !/color|shadow|background|outline|fill|stroke|filter/i.test(key)))
    .map((animation) => Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime))
    .filter(Number.isFinite);
}

function waitingSigns() {
  const spinning = document.getAnimations().flatMap(({ effect, playState }) => {
    const endless = playState === "running" && effect?.getComputedTiming().endTime === Infinity;
    return (endless && effect instanceof KeyframeEffect && effect.target?.closest(SPINNING)) || [];
  });
  const seen = (/** @type {Element} */ sign) => sign.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return [...document.querySelectorAll(WAITING), ...spinning].filter(seen).length;
}

/** @returns {"waiting" | "empty" | "blank" | null} Whether the page says that something is on its way, or says nothing. */
function looksUnfinished() {
  const { body } = document;
  if (!body) return null;
  if (waitingSigns() > waitingSignsBefore) return "waiting";
  if (acting) {
    const says = (/** @type {Element} */ element) => element.isConnected && WAITING_TEXT.test(textOf(element, 50, isShown));
    return [...affected].some(says) ? "waiting" : null;
  }
  let length = 0;
  for (const node of descend(body, isShown)) {
    const text = node instanceof Text ? node.data.trim() : "";
    const label = node instanceof Element && node.matches("img,svg,[role=img]") ? (node.ariaLabel ?? node.getAttribute("alt") ?? "") : "";
    if (WAITING_TEXT.test(text || label) && !nearest(node, CONTROLS)) return "waiting";
    if ((length += text.length) > 1500) return null;
  }
  if (length >= 40 || body.querySelector(`${CONTROLS},canvas,iframe,img`)) return null;
  return length ? "empty" : "blank";
}

/** @returns {Work} */
function work() {
  return ask("work") ?? { requests: [], started: [], timers: [], loops: [] };
}

/** @param {boolean} afterFrame lets the next frame be drawn first, with the scroll and resize handlers that it runs */
async function activity(afterFrame) {
  flushMutations();
  const before = effects;
  if (afterFrame) await nextFrame();
  flushMutations();
  const left = work();
  const scripted = !acting && document.querySelector("script[src]") !== null;
  return {
    scripted,
    ...left,
    transitions: transitions(),
    changing: effects !== before,
    affected: effects !== effectsAtScan,
    unfinished: scripted || left.requests.length + left.timers.length + left.loops.length ? looksUnfinished() : null,
    parsing: document.readyState === "loading",
  };
}

/** Between two keys: lets what the first one put off for a moment, such as moving the focus, happen. */
async function catchUp() {
  const until = performance.now() + 100;
  while (work().timers.some((delay) => delay <= 50) && performance.now() < until) {
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
}
