// Finds out whether a page is wider than its viewport, and why. It is sent when it is needed.

/** @returns {{viewport: number, width: number, culprit: string, text: string}} */
function measureOverflow() {
  const root = document.scrollingElement ?? document.documentElement;
  const [viewport, width] = [root.clientWidth, root.scrollWidth];
  const isRightToLeft = getComputedStyle(document.body ?? root).direction === "rtl";
  const start = document.documentElement.getBoundingClientRect();

  /**
   * @param {Element} element
   * @param {boolean} withContent
   * @returns {number} How far it reaches from the side where lines start.
   */
  const reach = (element, withContent) => {
    const box = element.getBoundingClientRect();
    const style = getComputedStyle(element);
    if (style.position === "fixed" || !element.getClientRects().length) return 0;
    const spill = withContent && style.overflowX === "visible" ? Math.max(element.scrollWidth - box.width, 0) : 0;
    return spill + (isRightToLeft ? start.right - box.left : box.right - start.left);
  };

  /**
   * @param {Element} element
   * @returns {Element[]}
   */
  const boxesIn = (element) =>
    [
      ...(element instanceof HTMLSlotElement
        ? element.assignedElements()
        : (element.shadowRoot ?? element).querySelectorAll(":scope > *, :host > *")),
    ].flatMap((child) => (getComputedStyle(child).display === "contents" ? boxesIn(child) : [child]));

  const isHidden = [document.documentElement, document.body].some(
    (element) => element && /hidden|clip/.test(getComputedStyle(element).overflowX),
  );
  if (width <= viewport + 1 || isHidden) return { viewport, width: viewport, culprit: "", text: "" };

  // Go down to the outermost box that sticks out, or the innermost one whose text does.
  let culprit = document.documentElement;
  while (reach(culprit, false) <= viewport + 1) {
    const reaches = boxesIn(culprit).map((box) => ({ box, far: reach(box, true) }));
    const widest = reaches.reduce((a, b) => (b.far > a.far ? b : a), { box: culprit, far: viewport + 1 });
    if (widest.box === culprit) break;
    culprit = /** @type {HTMLElement} */ (widest.box);
  }
  const [id, classes] = ["id", "class"].map((name) => culprit.getAttribute(name)?.trim());
  const detail = id ? `#${id}` : classes ? `.${classes.split(/\s+/).slice(0, 3).join(".")}` : "";
  // A field or a picture is known by the text around it.
  let named = culprit;
  while (!named.innerText?.trim() && named.parentElement) named = named.parentElement;
  const text = (named.innerText ?? "").slice(0, 200).replace(/\s+/g, " ").trim();
  return { viewport, width, culprit: (culprit.localName + detail).toWellFormed(), text: text.toWellFormed() };
}
