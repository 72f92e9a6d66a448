// Finds the frames and pictures that load only when they are scrolled to.

import { flatSubtree, isShown } from "../record/dom.js";

/**
 * @param {Element} element
 * @returns {element is HTMLIFrameElement}
 */
export function isLazyFrame(element) {
  return (
    element.getAttribute("loading")?.toLowerCase() === "lazy" &&
    element instanceof HTMLIFrameElement &&
    /^https?:/.test(element.src)
  );
}

/** @param {Node} node */
function isUnloaded(node) {
  if (node instanceof HTMLImageElement) {
    // A script that loads pictures late keeps the address in an attribute of its own, and shows a placeholder.
    const isDeferred = Boolean(node.dataset.src) && /^(data:|$)/.test(node.currentSrc);
    return isDeferred || (node.loading === "lazy" && !node.complete);
  }
  return node instanceof Element && isLazyFrame(node) && node.contentDocument?.URL === "about:blank";
}

export function countUnloaded() {
  return [...flatSubtree(document.documentElement, isShown)].filter(isUnloaded).length;
}
