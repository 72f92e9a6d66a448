// Opens a browser that reaches only loopback, and records its page as it stands.

import { chromium } from "playwright-core";

import { CHANNEL, STRIPPED } from "../files.js";
import { installRecorder } from "./in_page.js";

/** @typedef {import("playwright-core").Page} Page */

const OFFLINE = [
  "--disable-background-networking",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
const MAX_TRIES = 3;
const WORLD = "recorded build";
/** The one way to get many nodes' backend ids in a single call. */
const WITH_NODE_IDS = /** @type {any} */ ({
  serialization: "deep",
  maxDepth: 2,
  additionalParameters: { maxNodeDepth: 0 },
});

export function launch() {
  return chromium.launch({ executablePath: process.env.CAVEMAN_BROWSE_CHROME ?? "/usr/bin/chromium", args: OFFLINE });
}

/**
 * Calls a function of `in_page.js`.
 * @param {Page} page
 * @param {string} name
 * @param {unknown} [argument]
 * @returns {Promise<any>}
 */
export function inPage(page, name, argument) {
  return page.evaluate(`recorder.${name}(${JSON.stringify(argument) ?? ""})`);
}

/**
 * Waits until the page is at rest, through any navigation that it starts meanwhile.
 * @param {Page} page
 */
export async function settle(page) {
  for (let tries = 0; tries < 4; tries++) {
    try {
      await page.waitForLoadState("load", { timeout: 10000 });
      return await inPage(page, "settle", 2500);
    } catch {
      // The document has gone, so the next one is waited for.
    }
  }
}

/**
 * @param {Page} page one that has not loaded anything yet
 * @param {{main: string, isolated: string}} scripts
 * @returns {Promise<(strips: boolean) => Promise<RecordedScreen>>}
 */
export async function prepare(page, { main, isolated }) {
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Page.enable");
  const add = (/** @type {string} */ source, /** @type {string | undefined} */ worldName = undefined) =>
    cdp.send("Page.addScriptToEvaluateOnNewDocument", { source, worldName });
  await add(`((CHANNEL) => { "use strict";\n${isolated}\n})("${CHANNEL}")`, WORLD);
  await add(`(${installRecorder})("${CHANNEL}", ${JSON.stringify(STRIPPED.source)})`);
  await add(`((CHANNEL, ALLOWED_HOSTS, LOG_ENTRIES) => { "use strict";\n${main}\n})("${CHANNEL}", null, 500)`);

  /** @type {(expression: string, contextId?: number) => Promise<any[]>} The list that it gives, with ids for its nodes. */
  const list = async (expression, contextId) => {
    const { result, exceptionDetails } = await cdp.send("Runtime.evaluate", {
      expression,
      contextId,
      awaitPromise: true,
      serializationOptions: WITH_NODE_IDS,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
    return result.deepSerializedValue?.value.map((/** @type {any} */ each) => each.value?.backendNodeId ?? each.value);
  };
  const tree = async () => JSON.stringify(await cdp.send("Accessibility.getFullAXTree"));

  /** @type {(strips: boolean) => Promise<RecordedScreen>} */
  const recordOnce = async (strips) => {
    const { frameTree } = await cdp.send("Page.getFrameTree");
    const world = await cdp.send("Page.createIsolatedWorld", { frameId: frameTree.frame.id, worldName: WORLD });
    const [scan, ...scanned] = await list(`browse(null, "scan")`, world.executionContextId);
    const [json, document, ...ids] = await list(
      "[JSON.stringify(recorder.record()), recorder.id, ...recorder.nodes()]",
    );
    /** @type {RecordedScreen} */
    const screen = {
      document,
      dom: JSON.parse(json),
      tree: await tree(),
      facts: Object.fromEntries(
        JSON.parse(scan, (_, value) => (value?.$node === undefined ? value : scanned[value.$node])).elements,
      ),
    };
    for (const [index, node] of screen.dom.nodes.entries()) node.id = ids[index];
    if (strips) {
      await inPage(page, "strip");
      screen.strippedTree = await tree();
      await inPage(page, "restore");
    }
    return screen;
  };
  // If the page redraws between the two, the tree is of other nodes than the recording.
  return async (strips) => {
    for (let tries = 1; ; tries++) {
      const screen = await recordOnce(strips);
      if (tries === MAX_TRIES || (await inPage(page, "isIntact"))) return screen;
    }
  };
}
