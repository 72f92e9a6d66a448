// The role and the name that an element's markup gives it, as a tool that reads only the DOM works them out.

import {
  childrenOf,
  closestDeep,
  collapseWhitespace,
  isShown,
  labelsOf,
  referencedElements,
} from "../../record/dom.js";

/** @type {Record<string, string>} The elements that have each role with no `role` attribute. */
const IMPLICIT_ROLES = {
  link: "a[href]",
  button: "button,input:is([type=button],[type=submit],[type=reset])",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  slider: "input[type=range]",
  spinbutton: "input[type=number]",
  combobox: "select:not([multiple],[size]),input[list]",
  listbox: "select",
  searchbox: "input[type=search]",
  textbox: "textarea,input:not([type=hidden],[type=file],[type=image])",
  option: "option",
  heading: "h1,h2,h3,h4,h5,h6",
  row: "tr",
  listitem: "li",
  article: "article",
  dialog: "dialog",
  navigation: "nav",
  main: "main",
  table: "table",
  group: "fieldset,details",
};
const NAMED_BY_CONTENT = /^(link|button|checkbox|radio|switch|tab|menuitem.*|option|treeitem|heading|gridcell|cell)$/;
const OTHER_ROLES = /^(alertdialog|menu|region|tabpanel|toolbar|tree|grid|radiogroup|status|alert)$/;
/** Stands in a name for a part on which tools differ, such as an icon font's sign or a field inside a label. */
export const UNSURE = "\0";

/**
 * @param {Element} element
 * @returns {string} Empty for a role that no locator uses.
 */
export function declaredRole(element) {
  const role = element.getAttribute("role")?.trim();
  if (role)
    return Object.hasOwn(IMPLICIT_ROLES, role) || NAMED_BY_CONTENT.test(role) || OTHER_ROLES.test(role) ? role : "";
  return Object.keys(IMPLICIT_ROLES).find((each) => element.matches(IMPLICIT_ROLES[each])) ?? "";
}

/**
 * A selector for at least the elements that have this role.
 * @param {string} role
 */
export function selectorOfRole(role) {
  return [`[role=${role}]`, IMPLICIT_ROLES[role] ?? []].flat().join();
}

/**
 * Whether a search by role finds it.
 * @param {Element} element
 */
export function isExposed(element) {
  return isShown(element) && !closestDeep(element, "[aria-hidden=true]");
}

/**
 * @param {Element} element
 * @param {string} side
 */
function generatedText(element, side) {
  return /^(none|normal|"\s*")$/.test(getComputedStyle(element, side).content) ? "" : UNSURE;
}

/**
 * @param {Element} element
 * @param {Element} named the element whose name is sought, which adds nothing to its own label
 * @returns {string}
 */
function contentOf(element, named) {
  const parts = childrenOf(element).map((child) => {
    if (child instanceof Text) return child.data;
    if (!(child instanceof Element) || child === named || child.ariaHidden === "true" || !isShown(child)) return "";
    if (child.matches("input,select,textarea,[aria-labelledby],svg:has(title)")) return UNSURE;
    const text = child.ariaLabel?.trim() || child.getAttribute("alt") || contentOf(child, named);
    const gap = child.localName === "br" || getComputedStyle(child).display !== "inline" ? " " : "";
    return gap + (text.trim() || !child.hasAttribute("title") ? text : UNSURE) + gap;
  });
  return generatedText(element, "::before") + parts.join("") + generatedText(element, "::after");
}

/**
 * @param {Element} element
 * @param {string} role
 */
export function declaredName(element, role) {
  const sourceText = (/** @type {Element} */ source) =>
    source === element || !isShown(source) ? UNSURE : source.ariaLabel || contentOf(source, element);
  const sources = [
    () => referencedElements(element, "aria-labelledby").map(sourceText).join(" "),
    () => element.ariaLabel,
    () => (role === "button" && element instanceof HTMLInputElement ? element.value || UNSURE : ""),
    () => labelsOf(element).map(sourceText).join(" "),
    () => (NAMED_BY_CONTENT.test(role) ? contentOf(element, element) : ""),
    () => element.getAttribute("title"),
    () => (element.matches("input,textarea") ? element.getAttribute("placeholder") : ""),
  ];
  for (const source of sources) {
    const name = collapseWhitespace(source() ?? "");
    if (name) return name;
  }
  return "";
}

/**
 * The texts by which a search by label finds it.
 * @param {Element} element
 */
export function declaredLabels(element) {
  const sources = referencedElements(element, "aria-labelledby");
  if (!sources.length && element.ariaLabel?.trim()) return [collapseWhitespace(element.ariaLabel)];
  const textOf = (/** @type {Element} */ label) =>
    label.querySelector("select,textarea,script,style") ? UNSURE : collapseWhitespace(label.textContent ?? "");
  return (sources.length ? sources : labelsOf(element)).map(textOf);
}
