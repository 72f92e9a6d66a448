// The folder of recordings, and the page scripts of the build that is measured.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";

export const BUNDLES = fileURLToPath(new URL("../../crates/page/js/bundled", import.meta.url));
export const CHANNEL = "scoreboard";
/** What a stripped page loses. `aria-hidden` stays, since it is how a page marks its decoration. */
export const STRIPPED = /^(role|for|aria-(?!hidden$).*)$/;

/**
 * @param {string} folder
 * @returns {{main: string, isolated: string, hash: string}} Each is the body of a function. See `scripts/bundle.rs`.
 */
export function readScripts(folder) {
  const [main, isolated] = ["main.js", "isolated.js"].map((name) => readFileSync(join(folder, name), "utf8"));
  return { main, isolated, hash: createHash("sha256").update(isolated).digest("hex").slice(0, 16) };
}

/**
 * @param {string} folder
 * @param {string} ending
 * @returns {string[]} The paths below it, sorted.
 */
export function filesIn(folder, ending) {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(ending))
    .sort();
}

/**
 * @param {string} path
 * @returns {Walk}
 */
export function readWalk(path) {
  return JSON.parse(gunzipSync(readFileSync(path)).toString());
}

/**
 * @param {string} path
 * @param {Walk} walk
 */
export function writeWalk(path, walk) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, gzipSync(JSON.stringify(walk), { level: 3 }));
}
