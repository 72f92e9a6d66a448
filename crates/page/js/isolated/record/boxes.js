// Where an element is painted.

/** @type {Range | undefined} */
let measuringRange;

/** @param {Element} element */
export function scaleOf(element) {
  const width = element instanceof HTMLElement ? element.offsetWidth : 0;
  return width ? element.getBoundingClientRect().width / width : 1;
}

/**
 * @param {Element} element
 * @returns {DOMRect} Its box without border and padding, in the viewport.
 */
export function contentBox(element) {
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const scale = scaleOf(element);
  const [left, top, right, bottom] = ["left", "top", "right", "bottom"].map(
    (side) =>
      scale *
      (parseFloat(style.getPropertyValue(`border-${side}-width`)) +
        parseFloat(style.getPropertyValue(`padding-${side}`))),
  );
  return new DOMRect(box.x + left, box.y + top, box.width - left - right, box.height - top - bottom);
}

/**
 * @param {Node} node
 * @returns {DOMRect[]} One box per line, since the centre of a wrapped link's bounding box may miss the link.
 */
export function lineBoxes(node) {
  const nonEmpty = (/** @type {DOMRectList} */ boxes) => [...boxes].filter((box) => box.width >= 1 && box.height >= 1);
  const own = node instanceof Element ? nonEmpty(node.getClientRects()) : [];
  if (own.length) return own;
  const range = document.createRange();
  range.selectNodeContents(node);
  return nonEmpty(range.getClientRects()).slice(0, 20);
}

/**
 * @param {DOMRect} box
 * @returns {Point[]} Points on the part of the box that is in the viewport, the middle first.
 */
export function pointsOn(box) {
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  if (width < 1 || height < 1) return [];
  const shares = [0.5, 0.2, 0.8, 0.05, 0.95];
  return shares.flatMap((down) => shares.map((across) => ({ x: left + width * across, y: top + height * down })));
}

/** @param {Element} element */
export function isFloating(element) {
  return /absolute|fixed/.test(getComputedStyle(element).position);
}

/** @param {Element} element */
export function isAnimating(element) {
  return element.getAnimations().some((animation) => animation.playState === "running");
}

/**
 * Scrolling a box that hides its overflow changes what can be seen, with no mutation and no layout pass.
 * @param {Element} clipper
 */
export function scrollOffsets(clipper) {
  return `${clipper.scrollLeft},${clipper.scrollTop}`;
}

/**
 * @param {Node} first
 * @param {Node} last
 */
export function boxOfRun(first, last) {
  measuringRange ??= document.createRange();
  measuringRange.selectNodeContents(first);
  if (last !== first) measuringRange.setEndAfter(last);
  const box = measuringRange.getBoundingClientRect();
  // A live range slows every change to the nodes that it is in.
  measuringRange.setStart(document, 0);
  measuringRange.collapse(true);
  return box;
}
