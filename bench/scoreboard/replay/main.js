// Replays every walk with a build's page script, and writes the facts and the truth of each screen for the scorer.

import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { isMainThread, Worker, workerData } from "node:worker_threads";

import { BUNDLES, filesIn, readScripts, readWalk, STRIPPED } from "../files.js";
import { startScript } from "./scan.js";
import { truthOf } from "./truth.js";

/**
 * @param {Walk} walk
 * @param {{isolated: string, hash: string}} scripts
 */
async function replay(walk, { isolated, hash }) {
  const screens = [];
  let scan = startScript(isolated);
  for (const [at, { document, dom, strippedTree, facts: inBrowser }] of walk.screens.entries()) {
    if (at && document !== walk.screens[at - 1].document) scan = startScript(isolated);
    const facts = await scan(dom);
    screens.push({
      url: dom.url,
      title: dom.title,
      facts,
      strippedFacts: strippedTree && (await startScript(isolated)(dom, STRIPPED)),
      asInBrowser: walk.script === hash ? isDeepStrictEqual(facts, inBrowser) : undefined,
      truth: truthOf(dom),
    });
  }
  return screens;
}

if (isMainThread) {
  const { values, positionals } = parseArgs({
    options: { scripts: { type: "string", default: BUNDLES } },
    allowPositionals: true,
  });
  const [recordings, output] = positionals;
  const next = new Int32Array(new SharedArrayBuffer(4));
  const shared = {
    recordings,
    output,
    scripts: readScripts(values.scripts),
    files: filesIn(recordings, ".json.gz"),
    next,
  };
  for (let count = 0; count < availableParallelism(); count++)
    new Worker(new URL(import.meta.url), { workerData: shared });
} else {
  const { recordings, output, scripts, files, next } = workerData;
  for (let file; (file = files[Atomics.add(next, 0, 1)]);) {
    const [source, target] = [join(recordings, file), join(output, file.replace(/\.gz$/, ""))];
    // A change to the Rust code needs no new replay.
    const start = `{"stamp":"${scripts.hash} ${statSync(source).mtimeMs}"`;
    if (existsSync(target) && readFileSync(target, "utf8").startsWith(start)) continue;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, `${start},"screens":${JSON.stringify(await replay(readWalk(source), scripts))}}`);
  }
}
