// Lets a scan pass over the items of long lists that nothing has touched, so that an action pays for its change.

import { ancestry, hasMoreChildrenThan } from "../record/dom.js";

/** @import { Sight } from "../interpret/clipping.js" */
/** @import { Traversal } from "../interpret/traversal.js" */

/** A parent with more children than this is a long list. */
const LONG_LIST = 40;
/** Facts that depend on more than the item that they are in. */
const FAR_REACHING = /** @type {const} */ (["region", "painted", "opens", "editing", "canvas"]);

/** @typedef {{place: string, lastText: Text | null, lastExposed: Node | null}} ListItem */

/** @type {WeakMap<Element, ListItem>} Each item, as it was when it was last visited. */
const listItems = new WeakMap();

export class LongLists {
  /**
   * @param {Element[] | null} changed those that may have changed with all that is in them; null to pass over nothing
   * @param {Node[]} needed other nodes that must be visited
   */
  constructor(changed, needed) {
    this.changed = changed && new Set(changed);
    this.needed = new Set([...(changed ?? []), ...needed].flatMap(ancestry));
    /** @type {Map<Element, boolean>} The long lists, and whether items of each may be passed over. */
    this.lists = new Map();
    /** @type {Set<Element>} */
    this.skipped = new Set();
  }

  /** @param {Element} element */
  enter(element) {
    if (!hasMoreChildrenThan(element, LONG_LIST)) return;
    const { changed } = this;
    this.lists.set(element, changed !== null && !ancestry(element).some((each) => changed.has(each)));
  }

  /**
   * Its neighbours are visited too, since labels and tables are read from them. So are the ends of the list.
   * @param {Element} item
   * @param {Sight} sight its parent's
   * @returns {ListItem | undefined} Nothing if it must be visited.
   */
  skip(item, sight) {
    const known = item.parentElement && this.lists.get(item.parentElement) ? listItems.get(item) : undefined;
    if (!known) return undefined;
    const [before, after] = [item.previousElementSibling, item.nextElementSibling];
    if (!before || !after || [before, item, after].some((each) => this.needed.has(each))) return undefined;
    if (placeOf(item, sight) !== known.place) return undefined;
    this.skipped.add(item);
    return known;
  }

  /**
   * @param {Element} item
   * @param {Sight} sight its parent's
   * @param {Traversal} traversal
   */
  leave(item, sight, { lastText, lastExposed }) {
    if (item.parentElement && this.lists.has(item.parentElement))
      listItems.set(item, { place: placeOf(item, sight), lastText, lastExposed });
  }

  /** @param {Node} node */
  isSkipped(node) {
    for (let at = /** @type {Node | null} */ (node); at && this.skipped.size; at = at.parentNode) {
      if (this.skipped.has(/** @type {Element} */ (at))) return true;
    }
    return false;
  }
}

/**
 * An item's height shows most of what a rare style could do to it. Its position matters where a box may clip it.
 * @param {Element} item
 * @param {Sight} sight
 */
function placeOf(item, { reach }) {
  const { left, top, height } = item.getBoundingClientRect();
  return reach.clipper ? [height, left, top, reach.left, reach.top, reach.right, reach.bottom].join() : String(height);
}

/** @param {ElementFacts} facts */
export function reachesFar(facts) {
  return facts.cell?.[1] === 0 || FAR_REACHING.some((name) => facts[name] !== undefined);
}
