// Tracks async causality through timers and messages. This lets us wait for exactly the work that an action started,
// and keeps the updates of a timer that was already running from being reported as its effects.

import { answer, on } from "./bridge.js";
import {
  OwnMap,
  OwnSet,
  OwnWeakMap,
  apply,
  builtIn,
  globals,
  listOf,
  max,
  microtask,
  now,
  sourceOf,
} from "./builtins.js";
import { after, afterNew, wrap } from "./wrappers.js";

/**
 * @typedef {object} Cause
 * @property {number} epoch the action that it descends from; 0 is the load
 * @property {number} since when its chain began
 * @property {boolean} repeats
 * @property {TimerChain | null} timer the last of the timers that led here
 */
/** @typedef {{delay: number, callback: Function, earlier: TimerChain | null, length: number}} TimerChain */
/** @typedef {{cause: Cause, delay: number, request: string | null, until: number}} Work A timer, if it is no request. */

/** A chain of timers that is longer than this is a loop, whatever its callbacks are. */
const MAX_TIMER_CHAIN = 8;
/** How many promise reactions in a row still count as part of the callback that began them. */
const MICROTASK_HOPS = 12;
const FRAME_MS = 16;
/** A port that was handed to a worker never shows its messages arriving. Later ones have no known cause. */
const MAX_MESSAGES_IN_FLIGHT = 2000;

const phaseOf = builtIn(Event.prototype, "eventPhase");

export let epoch = 0;
/** @type {Cause | null} Null in a task that was scheduled by an API that we do not wrap. */
let taskCause = null;
let entries = 0;
/** @type {{event: Event, cause: Cause} | null} */
let eventCause = null;
/** @type {Map<unknown, Work>} It holds only what the browser is holding too. */
export const pending = new OwnMap();
/** @type {Set<string>} */
const started = new OwnSet();
/** @type {Set<unknown>} The sockets and workers that this epoch has opened or asked, and that have not answered. */
export const unanswered = new OwnSet();
/** @type {Set<unknown>} The streams that this epoch has opened, and that have not ended. */
export const openStreams = new OwnSet();
/** The page has used something that can bring it content at any time, such as a socket, a worker or a database. */
let hasSources = false;

export function noteSources() {
  hasSources = true;
}

/** @returns {Cause | null} */
function knownCause() {
  return taskCause ?? (eventCause && phaseOf(eventCause.event) ? eventCause.cause : null);
}

/** @returns {Cause} A task of unknown cause is attributed to the latest action, which at worst makes us wait longer. */
export function cause() {
  return knownCause() ?? { epoch, since: now(), repeats: false, timer: null };
}

/**
 * Makes `next` the cause of the rest of this task. No event marks a task's end, so it expires after some microtasks.
 * @param {Cause} next
 */
export function setTaskCause(next) {
  taskCause = next;
  const entry = ++entries;
  let hops = MICROTASK_HOPS;
  const expire = () => {
    if (entry !== entries) return;
    if (hops-- > 0) microtask(expire);
    else taskCause = null;
  };
  microtask(expire);
}

/**
 * Makes `next` the cause while an event is dispatched. `setTaskCause` would expire between our listener and the page's.
 * @param {Event} event
 * @param {Cause} next
 */
export function setEventCause(event, next) {
  eventCause = { event, cause: next };
}

/**
 * @param {unknown} key
 * @param {Cause} own
 * @param {string} request
 * @param {number} [until] when to give up on a reply that may never come
 */
export function trackRequest(key, own, request, until = Infinity) {
  if (own.epoch !== epoch) return;
  pending.set(key, { cause: own, delay: 0, request, until });
  if (until !== Infinity) return;
  // Only the requests that are still in the tab's log can be reported.
  started.delete(request);
  if (started.add(request).size > LOG_ENTRIES) started.delete(listOf(started)[0]);
}

/**
 * @param {Function} callback
 * @param {number} delay
 * @param {boolean} interval
 * @returns {Cause}
 */
function timerCause(callback, delay, interval) {
  const parent = cause();
  if (parent.repeats) return parent;
  const length = (parent.timer?.length ?? 0) + 1;
  let repeats = interval || length > MAX_TIMER_CHAIN;
  for (let timer = parent.timer; timer && !repeats; timer = timer.earlier) {
    repeats = timer.delay === delay && sourceOf(timer.callback) === sourceOf(callback);
  }
  return { ...parent, repeats, timer: { delay, callback, earlier: parent.timer, length } };
}

/**
 * @param {string} start
 * @param {string} cancel
 * @param {string} family timeouts and intervals share their ids
 */
function watchTimers(start, cancel, family) {
  const interval = start === "setInterval";
  wrap(globals, start, (original, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return apply(original, self, args);
    // Converted here, so that the page's `valueOf` runs only once.
    if (family === "timer" && args.length > 1) args[1] = +args[1];
    const delay = family === "timer" ? max(args[1] | 0, 0) : FRAME_MS;
    const own = timerCause(callback, delay, interval);
    /**
     * @this {unknown}
     * @param {unknown[]} given
     */
    args[0] = function (...given) {
      if (!interval) pending.delete(family + id);
      setTaskCause(own);
      return apply(callback, this, given);
    };
    const id = apply(original, self, args);
    if (own.epoch === epoch) pending.set(family + id, { cause: own, delay, request: null, until: Infinity });
    return id;
  });
  after(globals, cancel, (_, args) => typeof args[0] !== "object" && pending.delete(family + args[0]));
}

watchTimers("setTimeout", "clearTimeout", "timer");
watchTimers("setInterval", "clearInterval", "timer");
watchTimers("requestAnimationFrame", "cancelAnimationFrame", "frame");
watchTimers("requestIdleCallback", "cancelIdleCallback", "idle");

// Schedulers such as React's hop from task to task over a MessageChannel.
/** @type {WeakMap<MessagePort, {sent: number, causes: Map<number, Cause>}>} The causes of a port's messages, by number. */
const inFlight = new OwnWeakMap();

/**
 * @param {MessagePort} from
 * @param {MessagePort} to
 */
function watchPort(from, to) {
  const causes = new OwnMap();
  let received = 0;
  inFlight.set(from, { sent: 0, causes });
  on(to, "message", (event) => {
    const sent = causes.get(++received);
    if (causes.delete(received)) setEventCause(event, sent);
  });
}

afterNew("MessageChannel", ({ port1, port2 }) => {
  watchPort(port1, port2);
  watchPort(port2, port1);
});
after(MessagePort.prototype, "postMessage", (port) => {
  const queue = inFlight.get(port);
  if (!queue) return;
  queue.sent++;
  if (queue.causes.size < MAX_MESSAGES_IN_FLIGHT) queue.causes.set(queue.sent, cause());
});

answer("origin", () => {
  const known = knownCause();
  if (!known) return null;
  const period = known.timer?.delay ?? 1000;
  const recent = period > FRAME_MS && now() - known.since < 2 * period + 1000;
  return { current: known.epoch === epoch, repeats: known.repeats, recent };
});

answer("begin", () => {
  epoch++;
  taskCause = null;
  pending.clear();
  started.clear();
  unanswered.clear();
  openStreams.clear();
});

answer("work", () => {
  const requests = new OwnSet();
  const timers = new OwnSet();
  const loops = new OwnSet();
  pending.forEach(({ cause, delay, request, until }) => {
    if (now() > until) return;
    if (cause.repeats) loops.add(delay);
    else if (request === null) timers.add(delay);
    else requests.add(request);
  });
  return {
    requests: listOf(requests),
    started: listOf(started),
    timers: listOf(timers),
    loops: listOf(loops),
    unanswered: unanswered.size > 0,
    streaming: openStreams.size > 0,
    has_sources: hasSources,
  };
});
