// The facts that a scan collects. crates/view/src/facts.rs documents each field, and the tests in
// src/scripts/contract.rs fail when the two differ. A node reaches Rust as its backend id.

interface ElementFacts {
  display?: Display;
  clickable?: Clickable;
  pointer?: boolean;
  region?: Region;
  cell?: [number, number, number];
  holds?: Node[];
  near?: Node[];
  checked?: boolean;
  input_type?: string;
  value?: string;
  value_text?: string;
  placeholder?: string;
  editor?: boolean;
  editing?: Editing;
  partial?: boolean;
  readonly?: boolean;
  drawing?: boolean;
  markdown?: string;
  disabled?: boolean;
  unfilled?: boolean;
  missing?: boolean;
  withdrawn?: boolean;
  sort?: string;
  current?: boolean;
  span?: [number, number];
  index?: number;
  rows?: number;
  columns?: number;
  column?: number;
  preformatted?: boolean;
  transparent?: boolean;
  clipped?: boolean;
  spoken?: boolean;
  glyph?: boolean;
  avatar?: boolean;
  announcer?: boolean;
  generated_glyph?: string;
  struck?: boolean;
  raised?: boolean;
  skipped_columns?: number;
  gap?: Gap;
  twin?: boolean;
  painted?: Painted;
  picture?: string;
  hint?: string;
  icon?: string;
  label?: string;
  label_texts?: Node[];
  labelled?: boolean;
  tooltip?: string;
  ligature?: boolean;
  looks_like?: Look;
  on?: boolean;
  solid?: boolean;
  choice?: string;
  offers?: string[];
  expanded?: boolean;
  marks?: string[];
  opens?: string;
  canvas?: Canvas;
  widget?: WidgetFacts;
}

interface WidgetFacts {
  kind: WidgetKind;
  value: string;
  detail?: string;
  name?: string;
  items?: string[];
  offers?: string[];
  folded: Node[];
  fixed: boolean;
  disabled: boolean;
}

type WidgetKind = "choice" | "tokens" | "range" | "code" | "period" | "rating" | "color" | "transfer";

type Display = "inline" | "inline_block" | "block";

type Clickable = "declared" | "anchor" | "listener" | "pointer" | "tabindex" | "label" | "draggable" | "drop_zone";

type Region = "modal" | "above_modal" | "window" | "banner" | "sidebar";

type Look = "switch" | "checkbox" | "radio" | "combobox" | "tab" | "button" | "option" | "menuitem";

type Editing = "code" | "terminal";

type Gap = "space" | "wide" | "line";

interface Painted {
  order: number;
  after: Node | null;
  within: Node[];
  nodes: PaintedNode[];
  cut: boolean;
}

interface PaintedNode {
  node?: Node;
  depth: number;
  role: string;
  level?: number;
  name?: string;
  value?: string;
  url?: string;
  labels?: Node[];
  states?: string[];
}

interface Canvas {
  opaque: boolean;
  texts: DrawnText[];
}

/** `CanvasText` in Rust. The DOM has an interface of that name. */
interface DrawnText {
  text: string;
  x: number;
  y: number;
  width: number;
  height: number;
  font: string;
  color: string;
}
