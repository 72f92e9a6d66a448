// Reads a colour in any CSS notation.

/** @typedef {[number, number, number, number]} Channels Red, green and blue up to 255, and alpha up to 1. */

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let converter;

/**
 * @param {string} color
 * @returns {Channels | null} Null for a text that is no colour.
 */
export function channelsOf(color) {
  const numbers = (/** @type {string} */ text) => (text.match(/-?[\d.]+(e-?\d+)?/g) ?? []).map(Number);
  if (/^rgba?\(\d+, \d+, \d+(, [\d.]+)?\)$/.test(color)) {
    const [red, green, blue, alpha = 1] = numbers(color);
    return [red, green, blue, alpha];
  }
  if (!color || color === "none" || !(converter ??= new OffscreenCanvas(1, 1).getContext("2d"))) return null;
  // A canvas ignores a style that it cannot parse, and writes a relative colour back in sRGB.
  converter.fillStyle = "#000";
  converter.fillStyle = `color(from ${color} srgb r g b / alpha)`;
  if (!converter.fillStyle.startsWith("color(srgb")) return null;
  const [red, green, blue, alpha = 1] = numbers(converter.fillStyle);
  const byte = (/** @type {number} */ share) => Math.round(Math.min(Math.max(share, 0), 1) * 255);
  return [byte(red), byte(green), byte(blue), alpha];
}

/**
 * @param {string} color
 * @returns {string | null} Six digits, or eight if it is translucent.
 */
export function hexOf(color) {
  const channels = channelsOf(color);
  if (!channels) return null;
  const bytes = [...channels.slice(0, 3), ...(channels[3] < 1 ? [Math.round(channels[3] * 255)] : [])];
  return `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
