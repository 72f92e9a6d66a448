// Reports the page's pending work. `wait/pending.rs` decides how long to wait for each kind.

import { askMainWorld } from "../record/bridge.js";
import { CONTROLS, closestDeep, flatSubtree, isShown, shadowOf, textOf } from "../record/dom.js";
import { nextFrame } from "../record/timing.js";
import { acting, allAnimations, animationsBefore, countLoadingIndicators, loadingIndicatorsBefore } from "./action.js";
import { affected, effects, effectsAtScan, flushMutations } from "./mutations.js";
import { awaitsFrame } from "./rest.js";

const OBJECTS = `${CONTROLS},canvas,iframe,video,audio,embed,object`;
/** Matches `Saving your order…`, `Chargement…` and `Please wait`, but not a truncated headline. */
const LOADING_TEXT = /^(\S+ing\b[^.!?]{0,30}|\S{2,16}) ?(…|\.\.\.)$|^(loading|please wait|one moment)\b[^!?]{0,30}$/i;
/** A cheap test to go before that one, since an action can change thousands of elements. */
const MAY_SAY_LOADING = /…|\.{3}|loading|please\s+wait|one\s+moment|^\s*$/i;

/**
 * @param {Animation} animation
 * @returns {string[]} The properties that it animates.
 */
export function animatedProperties(animation) {
  const frames = animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes() : [];
  return frames.flatMap(Object.keys).filter((key) => !/^(offset|computedOffset|easing|composite)$/.test(key));
}

/** @returns {number[]} Remaining milliseconds of each animation that the action started. Colour-only ones cannot change a view. */
function transitions() {
  return allAnimations()
    .filter((animation) => animation.playState === "running" && !animationsBefore.has(animation))
    .filter((animation) =>
      animatedProperties(animation).some((key) => !/color|shadow|background|outline|fill|stroke|filter/i.test(key)),
    )
    .map((animation) => Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime))
    .filter(Number.isFinite);
}

/** Whether the page has drawn its frame, and nothing yet in the place of its content. */
function hasEmptyMain() {
  const [main, another] = [...document.querySelectorAll("main,[role=main]")].filter(isShown);
  if (!main || another) return false;
  for (const node of flatSubtree(main, isShown)) {
    if (node instanceof Text ? node.data.trim() : node instanceof Element && node.matches(`${OBJECTS},img,svg`))
      return false;
  }
  return true;
}

/** @returns {Unfinished | null} Whether the page shows a loading indicator, or has next to no content. */
function looksUnfinished() {
  const body = document.body;
  if (!body) return null;
  if (countLoadingIndicators() > loadingIndicatorsBefore) return "waiting";
  if (acting) {
    const says = (/** @type {Element} */ element) =>
      element.isConnected &&
      (shadowOf(element) || MAY_SAY_LOADING.test(element.textContent ?? "")) &&
      LOADING_TEXT.test(textOf(element, 50, isShown));
    return [...affected].some(says) ? "waiting" : null;
  }
  let [length, hasObjects] = [0, false];
  for (const node of flatSubtree(body, isShown)) {
    const text = node instanceof Text ? node.data.trim() : "";
    const label =
      node instanceof Element && node.matches("img,svg,[role=img]")
        ? (node.ariaLabel ?? node.getAttribute("alt") ?? "")
        : "";
    if (LOADING_TEXT.test(text || label) && !closestDeep(node, CONTROLS)) return "waiting";
    if ((length += text.length) > 1500) return null;
    // A picture that says nothing is mostly a logo or a spinner.
    hasObjects ||= Boolean(label) || (node instanceof Element && node.matches(OBJECTS));
  }
  if (hasEmptyMain()) return "blank";
  if (length >= 40 || hasObjects) return null;
  return length ? "empty" : "blank";
}

/** @returns {PendingWork} */
function work() {
  return (
    askMainWorld("work") ?? {
      requests: [],
      started: [],
      timers: [],
      loops: [],
      unanswered: false,
      streaming: false,
      has_sources: false,
    }
  );
}

/**
 * @param {boolean} afterFrame wait for an animation frame first, so that scroll and resize handlers have run
 * @returns {Promise<Activity>}
 */
export async function activity(afterFrame) {
  flushMutations();
  const before = effects;
  // An action that has had no effect yet gets its frame in any case, for what the browser itself may do.
  const isDone = acting && effects !== effectsAtScan && !awaitsFrame();
  if (afterFrame) await (isDone ? new Promise((resolve) => setTimeout(resolve)) : nextFrame());
  flushMutations();
  const left = work();
  const scripted = !acting && document.querySelector("script[src]") !== null;
  const mayGoOn =
    scripted ||
    left.unanswered ||
    (left.has_sources && !acting) ||
    left.requests.length + left.timers.length + left.loops.length;
  return {
    scripted,
    ...left,
    transitions: transitions(),
    changing: effects !== before,
    affected: effects !== effectsAtScan,
    unfinished: mayGoOn ? looksUnfinished() : null,
    parsing: document.readyState === "loading",
  };
}

/** Waits for short timers between two keys. One-time-code fields move the focus in such a timer. */
export async function awaitShortTimers() {
  const until = performance.now() + 100;
  while (work().timers.some((delay) => delay <= 50) && performance.now() < until) {
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
}
