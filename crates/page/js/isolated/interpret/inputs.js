// The type, the value and the validity of a form control.

import { ariaKeptUp, secretFields } from "../record/past.js";

const VALUED_TYPES = /^(number|range|date|time|datetime-local|month|week|color)$/;

/**
 * The tree marks some required, empty controls as invalid before any input, and never marks others.
 * @param {Element} element
 * @returns {ElementFacts}
 */
export function validityFacts(element) {
  const isField =
    element instanceof HTMLInputElement ||
    element instanceof HTMLSelectElement ||
    element instanceof HTMLTextAreaElement;
  if (!isField || !element.validity.valueMissing) return {};
  if (isUserInvalid(element)) return { missing: true };
  const { customError, badInput } = element.validity;
  return !customError && !badInput && /^(false)?$/.test(element.ariaInvalid ?? "") ? { unfilled: true } : {};
}

/**
 * Whether a control is invalid after the user has changed it or tried to submit its form.
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} control
 */
export function isUserInvalid(control) {
  return !control.validity.valid && CSS.supports("selector(:user-invalid)") && control.matches(":user-invalid");
}

/**
 * @param {HTMLInputElement} input
 * @param {CSSStyleDeclaration} style
 * @returns {ElementFacts}
 */
export function inputFacts(input, style) {
  const type = isSecret(input, style) ? "password" : input.type;
  // The tree gives an empty spin button the value 0.
  if (type === "text") return input.role === "spinbutton" && !input.value ? { value: "" } : {};
  if (type === "file") return { input_type: type, value: [...(input.files ?? [])].map((file) => file.name).join(", ") };
  return VALUED_TYPES.test(type) ? { input_type: type, value: input.value } : { input_type: type };
}

/**
 * @param {Element} field
 * @param {CSSStyleDeclaration} [style]
 */
export function isSecret(field, style = getComputedStyle(field)) {
  if (!(field instanceof HTMLInputElement)) return false;
  const masked = !/^(none)?$/.test(style.getPropertyValue("-webkit-text-security"));
  // Comboboxes set `autocomplete=new-password` only to turn off the browser's autofill.
  const claimed = /-password$/.test(field.autocomplete) && field.role !== "combobox";
  if (field.type === "password" || masked || claimed) secretFields.add(field);
  return secretFields.has(field);
}

/** @param {Element} element */
export function isDrawnSpinbutton(element) {
  return element.role === "spinbutton" && !(element instanceof HTMLInputElement) && !element.querySelector("input");
}

/**
 * A framework that cancels the click leaves the native state one step behind. The page draws what it declares.
 * @param {Element} element
 * @returns {boolean | undefined} The state of a native checkbox, where the page keeps another than the browser does.
 */
export function overruledCheck(element) {
  if (!(element instanceof HTMLInputElement) || element.type !== "checkbox" || !ariaKeptUp.has(element))
    return undefined;
  return element.ariaChecked === String(!element.checked) ? !element.checked : undefined;
}
