// Joins the modules of each of the page's two worlds into crates/page/js/bundled, which is checked in so that a build
// needs only Cargo. With --check, it fails if a bundle is out of date. It always fails on an import cycle.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import MagicString from "magic-string";
import { rollup } from "rollup";
import { minify } from "terser";

const SCRIPTS = new URL("../crates/page/js/", import.meta.url);
const SUFFIX = "$dom";
/** What may be read of a form or a document. `tests/suite/harmless.rs` hides every member that the browser has. */
const MEMBERS = new Set(
  `activeElement addEventListener adoptedStyleSheets animate append appendChild assignedSlot attributes baseURI blur
  body checkVisibility childElementCount childNodes children classList className click clientHeight clientLeft
  clientTop clientWidth cloneNode closest compareDocumentPosition compatMode computedStyleMap contains
  contentEditable contentType createDocumentFragment createElement createRange createTreeWalker dataset defaultView
  designMode dir dispatchEvent documentElement draggable elementFromPoint elements elementsFromPoint firstChild
  firstElementChild focus fonts forms fullscreenElement getAnimations getAttribute getAttributeNames
  getBoundingClientRect getClientRects getElementById getElementsByTagName getRootNode getSelection hasAttribute
  hasAttributes hasChildNodes hasFocus head hidden id images inert innerHTML innerText isConnected isContentEditable
  labels lang lastChild lastElementChild links localName matches namespaceURI nextElementSibling nextSibling
  nodeName nodeType nodeValue offsetHeight offsetLeft offsetParent offsetTop offsetWidth outerHTML ownerDocument
  parentElement parentNode popover previousElementSibling previousSibling querySelector querySelectorAll readyState
  remove removeEventListener role scripts scrollBy scrollHeight scrollIntoView scrollLeft scrollTo scrollTop
  scrollWidth scrollingElement shadowRoot slot style styleSheets tabIndex tagName textContent title`.split(/\s+/),
);

/**
 * @param {any} node of a syntax tree
 * @returns {Generator<any>} It and all below it.
 */
function* walk(node) {
  yield node;
  for (const child of Object.values(node).flat()) if (child?.type) yield* walk(child);
}

/**
 * `<input name=children>` replaces its form's `children` in every world, and no change to a prototype gets in front of
 * that. So each `.children` becomes `.children$dom`, which `record/members.js` defines as the real member.
 * @returns {import("rollup").Plugin}
 */
function unhideMembers() {
  const used = new Set();
  const isMember = (/** @type {any} */ key) => MEMBERS.has(key.name) || /^aria[A-Z]/.test(key.name ?? "");
  return {
    name: "unhide-members",
    transform(source, path) {
      if (path.endsWith("members.js")) return null;
      const text = new MagicString(source);
      for (const node of walk(this.parse(source))) {
        const accesses =
          node.type === "MemberExpression" ? [node] : node.type === "ObjectPattern" ? node.properties : [];
        for (const { property, key = property, computed, shorthand } of accesses) {
          if (!key || computed || !isMember(key)) continue;
          used.add(key.name);
          text.appendLeft(key.end, shorthand ? `${SUFFIX}: ${key.name}` : SUFFIX);
        }
      }
      return text.toString();
    },
    intro: () => `const DOM_MEMBERS = ${JSON.stringify([...used].sort())}, MEMBER_SUFFIX = "${SUFFIX}";`,
  };
}

/** @param {string} world */
async function bundle(world) {
  const modules = await rollup({
    input: fileURLToPath(new URL(`${world}/entry.js`, SCRIPTS)),
    plugins: world === "isolated" ? [unhideMembers()] : [],
    // Reading a built-in at start-up looks like dead code.
    treeshake: false,
    onwarn({ message }) {
      throw new Error(message);
    },
  });
  const { output } = await modules.generate({ format: "es" });
  // Chrome parses it for every document. Names stay, for stack traces and profiles.
  const { code } = await minify(output[0].code, { compress: false, mangle: false, format: { max_line_len: 2000 } });
  return `// Made by scripts/bundle-page-scripts.mjs. Edit the modules in ../${world} instead.\n${code}\n`;
}

for (const world of ["isolated", "main"]) {
  const [path, code] = [new URL(`bundled/${world}.js`, SCRIPTS), await bundle(world)];
  if (!process.argv.includes("--check")) writeFileSync(path, code);
  else if (readFileSync(path, "utf8") !== code)
    throw new Error(`bundled/${world}.js is out of date; run \`npm run bundle\``);
}
