// Gives DOM members a second name that a page cannot hide. scripts/bundle-page-scripts.mjs makes our code use it.

for (const name of DOM_MEMBERS) {
  const alias = name + MEMBER_SUFFIX;
  // A frame's first, empty document hands its world on to the next.
  if (alias in Object.prototype) continue;
  // Our own objects, and the nodes that have no named children, just pass the second name on to the first.
  Object.defineProperty(Object.prototype, alias, {
    get() {
      return this[name];
    },
    set(value) {
      this[name] = value;
    },
  });
  for (const { prototype } of [EventTarget, Node, Element, HTMLElement, HTMLFormElement, Document]) {
    const isLast = prototype === HTMLFormElement.prototype || prototype === Document.prototype;
    const descriptor =
      Object.getOwnPropertyDescriptor(prototype, name) ?? (isLast && !(name in prototype) && { value: undefined });
    if (descriptor) Object.defineProperty(prototype, alias, descriptor);
  }
}

// An element's id hides what the window only inherits.
Object.defineProperty(globalThis, "addEventListener", { value: EventTarget.prototype.addEventListener });

// An error of ours must not be reported as the page's. The page's own are no instances of this world's `Error`.
addEventListener("error", (event) => event.error instanceof Error && event.preventDefault());
