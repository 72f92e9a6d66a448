// How things stood when the action in progress began.

import { ancestry, focusedElement } from "../record/dom.js";

const BUSY_SELECTOR = "[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value])";
/** Other elements use these names too, so a match counts only while it has an infinite animation. */
const SPINNER_SELECTOR = ["spin", "skeleton", "shimmer", "loader", "loading", "splash"]
  .flatMap((word) => ["class", "id", "data-testid"].map((name) => `[${name}*=${word} i]`))
  .join();

/** @returns {Animation[]} */
export function allAnimations() {
  const shadows = new Set(ancestry(focusedElement()).map((element) => element.getRootNode()));
  const roots = /** @type {(Document | ShadowRoot)[]} */ ([...shadows.add(document)]);
  return roots.flatMap((root) => root.getAnimations());
}

export function countLoadingIndicators() {
  const spinning = document.getAnimations().flatMap(({ effect, playState }) => {
    const endless = playState === "running" && effect?.getComputedTiming().endTime === Infinity;
    return (endless && effect instanceof KeyframeEffect && effect.target?.closest(SPINNER_SELECTOR)) || [];
  });
  const seen = (/** @type {Element} */ sign) =>
    sign.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return [...document.querySelectorAll(BUSY_SELECTOR), ...spinning].filter(seen).length;
}

export let acting = false;
/** The action's press or key has arrived. Changes before that are only hover effects. */
export let pressed = false;
/** @type {EventTarget | null} Where it arrived. */
export let pressedOn = null;
/** @type {Set<Animation>} */
export let animationsBefore = new Set();
export let loadingIndicatorsBefore = 0;

export function noteActionBegun() {
  [acting, pressed, pressedOn] = [true, false, null];
  [animationsBefore, loadingIndicatorsBefore] = [new Set(allAnimations()), countLoadingIndicators()];
}

/** @param {EventTarget} target */
export function notePress(target) {
  [pressed, pressedOn] = [true, target];
}

export function noteActionEnded() {
  acting = false;
}
