// What the daemon may call. Arguments arrive as values, never as source, so no text of a user's becomes script.

/**
 * @param {string} selector
 * @param {Node | null} within
 * @returns {Element[] | null} The matches, those on show alone if there are any. Null for a bad selector.
 */
function select(selector, within) {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    return null;
  }
  const all = [...descend(within ?? document.documentElement)].filter((node) => node instanceof Element && node.matches(selector));
  const shown = /** @type {Element[]} */ (all).filter(isShown);
  return (shown.length ? shown : /** @type {Element[]} */ (all)).slice(0, 1000);
}

/** @type {HTMLElement | null} */
let overlay = null;

/**
 * Draws uids on their elements for a screenshot; with none, takes them off again.
 * @param {number[]} uids
 * @param {Node[]} nodes
 */
function drawUids(uids, ...nodes) {
  flushMutations();
  overlay?.remove();
  overlay = uids.length ? document.createElement("div") : null;
  if (overlay) {
    overlay.style.cssText = "all:initial;position:absolute;left:0;top:0;pointer-events:none;overflow:visible";
    overlay.popover = "manual"; // The top layer lies above dialogs too.
    const root = overlay.attachShadow({ mode: "closed" });
    for (const [index, node] of nodes.entries()) {
      const [box] = lineBoxes(node);
      if (!box) continue;
      const tag = root.appendChild(document.createElement("div"));
      tag.textContent = String(uids[index]);
      tag.style.cssText = `position:absolute;left:${box.x + scrollX}px;top:${Math.max(box.y + scrollY - 8, 0)}px;padding:0 2px;font:bold 11px/13px sans-serif;color:#fff;background:#c00`;
    }
    document.documentElement.append(overlay);
    overlay.showPopover();
  }
  observer.takeRecords();
}

const METHODS = {
  activity,
  aim,
  arm,
  begin,
  caretToEnd,
  catchUp,
  disarm,
  drawUids,
  end,
  finishScroll,
  glance,
  hovering,
  isInVirtualList,
  isOpen,
  nextFrame,
  normalized,
  outOfFrame,
  readyScroll,
  scan,
  scrollState,
  select,
  setColor,
  takeFocus,
  bringIntoView,
  field: fieldFor,
  /** @type {(node: Node) => unknown} */
  presence: (node) => ({ connected: node.isConnected, shown: isShown(elementOf(node)), disabled: isDisabled(elementOf(node)) }),
  /** @type {(node: Node) => unknown} */
  box: (node) => elementOf(node).getBoundingClientRect(),
  /** @type {(node: Element) => unknown} */
  contentBox,
  /** @type {(point: Point) => unknown} */
  nodeAt: ({ x, y }) => elementAt(x, y),
};

/**
 * Chrome gives the id of each node that it finds in a result, so the nodes travel beside the JSON that refers to them.
 * @param {number | null} expected the document that the caller means
 * @param {keyof typeof METHODS} method
 * @param {unknown[]} args
 * @returns {Promise<unknown[] | null>} Null when this is another document.
 */
async function call(expected, method, ...args) {
  if (expected !== null && expected !== DOCUMENT) return null;
  const result = await /** @type {Function} */ (METHODS[method])(...args);
  /** @type {Map<Node, number>} */
  const nodes = new Map();
  const json = JSON.stringify(result ?? null, (_, value) => {
    if (typeof value === "string") return value.toWellFormed();
    if (!(value instanceof Node)) return value;
    if (!nodes.has(value)) nodes.set(value, nodes.size);
    return { $node: nodes.get(value) };
  });
  return [json, ...nodes.keys()];
}

Object.assign(globalThis, { browse: call, browsed: document });
