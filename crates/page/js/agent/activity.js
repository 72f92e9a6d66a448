// What the page is still doing. The daemon decides how long each kind of work is worth waiting for.

const WAITING_TEXT = /^[^.!?]{0,40}(…|\.\.\.)$|^(loading|please wait)\b[^.!?]{0,30}$/i;
const WAITING = "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value]),[class*=spinner],[class*=skeleton]";

/** @type {Set<Animation>} */
let animationsBefore = new Set();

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

/** @returns {boolean} Whether the page is empty, or says that something is on its way. */
function looksUnfinished() {
  const { body } = document;
  if (!body) return false;
  if ([...body.querySelectorAll(WAITING)].some(isShown)) return true;
  if (acting) return [...affected].some((element) => element.isConnected && WAITING_TEXT.test(textOf(element, 50, isShown)));
  let length = 0;
  for (const node of descend(body, isShown)) {
    const text = node instanceof Text ? node.data.trim() : "";
    if (WAITING_TEXT.test(text) && !nearest(node, CONTROLS)) return true;
    if ((length += text.length) > 1500) return false;
  }
  return length < 40 && !body.querySelector(`${CONTROLS},canvas,iframe,img`);
}

/** @param {boolean} afterFrame lets the next frame be drawn first, with the scroll and resize handlers that it runs */
async function activity(afterFrame) {
  flushMutations();
  const before = effects;
  if (afterFrame) await nextFrame();
  flushMutations();
  /** @type {Work} */
  const work = ask("work") ?? { requests: [], timers: [], loops: [] };
  const waiting = work.requests.length + work.timers.length > 0;
  return {
    ...work,
    transitions: transitions(),
    changing: effects !== before,
    affected: effects !== effectsAtScan,
    unfinished: waiting && looksUnfinished(),
    parsing: document.readyState === "loading",
  };
}
