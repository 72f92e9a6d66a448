// Collects the elements under which the tree may have changed since the last scan.

const MAX_DIRTY = 500;
/** A change to or inside one of these can affect accessibility nodes anywhere in the document. */
export const NON_LOCAL = "dialog,[popover],[aria-modal],[aria-owns],[aria-activedescendant],label[for],map,base";

/** @type {Set<Element> | null} Null for anywhere. */
export let dirty = null;

/** @param {Element | null} element */
export function markDirty(element) {
  if (!element || (dirty?.add(element).size ?? 0) > MAX_DIRTY) markAllDirty();
}

export function markAllDirty() {
  dirty = null;
}

export function markAllClean() {
  dirty = new Set();
}
