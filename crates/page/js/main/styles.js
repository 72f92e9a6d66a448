// Reports the edits of style sheets, which no MutationObserver sees.

import { notifyIsolatedWorld } from "./bridge.js";
import { after, afterAccess } from "./wrappers.js";

const notifyOfEdit = () => notifyIsolatedWorld("styles", null);

for (const name of ["insertRule", "deleteRule", "addRule", "removeRule", "replace", "replaceSync"]) {
  after(CSSStyleSheet.prototype, name, notifyOfEdit);
  after(CSSGroupingRule.prototype, name, notifyOfEdit);
}
afterAccess("set", CSSStyleRule.prototype, "selectorText", notifyOfEdit);
// Whoever holds a rule's declarations can edit them at any time.
for (const name of ["style", "styleMap"]) {
  afterAccess("get", CSSStyleRule.prototype, name, () => notifyIsolatedWorld("styles", null, 1));
}
