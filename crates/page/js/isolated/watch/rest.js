// Tells when waiting for a frame could show nothing new. Each wait costs up to 17 ms, and a click has three.

import { askMainWorld, INJECTED_LATE } from "../record/bridge.js";
import { allAnimations } from "./action.js";
import { flushMutations, mutatedAt } from "./mutations.js";

/** What has not moved for two frames is as still as what does not move in the next. */
const STILL_MS = 34;
const HOVER_ATTRIBUTES = ["over", "enter", "move", "out", "leave"]
  .flatMap((name) => [`[onmouse${name}]`, `[onpointer${name}]`])
  .join();

let scrolledAt = -Infinity;
addEventListener("scroll", () => (scrolledAt = performance.now()), { capture: true, passive: true });

/** @returns {MainWorldAnswers["reactions"] | null} Null where the page's scripts may have done something unseen. */
function reactions() {
  return INJECTED_LATE ? null : askMainWorld("reactions");
}

function isAnimated() {
  return reactions()?.isDrawing !== false || allAnimations().some(({ playState }) => playState === "running");
}

/** Whether nothing has moved lately, and nothing is set to. */
export function isStill() {
  flushMutations();
  const isLoaded = document.readyState === "complete";
  return isLoaded && performance.now() - Math.max(mutatedAt, scrolledAt) > STILL_MS && !isAnimated();
}

/** Whether a script may do something in the next frame. */
export function awaitsFrame() {
  return (
    reactions()?.defersWork !== false ||
    isAnimated() ||
    document.querySelector("[onscroll],[ontoggle],[onresize]") !== null
  );
}

/** Whether a script may react to the pointer's arrival, and so needs time before the press. */
export function followsPointer() {
  return reactions()?.followsPointer !== false || document.querySelector(HOVER_ATTRIBUTES) !== null;
}
