// Records the text drawn on each 2D canvas, and drops it when it is cleared or painted over.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const MAX_TEXTS = 2000;
const MAX_TEXT_CHARS = 1000;

/** @type {WeakMap<object, Canvas>} */
const drawings = new WeakMap();

/**
 * @param {object} canvas
 * @returns {Canvas}
 */
function drawingOf(canvas) {
  const drawing = drawings.get(canvas) ?? { opaque: false, texts: [] };
  drawings.set(canvas, drawing);
  return drawing;
}

/**
 * The box in the canvas's own pixels that a rectangle covers under the context's transform.
 * @param {CanvasRenderingContext2D} ctx
 * @param {number[]} rectangle
 * @returns {Box}
 */
function toCanvasBox(ctx, [x, y, width, height]) {
  const { a, b, c, d, e, f } = ctx.getTransform();
  return {
    x: a * x + c * y + e + Math.min(0, a * width) + Math.min(0, c * height),
    y: b * x + d * y + f + Math.min(0, b * width) + Math.min(0, d * height),
    width: Math.abs(a * width) + Math.abs(c * height),
    height: Math.abs(b * width) + Math.abs(d * height),
  };
}

/**
 * @param {Box} cover
 * @param {Box} box
 * @returns {number} The share of `box` that lies under `cover`.
 */
function coverage(cover, box) {
  const width = Math.min(cover.x + cover.width, box.x + box.width) - Math.max(cover.x, box.x);
  const height = Math.min(cover.y + cover.height, box.y + box.height) - Math.max(cover.y, box.y);
  return width > 0 && height > 0 ? (width * height) / (box.width * box.height) : 0;
}

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {() => Box} area computed only if the canvas has text, since games clear and fill thousands of times a second
 */
function eraseTexts(ctx, area) {
  const drawing = drawings.get(ctx.canvas);
  if (!drawing?.texts.length) return;
  const cover = area();
  const surface = { x: 0, y: 0, width: ctx.canvas.width, height: ctx.canvas.height };
  drawing.texts = drawing.texts.filter((text) => coverage(cover, text) < 0.6 * coverage(surface, text));
}

/**
 * @param {object} canvas
 * @param {DrawnText} drawn
 */
function addText(canvas, drawn) {
  const drawing = drawingOf(canvas);
  // Text drawn in the same place, such as an outline, a shadow or an updated number, replaces the old entry.
  drawing.texts = drawing.texts.filter((old) => Math.min(coverage(drawn, old), coverage(old, drawn)) < 0.5);
  if (drawing.texts.push(drawn) > MAX_TEXTS) drawing.texts.shift();
}

/**
 * @param {CanvasRenderingContext2D} ctx
 * @param {any[]} args
 * @param {unknown} style
 */
function onDrawText(ctx, [given, x, y, widest], style) {
  const text = String(given).slice(0, MAX_TEXT_CHARS);
  if (!text.trim() || ctx.globalAlpha === 0) return;
  const size = ctx.measureText(text);
  const width = size.actualBoundingBoxLeft + size.actualBoundingBoxRight;
  const squeeze = widest < width ? widest / width : 1;
  const height = size.fontBoundingBoxAscent + size.fontBoundingBoxDescent;
  const box = toCanvasBox(ctx, [x - size.actualBoundingBoxLeft * squeeze, y - size.fontBoundingBoxAscent, width * squeeze, height]);
  if (!(coverage({ x: 0, y: 0, width: ctx.canvas.width, height: ctx.canvas.height }, box) > 0)) return;
  addText(ctx.canvas, { text, ...box, font: ctx.font, color: typeof style === "string" ? style : "pattern" });
}

/**
 * @param {CanvasRenderingContext2D} ctx
 * @returns {boolean} Whether a fill hides what lies under it.
 */
function fillsSolid(ctx) {
  const translucent = typeof ctx.fillStyle === "string" && ctx.fillStyle.startsWith("rgba");
  return ctx.globalAlpha === 1 && !translucent && /^(source-over|copy)$/.test(ctx.globalCompositeOperation);
}

/**
 * Copies the recorded text when one canvas is drawn onto another, as in double buffering.
 * @param {CanvasRenderingContext2D} ctx
 * @param {any[]} args
 */
function onDrawImage(ctx, [image, ...numbers]) {
  const whole = [0, 0, image.width, image.height];
  const [sx, sy, sw, sh] = numbers.length === 8 ? numbers : whole;
  const [dx, dy, dw = sw, dh = sh] = numbers.length === 8 ? numbers.slice(4) : numbers;
  const source = { x: sx, y: sy, width: sw, height: sh };
  const copied = (drawings.get(image)?.texts ?? []).filter((text) => coverage(source, text) > 0.5);
  // We cannot tell whether an image is transparent. Treat one that fills the canvas as an opaque background.
  const { width, height } = ctx.canvas;
  if (dw * dh >= width * height * 0.9) eraseTexts(ctx, () => toCanvasBox(ctx, [dx, dy, dw, dh]));
  for (const text of copied) {
    const [across, down] = [dw / sw, dh / sh];
    const box = [dx + (text.x - sx) * across, dy + (text.y - sy) * down, text.width * across, text.height * down];
    addText(ctx.canvas, { ...text, ...toCanvasBox(ctx, box) });
  }
}

/** @param {object} canvas */
function clearTexts(canvas) {
  drawings.get(canvas)?.texts.splice(0);
}

for (const ctx of [window.CanvasRenderingContext2D?.prototype, window.OffscreenCanvasRenderingContext2D?.prototype]) {
  after(ctx, "fillText", (self, args) => onDrawText(self, args, self.fillStyle));
  after(ctx, "strokeText", (self, args) => onDrawText(self, args, self.strokeStyle));
  after(ctx, "clearRect", (self, args) => eraseTexts(self, () => toCanvasBox(self, args)));
  after(ctx, "fillRect", (self, args) => {
    if (drawings.has(self.canvas) && fillsSolid(self)) eraseTexts(self, () => toCanvasBox(self, args));
  });
  after(ctx, "fill", (self, [path]) => {
    const drawing = drawings.get(self.canvas);
    if (!drawing?.texts.length || !fillsSolid(self)) return;
    const inside = (/** @type {number} */ x, /** @type {number} */ y) =>
      path instanceof Path2D ? self.isPointInPath(path, x, y) : self.isPointInPath(x, y);
    drawing.texts = drawing.texts.filter(
      ({ x, y, width, height }) => !(inside(x + 1, y + height / 2) && inside(x + width - 1, y + height / 2)),
    );
  });
  after(ctx, "putImageData", (self, [{ width, height }, x, y]) => eraseTexts(self, () => ({ x, y, width, height })));
  after(ctx, "drawImage", onDrawImage);
  after(ctx, "reset", (self) => clearTexts(self.canvas));
}

for (const canvas of [HTMLCanvasElement.prototype, window.OffscreenCanvas?.prototype]) {
  afterAccess("set", canvas, "width", clearTexts);
  afterAccess("set", canvas, "height", clearTexts);
  after(canvas, "getContext", (self, [kind], context) => {
    if (context && kind !== "2d") drawingOf(self).opaque = true;
  });
}
after(HTMLCanvasElement.prototype, "transferControlToOffscreen", (self) => {
  drawingOf(self).opaque = true;
});

answer("drawing", (canvas) => drawings.get(canvas));
