// Notes what the page reacts to. Where no script follows the pointer or the frames, an action need not wait for either.

import { answer } from "./bridge.js";
import { globals, now, OwnSet } from "./builtins.js";
import { after, afterAccess, afterNew } from "./wrappers.js";

const HOVERS = ["over", "enter", "move", "out", "leave"].flatMap((name) => [`mouse${name}`, `pointer${name}`]);
/** These events wait for a frame, or for a task of the browser's own. */
const DEFERRED = ["scroll", "scrollend", "resize", "message", "popstate", "hashchange", "toggle", "selectionchange"];
/** A page that asked for a frame this recently may be in the middle of an animation. */
const RECENT_FRAME_MS = 100;

const [hovers, deferred] = [new OwnSet(HOVERS), new OwnSet(DEFERRED)];
let followsPointer = false;
let defersWork = false;
let frameAskedAt = -Infinity;

/** @param {string} type */
function noteListener(type) {
  followsPointer ||= hovers.has(type);
  defersWork ||= deferred.has(type);
}

after(EventTarget.prototype, "addEventListener", (_, args) => noteListener(args[0]));
for (const owner of [globals, Document.prototype, HTMLElement.prototype, SVGElement.prototype]) {
  for (const type of [...HOVERS, ...DEFERRED]) afterAccess("set", owner, `on${type}`, () => noteListener(type));
}
for (const name of ["ResizeObserver", "IntersectionObserver", "MessageChannel"])
  afterNew(name, () => (defersWork = true));
after(Document.prototype, "startViewTransition", () => (defersWork = true));
after(globals, "requestAnimationFrame", () => (frameAskedAt = now()));

answer("reactions", () => ({ followsPointer, defersWork, isDrawing: now() - frameAskedAt < RECENT_FRAME_MS }));
