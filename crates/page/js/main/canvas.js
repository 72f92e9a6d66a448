// Catches text at the calls that draw it on a 2D canvas, and forgets it at the calls that wipe it out.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const MOST_TEXTS = 2000;
const LONGEST_TEXT = 1000;

/** @type {WeakMap<object, Drawing>} */
const drawings = new WeakMap();

/**
 * @param {object} canvas
 * @returns {Drawing}
 */
function drawingOf(canvas) {
  const drawing = drawings.get(canvas) ?? { opaque: false, texts: [] };
  drawings.set(canvas, drawing);
  return drawing;
}

/**
 * The box in the canvas's own pixels that a rectangle covers under the pen's transform.
 * @param {CanvasRenderingContext2D} pen
 * @param {number[]} rectangle
 * @returns {Box}
 */
function placed(pen, [x, y, width, height]) {
  const { a, b, c, d, e, f } = pen.getTransform();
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
 * @param {CanvasRenderingContext2D} pen
 * @param {() => Box} area worked out only when there is text to lose: games clear and fill thousands of times a second
 */
function wipe(pen, area) {
  const drawing = drawings.get(pen.canvas);
  if (!drawing?.texts.length) return;
  const cover = area();
  const surface = { x: 0, y: 0, width: pen.canvas.width, height: pen.canvas.height };
  drawing.texts = drawing.texts.filter((text) => coverage(cover, text) < 0.6 * coverage(surface, text));
}

/**
 * @param {object} canvas
 * @param {DrawnText} drawn
 */
function write(canvas, drawn) {
  const drawing = drawingOf(canvas);
  // An outline, a shadow or a new figure in the old one's place stands for what it overlays.
  drawing.texts = drawing.texts.filter((old) => Math.min(coverage(drawn, old), coverage(old, drawn)) < 0.5);
  if (drawing.texts.push(drawn) > MOST_TEXTS) drawing.texts.shift();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {any[]} args
 * @param {unknown} style
 */
function noteText(pen, [given, x, y, widest], style) {
  const text = String(given).slice(0, LONGEST_TEXT);
  if (!text.trim() || pen.globalAlpha === 0) return;
  const size = pen.measureText(text);
  const width = size.actualBoundingBoxLeft + size.actualBoundingBoxRight;
  const squeeze = widest < width ? widest / width : 1;
  const height = size.fontBoundingBoxAscent + size.fontBoundingBoxDescent;
  const box = placed(pen, [x - size.actualBoundingBoxLeft * squeeze, y - size.fontBoundingBoxAscent, width * squeeze, height]);
  if (!(coverage({ x: 0, y: 0, width: pen.canvas.width, height: pen.canvas.height }, box) > 0)) return;
  write(pen.canvas, { text, ...box, font: pen.font, color: typeof style === "string" ? style : "pattern" });
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @returns {boolean} Whether a fill hides what lies under it.
 */
function fillsSolid(pen) {
  const translucent = typeof pen.fillStyle === "string" && pen.fillStyle.startsWith("rgba");
  return pen.globalAlpha === 1 && !translucent && /^(source-over|copy)$/.test(pen.globalCompositeOperation);
}

/**
 * Text travels with a copy from another canvas, as in double buffering.
 * @param {CanvasRenderingContext2D} pen
 * @param {any[]} args
 */
function noteImage(pen, [image, ...numbers]) {
  const whole = [0, 0, image.width, image.height];
  const [sx, sy, sw, sh] = numbers.length === 8 ? numbers : whole;
  const [dx, dy, dw = sw, dh = sh] = numbers.length === 8 ? numbers.slice(4) : numbers;
  const source = { x: sx, y: sy, width: sw, height: sh };
  const copied = (drawings.get(image)?.texts ?? []).filter((text) => coverage(source, text) > 0.5);
  // Whether a picture is transparent cannot be known. One that fills the canvas is taken for a new background.
  const { width, height } = pen.canvas;
  if (dw * dh >= width * height * 0.9) wipe(pen, () => placed(pen, [dx, dy, dw, dh]));
  for (const text of copied) {
    const [across, down] = [dw / sw, dh / sh];
    const box = [dx + (text.x - sx) * across, dy + (text.y - sy) * down, text.width * across, text.height * down];
    write(pen.canvas, { ...text, ...placed(pen, box) });
  }
}

/** @param {object} canvas */
function blank(canvas) {
  drawings.get(canvas)?.texts.splice(0);
}

for (const pen of [window.CanvasRenderingContext2D?.prototype, window.OffscreenCanvasRenderingContext2D?.prototype]) {
  after(pen, "fillText", (self, args) => noteText(self, args, self.fillStyle));
  after(pen, "strokeText", (self, args) => noteText(self, args, self.strokeStyle));
  after(pen, "clearRect", (self, args) => wipe(self, () => placed(self, args)));
  after(pen, "fillRect", (self, args) => {
    if (drawings.has(self.canvas) && fillsSolid(self)) wipe(self, () => placed(self, args));
  });
  after(pen, "fill", (self, [path]) => {
    const drawing = drawings.get(self.canvas);
    if (!drawing?.texts.length || !fillsSolid(self)) return;
    const inside = (/** @type {number} */ x, /** @type {number} */ y) =>
      path instanceof Path2D ? self.isPointInPath(path, x, y) : self.isPointInPath(x, y);
    drawing.texts = drawing.texts.filter(
      ({ x, y, width, height }) => !(inside(x + 1, y + height / 2) && inside(x + width - 1, y + height / 2)),
    );
  });
  after(pen, "putImageData", (self, [{ width, height }, x, y]) => wipe(self, () => ({ x, y, width, height })));
  after(pen, "drawImage", noteImage);
  after(pen, "reset", (self) => blank(self.canvas));
}

for (const canvas of [HTMLCanvasElement.prototype, window.OffscreenCanvas?.prototype]) {
  afterAccess("set", canvas, "width", blank);
  afterAccess("set", canvas, "height", blank);
  after(canvas, "getContext", (self, [kind], context) => {
    if (context && kind !== "2d") drawingOf(self).opaque = true;
  });
}
after(HTMLCanvasElement.prototype, "transferControlToOffscreen", (self) => {
  drawingOf(self).opaque = true;
});

answer("drawing", (canvas) => drawings.get(canvas));
