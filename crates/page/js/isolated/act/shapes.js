// Points on SVG shapes. A line or a ring may miss every point that is tried on its box, and a flat line has no box.

import { isShown } from "../record/dom.js";

const MAX_SHAPES = 8;
const POINTS_PER_SHAPE = 32;
/** Pixels beside an outline, for the inside of a thin shape that has no stroke. */
const OUTLINE_MARGIN = 3;

/**
 * @param {Element} element a shape, or a group of shapes
 * @returns {Point[]} Points along their outlines, from the middle outwards, also those outside the viewport.
 */
export function outlinePoints(element) {
  if (!(element instanceof SVGElement)) return [];
  const shapes = [element, ...element.querySelectorAll("path,line,polyline,polygon,circle,ellipse,rect")].filter(
    (each) => each instanceof SVGGeometryElement && isShown(each),
  );
  const shares = Array.from(
    { length: POINTS_PER_SHAPE },
    (_, index) => 0.5 + ((index % 2 ? -1 : 1) * Math.ceil(index / 2)) / (POINTS_PER_SHAPE + 1),
  );
  const points = /** @type {SVGGeometryElement[]} */ (shapes).slice(0, MAX_SHAPES).flatMap((shape) => {
    const [matrix, length] = [shape.getScreenCTM(), shape.getTotalLength()];
    return matrix && length
      ? shares.map((share) => shape.getPointAtLength(length * share).matrixTransform(matrix))
      : [];
  });
  const offsets = [
    [0, 0],
    [OUTLINE_MARGIN, 0],
    [-OUTLINE_MARGIN, 0],
    [0, OUTLINE_MARGIN],
    [0, -OUTLINE_MARGIN],
  ];
  return offsets.flatMap(([across, down]) => points.map(({ x, y }) => ({ x: x + across, y: y + down })));
}
