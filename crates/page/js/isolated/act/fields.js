// Reads form controls and prepares them for trusted input. Only the functions at the end set a value from script,
// where no input can.

import { drawnNow } from "../interpret/drawn.js";
import { dropdownOf } from "../interpret/dropdowns.js";
import { editorFor, editorOf, isReadOnly, textAtHand } from "../interpret/editors.js";
import { isDrawnSpinbutton, isSecret, overruledCheck } from "../interpret/inputs.js";
import { DOWN_ARROWS } from "../interpret/vocabulary.js";
import { offersList, suggestsTokens } from "../interpret/widgets/choice.js";
import { pairIn } from "../interpret/widgets/groups.js";
import { EDITABLE_LINE, widgetAt } from "../interpret/widgets/index.js";
import { TEXT_INPUTS, isBacking, joinTexts, shownIn, textsIn } from "../interpret/widgets/parts.js";
import {
  CONTROLS,
  MAX_SEARCHED_NODES,
  TYPABLE,
  ancestry,
  closestDeep,
  collapseWhitespace,
  elementOf,
  flatSubtree,
  isShown,
  labelsOf,
  referencedElements,
  textOf,
} from "../record/dom.js";
import { nextFrame } from "../record/timing.js";
import { lastIcons } from "../watch/scan.js";
import { TEXT_TYPES, isDisabled } from "./aim.js";
import { dateAround, datePartsOf } from "./dates.js";
import { hasFocus } from "./keys.js";
import { isDeclaredOpen } from "./lists.js";
import { CELLS, holderFor } from "./widgets/inline.js";

const CHECKABLE = "input[type=checkbox],input[type=radio],[aria-checked],[aria-pressed]";
const OPENS_LIST =
  "[aria-haspopup],[aria-expanded],[popovertarget],[role=combobox],[role=listbox],[data-toggle=dropdown],[data-bs-toggle=dropdown]";

/**
 * Retargets a label or a wrapper to its form control.
 * @param {Node} node
 * @param {Purpose} purpose
 * @returns {Element}
 */
function controlFor(node, purpose) {
  if (purpose === "value") {
    const holder = holderFor(node);
    // A box that shows a value, or holds a calendar, stands for itself.
    const isBox = node instanceof Text || holder.matches(CELLS) || holder !== node;
    return isBox || widgetAt(holder)?.anchor === holder ? holder : widgetFor(controlFor(holder, "text"));
  }
  const element = elementOf(node);
  const selector = { text: `${TYPABLE},select`, check: CHECKABLE, choice: "select", file: "input[type=file]" }[purpose];
  const label = closestDeep(element, "label");
  const labelled =
    label instanceof HTMLLabelElement && !element.matches(`${CONTROLS},${selector}`) ? label.control : null;
  const editor = purpose === "text" && editorFor(labelled ?? element);
  if (editor) return editor.input;
  if (element.matches(selector) || (purpose === "text" && (isDrawnSpinbutton(element) || datePartsOf(element).length)))
    return element;
  if (labelled) return labelled;
  if (purpose === "choice" && widgetAt(element)?.anchor === element) return element;
  const widget = purpose === "text" ? widgetAt(element) : null;
  if (widget) return widget.kind === "code" ? widget.parts[0] : element;
  if (purpose === "choice" && element.querySelector("input[type=radio],[role=radio]")) return element;
  if (purpose === "text" && element instanceof HTMLElement && element.isContentEditable) {
    return ancestry(element).findLast((each) => each instanceof HTMLElement && each.isContentEditable) ?? element;
  }
  const inner = [...flatSubtree(element)].filter((each) => each instanceof Element && each.matches(selector));
  const usable = /** @type {Element[]} */ (inner).filter(
    (each) => purpose === "file" || purpose === "check" || isShown(each),
  );
  if (usable.length === 1) return usable[0];
  return (purpose === "file" && fileInputOver(element)) || element;
}

/**
 * @param {Element} button
 * @returns {Element | undefined} The transparent file input that takes the clicks which seem to go to the button.
 */
function fileInputOver(button) {
  const { x, y, width, height } = button.getBoundingClientRect();
  const covers = (/** @type {Element} */ input) => {
    const box = input.getBoundingClientRect();
    return (
      box.left <= x + width / 2 && x + width / 2 < box.right && box.top <= y + height / 2 && y + height / 2 < box.bottom
    );
  };
  return [...(ancestry(button).slice(0, 4).at(-1)?.querySelectorAll("input[type=file]") ?? [])].find(covers);
}

/**
 * Retargets a hidden `select` to the custom widget, beside or around it, that replaces it.
 * @param {Element} control
 * @returns {Element}
 */
function widgetFor(control) {
  const near = isBacking(control)
    ? [control.previousElementSibling, control.nextElementSibling, ...ancestry(control).slice(1, 3)]
    : [];
  const inputs = near.flatMap((box) => (box ? shownIn(box, `[role=combobox],${TEXT_INPUTS},${EDITABLE_LINE}`) : []));
  const backed = inputs.map(widgetAt).find((widget) => widget?.backing === control);
  if (backed) return backed.anchor;
  if (!(control instanceof HTMLSelectElement) || (isShown(control) && control.ariaHidden !== "true")) return control;
  const beside = [control.nextElementSibling, control.previousElementSibling].flatMap((each) =>
    each ? [...flatSubtree(each)] : [],
  );
  const around = [...beside, ...ancestry(control).slice(1, 4)];
  const widget = around.find(
    (each) => each instanceof Element && each.matches("[role=combobox],[aria-haspopup=listbox]") && isShown(each),
  );
  return /** @type {Element | undefined} */ (widget) ?? control;
}

/**
 * @param {Node} node
 * @param {Purpose} purpose
 * @returns {Field}
 */
export function fieldFor(node, purpose) {
  const control = controlFor(node, purpose);
  const multiple = control.hasAttribute("multiple") || control.ariaMultiSelectable === "true";
  const found = field(purpose === "choice" ? widgetFor(control) : control);
  const isBox = purpose === "value" && found.kind === "other" && !control.matches(CONTROLS);
  return { ...found, multiple, widget: found.widget ?? (isBox ? pairIn(control) : null) };
}

/** @param {Element} element */
function isAriaSlider(element) {
  return element.role === "slider" && element.ariaValueNow !== null && !(element instanceof HTMLInputElement);
}

/**
 * @param {Element} element
 * @returns {FieldKind}
 */
function kindOf(element) {
  const code = editorOf(element);
  if (code) return code.kind === "terminal" ? "terminal" : "code";
  if (element instanceof HTMLInputElement) {
    if (TEXT_TYPES.test(element.type)) return "text";
    if (/^(date|time|datetime-local|month|week)$/.test(element.type)) return "date";
    const { type } = element;
    return type === "range" || type === "color" || type === "file" ? type : "other";
  }
  if (element instanceof HTMLTextAreaElement) return "text";
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "list" : "menu";
  if (isAriaSlider(element)) return "range";
  if (isDrawnSpinbutton(element)) return "spinbutton";
  if (datePartsOf(element).length) return "parts";
  const editor =
    element instanceof HTMLElement && (element.isContentEditable || ("editContext" in element && element.editContext));
  return editor || (element.role === "textbox" && isReadOnly(element)) ? "editor" : "other";
}

/**
 * @param {Element} element
 * @returns {boolean | null}
 */
function checkedState(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    return (overruledCheck(element) ?? element.checked) && !element.indeterminate;
  }
  const state = element.ariaChecked ?? element.ariaPressed;
  return state === null ? (/^(checkbox|radio|switch)$/.test(element.role ?? "") ? false : null) : state === "true";
}

/**
 * @param {Element} element
 * @returns {Omit<Field, "multiple">}
 */
function field(element) {
  const input = element instanceof HTMLInputElement ? element : null;
  const options = element instanceof HTMLSelectElement ? [...element.options] : [];
  const valued = input ?? (element instanceof HTMLTextAreaElement ? element : null);
  // A combobox often shows its choice beside its own input.
  const around =
    ancestry(element)
      .slice(0, 4)
      .findLast((each) => each.getBoundingClientRect().height <= 80) ?? element;
  const drawn = drawnNow(element, lastIcons);
  const [kind, editor] = [kindOf(element), editorOf(element)];
  const isStepped = kind === "spinbutton" || isAriaSlider(element);
  const widget = element.isConnected ? widgetAt(element) : null;
  const slider = input?.type === "range" ? input : null;
  const bound = (/** @type {string | null} */ text) => ((isStepped || slider) && text?.trim() ? Number(text) : null);
  return {
    node: element,
    kind,
    type: input?.type ?? drawn.looks_like ?? element.role ?? element.localName,
    value: editor
      ? textAtHand(editor).text
      : (valued?.value ??
        (isStepped ? (element.ariaValueNow ?? "") : element instanceof HTMLElement ? shownText(element, kind) : "")),
    widget_text: textOf(around, 500, isShown).replace(DOWN_ARROWS, "").trim(),
    secret: isSecret(widget?.kind === "code" ? widget.parts[0] : element),
    connected: element.isConnected,
    disabled: isDisabled(element),
    readonly: isReadOnly(element),
    expanded: drawn.expanded ?? isDeclaredOpen(element),
    has_list: hasList(element),
    is_picker:
      isReadOnly(element) &&
      (closestDeep(element, OPENS_LIST) !== null || getComputedStyle(element).cursor === "pointer"),
    hidden_text: hiddenTextAfter(element),
    // A cell that differs from those beside it holds another value, and is no switch.
    checked: checkedState(element) ?? (element.matches("td,[role=cell],[role=gridcell]") ? null : drawn.on) ?? null,
    mixed:
      Boolean(input?.type === "checkbox" && input.indeterminate) ||
      (element.ariaChecked ?? element.ariaPressed) === "mixed",
    step:
      input?.type === "range"
        ? Number(input.step) || (input.step === "any" ? (Number(input.max || 100) - Number(input.min)) / 100 : 1)
        : 0,
    value_text: isStepped || slider ? collapseWhitespace(element.ariaValueText ?? element.textContent ?? "") : "",
    min: bound(slider ? slider.min || "0" : element.ariaValueMin),
    max: bound(slider ? slider.max || "100" : element.ariaValueMax),
    focused: hasFocus(element),
    prompts: promptsOf(element),
    suggests_tokens: element.matches(`${TEXT_INPUTS},${EDITABLE_LINE},[role=combobox]`) && suggestsTokens(element),
    offers_list: offersList(element),
    widget,
    takes_digits: kind === "spinbutton" && element instanceof HTMLElement && element.isContentEditable,
    takes_paste: editor !== null && !/^(lines|virtual)$/.test(editor.kind),
    parts: kind === "parts" ? datePartsOf(element) : [],
    date: dateAround(element),
    suggestions: [...(input?.list?.options ?? [])].map((option) => [
      collapseWhitespace(option.label) || option.value,
      option.value,
    ]),
    options: options.map((option) => ({
      node: option,
      label: collapseWhitespace(option.label),
      group: collapseWhitespace(option.closest("optgroup")?.label ?? ""),
      value: option.value,
      selected: option.selected,
      usable:
        !option.matches(":disabled") &&
        !closestDeep(option, "option[hidden],optgroup[hidden]") &&
        getComputedStyle(option).display !== "none",
    })),
  };
}

/**
 * @param {Element} field
 * @returns {string[]} The texts that may say how its value is written, the surest first.
 */
function promptsOf(field) {
  if (!field.matches(TEXT_INPUTS)) return [];
  const names = ["placeholder", "data-date-format", "data-format", "aria-label", "title"];
  const notes = [...labelsOf(field), ...referencedElements(field, "aria-describedby")];
  const own = ancestry(field)
    .slice(1, 4)
    .findLast((box) => box.querySelectorAll("input,select,textarea").length === 1);
  const around = own && (own.textContent?.length ?? 0) < 200 ? [joinTexts(textsIn(own))] : [];
  const texts = [
    ...names.map((name) => field.getAttribute(name) ?? ""),
    ...notes.map((note) => textOf(note, 100)),
    ...around,
  ];
  return texts.filter(Boolean);
}

/**
 * Whether an element shows that it has options, or opens some. A click on any other may do anything.
 * @param {Element} element
 */
function hasList(element) {
  if (element.matches("input:not([type=button],[type=submit],[type=image],[type=reset]),textarea,select,summary"))
    return true;
  const control = closestDeep(element, CONTROLS) ?? element;
  const isDeclared = (/** @type {Element} */ part) => part.matches(OPENS_LIST) && part.ariaHasPopup !== "false";
  const isDrawn = (/** @type {Element} */ part) => dropdownOf(part) !== null;
  // The name may have found the text in a drop-down, or the box around one.
  const boxes = control.matches(CONTROLS) ? [control] : ancestry(element).slice(0, 3);
  return boxes.some((box) => isDeclared(box) || isDrawn(box)) || control.querySelector(`${OPENS_LIST},input`) !== null;
}

/** @param {Element} element */
function hiddenTextAfter(element) {
  const next = element.nextElementSibling;
  return next && !isShown(next)
    ? [...flatSubtree(next).take(MAX_SEARCHED_NODES)]
        .flatMap((node) => (node instanceof Text ? node.data : []))
        .join(" ")
    : "";
}

/**
 * @param {HTMLElement} element
 * @param {FieldKind} kind
 */
function shownText(element, kind) {
  return kind === "other" ? element.innerText.replace(DOWN_ARROWS, "").trim() : element.innerText;
}

/**
 * @param {Node} node
 * @returns {Promise<boolean>} Whether it still has the focus after the page's focus handlers have run.
 */
export async function takeFocus(node) {
  const element = /** @type {HTMLElement} */ (elementOf(node));
  if (hasFocus(element) && document.hasFocus()) return true;
  element.focus?.({ preventScroll: true });
  // Editors set their selection shortly after focus, and the browser needs a frame to route keys to an iframe.
  if (element.isContentEditable || window !== top) await nextFrame();
  return hasFocus(element);
}

/**
 * @param {Element} element
 * @returns {Promise<boolean>} False for the inputs whose selection a script cannot set.
 */
export async function caretToEnd(element) {
  if (editorOf(element)) return false;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (element.selectionStart === null) return false;
    // An empty mask such as `(___) ___` keeps its own caret at the first blank.
    if (!element.value.includes("__")) element.setSelectionRange(element.value.length, element.value.length);
    return true;
  }
  return false;
}

/**
 * Selects all of a field's text, unless the select-all key has. A page that filters keys swallows that one too.
 * @param {Element} element
 */
export async function selectAll(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (element.selectionStart !== 0 || element.selectionEnd !== element.value.length) element.select();
    return;
  }
  // Editors read the new selection on `selectionchange`, which fires asynchronously.
  await nextFrame();
  const selection = getSelection();
  const isOwn = selection?.isCollapsed && element.contains(selection.anchorNode);
  if (!isOwn || !element.textContent?.trim()) return;
  selection.selectAllChildren(element);
  await nextFrame();
}

/** @param {Element} select */
export async function isOpen(select) {
  await nextFrame();
  return CSS.supports("selector(:open)") && select.matches(":open");
}

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 * @returns {string} The value as an input of this type sanitizes it; empty when it is invalid.
 */
export function normalizeValue(input, value) {
  const probe = document.createElement("input");
  probe.type = input.type;
  probe.value = value;
  return probe.value;
}

/**
 * Sets the value from script, because Chrome's colour picker is a separate window that CDP input does not reach.
 * @param {HTMLInputElement} input
 * @param {string} value
 */
export function setColor(input, value) {
  input.value = value;
  announceChange(input);
}

/**
 * Moves a list's selection without any event, so that one key can take it the rest of the way.
 * @param {HTMLSelectElement} select
 * @param {number} index
 */
export function preselect(select, index) {
  select.selectedIndex = index;
}

/**
 * For a list that keys cannot open. Typing the label is no way round that: it matches by prefix, and each key fires `change`.
 * @param {HTMLSelectElement} select
 * @param {number} index
 */
export function selectOption(select, index) {
  select.selectedIndex = index;
  announceChange(select);
}

/** @param {Element} control */
function announceChange(control) {
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

/**
 * For an editor that ignores inserted text, or indents it as if it were typed. A real paste would overwrite the user's clipboard.
 * @param {Element} editor
 * @param {string} text
 * @returns {boolean} Whether the page has handled it.
 */
export function paste(editor, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return !editor.dispatchEvent(
    new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}
