// Writes what a rich editor holds as Markdown. To the tree, an editor is a field with a plain value.

import { NEVER_RENDERED, ancestry, childrenOf, collapseWhitespace, flatSubtree, isShown } from "../record/dom.js";
import { editorOf } from "./editors.js";

const FORMATTING =
  "b,strong,i,em,s,del,strike,code,pre,a[href],li,h1,h2,h3,h4,h5,h6,blockquote,table,img,span[style],span[class]";
const MAX_RICH_NODES = 5000;
const MAX_RICH_DEPTH = 100;

/** @param {Element} element */
export function isEditingHost(element) {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/**
 * @param {Element} editor
 * @returns {ElementFacts}
 */
export function richTextFacts(editor) {
  if (!editor.querySelector(FORMATTING) || editorOf(editor) || editor.getElementsByTagName("*").length > MAX_RICH_NODES)
    return {};
  return { markdown: markdownOf(editor) };
}

/** @param {Element} editor */
export function markdownOf(editor) {
  return markdownBlocks(editor, 0).join("\n\n");
}

/**
 * @param {Element} box
 * @param {number} depth
 * @returns {string[]} Its paragraphs, lists and other blocks.
 */
function markdownBlocks(box, depth) {
  if (depth > MAX_RICH_DEPTH) return [collapseWhitespace(box.textContent ?? "")];
  const blocks = [];
  /** @type {Node[]} */
  const run = [];
  const endRun = () => blocks.push(markdownInline(run.splice(0), box));
  for (const child of childrenOf(box)) {
    if (
      child instanceof Element &&
      ((!isShown(child) && child.localName !== "br") || NEVER_RENDERED.test(child.localName))
    )
      continue;
    if (
      !(child instanceof HTMLElement) ||
      /^(br|img)$/.test(child.localName) ||
      getComputedStyle(child).display.startsWith("inline")
    ) {
      run.push(child);
      continue;
    }
    endRun();
    blocks.push(...markdownBlock(child, depth + 1));
  }
  endRun();
  return blocks.filter(Boolean);
}

/**
 * @param {HTMLElement} block
 * @param {number} depth
 * @returns {string[]}
 */
function markdownBlock(block, depth) {
  const tag = block.localName;
  if (tag === "hr") return ["---"];
  if (tag === "ul" || tag === "ol") return [markdownList(block, depth)];
  if (block instanceof HTMLTableElement) return [markdownTable(block, depth)];
  if (tag === "pre" || block.matches(".ql-code-block-container")) {
    const code = block.innerText.replace(/\n$/, "");
    const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
    return [`${fence}\n${code}\n${fence}`];
  }
  const inner = markdownBlocks(block, depth);
  if (!inner.length) return [];
  if (/^h[1-6]$/.test(tag)) return [`${"#".repeat(Number(tag[1]))} ${inner.join(" ")}`];
  return tag === "blockquote" ? [inner.join("\n\n").replace(/^/gm, "> ")] : inner;
}

/**
 * Quill and Draft.js keep a list flat, and tell an item's kind and level by its attributes.
 * @param {HTMLElement} list
 * @param {number} depth
 * @returns {string}
 */
function markdownList(list, depth) {
  const counts = [list instanceof HTMLOListElement ? list.start - 1 : 0];
  const items = /** @type {HTMLElement[]} */ (
    [...list.children].filter((item) => item instanceof HTMLElement && isShown(item))
  );
  const lines = items.map((item) => {
    if (/^(ul|ol)$/.test(item.localName) && depth < MAX_RICH_DEPTH)
      return markdownList(item, depth + 1).replace(/^/gm, "   ");
    const level = Number(/(?:ql-indent-|-depth)(\d)/.exec(item.className)?.[1] ?? 0);
    const kind = item.dataset.list ?? (list.localName === "ol" ? "ordered" : "bullet");
    counts.length = level + 1;
    counts[level] = kind === "ordered" ? (counts[level] ?? 0) + 1 : 0;
    const box = /** @type {HTMLInputElement | undefined} */ (
      [...item.querySelectorAll("input[type=checkbox]")].find((each) => each.closest("li") === item)
    );
    const tick = box
      ? box.checked
      : /checked$/.test(kind)
        ? kind === "checked"
        : item.ariaChecked === null
          ? null
          : item.ariaChecked === "true";
    const marker = kind === "ordered" ? `${counts[level]}. ` : "- ";
    const text = markdownBlocks(item, depth + 1)
      .join("\n")
      .replaceAll("\n", `\n${" ".repeat(marker.length)}`);
    return `${marker}${tick === null ? "" : tick ? "[x] " : "[ ] "}${text}`.replace(/^/gm, "   ".repeat(level));
  });
  return lines.join("\n");
}

/**
 * @param {HTMLTableElement} table
 * @param {number} depth
 */
function markdownTable(table, depth) {
  const cellText = (/** @type {Element} */ cell) =>
    collapseWhitespace(markdownBlocks(cell, depth + 1).join(" ")).replaceAll("|", "\\|");
  const rows = [...table.rows].map((row) => `| ${[...row.cells].map(cellText).join(" | ")} |`);
  return rows.length ? [rows[0], `|${" --- |".repeat(table.rows[0].cells.length)}`, ...rows.slice(1)].join("\n") : "";
}

/**
 * Styles are taken from the computed style, since some editors make bold text by a class.
 * @param {Node[]} nodes
 * @param {Element} block
 */
function markdownInline(nodes, block) {
  const isBold = (/** @type {Element} */ element) => Number(getComputedStyle(element).fontWeight) >= 600;
  const isItalic = (/** @type {Element} */ element) => getComputedStyle(element).fontStyle === "italic";
  /** @type {{text: string, marks: string, link: Element | undefined}[]} */
  const runs = [];
  for (const node of nodes.flatMap((each) => [
    ...flatSubtree(each, (element) => element.localName === "br" || isShown(element)),
  ])) {
    const chain = ancestry(node);
    const [parent, inside] = [chain[0], chain.slice(0, chain.indexOf(block))];
    const keepsBreaks =
      node instanceof Text &&
      /^(preserve|break-spaces)/.test(getComputedStyle(parent).getPropertyValue("white-space-collapse"));
    const picture = node instanceof HTMLImageElement && node.width > 1 ? `![${node.alt}]()` : "";
    const text =
      node instanceof Text
        ? node.data.replace(/[\u200b\u2060\ufeff]/g, "").replace(keepsBreaks ? /\u00a0/g : /\s+/g, " ")
        : node instanceof HTMLBRElement
          ? "\n"
          : picture;
    if (!text) continue;
    const isStruck = inside.some((each) => getComputedStyle(each).textDecorationLine.includes("line-through"));
    const styles = [
      isStruck && "~~",
      isBold(parent) && !isBold(block) && "**",
      isItalic(parent) && !isItalic(block) && "*",
      inside.some((each) => each.localName === "code") && "`",
    ];
    const [marks, link, last] = [
      styles.filter(Boolean).join(""),
      inside.find((each) => each.matches("a[href]")),
      runs.at(-1),
    ];
    if (last && last.marks === marks && last.link === link) last.text += text;
    else runs.push({ text, marks, link });
  }
  const pieces = runs.map(({ text, marks, link }, at) => {
    // Markdown allows no space just inside a mark.
    const marked = text.replace(/\S(?:.*\S)?/g, (words) => marks + words + [...marks].reverse().join(""));
    const opens = link && runs[at - 1]?.link !== link ? "[" : "";
    const address = link && runs[at + 1]?.link !== link ? link.getAttribute("href") : null;
    return opens + marked + (address === null ? "" : `](${address.replaceAll(" ", "%20").replaceAll(")", "%29")})`);
  });
  return pieces.join("").trim();
}
