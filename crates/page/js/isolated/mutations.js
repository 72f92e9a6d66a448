// Watches the DOM change, and tells an action's effects from what the page does by itself.

/**
 * How an element's content has changed while we were not acting.
 * @typedef {{changes: number, rewordings: number, at: number}} Habit
 */

const MOST_RECORDS = 400;
const MOST_NOTED = 200;
const LATELY_MS = 2500;
/** Attributes that alter their own node, and not which nodes there are around it. */
const OWN_STATE = /^(class|style|data-.*|aria-(selected|checked|pressed|expanded|current|busy|sort|value.*))$/;
/** Attributes that tie one element to another. */
const TIES = /^(id|for|list|form|usemap|popovertarget|commandfor|aria-(owns|modal|activedescendant))$/;
const REFLECTED = /^(popovertarget|commandfor|aria-(labelledby|describedby|errormessage|details|controls|owns|activedescendant))$/;
/** Classes that come with the pointer or the focus, whether or not a click does anything. */
const IN_PASSING = /focus|hover|ripple|touched|pristine|mouse|pointer|wave/i;
const INPUT = /^(pointer|mouse|key|drag|drop|wheel|focus|blur|(dbl)?click|contextmenu|(before)?input|change|submit)/;

const observer = new MutationObserver(digest);
/** @type {WeakSet<Node>} */
const observed = new WeakSet();
/** @type {WeakMap<Element, Habit>} */
const habits = new WeakMap();
/** @type {Set<Element>} Changed by the page's own clocks since the action began, or shortly before. */
let ticking = new Set();
/** @type {Set<Element>} Changed by anything else since then. */
let affected = new Set();
/** @type {Map<Element, Map<string, string>>} The attributes that the action set, with what they were before. */
let restyled = new Map();
let acting = false;
/** Counts the changes that are no clock's. */
let effects = 0;

/** @param {Document | ShadowRoot} root */
function observe(root) {
  if (observed.has(root)) return;
  observed.add(root);
  observer.observe(root, {
    subtree: true,
    childList: true,
    attributeOldValue: true,
    characterDataOldValue: true,
  });
  root.addEventListener("slotchange", touchAll, true);
  // These also leave a closed root that we were never told of, as if from its host.
  for (const type of ["input", "change", "toggle"]) {
    root.addEventListener(type, (event) => touch(event.target instanceof Element ? event.target : null), true);
  }
}

function flushMutations() {
  observe(document);
  digest(observer.takeRecords());
}

/** @param {MutationRecord[]} records */
function digest(records) {
  if (!records.length) return;
  const effectsBefore = effects;
  if (records.length > MOST_RECORDS) {
    touchAll();
    ticking.clear();
    effects++;
  }
  // An observer runs straight after the listener that changed the page, while its event is still the current one.
  const byInput = INPUT.test(window.event?.type ?? "");
  /** @type {Origin | null} */
  const origin = ask("origin") ?? (byInput ? { current: true, repeats: false, young: false } : null);
  /** @type {Map<Element, {old: string, fresh: Set<Node>}>} */
  const edits = new Map();
  for (const record of records.slice(-MOST_RECORDS)) {
    const { target } = record;
    const holder = target instanceof Element ? target : target instanceof ShadowRoot ? target.host : parentOf(target);
    if (target === document) touchAll();
    if (!holder) continue;
    if (record.type === "attributes") {
      noteAttribute(holder, record, origin);
      continue;
    }
    touch(holder);
    const removed = [...record.removedNodes];
    if (removed.some((node) => node instanceof Element && (node.matches(FAR_REACHING) || node.querySelector(FAR_REACHING)))) {
      touchAll();
    }
    const edit = edits.get(holder) ?? { old: "", fresh: new Set() };
    // What was written and then overwritten within one task was never on show.
    if (record.type === "characterData") {
      if (!edit.fresh.has(target)) edit.old += record.oldValue;
      edit.fresh.add(target);
    }
    for (const node of removed) if (!edit.fresh.delete(node)) edit.old += node.textContent;
    for (const node of record.addedNodes) edit.fresh.add(node);
    edits.set(holder, edit);
  }
  for (const [holder, edit] of edits) noteEdit(holder, edit.old, [...edit.fresh], origin);
  if (effects !== effectsBefore) retractGone();
}

/**
 * @param {Element} holder
 * @param {string} old the text that went
 * @param {Node[]} fresh the nodes that came
 * @param {Origin | null} origin
 */
function noteEdit(holder, old, fresh, origin) {
  const text = fresh.map((node) => node.textContent).join("");
  const reworded = old.replace(/[\d.,:+-]+/g, "0") !== text.replace(/[\d.,:+-]+/g, "0");
  const habit = habits.get(holder) ?? { changes: 0, rewordings: 0, at: 0 };
  const byItself = origin ? origin.repeats && !(acting && origin.current) : false;
  const restless = habit.changes >= 3 && performance.now() - habit.at < LATELY_MS;
  // A loop also draws what an action asked for, so its work is a tick only where it fits the element's habit.
  const usual = reworded ? habit.rewordings > 0 : habit.changes > 0 || old === text || Boolean(origin?.young);
  const tick = usual && (byItself || (!origin && restless));
  if (old !== text && (byItself || !acting)) {
    habits.set(holder, { changes: habit.changes + 1, rewordings: habit.rewordings + Number(reworded), at: performance.now() });
  }
  const noted = tick ? ticking : affected;
  if (noted.size < MOST_NOTED) noted.add(holder);
  if (!tick) effects++;
  // A scheduler may draw a clock's next number in the action's own task. That can be a difference, but is no message.
  const isNews = reworded ? !tick || isLive(holder) : !tick && !restless;
  if (old !== text && isNews) announce(holder, fresh);
}

/**
 * @param {Element} element
 * @param {MutationRecord} record
 * @param {Origin | null} origin
 */
function noteAttribute(element, { attributeName, oldValue }, origin) {
  const name = attributeName ?? "";
  const now = element.getAttribute(name);
  // A tie made by a property such as `ariaLabelledByElements` leaves its attribute empty, whatever it points at.
  if (now === "" && REFLECTED.test(name)) touchAll();
  if (now === oldValue) return;
  if (TIES.test(name)) touchAll();
  else touch(OWN_STATE.test(name) ? element : parentOf(element));
  // The page may be about to hide what we made it render.
  revealed.get(element)?.cancel();
  if (origin?.repeats && !(acting && origin.current)) return;
  effects++;
  announceIfShown(element);
  if (acting && origin?.current && pressed && !/^(aria-.*|tabindex|id|value|inert|draggable)$/.test(name) && restyled.size < MOST_NOTED) {
    const before = restyled.get(element) ?? new Map();
    if (!before.has(name)) restyled.set(element, before.set(name, oldValue ?? ""));
  }
}

/** @returns {{element: Element, text: string, change: string}[]} How the action left the page looking different. */
function restylings() {
  const found = [];
  for (const [element, before] of restyled) {
    const decoration = /ripple|wave/i.test(element.getAttribute("class") ?? "") && !element.textContent;
    if (decoration || !element.isConnected || !isShown(element)) continue;
    const changes = [...before].flatMap(([name, old]) => {
      const value = element.getAttribute(name) ?? "";
      if (name !== "class") return value === old || IN_PASSING.test(name) ? [] : [name];
      const [had, has] = [old, value].map((list) => list.split(/\s+/).filter((word) => word && !IN_PASSING.test(word)));
      const gained = has.filter((word) => !had.includes(word)).map((word) => `+${word}`);
      return [...gained, ...had.filter((word) => !has.includes(word)).map((word) => `-${word}`)];
    });
    const text = element === document.body || element === document.documentElement ? "" : textOf(element, 40, isShown);
    if (changes.length) found.push({ element, text: text.slice(0, 40), change: changes.slice(0, 4).join(" ").slice(0, 80) });
  }
  return found;
}

/** Starts an action: what the page begins from now on is laid to it. */
function begin() {
  flushMutations();
  ask("begin");
  [acting, pressed, restyled, affected] = [true, false, new Map(), new Set()];
  [animationsBefore, waitingSignsBefore] = [new Set(allAnimations()), waitingSigns()];
}

function end() {
  [acting, guard] = [false, null];
  forgetChanges();
}

/** A running clock is remembered, for its next tick may fall between a walk and the reading of the tree. */
function forgetChanges() {
  const isRunning = (/** @type {Element} */ clock) =>
    clock.isConnected && performance.now() - (habits.get(clock)?.at ?? -Infinity) < LATELY_MS;
  [ticking, affected] = [new Set([...ticking].filter(isRunning)), new Set()];
}

let effectsAtScan = 0;

/** What a walk reports of the time since the last one. */
function takeObservations() {
  const observations = {
    self_updating: [...ticking].filter((element) => element.isConnected && ![...affected].some((each) => encloses(element, each))),
    restyled: acting ? restylings() : [],
  };
  if (!acting) forgetChanges();
  [effectsAtScan, announced] = [effects, 0];
  return observations;
}

/** @returns {boolean} Whether the page has changed since the last walk, clocks aside. */
function changedSinceScan() {
  flushMutations();
  return effects !== effectsAtScan;
}

// A document that is still being parsed would only flood the observer.
if (LATE) observe(document);
else document.addEventListener("DOMContentLoaded", () => observe(document));
