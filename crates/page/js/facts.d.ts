// The facts that a scan collects. crates/view/src/facts.rs documents each field, and the tests in
// src/scripts/contract.rs fail when the two differ. A node reaches Rust as its backend id.

interface ElementFacts {
  display?: Display;
  clickable?: Clickable;
  holds?: Node[];
  near?: Node[];
  checked?: boolean;
  input_type?: string;
  value?: string;
  placeholder?: string;
  editor?: boolean;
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
  struck?: boolean;
  hint?: string;
  icon?: string;
  opens?: string;
  canvas?: Canvas;
}

type Display = "inline" | "inline_block" | "block";

type Clickable = "declared" | "listener" | "pointer" | "tabindex" | "label" | "draggable" | "drop_zone";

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
