// Encodes pictures as VP8 with the browser's own encoder. It runs in a hidden tab of ours.

/**
 * @typedef {{jpeg: string | null, text: string, millis: number, isKey: boolean}} Picture
 * @typedef {{data: string, millis: number, isKey: boolean}} Chunk
 * @typedef {{encoder: VideoEncoder, canvas: OffscreenCanvas, chunks: Chunk[], colors: VideoColorSpaceInit}} Encoding
 */

/**
 * The encoder lasts from call to call, since a frame builds on the one before it.
 * @param {Picture[]} pictures
 * @param {[number, number] | null} size Null takes that of the first picture.
 * @returns {Promise<{format: {size: [number, number]} & VideoColorSpaceInit, chunks: Chunk[]}>}
 */
async function encodePictures(pictures, size) {
  const kept = /** @type {{encoding?: Encoding}} */ (globalThis);
  for (const { jpeg, text, millis, isKey } of pictures) {
    // @ts-expect-error TypeScript does not know `fromBase64` yet.
    const image = jpeg === null ? null : await createImageBitmap(new Blob([Uint8Array.fromBase64(jpeg)]));
    const { encoder, canvas } = (kept.encoding ??= beginEncoding(size ?? [image?.width ?? 1280, image?.height ?? 800]));
    const fills = image?.width === canvas.width && image.height === canvas.height;
    if (!fills) drawCentred(canvas, image, text);
    const frame = new VideoFrame(fills ? image : canvas, { timestamp: millis * 1000, alpha: "discard" });
    encoder.encode(frame, { keyFrame: isKey });
    frame.close();
    image?.close();
  }
  const { encoder, canvas, chunks, colors } = /** @type {Encoding} */ (kept.encoding);
  await encoder.flush();
  return { format: { size: [canvas.width, canvas.height], ...colors }, chunks: chunks.splice(0) };
}

/**
 * @param {[number, number]} size
 * @returns {Encoding}
 */
function beginEncoding([width, height]) {
  /** @type {Chunk[]} */
  const chunks = [];
  const colors = {};
  /** @type {EncodedVideoChunkOutputCallback} */
  const output = (chunk, metadata) => {
    Object.assign(colors, metadata?.decoderConfig?.colorSpace);
    const bytes = new Uint8Array(chunk.byteLength);
    chunk.copyTo(bytes);
    // @ts-expect-error Nor `toBase64`.
    chunks.push({ data: bytes.toBase64(), millis: Math.round(chunk.timestamp / 1000), isKey: chunk.type === "key" });
  };
  // An error also rejects `flush`.
  const encoder = new VideoEncoder({ output, error: () => {} });
  encoder.configure({ codec: "vp8", width, height, framerate: 10, bitrate: width * height * 2 });
  return { encoder, canvas: new OffscreenCanvas(width, height), chunks, colors };
}

/**
 * @param {OffscreenCanvas} canvas
 * @param {ImageBitmap | null} image
 * @param {string} text Stands in the place of a missing image.
 */
function drawCentred(canvas, image, text) {
  const { width, height } = canvas;
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "#24292f";
  pen.fillRect(0, 0, width, height);
  if (image) {
    const scale = Math.min(1, width / image.width, height / image.height);
    const [across, down] = [image.width * scale, image.height * scale];
    pen.drawImage(image, (width - across) / 2, (height - down) / 2, across, down);
  } else {
    Object.assign(pen, { fillStyle: "#fff", font: "28px sans-serif", textAlign: "center" });
    pen.fillText(text, width / 2, height / 2, width * 0.9);
  }
}
