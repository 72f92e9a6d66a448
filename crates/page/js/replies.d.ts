// The arguments and results of the calls from Rust. Each type has a Rust type of the same name, which documents it,
// and the tests in src/scripts/contract.rs fail when the two differ. A node reaches Rust as its backend id.

interface Point {
  x: number;
  y: number;
}

interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Scan {
  serial: number;
  document: number;
  url: string;
  title: string;
  lang: string;
  status: number | null;
  elements: [Node, ElementFacts][];
  /** Set if long lists were passed over. `elements` then has only what differs, and these nodes have lost their facts. */
  dropped: Node[] | null;
  frames: Element[];
  lazy_frames: [Element, string][];
  fingerprinted: boolean;
  changed: Element[][] | null;
  since_tree: SinceTree | null;
  observations: Observations;
}

type SinceTree = "same" | "unsure" | "changed";

interface Unchanged {
  serial: number;
  document: number;
  observations: Observations;
}

interface Observations {
  self_updating: Node[];
  restyled: Restyling[];
  by_hover: Node[];
}

interface Restyling {
  element: Element;
  text: string;
  change: string;
}

interface Activity {
  requests: string[];
  started: string[];
  timers: number[];
  loops: number[];
  unanswered: boolean;
  streaming: boolean;
  has_sources: boolean;
  transitions: number[];
  changing: boolean;
  affected: boolean;
  unfinished: Unfinished | null;
  parsing: boolean;
  scripted: boolean;
}

type Unfinished = "waiting" | "empty" | "blank";

interface Presence {
  connected: boolean;
  shown: boolean;
  disabled: boolean;
}

interface Requirements {
  enabled: boolean;
  editable: boolean;
  through_cover: boolean;
}

interface HitTest {
  point?: Point;
  changed?: boolean;
  as_in_tree?: boolean;
  refusal?: Refusal;
  cover?: Element[];
  text?: string;
}

interface Sighting {
  part: Portion;
  point: Point | null;
  record: string | null;
}

type Portion = "whole" | "spot" | "area" | "scroller";

interface Located {
  parts: LocatorPart[];
  position: Point | null;
}

interface LocatorPart {
  by: LocateBy;
  text: string;
  role: string;
}

type LocateBy =
  | "role"
  | "role_loosely"
  | "label"
  | "placeholder"
  | "test_id"
  | "text"
  | "css"
  | "position"
  | "holding"
  | "holding_whole"
  | "visible"
  | "frame";

type Refusal = "detached" | "disabled" | "readonly" | "hidden" | "inert" | "offscreen" | "moving" | "covered";

interface HoverState {
  arrived: boolean;
  on_target: boolean;
}

interface InputReceipt {
  press: PressResult | null;
  missed_release: MissedRelease | null;
  canvas: boolean;
  keys: number;
  rewritten: [string, string] | null;
}

type PressResult = "hit" | "missed";

type MissedRelease = "moved" | "covered" | "replaced";

type Purpose = "text" | "check" | "choice" | "file" | "value";

interface Field {
  node: Element;
  kind: FieldKind;
  type: string;
  value: string;
  widget_text: string;
  secret: boolean;
  connected: boolean;
  disabled: boolean;
  readonly: boolean;
  expanded: boolean;
  has_list: boolean;
  is_picker: boolean;
  hidden_text: string;
  checked: boolean | null;
  mixed: boolean;
  multiple: boolean;
  step: number;
  value_text: string;
  min: number | null;
  max: number | null;
  takes_digits: boolean;
  takes_paste: boolean;
  parts: DatePart[];
  date: Element | null;
  options: NativeOption[];
  suggestions: [string, string][];
  focused: boolean;
  prompts: string[];
  suggests_tokens: boolean;
  offers_list: boolean;
  widget: Widget | null;
}

interface Widget {
  kind: WidgetKind;
  root: Element;
  anchor: Element;
  values: string[];
  parts: Element[];
  removers: (Element | null)[];
  hidden: number;
  prompt: string;
  backing: Element | null;
}

interface Popup {
  open: boolean;
  has_focus: boolean;
  opener: Element | null;
  clear: Element | null;
  confirm: Element | null;
  confirm_name: string;
}

interface Spot {
  point: Point;
  hit: Element;
}

interface Track {
  track: Element;
  vertical: boolean;
}

interface Calendar {
  level: CalendarLevel;
  shown: [number, number];
  cell: Element | null;
  disabled: boolean;
  chosen: boolean;
  steps: CalendarStep[];
  title: Element | null;
  year_field: Element | null;
  month_field: Element | null;
}

type CalendarLevel = "days" | "months" | "years";

interface CalendarStep {
  node: Element;
  by: number;
  disabled: boolean;
}

interface Entry {
  node: Element;
  text: string;
  chosen: boolean;
  disabled: boolean;
}

interface Clock {
  field: Element | null;
  columns: Entry[][];
  halves: Entry[];
}

interface Branch {
  node: Element;
  label: Element;
  text: string;
  depth: number;
  expanded: boolean | null;
  toggle: Element | null;
  checkbox: Element | null;
  chosen: boolean;
  disabled: boolean;
  in_tree: boolean;
}

interface Palette {
  wanted: string | null;
  held: string | null;
  samples: [string, Element][];
  text: Element | null;
  channels: Element[];
  alpha: Element | null;
  format: Element | null;
}

interface InlineEditor {
  field: Element | null;
  text: string;
  connected: boolean;
  pencil: Element | null;
  shown: Element | null;
  confirm: Element | null;
  confirm_name: string;
}

interface Transfer {
  own: Entry[];
  other: Entry[];
  take: Element | null;
  give: Element | null;
}

interface DropPlace {
  placed: boolean;
  texts: [string, string];
  over: Element;
  share: Point;
}

type FieldKind =
  | "text"
  | "editor"
  | "code"
  | "terminal"
  | "date"
  | "parts"
  | "range"
  | "spinbutton"
  | "color"
  | "file"
  | "menu"
  | "list"
  | "other";

interface DatePart {
  node: Element;
  unit: DateUnit;
  value: number | null;
  text: string;
  choices: (number | null)[];
  offset: number;
  short: boolean;
}

type DateUnit = "year" | "month" | "day" | "hour" | "minute" | "second" | "period";

interface EditorText {
  text: string;
  whole: boolean;
}

interface NativeOption {
  node: Element;
  label: string;
  group: string;
  value: string;
  selected: boolean;
  usable: boolean;
}

interface ScrollPosition {
  at: number;
  size: number;
  max: number;
}

interface ScrollStart {
  point: Point | null;
  position: ScrollPosition;
}

interface PageMessage {
  text: string;
  live: boolean;
  gone?: boolean;
  part?: string;
  earlier?: boolean;
}

interface Serialized {
  kind: SerializedKind;
  text: string;
}

type SerializedKind = "undefined" | "string" | "json" | "long";

/** An option of an open `select`, for the live page. */
interface ListedOption {
  label: string;
  selected: boolean;
  disabled: boolean;
}
