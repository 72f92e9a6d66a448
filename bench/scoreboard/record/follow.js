// Records the screen on which an agent types each name. It follows the last tab of a browser that was started with
// `--debug-port`, from that tab's next load. The agent's wrapper posts each command's words before it runs them.

import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";

import { chromium } from "playwright-core";

import { BUNDLES, readScripts, writeWalk } from "../files.js";
import { prepare } from "./screens.js";

const USAGE = "Usage: bench/run follow DEBUG_PORT SOCKET WALK.json.gz";
const VERBS = /^(click|dblclick|hover|fill|type|clear|check|uncheck|select)$/;

const { values, positionals } = parseArgs({
  options: { scripts: { type: "string", default: BUNDLES } },
  allowPositionals: true,
});
if (positionals.length !== 3) throw new Error(USAGE);
const [port, socket, path] = positionals;
const scripts = readScripts(values.scripts);
const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
const page = browser
  .contexts()
  .flatMap((context) => context.pages())
  .at(-1);
if (!page) throw new Error("That browser has no tab; open one with browse first.");
// Without a listener, Playwright would dismiss the agent's dialogs.
page.on("dialog", () => {});
const recordScreen = await prepare(page, scripts);
/** @type {Walk} */
const walk = { script: scripts.hash, screens: [] };

const server = createServer(async (request, response) => {
  try {
    const words = /** @type {string[]} */ (await json(request));
    const [verb, target = ""] = words;
    const within = words.includes("--in") ? words[words.indexOf("--in") + 1] : undefined;
    if (VERBS.test(verb) && [target, within].every((name) => !/^(\d+$|css=|xy=|--)/.test(name ?? ""))) {
      walk.screens.push({ ...(await recordScreen(false)), typed: { verb, target, within } });
      writeWalk(path, walk);
    }
  } catch (error) {
    console.error(error);
  }
  response.end(String(walk.screens.length));
});
server.listen(socket);
browser.on("disconnected", () => server.close());
