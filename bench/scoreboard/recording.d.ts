// What `record` writes, and `score` reads. A file holds one walk as gzipped JSON.

type Rect = [x: number, y: number, width: number, height: number];

/** A node of the flat tree. Nodes come in page order, and refer to each other by their index. */
interface RecordedNode {
  /** Chrome's backend node id. */
  id: number;
  parent: number;
  /** The text of a text node, which has no tag. */
  text?: string;
  tag?: string;
  svg?: boolean;
  attributes?: Record<string, string>;
  /** Indexes into `styles`: the element's own, and those of the pseudo-elements that it has. */
  style?: number;
  pseudos?: Record<string, number>;
  box?: Rect;
  /** The boxes of a text's first and last characters. */
  ends?: [Rect, Rect];
  /** DOM properties that no attribute tells, such as `value` and `clientWidth`, where they are set. */
  properties?: Record<string, any>;
  /** What `checkVisibility` says: 1 rendered, 2 also visible, 4 also not transparent. */
  visibility?: number;
  /** The pseudo-classes that it matches, such as `hover`. */
  states?: string[];
  /** What our script in the main world says of it, by topic. */
  answers?: Record<string, any>;
  /** Four points along an SVG shape. */
  outline?: [number, number][];
  /** Its React key. */
  key?: string;
}

interface RecordedDom {
  url: string;
  title: string;
  viewport: { width: number; height: number; scrollX: number; scrollY: number };
  nodes: RecordedNode[];
  styleNames: string[];
  styles: string[][];
  /** The selectors of the style rules that ask for a pointer cursor. */
  pointerRules: string[];
  /** The selectors that the document's own listeners look for. */
  delegates: string[];
  focus: number;
  /** The elements under the middle of the viewport, topmost first. */
  middle: number[];
  /** The topmost element at the middle of each square of a grid, row by row. */
  hits: { step: number; columns: number; nodes: number[] };
}

interface RecordedScreen {
  /** Changes with each load. */
  document: number;
  dom: RecordedDom;
  /** The reply to `Accessibility.getFullAXTree`. */
  tree: string;
  /** The same, with the page's roles, ARIA and `for` taken away. */
  strippedTree?: string;
  /** The facts that the recorded build's script found in the browser. */
  facts: Record<number, object>;
  /** The element that was clicked next, which led to the following screen. */
  clicked?: number;
  /** The field that took the text which was typed after that click. */
  tookText?: number;
  /** A name that an agent typed on this screen. */
  typed?: TypedName;
}

/** Its label is in `<walk>.json.meant`, which gives each screen's number the ids of the controls that would be right. */
interface TypedName {
  verb: string;
  target: string;
  within?: string;
}

interface Walk {
  /** A hash of the page script that found the screens' `facts`. */
  script: string;
  screens: RecordedScreen[];
}

/** An app in the folder that `record` reads: `<group>/<name>.json`. */
interface App {
  urls: string[];
  /** Clicks for each address. */
  steps?: number;
  /** Whether it has roles and ARIA that are worth stripping. */
  marked?: boolean;
  login?: { url: string; fill: Record<string, string>; submit: string };
}
