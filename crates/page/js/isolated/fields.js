// Reads form controls, and readies them for real input. Nothing here gives a control a value, but `setColor`.

const TYPABLE = "input:not([type=hidden],[type=checkbox],[type=radio],[type=button],[type=submit]),textarea,[contenteditable]:not([contenteditable=false])";
const TICKABLE = "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed]";

/**
 * The control that a label or a wrapper stands for.
 * @param {Node} node
 * @param {"text" | "check" | "choice" | "file"} purpose
 * @returns {Element}
 */
function controlFor(node, purpose) {
  const element = elementOf(node);
  const selector = { text: `${TYPABLE},select`, check: TICKABLE, choice: "select", file: "input[type=file]" }[purpose];
  if (element.matches(selector)) return element;
  const label = nearest(element, "label");
  if (label instanceof HTMLLabelElement && label.control && !element.matches(CONTROLS)) return label.control;
  if (purpose === "text" && element instanceof HTMLElement && element.isContentEditable) {
    return lineage(element).findLast((each) => each instanceof HTMLElement && each.isContentEditable) ?? element;
  }
  const inner = [...descend(element)].filter((each) => each instanceof Element && each.matches(selector));
  const usable = /** @type {Element[]} */ (inner).filter((each) => purpose === "file" || purpose === "check" || isShown(each));
  return usable.length === 1 ? usable[0] : element;
}

/**
 * A widget that hides a `select`, and stands beside it or around it, takes the input in its place.
 * @param {Element} control
 * @returns {Element}
 */
function widgetFor(control) {
  if (!(control instanceof HTMLSelectElement) || (isShown(control) && control.ariaHidden !== "true")) return control;
  const beside = [control.nextElementSibling, control.previousElementSibling].flatMap((each) => (each ? [...descend(each)] : []));
  const around = [...beside, ...lineage(control).slice(1, 4)];
  const widget = around.find((each) => each instanceof Element && each.matches("[role=combobox],[aria-haspopup=listbox]") && isShown(each));
  return /** @type {Element | undefined} */ (widget) ?? control;
}

/**
 * @param {Node} node
 * @param {"text" | "check" | "choice" | "file"} purpose
 */
function fieldFor(node, purpose) {
  const control = controlFor(node, purpose);
  const multiple = control.hasAttribute("multiple") || control.ariaMultiSelectable === "true";
  return { ...field(purpose === "choice" ? widgetFor(control) : control), multiple };
}

/** @param {Element} element */
function isDrawnSlider(element) {
  return element.role === "slider" && element.ariaValueNow !== null && !(element instanceof HTMLInputElement);
}

/** @param {Element} element */
function kindOf(element) {
  if (element instanceof HTMLInputElement) {
    if (TEXT_TYPES.test(element.type)) return "text";
    if (/^(date|time|datetime-local|month|week)$/.test(element.type)) return "date";
    return /^(range|color|file)$/.test(element.type) ? element.type : "other";
  }
  if (element instanceof HTMLTextAreaElement) return "text";
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "list" : "menu";
  if (isDrawnSlider(element)) return "range";
  const editor = element instanceof HTMLElement && (element.isContentEditable || "editContext" in element && element.editContext);
  return editor || (element.role === "textbox" && isReadOnly(element)) ? "editor" : "other";
}

/**
 * @param {Element} element
 * @returns {boolean | null}
 */
function tickOf(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    return element.checked && !element.indeterminate;
  }
  const state = element.ariaChecked ?? element.ariaPressed;
  return state === null ? (/^(checkbox|radio|switch)$/.test(element.role ?? "") ? false : null) : state === "true";
}

/** @param {Element} element */
function field(element) {
  const input = element instanceof HTMLInputElement ? element : null;
  const options = element instanceof HTMLSelectElement ? [...element.options] : [];
  const valued = input ?? (element instanceof HTMLTextAreaElement ? element : null);
  // A combobox often shows its choice beside its own input.
  const around = lineage(element).slice(0, 4).findLast((each) => each.getBoundingClientRect().height <= 80) ?? element;
  return {
    node: element,
    kind: kindOf(element),
    type: input?.type ?? element.role ?? element.localName,
    value: valued?.value ?? (isDrawnSlider(element) ? element.ariaValueNow : element instanceof HTMLElement ? element.innerText : ""),
    widget_text: textOf(around, 500, isShown),
    secret: isSecret(element),
    connected: element.isConnected,
    disabled: isDisabled(element),
    readonly: isReadOnly(element),
    expanded: nearest(element, "[aria-expanded]")?.ariaExpanded === "true",
    checked: tickOf(element),
    step: input?.type === "range" ? Number(input.step) || (input.step === "any" ? (Number(input.max || 100) - Number(input.min)) / 100 : 1) : 0,
    suggestions: [...(input?.list?.options ?? [])].map((option) => [squash(option.label) || option.value, option.value]),
    options: options.map((option) => ({
      node: option,
      label: squash(option.label),
      value: option.value,
      selected: option.selected,
      usable: !option.matches(":disabled") && !nearest(option, "option[hidden],optgroup[hidden]") && getComputedStyle(option).display !== "none",
    })),
  };
}

/** @param {Element} element */
function hasFocus(element) {
  return encloses(element, focusedElement());
}

/**
 * @param {Node} node
 * @returns {Promise<boolean>} Whether it has the focus once the page has had its say.
 */
async function takeFocus(node) {
  const element = /** @type {HTMLElement} */ (elementOf(node));
  if (hasFocus(element) && document.hasFocus()) return true;
  element.focus?.({ preventScroll: true });
  // Editors set their selection just after the focus, and the browser must learn which frame gets the keys.
  if (element.isContentEditable || window !== top) await nextFrame();
  return hasFocus(element);
}

/**
 * @param {Element} element
 * @returns {Promise<boolean>} False for the inputs whose selection a script cannot set.
 */
async function caretToEnd(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (element.selectionStart === null) return false;
    // An empty mask such as `(___) ___` keeps its own caret at the first blank.
    if (!element.value.includes("__")) element.setSelectionRange(element.value.length, element.value.length);
    return true;
  }
  return false;
}

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 * @returns {string} What an input of this type makes of the value; empty when it is no such value.
 */
function normalized(input, value) {
  const probe = document.createElement("input");
  probe.type = input.type;
  probe.value = value;
  return probe.value;
}

/**
 * Chrome's colour picker is a window of its own that takes no input from us.
 * @param {HTMLInputElement} input
 * @param {string} value
 */
function setColor(input, value) {
  input.value = value;
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/** @param {Element} select */
async function isOpen(select) {
  await nextFrame();
  return CSS.supports("selector(:open)") && select.matches(":open");
}
