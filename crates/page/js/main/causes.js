// Tracks async causality through timers and messages. This lets us wait for exactly the work that an action started,
// and keeps the updates of a timer that was already running from being reported as its effects.

/**
 * @typedef {object} Cause
 * @property {number} epoch the action that it descends from; 0 is the load
 * @property {number} since when its chain began
 * @property {boolean} repeats
 * @property {{delay: number, callback: Function}[]} timers the chain of timers that led here
 */

/** A chain of timers that is longer than this is a loop, whatever its callbacks are. */
const MAX_TIMER_CHAIN = 8;
/** How many promise reactions in a row still count as part of the callback that began them. */
const MICROTASK_HOPS = 12;
const FRAME_MS = 16;
const MAX_TRACKED = 2000;

const microtask = window.queueMicrotask.bind(window);
const sourceOf = Function.prototype.toString;

let epoch = 0;
/** @type {Cause | null} Null in a task that was scheduled by an API that we do not wrap. */
let taskCause = null;
let entries = 0;
/** @type {{event: Event, cause: Cause} | null} */
let eventCause = null;
/** @type {Map<unknown, {cause: Cause, delay?: number, request?: string, until?: number}>} */
const pending = new Map();
/** @type {Set<string>} */
const started = new Set();

/** @returns {Cause | null} */
function knownCause() {
  return taskCause ?? (eventCause?.event.eventPhase ? eventCause.cause : null);
}

/** @returns {Cause} A task of unknown cause is attributed to the latest action, which at worst makes us wait longer. */
function cause() {
  return knownCause() ?? { epoch, since: now(), repeats: false, timers: [] };
}

/**
 * Makes `next` the cause of the rest of this task. No event marks a task's end, so it expires after some microtasks.
 * @param {Cause} next
 */
function setTaskCause(next) {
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
function setEventCause(event, next) {
  eventCause = { event, cause: next };
}

/**
 * @param {unknown} key
 * @param {{cause: Cause, delay?: number, request?: string, until?: number}} work
 */
function track(key, work) {
  if (work.cause.epoch !== epoch || pending.size >= MAX_TRACKED) return;
  pending.set(key, work);
  if (work.request && work.until === undefined && started.size < 100) started.add(work.request);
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
  const again = parent.timers.some(
    (timer) => timer.delay === delay && apply(sourceOf, timer.callback, []) === apply(sourceOf, callback, []),
  );
  const repeats = interval || again || parent.timers.length >= MAX_TIMER_CHAIN;
  return { ...parent, repeats, timers: [...parent.timers, { delay, callback }] };
}

/**
 * @param {string} start
 * @param {string} cancel
 * @param {string} family timeouts and intervals share their ids
 */
function watchTimers(start, cancel, family) {
  const interval = start === "setInterval";
  wrap(window, start, (original, self, args) => {
    const [callback, asked] = args;
    if (typeof callback !== "function") return apply(original, self, args);
    const delay = family === "timer" ? Number(asked) || 0 : FRAME_MS;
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
    track(family + id, { cause: own, delay });
    return id;
  });
  after(window, cancel, (_, [id]) => pending.delete(family + id));
}

watchTimers("setTimeout", "clearTimeout", "timer");
watchTimers("setInterval", "clearInterval", "timer");
watchTimers("requestAnimationFrame", "cancelAnimationFrame", "frame");
watchTimers("requestIdleCallback", "cancelIdleCallback", "idle");

// Schedulers such as React's hop from task to task over a MessageChannel.
/** @type {WeakMap<MessagePort, Cause[]>} For a port: the causes of the messages that it has sent. */
const inFlight = new WeakMap();
afterNew("MessageChannel", ({ port1, port2 }) => {
  for (const [from, to] of [[port1, port2], [port2, port1]]) {
    /** @type {Cause[]} */
    const causes = [];
    inFlight.set(from, causes);
    on(to, "message", (event) => {
      const sent = causes.shift();
      if (sent) setEventCause(event, sent);
    });
  }
});
after(MessagePort.prototype, "postMessage", (port) => {
  const causes = inFlight.get(port);
  if (causes && causes.length < MAX_TRACKED) causes.push(cause());
});

answer("origin", () => {
  const known = knownCause();
  if (!known) return null;
  const period = known.timers.at(-1)?.delay ?? 1000;
  const recent = period > FRAME_MS && now() - known.since < 2 * period + 1000;
  return { current: known.epoch === epoch, repeats: known.repeats, recent };
});

answer("begin", () => {
  epoch++;
  taskCause = null;
  pending.clear();
  started.clear();
});

answer("work", () => {
  /** @type {PendingWork} */
  const work = { requests: [], started: [...started], timers: [], loops: [] };
  for (const { cause, delay, request, until } of pending.values()) {
    if (until !== undefined && now() > until) continue;
    if (request === undefined) (cause.repeats ? work.loops : work.timers).push(delay ?? 0);
    else if (cause.repeats) work.loops.push(0);
    else work.requests.push(request);
  }
  return work;
});
