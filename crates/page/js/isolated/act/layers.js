// Which of several elements lies on top, as the items of an open menu do.

import { lineBoxes, pointsOn } from "../record/boxes.js";
import { ancestry, containsDeep, elementAt, elementOf, parentOf } from "../record/dom.js";

/**
 * @param {Element} element
 * @returns {boolean} Whether it is a box that floats over the page and hides what is under it.
 */
function isFloatingLayer(element) {
  const style = getComputedStyle(element);
  if (style.position !== "absolute" && style.position !== "fixed") return false;
  const isRaised = style.boxShadow !== "none" || Number(style.zIndex) > 0 || element.matches(":popover-open");
  return isRaised || style.backgroundColor !== "rgba(0, 0, 0, 0)";
}

/**
 * It neither scrolls nor waits.
 * @param {Node} node
 * @returns {[number, boolean]} How many floating layers hold the node, and whether another one hides all of it.
 */
export function stacking(node) {
  const element = elementOf(node);
  const points = lineBoxes(node).slice(0, 1).flatMap(pointsOn);
  const isHiddenAt = (/** @type {Point} */ point) => {
    const top = ancestry(elementAt(point.x, point.y)).find(isFloatingLayer);
    return top !== undefined && !containsDeep(top, element) && !containsDeep(element, top);
  };
  return [ancestry(parentOf(element)).filter(isFloatingLayer).length, points.length > 0 && points.every(isHiddenAt)];
}
