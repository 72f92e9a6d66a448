// What a page's markup and its framework's keys say, against which a build's guesses are scored. No build reads keys.

import { Document, Element, Text } from "./dom.js";

const FIELDS =
  "input:not([type=hidden],[type=button],[type=submit],[type=reset],[type=image]),select,textarea,[role=textbox],[role=searchbox],[role=combobox],[role=checkbox],[role=radio],[role=switch],[role=slider],[role=spinbutton]";
const RECORDS = "tbody>tr,li,article,[role=row],[role=listitem]";
/** Attributes that say which record an element is, or belongs to. */
const RECORD_KEY = /^data-(?!test|dropdown|toggle)(.*-)?(id|key)$/;
/** Attributes that say which control it is. */
const CONTROL_KEY = /^(id|name|href|onclick|data-(action|route|value|tab|view|dropdown(-id)?|field|setting|index))$/;
/** Libraries make these up each time that they mount a component. */
const GENERATED = /[:«]r\w+[:»]|^(rc[_-]|mantine-|ui-id|_?aria|yui|ext-|cm-)|[0-9a-f]{10}/;

/** @param {Element} element */
function isSeen(element) {
  const { width, height } = element.getBoundingClientRect();
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && width > 2 && height > 2;
}

/**
 * @param {Element} element
 * @returns {Text[]}
 */
function seenTexts(element) {
  const isShown = (/** @type {Text} */ text) =>
    text.parentElement.checkVisibility({ visibilityProperty: true }) &&
    !text.parentElement.closest("[aria-hidden=true],select,textarea");
  return element
    .descendants()
    .filter((node) => node instanceof Text && /[\p{L}\p{N}]/u.test(node.data) && isShown(node));
}

/**
 * @param {Element} field
 * @returns {{seen: string, spoken: string}} The label that the markup links to it and a person sees, and any other name.
 */
function declaredLabel(field) {
  const document = field.ownerDocument;
  const referenced = (field.getAttribute("aria-labelledby") ?? "")
    .split(" ")
    .flatMap((id) => document.getElementById(id) ?? []);
  /** @type {Element[]} */
  const labels = [...referenced, ...(document.labels().get(field) ?? [])].filter(
    (label) => !label.contains(field) && !field.contains(label),
  );
  const textOf = (/** @type {Element[]} */ elements) =>
    [...new Set(elements)]
      .flatMap(seenTexts)
      .map((text) => text.data)
      .join(" ");
  return { seen: textOf(labels.filter(isSeen)), spoken: field.getAttribute("aria-label") ?? textOf(labels) };
}

/**
 * @param {Element} element
 * @returns {boolean | undefined}
 */
function declaredState(element) {
  const said = ["checked", "pressed", "selected", "current"]
    .map((name) => element.getAttribute(`aria-${name}`))
    .find((value) => value !== null);
  if (element.matches("input[type=checkbox],input[type=radio]")) return Boolean(element.recorded.properties?.checked);
  return said === undefined || said === "mixed" ? undefined : said !== "false";
}

/**
 * @param {Element} element
 * @param {RegExp} names
 */
function keyAttributes(element, names) {
  const isKey = (/** @type {string[]} */ [name, value]) =>
    names.test(name) && !GENERATED.test(value) && !/^(true|false|#|)$/.test(value);
  return Object.entries(element.attributeValues)
    .filter(isKey)
    .map((pair) => pair.join("="));
}

/** @param {Element} element */
function recordKey(element) {
  // React's keys that start with a dot are mere positions.
  const keys = element.recorded.key?.split("/").filter((key) => !/^[.\d:]+$/.test(key)) ?? [];
  return [...keys, ...keyAttributes(element, RECORD_KEY)].join(" ");
}

/** @param {RecordedDom} recording */
export function truthOf(recording) {
  const document = new Document().load(recording);
  /** @type {Element[]} */
  const elements = document.nodes.filter((node) => node instanceof Element && node.recorded.visibility);
  /** @type {<T>(valueOf: (element: Element) => T | undefined) => Record<number, T>} */
  const byId = (valueOf) =>
    Object.fromEntries(
      elements.map((element) => [element.recorded.id, valueOf(element)]).filter(([, value]) => value !== undefined),
    );

  /** @type {Map<Element, string>} The keys of the records around each element, its own included. */
  const paths = new Map();
  for (const element of elements)
    paths.set(element, `${paths.get(element.parentElement) ?? ""}${recordKey(element) && `/${recordKey(element)}`}`);
  const keyOf = (/** @type {Element} */ element) => {
    const own = keyAttributes(element, CONTROL_KEY).join(" ");
    return own || paths.get(element) ? `${paths.get(element)} <${element.localName} ${own}>` : undefined;
  };

  const isKeyed = (/** @type {Element | null} */ element) => element !== null && recordKey(element) !== "";
  const isRecord = (/** @type {Element} */ element) => {
    const peers = [element.previousElementSibling, element.nextElementSibling].filter(
      (peer) => peer?.localName === element.localName,
    );
    if (element.closest("td,th,[role=cell],[role=gridcell]") || element.querySelector("[role=columnheader]"))
      return false;
    return element.matches(RECORDS) ? peers.length > 0 : isKeyed(element) && peers.some(isKeyed);
  };
  return {
    parents: byId((element) => element.parentElement?.recorded.id),
    keys: byId(keyOf),
    labels: byId((element) => (element.matches(FIELDS) ? declaredLabel(element) : undefined)),
    states: byId(declaredState),
    records: elements.filter(isRecord).map((record) => seenTexts(record).map((text) => text.recorded.id)),
  };
}
