// Tells of a request to print, of which a headless browser shows nothing.

import { notifyIsolatedWorld } from "./bridge.js";
import { apply, globals } from "./builtins.js";
import { wrap } from "./wrappers.js";

wrap(globals, "print", (original, self, args) => {
  notifyIsolatedWorld("print", null);
  return apply(original, self, args);
});
