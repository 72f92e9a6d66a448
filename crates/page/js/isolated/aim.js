// Finds a point at which real input would reach an element, or says why there is none.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{enabled: boolean, editable: boolean, through_cover: boolean}} Needs */

/** @type {ScrollLogicalPosition[]} Tried in turn: a sticky bar covers an edge, seldom the middle and both edges. */
const ALIGNMENTS = ["center", "end", "start"];
const MOVING = /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|width|height|maxHeight|offset[A-Z])/;
const TEXT_TYPES = /^(text|search|email|url|tel|password|number)$/;

/**
 * @param {Element} element
 * @returns {DOMRect} Its box without border and padding, in the viewport.
 */
function contentBox(element) {
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const scale = scaleOf(element);
  const [left, top, right, bottom] = ["left", "top", "right", "bottom"].map(
    (side) => scale * (parseFloat(style.getPropertyValue(`border-${side}-width`)) + parseFloat(style.getPropertyValue(`padding-${side}`))),
  );
  return new DOMRect(box.x + left, box.y + top, box.width - left - right, box.height - top - bottom);
}

/** @param {Element} element */
function scaleOf(element) {
  const width = element instanceof HTMLElement ? element.offsetWidth : 0;
  return width ? element.getBoundingClientRect().width / width : 1;
}

/**
 * @param {Node} node
 * @returns {Element}
 */
function elementOf(node) {
  return lineage(node)[0] ?? document.documentElement;
}

/**
 * @param {Element} element
 * @returns {Element[]}
 */
function labelsOf(element) {
  return [.../** @type {HTMLInputElement} */ (element).labels ?? []];
}

/**
 * @param {Node} node
 * @returns {DOMRect[]} One for each line. A link that wraps is not at the middle of its bounding box.
 */
function lineBoxes(node) {
  const roomy = (/** @type {DOMRectList} */ boxes) => [...boxes].filter((box) => box.width >= 1 && box.height >= 1);
  const own = node instanceof Element ? roomy(node.getClientRects()) : [];
  if (own.length) return own;
  const range = document.createRange();
  range.selectNodeContents(node);
  return roomy(range.getClientRects()).slice(0, 20);
}

/**
 * @param {DOMRect} box
 * @returns {Point[]} Points on the part of the box that is in the viewport, the middle first.
 */
function pointsOn(box) {
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  if (width < 1 || height < 1) return [];
  const shares = [0.5, 0.2, 0.8, 0.05, 0.95];
  return shares.flatMap((down) => shares.map((across) => ({ x: left + width * across, y: top + height * down })));
}

/**
 * Whether a press on `hit` is a press on `element`.
 * @param {Element} element
 * @param {Element | null} hit
 * @returns {"own" | "nested" | "cover"} `nested` is another control inside it, which would take the click.
 */
function relation(element, hit) {
  const chain = lineage(hit);
  for (const owner of [element, ...labelsOf(element)]) {
    const depth = chain.indexOf(owner);
    if (depth < 0) continue;
    const between = chain.slice(0, depth).filter((each) => each !== element);
    return between.some((each) => each.matches(CONTROLS)) ? "nested" : "own";
  }
  return hit && isDressing(element, hit) ? "own" : "cover";
}

/**
 * Widgets lay a placeholder, a floating label or a drawn box over their real field, inside a wrapper of its size.
 * @param {Element} field
 * @param {Element} hit
 */
function isDressing(field, hit) {
  if (!field.matches("input:not([type=submit],[type=button],[type=image]),textarea,select,[contenteditable]")) return false;
  const wrapper = lineage(field).slice(1, 5).find((element) => encloses(element, hit));
  if (!wrapper || wrapper === document.body || wrapper === document.documentElement) return false;
  const between = lineage(hit).slice(0, lineage(hit).indexOf(wrapper));
  if (between.some((each) => each.matches(CONTROLS) || getComputedStyle(each).position === "fixed")) return false;
  const tallest = field.getBoundingClientRect().height + 40;
  const alone = [...wrapper.querySelectorAll("input,textarea,select")].every((each) => each === field || !isShown(each));
  return alone && [wrapper, hit].every((each) => each.getBoundingClientRect().height <= tallest);
}

/** @param {Element} element */
function isDisabled(element) {
  const control = (element instanceof HTMLLabelElement && element.control) || element;
  const marked = nearest(control, "[aria-disabled]");
  return nearest(control, "button:disabled") !== null || control.matches(":disabled") || marked?.ariaDisabled === "true";
}

/** @param {Element} element */
function isReadOnly(element) {
  return element.matches("input[readonly],textarea[readonly],[aria-readonly=true],[contenteditable=false]");
}

/** @param {Element} element */
function isMoving(element) {
  return lineage(element).some((each) =>
    each.getAnimations().some((animation) => {
      // A pulse that never ends cannot be waited out; the comparison of two frames judges it.
      const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
      return ends && animation.playState === "running" && animated(animation).some((key) => MOVING.test(key));
    }),
  );
}

/**
 * @param {Element} hit
 * @param {Element} element
 * @returns {{refusal: string, cover: Element[], text: string}} The cover is what was hit, up to its outermost box.
 */
function covered(hit, element) {
  const shared = lineage(element);
  const own = lineage(hit).filter((each) => !shared.includes(each));
  const cover = own.length ? own : [hit];
  const outermost = cover[cover.length - 1];
  // A backdrop is often the empty sibling of the dialog that it belongs to.
  const dialog = textOf(outermost, 1, isShown)
    ? null
    : [outermost.nextElementSibling, outermost.previousElementSibling].find(
        (each) => each && !encloses(each, element) && /fixed|absolute/.test(getComputedStyle(each).position),
      );
  const box = dialog ?? outermost;
  return { refusal: "covered", cover: [box, ...cover], text: textOf(box, 80, isShown).slice(0, 80) || `<${box.localName}>` };
}

/**
 * A switch or a styled checkbox may shrink its input to nothing, and draw itself in the wrapper.
 * @param {Element} element
 * @returns {Element[]}
 */
function standIn(element) {
  const wrapper = element.matches("input,select") && isShown(element) && parentOf(element);
  return wrapper && element.getBoundingClientRect().width <= 1 && isDressing(element, wrapper) ? [wrapper] : [];
}

/**
 * Looks once, without scrolling or waiting.
 * @param {Node} node
 * @param {Needs} needs
 * @param {DrawnText | null} drawn a text on the canvas that `node` is
 */
function sight(node, needs, drawn) {
  if (!node.isConnected) return { refusal: "detached" };
  const element = elementOf(node);
  if (needs.enabled && isDisabled(element)) return { refusal: "disabled" };
  if (needs.editable && isReadOnly(element)) return { refusal: "readonly" };
  const corner = drawn && contentBox(element);
  const boxes = corner
    ? [new DOMRect(corner.x + drawn.x, corner.y + drawn.y, drawn.width, drawn.height)]
    : [node, ...labelsOf(element), ...standIn(element)].filter((each) => isShown(elementOf(each))).flatMap(lineBoxes);
  if (!boxes.length) return { refusal: "hidden" };
  if (isMoving(element)) return { refusal: "moving" };
  /** @type {Element | null} */
  let obstacle = null;
  /** @type {Point | null} */
  let inner = null;
  for (const point of boxes.flatMap(pointsOn)) {
    const hit = elementAt(point.x, point.y);
    const found = needs.through_cover ? "own" : relation(element, hit);
    if (found === "own") return { point };
    if (found === "nested") inner ??= point;
    else if (hit && (!encloses(hit, element) || nearest(element, "[inert]"))) obstacle ??= hit;
  }
  // A wrapper that is filled by its one control stands for it.
  if (inner && [...descend(element)].filter((each) => each instanceof Element && each !== element && each.matches(CONTROLS)).length === 1) {
    return { point: inner };
  }
  if (inner) return covered(elementAt(inner.x, inner.y) ?? element, element);
  const modal = document.querySelector("dialog:modal");
  if (modal && !encloses(modal, element)) return covered(modal, element);
  if (obstacle) return covered(obstacle, element);
  return { refusal: getComputedStyle(element).pointerEvents === "none" ? "inert" : "offscreen" };
}

/**
 * @param {Node} node
 * @param {number} attempt
 * @param {DrawnText | null} drawn
 */
function bringIntoView(node, attempt, drawn) {
  const own = elementOf(node);
  const tiny = own.getBoundingClientRect().width <= 1 || own.getBoundingClientRect().right < -scrollX;
  const element = (tiny && labelsOf(own).find(isShown)) || own;
  const align = ALIGNMENTS[attempt % ALIGNMENTS.length];
  element.scrollIntoView({ block: align, inline: align, behavior: "instant" });
  if (drawn) {
    const box = contentBox(element);
    scrollBy({ left: box.x + drawn.x - innerWidth / 2, top: box.y + drawn.y - innerHeight / 2, behavior: "instant" });
  }
}

/**
 * @param {Node} node
 * @param {Needs} needs
 * @param {DrawnText | null} drawn
 * @param {number | null} scroll which alignment to scroll to first
 */
async function aim(node, needs, drawn, scroll) {
  if (scroll !== null && node.isConnected) {
    bringIntoView(node, scroll, drawn);
    await nextFrame();
  }
  const first = sight(node, needs, drawn);
  if (!("point" in first) || !first.point) return first;
  await nextFrame();
  const second = sight(node, needs, drawn);
  if (!("point" in second) || !second.point) return second;
  const drift = Math.hypot(second.point.x - first.point.x, second.point.y - first.point.y);
  return drift > 0.5 ? { refusal: "moving" } : { ...second, changed: changedSinceScan() };
}

/**
 * Carries a point in a frame out into the document that holds the frame.
 * @param {Element} frame
 * @param {Point} inner
 * @param {boolean} throughCover
 */
function outOfFrame(frame, inner, throughCover) {
  if (isMoving(frame)) return { refusal: "moving" };
  const [box, scale] = [contentBox(frame), scaleOf(frame)];
  const point = { x: box.x + inner.x * scale, y: box.y + inner.y * scale };
  const hit = elementAt(point.x, point.y);
  if (hit === frame || (hit && throughCover)) return { point };
  return hit && !encloses(hit, frame) ? covered(hit, frame) : { refusal: "offscreen" };
}
