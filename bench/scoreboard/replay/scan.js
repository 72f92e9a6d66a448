// Runs a build's page script on recorded screens, with no browser.

import { CHANNEL } from "../files.js";
import "./polyfills.js";
import * as dom from "./dom.js";

class Absent {}

class Event {
  /**
   * @param {string} type
   * @param {object} init
   */
  constructor(type, init) {
    Object.assign(this, { type }, init);
  }
}

class Observer {
  observe() {}
  takeRecords() {
    return [];
  }
}

class Matrix {
  /** @param {string} transform */
  constructor(transform) {
    this.e = Number(transform.split(",")[4] ?? 0);
  }
}

/**
 * @param {RecordedDom} recording
 * @returns {(element: dom.Element, pseudo?: string) => object} As `getComputedStyle`.
 */
function stylesOf({ styleNames, styles }) {
  const missing = (/** @type {string} */ name) => {
    throw new Error(`the recording lacks the style ${name}; add it to record/in_page.js, and record again`);
  };
  const base = new Proxy({}, { get: (_, name) => missing(String(name)) });
  const names = styleNames.map((name) =>
    name === "float" ? "cssFloat" : name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
  );
  /** @type {object[]} */
  const built = [];
  const build = (/** @type {string[]} */ values) => {
    const getPropertyValue = (/** @type {string} */ name) => values[styleNames.indexOf(name)] ?? missing(name);
    const style = Object.fromEntries([
      ...names.map((name, at) => [name, values[at]]),
      ["getPropertyValue", getPropertyValue],
    ]);
    return Object.setPrototypeOf(style, base);
  };
  return ({ recorded }, pseudo) => {
    const index = pseudo ? recorded.pseudos?.[pseudo] : recorded.style;
    return index === undefined ? { content: "none" } : (built[index] ??= build(styles[index]));
  };
}

/**
 * Starts the script in a new document.
 * @param {string} script
 * @returns {(recording: RecordedDom, stripped?: RegExp) => Promise<Record<number, object>>} Gives each node's facts.
 */
export function startScript(script) {
  const document = new dom.Document();
  /** @type {Map<string, (event: object) => void>} */
  const listeners = new Map();
  const notify = (/** @type {string} */ topic, /** @type {object} */ event) => listeners.get(CHANNEL + topic)?.(event);
  /** @type {(element: dom.Element, pseudo?: string) => object} */
  let styleOf;
  /** @type {any} */
  const window = {
    ...dom,
    ...Object.fromEntries(Object.values(dom.CLASSES_BY_TAG).map((each) => [each.name, each])),
    CHANNEL,
    document,
    location: { href: "", protocol: "" },
    ShadowRoot: Absent,
    HTMLSlotElement: Absent,
    EventTarget: dom.Node,
    FocusEvent: Event,
    MutationObserver: Observer,
    DOMMatrix: Matrix,
    NodeFilter: {},
    CSS: { supports: () => true, escape: (/** @type {string} */ text) => text.replace(/["\\]/g, "\\$&") },
    addEventListener() {},
    getComputedStyle: (/** @type {dom.Element} */ element, /** @type {string=} */ pseudo) => styleOf(element, pseudo),
    performance: {
      now: () => 0,
      getEntriesByType: () => [],
      addEventListener: listeners.set.bind(listeners),
      dispatchEvent(/** @type {any} */ { type, relatedTarget }) {
        const detail =
          relatedTarget === document
            ? document.dom.delegates
            : relatedTarget?.recorded.answers?.[type.slice(CHANNEL.length)];
        notify("answer", { detail: detail ?? null });
      },
    },
  };
  Object.assign(window, { window, top: window, globalThis: window });
  const [names, viewport] = [Object.keys(window), "innerWidth, innerHeight, scrollX, scrollY"];
  // No page hides members here, so the script needs no second names for them.
  const body = `let ${viewport}; { ${script.replaceAll(/(?<=\w)\$dom\b/g, "")}\n} return (...values) => ([${viewport}] = values);`;
  const setViewport = new Function(...names, `"use strict"; ${body}`)(...Object.values(window));

  return async (recording, stripped) => {
    const { width, height, scrollX, scrollY } = recording.viewport;
    setViewport(width, height, scrollX, scrollY);
    styleOf = stylesOf(recording);
    for (const node of document.load(recording, stripped).nodes) {
      if (node.recorded.answers?.listeners)
        notify("listeners", { relatedTarget: node, detail: node.recorded.answers.listeners });
    }
    const [json, ...nodes] = await window.browse(null, "scan");
    return Object.fromEntries(
      JSON.parse(json, (_, value) => (value?.$node === undefined ? value : nodes[value.$node].recorded.id)).elements,
    );
  };
}
