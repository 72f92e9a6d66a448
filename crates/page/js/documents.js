// Functions for documents that are not HTML, and for downloads. Each is sent when it is needed.

/**
 * @param {string} address
 * @returns {Promise<Blob | null>} Null when it cannot be had.
 */
async function fetchBlob(address) {
  const response = await fetch(address, { cache: "force-cache", credentials: "include" }).catch(() => null);
  return response?.ok ? response.blob() : null;
}

/**
 * Runs in the frame of Chrome's PDF viewer, which has the file even after its address has stopped working. This is no
 * public interface, so it is tried last.
 * @returns {Promise<Blob | null>}
 */
async function viewersCopy() {
  const viewer = /** @type {any} */ (document.querySelector("pdf-viewer"));
  if (!viewer?.currentController || viewer.loadProgress_ < 100) return null;
  const blocks = [];
  for (let offset = 0, total = 1; offset < total;) {
    const block = await viewer.currentController.getSaveDataBlock(
      "ORIGINAL",
      offset,
      offset && Math.min(total - offset, 8e6),
    );
    if (!block.dataToSave.byteLength) return null;
    blocks.push(block.dataToSave);
    offset += block.dataToSave.byteLength;
    total = block.totalFileSize;
  }
  return new Blob(blocks);
}

/** @returns {Blob} The text of a plain document, as Chrome has decoded it. */
function shownText() {
  return new Blob([document.querySelector("pre")?.textContent ?? ""]);
}

/**
 * @param {Node} node
 * @returns {{address: string, name: string} | null} What the node links to or shows. Null if only a click can tell.
 */
function linkOf(node) {
  const element = node instanceof Element ? node : node.parentElement;
  const linking = "a[href], area[href], img, embed, iframe, object, video, audio";
  const inside = element?.querySelectorAll("a[href]") ?? [];
  const found = /** @type {any} */ (
    element?.matches(linking) ? element : (element?.closest("a[href]") ?? (inside.length === 1 && inside[0]))
  );
  if (!found) return null;
  const address = String(found.href ?? (found.currentSrc || found.src || found.data || ""));
  const staysOnPage = found.getAttribute("href")?.startsWith("#") || found.getAttribute("href") === "";
  return /^(https?|blob|data):/.test(address) && !staysOnPage ? { address, name: found.download ?? "" } : null;
}
