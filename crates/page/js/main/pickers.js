// Lets `upload` answer `showOpenFilePicker`. Chrome's own picker takes no files from us, so during an upload, and only
// then, a file input asks in its place.

import { answer } from "./bridge.js";
import { apply, builtIn, globals, listen, push, setPrototypeOf } from "./builtins.js";
import { NativeDOMException, ownDocument } from "./requests.js";
import { wrap } from "./wrappers.js";

const newElement = builtIn(Document.prototype, "createElement");
const clickOn = builtIn(HTMLElement.prototype, "click");
const { FileSystemFileHandle: NativeFileHandle, Promise: NativePromise } = globals;
let isUploading = false;

answer("expectUpload", () => (isUploading = true));
answer("endUpload", () => (isUploading = false));

/**
 * @param {File} file
 * @returns {object} A handle that reads the file, as one does whose user has refused to let the page write.
 */
function readOnlyHandle(file) {
  const permission = async (/** @type {any} */ options) => (options?.mode === "readwrite" ? "denied" : "granted");
  const handle = {
    kind: "file",
    name: file.name,
    getFile: async () => file,
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
    queryPermission: permission,
    requestPermission: permission,
    createWritable: async () => {
      throw new NativeDOMException("An uploaded file cannot be written to.", "NotAllowedError");
    },
  };
  setPrototypeOf(handle, NativeFileHandle.prototype);
  return handle;
}

wrap(globals, "showOpenFilePicker", (original, self, args) => {
  if (!isUploading) return apply(original, self, args);
  isUploading = false;
  return new NativePromise((/** @type {Function} */ resolve, /** @type {Function} */ reject) => {
    const input = newElement(ownDocument, "input");
    input.type = "file";
    input.multiple = !!args[0]?.multiple;
    listen(input, "change", () => {
      /** @type {object[]} */
      const handles = [];
      for (let index = 0; index < input.files.length; index++) push(handles, readOnlyHandle(input.files[index]));
      resolve(handles);
    });
    listen(input, "cancel", () => reject(new NativeDOMException("The user aborted a request.", "AbortError")));
    clickOn(input);
  });
});
