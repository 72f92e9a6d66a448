// Records the text drawn on each 2D canvas, and drops it when it is cleared or painted over.
//
// Games and charts make these calls by the thousand for each frame, and asking a context for its state costs more than
// most of them do. So the state is remembered until the page changes it, and nothing is asked while there is no text.

import { answer } from "./bridge.js";
import { OwnSet, OwnWeakMap, abs, builtIn, max, min, slice, trim } from "./builtins.js";
import { Drawing, coverage } from "./drawing.js";
import { after, afterAccess, afterNew } from "./wrappers.js";

/** @import { Box } from "./drawing.js" */
/** @import { Hook } from "./wrappers.js" */

/** @typedef {{a: number, b: number, c: number, d: number, e: number, f: number}} Matrix */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Bounds */
/**
 * What we know of a context.
 * @typedef {object} Pen
 * @property {Drawing} drawing
 * @property {Matrix | null} matrix
 * @property {string | null} font
 * @property {Bounds} path around the current path, in the canvas's pixels
 */

const MAX_TEXT_CHARS = 10000;
const IDENTITY = { a: 1, b: 0, c: 0, d: 1, e: 0, f: 0 };
/** Further out than any canvas reaches. */
const FAR = 1e9;

/** @type {WeakMap<object, Drawing>} */
const drawings = new OwnWeakMap();
/** @type {WeakMap<object, Pen>} By context and by canvas, from the first text on. */
const pens = new OwnWeakMap();
/** @type {WeakMap<object, Bounds>} Around each `Path2D`. */
const pathBounds = new OwnWeakMap();

const nowhere = () => ({ left: FAR, top: FAR, right: -FAR, bottom: -FAR });
const anywhere = () => ({ left: -FAR, top: -FAR, right: FAR, bottom: FAR });

/** @param {object} canvas */
function drawingOf(canvas) {
  const drawing = drawings.get(canvas) ?? new Drawing();
  drawings.set(canvas, drawing);
  return drawing;
}

/**
 * @param {Matrix} matrix
 * @param {number} x
 * @param {number} y
 * @param {number} width
 * @param {number} height
 * @returns {Box} The box that a rectangle covers under a transform.
 */
function transformed({ a, b, c, d, e, f }, x, y, width, height) {
  return {
    x: a * x + c * y + e + min(0, a * width) + min(0, c * height),
    y: b * x + d * y + f + min(0, b * width) + min(0, d * height),
    width: abs(a * width) + abs(c * height),
    height: abs(b * width) + abs(d * height),
  };
}

/**
 * @param {Bounds} bounds
 * @param {Box} box
 */
function extend(bounds, { x, y, width, height }) {
  if (x < bounds.left) bounds.left = x;
  if (y < bounds.top) bounds.top = y;
  if (x + width > bounds.right) bounds.right = x + width;
  if (y + height > bounds.bottom) bounds.bottom = y + height;
}

/**
 * Tells `onPart` of a rectangle around each part that is added to a path.
 * @param {object} prototype of a context, or of `Path2D`
 * @param {(self: any, x: number, y: number, width: number, height: number) => void} onPart
 */
function watchPaths(prototype, onPart) {
  for (const name of ["moveTo", "lineTo", "quadraticCurveTo", "bezierCurveTo", "arcTo"]) {
    const numbers = name === "arcTo" ? 4 : Infinity;
    after(prototype, name, (self, args) => {
      for (let at = 0; at + 1 < args.length && at < numbers; at += 2) onPart(self, args[at], args[at + 1], 0, 0);
    });
  }
  for (const name of ["rect", "roundRect"])
    after(prototype, name, (self, args) => onPart(self, args[0], args[1], args[2], args[3]));
  for (const name of ["arc", "ellipse"]) {
    after(prototype, name, (self, args) => {
      const radius = name === "arc" ? args[2] : max(args[2], args[3]);
      onPart(self, args[0] - radius, args[1] - radius, 2 * radius, 2 * radius);
    });
  }
}

/**
 * @param {object} context the prototype of a kind of 2D context
 * @param {object} surface the prototype of its canvas
 */
function watchContexts(context, surface) {
  const [canvasOf, fontOf, alphaOf, blendingOf, fillStyleOf, strokeStyleOf, getTransform, measureText, isPointInPath] =
    [
      ...["canvas", "font", "globalAlpha", "globalCompositeOperation", "fillStyle", "strokeStyle"],
      ...["getTransform", "measureText", "isPointInPath"],
    ].map((name) => builtIn(context, name));
  const [widthOf, heightOf] = [builtIn(surface, "width"), builtIn(surface, "height")];

  /**
   * @param {object} ctx
   * @returns {Pen} For adding text.
   */
  function penOf(ctx) {
    const canvas = canvasOf(ctx);
    let pen = pens.get(ctx);
    if (!pen) {
      pen = { drawing: drawingOf(canvas), matrix: null, font: null, path: anywhere() };
      pens.set(ctx, pen).set(canvas, pen);
    }
    // The size attributes can be set without the properties, and that too clears the canvas.
    const { surface } = pen.drawing;
    const width = widthOf(canvas);
    const height = heightOf(canvas);
    if (surface.width !== width || surface.height !== height) {
      reset(ctx);
      pen.drawing.surface = { x: 0, y: 0, width, height };
    }
    return pen;
  }

  /**
   * @param {object} ctx
   * @param {Pen} pen
   */
  function matrixOf(ctx, pen) {
    if (pen.matrix) return pen.matrix;
    const { a, b, c, d, e, f } = getTransform(ctx);
    return (pen.matrix = { a, b, c, d, e, f });
  }

  /**
   * @param {object} ctx
   * @returns {Pen | undefined} Its pen, if it has text that could be covered.
   */
  function written(ctx) {
    const pen = pens.get(ctx);
    return pen?.drawing.texts.size ? pen : undefined;
  }

  /** @param {object} ctx */
  function fillsSolid(ctx) {
    const style = fillStyleOf(ctx);
    const blending = blendingOf(ctx);
    const translucent = typeof style === "string" && slice(style, 0, 4) === "rgba";
    return alphaOf(ctx) === 1 && !translucent && (blending === "source-over" || blending === "copy");
  }

  /**
   * @param {object} ctx
   * @param {any[]} args
   * @param {unknown} style
   */
  function onDrawText(ctx, { 0: given, 1: x, 2: y, 3: widest }, style) {
    const whole = `${given}`;
    if (!trim(whole) || alphaOf(ctx) === 0) return;
    const text = whole.length > MAX_TEXT_CHARS ? `${slice(whole, 0, MAX_TEXT_CHARS)}…` : whole;
    const pen = penOf(ctx);
    const {
      actualBoundingBoxLeft: left,
      actualBoundingBoxRight: right,
      fontBoundingBoxAscent: up,
      fontBoundingBoxDescent: down,
    } = measureText(ctx, text);
    const squeeze = widest < left + right ? widest / (left + right) : 1;
    const box = transformed(matrixOf(ctx, pen), x - left * squeeze, y - up, (left + right) * squeeze, up + down);
    const font = (pen.font ??= /** @type {string} */ (fontOf(ctx)));
    const color = typeof style === "string" ? style : "pattern";
    pen.drawing.add({ text, x: box.x, y: box.y, width: box.width, height: box.height, font, color });
  }

  /** @type {Hook} */
  function onFill(ctx, { 0: given }) {
    const pen = written(ctx);
    if (!pen) return;
    const path = typeof given === "object" ? given : null;
    const { left, top, right, bottom } = path ? (pathBounds.get(path) ?? anywhere()) : pen.path;
    const area = transformed(path ? matrixOf(ctx, pen) : IDENTITY, left, top, right - left, bottom - top);
    const inside = (/** @type {number} */ x, /** @type {number} */ y) =>
      path ? isPointInPath(ctx, path, x, y) : isPointInPath(ctx, x, y);
    if (right < left) return;
    pen.drawing.near(area, (text) => {
      const { x, y, width, height } = text;
      if (x + 1 < area.x || x + width - 1 > area.x + area.width) return;
      if (inside(x + 1, y + height / 2) && inside(x + width - 1, y + height / 2) && fillsSolid(ctx))
        pen.drawing.remove(text);
    });
  }

  /**
   * Copies the recorded text when one canvas is drawn onto another, as in double buffering.
   * @type {Hook}
   */
  function onDrawImage(ctx, args) {
    const image = args[0];
    const from = drawings.get(image);
    if (!written(ctx) && !from?.texts.size) return;
    const at = args.length === 9 ? 5 : 1;
    const source =
      at === 5
        ? transformed(IDENTITY, args[1], args[2], args[3], args[4])
        : { x: 0, y: 0, width: image.width, height: image.height };
    const width = args[at + 2] ?? source.width;
    const height = args[at + 3] ?? source.height;
    /** @type {Set<DrawnText>} */
    const copied = new OwnSet();
    from?.near(source, (text) => coverage(source, text) > 0.5 && copied.add(text));
    const pen = penOf(ctx);
    const { drawing } = pen;
    // We cannot tell whether an image is transparent. Treat one that fills the canvas as an opaque background.
    if (width * height >= drawing.surface.width * drawing.surface.height * 0.9) {
      drawing.erase(transformed(matrixOf(ctx, pen), args[at], args[at + 1], width, height));
    }
    const across = width / source.width;
    const down = height / source.height;
    copied.forEach((text) => {
      const x = +args[at] + (text.x - source.x) * across;
      const y = +args[at + 1] + (text.y - source.y) * down;
      drawing.add({ ...text, ...transformed(matrixOf(ctx, pen), x, y, text.width * across, text.height * down) });
    });
  }

  after(context, "fillText", (ctx, args) => onDrawText(ctx, args, fillStyleOf(ctx)), 0);
  after(context, "strokeText", (ctx, args) => onDrawText(ctx, args, strokeStyleOf(ctx)), 0);
  after(context, "clearRect", (ctx, args) => {
    const pen = written(ctx);
    pen?.drawing.erase(transformed(matrixOf(ctx, pen), args[0], args[1], args[2], args[3]));
  });
  after(context, "fillRect", (ctx, args) => {
    const pen = written(ctx);
    pen?.drawing.erase(transformed(matrixOf(ctx, pen), args[0], args[1], args[2], args[3]), () => fillsSolid(ctx));
  });
  after(context, "putImageData", (ctx, { 0: image, 1: x, 2: y }) => {
    written(ctx)?.drawing.erase(transformed(IDENTITY, x, y, image.width, image.height));
  });
  after(context, "fill", onFill);
  after(context, "drawImage", onDrawImage);

  after(context, "beginPath", (ctx) => {
    const pen = pens.get(ctx);
    if (pen) pen.path = nowhere();
  });
  watchPaths(context, (ctx, x, y, width, height) => {
    const pen = pens.get(ctx);
    if (pen?.drawing.texts.size) extend(pen.path, transformed(matrixOf(ctx, pen), x, y, width, height));
    else if (pen && pen.path.left !== -FAR) pen.path = anywhere();
  });
  for (const name of ["translate", "scale", "rotate", "transform", "setTransform", "resetTransform", "restore"]) {
    after(context, name, forgetState);
  }
  afterAccess("set", context, "font", (ctx) => {
    const pen = pens.get(ctx);
    if (pen) pen.font = null;
  });
  after(context, "reset", reset);
  afterAccess("set", surface, "width", reset);
  afterAccess("set", surface, "height", reset);
  after(surface, "getContext", (canvas, args, made) => {
    if (made && args[0] !== "2d") drawingOf(canvas).opaque = true;
  });
}

/** @param {object} owner a context or its canvas */
function forgetState(owner) {
  const pen = pens.get(owner);
  if (pen) pen.matrix = pen.font = null;
}

/** @param {object} owner a context or its canvas */
function reset(owner) {
  forgetState(owner);
  pens.get(owner)?.drawing.clear();
}

watchContexts(CanvasRenderingContext2D.prototype, HTMLCanvasElement.prototype);
if (window.OffscreenCanvas) watchContexts(OffscreenCanvasRenderingContext2D.prototype, OffscreenCanvas.prototype);
after(HTMLCanvasElement.prototype, "transferControlToOffscreen", (canvas) => {
  drawingOf(canvas).opaque = true;
});

// A path that is made from SVG data or from other paths has no known bounds.
afterNew("Path2D", (path, args) => args.length || pathBounds.set(path, nowhere()));
after(Path2D.prototype, "addPath", (path) => pathBounds.delete(path));
watchPaths(Path2D.prototype, (path, x, y, width, height) => {
  const bounds = pathBounds.get(path);
  if (bounds) extend(bounds, transformed(IDENTITY, x, y, width, height));
});

answer("drawing", (canvas) => drawings.get(canvas)?.describe());
