// Clicks through a folder of apps at random, and records each screen. Apps that are already recorded are skipped.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

import { BUNDLES, filesIn, readScripts, writeWalk } from "../files.js";
import { inPage, launch, prepare, settle } from "./screens.js";

/** @typedef {import("playwright-core").Page} Page */

const USAGE =
  "Usage: bench/run record APPS RECORDINGS. It presses anything, so give it only throwaway apps on loopback.";
const DEFAULT_STEPS = 5;
/** Larger screens would take most of the time that scoring has. */
const MAX_NODES = 12000;
const TYPED = "471";

/**
 * @param {string} seed
 * @returns {() => number}
 */
function randomFrom(seed) {
  let state = [...seed].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 2147483646, 7) + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/**
 * Clicks something of the kind that has been tried least.
 * @param {Page} page
 * @param {RecordedScreen} screen
 * @param {Map<string, number>} tried
 * @param {() => number} random
 */
async function clickSomething(page, screen, tried, random) {
  /** @type {[number, string][]} */
  const candidates = await inPage(page, "candidates");
  const ranked = candidates.map(([index, kind]) => ({ index, kind, rank: (tried.get(kind) ?? 0) + 2 * random() }));
  for (const { index, kind } of ranked.sort((a, b) => a.rank - b.rank)) {
    const point = await inPage(page, "pointOn", index);
    if (!point) continue;
    tried.set(kind, (tried.get(kind) ?? 0) + 1);
    const { id, tag, properties } = screen.dom.nodes[index];
    await page.mouse.click(point[0], point[1]);
    screen.clicked = id;
    if (tag === "textarea" || (tag === "input" && /^(text|email|search|number|tel|url)$/.test(properties?.type))) {
      await page.keyboard.insertText(TYPED);
      screen.tookText = screen.dom.nodes[await inPage(page, "holderOf", TYPED)]?.id;
    }
    return;
  }
}

/**
 * @param {Page} page
 * @param {NonNullable<App["login"]>} login
 */
async function logIn(page, { url, fill, submit }) {
  await page.goto(url);
  for (const [selector, value] of Object.entries(fill)) await page.locator(selector).first().fill(value);
  await page.locator(submit).first().click();
  await settle(page);
}

const { values, positionals } = parseArgs({
  options: { scripts: { type: "string", default: BUNDLES } },
  allowPositionals: true,
});
if (positionals.length !== 2) throw new Error(USAGE);
const [apps, recordings] = positionals;
const scripts = readScripts(values.scripts);
const browser = await launch();
for (const file of filesIn(apps, ".json")) {
  const folder = join(recordings, file.replace(/\.json$/, ""));
  if (existsSync(folder)) continue;
  /** @type {App} */
  const app = JSON.parse(readFileSync(join(apps, file), "utf8"));
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.on(
    "dialog",
    (dialog) => void (dialog.type() === "beforeunload" ? dialog.accept() : dialog.dismiss()).catch(() => {}),
  );
  page.on("popup", (popup) => void popup.close());
  const recordScreen = await prepare(page, scripts);
  if (app.login) await logIn(page, app.login);
  const [tried, random] = [new Map(), randomFrom(file)];
  for (const [number, url] of app.urls.entries()) {
    /** @type {RecordedScreen[]} */
    const screens = [];
    try {
      await page.goto("about:blank");
      await page.goto(url, { waitUntil: "load" });
      for (let step = 0; !step || screens.at(-1)?.clicked; step++) {
        await settle(page);
        const screen = await recordScreen(app.marked !== false && step % 2 === 0);
        if (screen.dom.nodes.length > MAX_NODES) throw new Error(`a screen has over ${MAX_NODES} nodes`);
        screens.push(screen);
        if (step < (app.steps ?? DEFAULT_STEPS)) await clickSomething(page, screen, tried, random);
      }
    } catch (error) {
      console.error(`${url} ends after ${screens.length} screens: ${String(error).split("\n")[0]}`);
    }
    if (screens.length) writeWalk(join(folder, `${number}.json.gz`), { script: scripts.hash, screens });
  }
  await page.close();
  console.error(`recorded ${file}`);
}
await browser.close();
