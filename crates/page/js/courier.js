// Builds files from bytes in our isolated world, and hands them to the page. The file must stay a single function declaration.

function courier() {
  const probe = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  const transfer = new DataTransfer();
  /** @type {Uint8Array<ArrayBuffer>[]} */
  let pieces = [];
  return {
    /** An input outside the document, which is given the paths first. */
    probe: () => probe,

    /**
     * Whether the browser has found these very files at their paths.
     * @param {{ size: number, modified: number, folder: boolean }[]} expected
     */
    async sees(expected) {
      for (const [index, { size, modified, folder }] of expected.entries()) {
        const file = probe.files?.[index];
        if (!file || Math.abs(file.lastModified - modified) > 1) return false;
        // A sandbox may show a file and still refuse to open it.
        if (
          !folder &&
          (file.size !== size ||
            !(await file
              .slice(0, 1)
              .text()
              .then(
                () => true,
                () => false,
              )))
        )
          return false;
      }
      return true;
    },

    /** @param {string} base64 */
    addPiece(base64) {
      const text = atob(base64);
      const bytes = new Uint8Array(text.length);
      for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
      pieces.push(bytes);
    },

    /**
     * @param {string} name
     * @param {number} lastModified
     */
    finishFile(name, lastModified) {
      // Chrome takes the type from the name, even for a file that it cannot find.
      const type = probe.files?.[transfer.files.length]?.type;
      transfer.items.add(new File(pieces, name, { type, lastModified }));
      pieces = [];
    },

    /** @param {HTMLInputElement} input */
    fill(input) {
      input.files = transfer.files;
      input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
      input.dispatchEvent(new Event("change", { bubbles: true }));
    },

    /** @param {{ x: number, y: number }} point */
    drop({ x, y }) {
      const init = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, dataTransfer: transfer };
      for (const type of ["dragenter", "dragover", "drop"]) {
        // Found anew each time, since a page may cover itself with a drop target once a drag has entered.
        let target = document.elementFromPoint(x, y);
        for (let inner; (inner = target?.shadowRoot?.elementFromPoint(x, y)) && inner !== target;) target = inner;
        target?.dispatchEvent(new DragEvent(type, init));
      }
    },
  };
}
