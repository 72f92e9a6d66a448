/** The methods that Rust calls with `Tab::run`. entry.js implements them. */
interface Methods {
  activity(afterFrame: boolean): Promise<Activity>;
  aim(node: Node, required: Requirements, drawn: DrawnText | null, scroll: number | null): Promise<HitTest>;
  armGuard(node: Node | null): void;
  awaitShortTimers(): Promise<void>;
  beginAction(): void;
  blankPointNear(widget: Node): Point | null;
  box(node: Node): Area;
  bringIntoView(node: Node, attempt: number, drawn: DrawnText | null): void;
  caretToEnd(element: Element): Promise<boolean>;
  checkUnchanged(): Unchanged | null;
  contentBox(element: Element): Area;
  disarmGuard(): InputReceipt;
  drawUids(uids: number[], ...nodes: Node[]): void;
  endAction(): void;
  field(node: Node, purpose: Purpose): Field;
  finishScroll(vertical: boolean, by: number): Promise<ScrollPosition>;
  hoverState(point: Point): HoverState;
  isInListOf(widget: Node, node: Node): boolean;
  isInVirtualList(node: Node): boolean;
  isOpen(select: Element): Promise<boolean>;
  nextFrame(): Promise<void>;
  nodeAt(point: Point): Element | null;
  normalizeValue(input: HTMLInputElement, value: string): string;
  paste(editor: Element, text: string): void;
  pointInParentFrame(frame: Element, inner: Point, throughCover: boolean): HitTest;
  prepareScroll(node: Node | null, vertical: boolean): Promise<ScrollStart>;
  presence(node: Node): Presence;
  queryAll(selector: string, within: Node | null): Element[] | null;
  scan(): Scan;
  scrollState(node: Node | null): string;
  selectAll(element: Element): Promise<void>;
  selectOption(select: HTMLSelectElement, index: number): void;
  setColor(input: HTMLInputElement, value: string): void;
  stacking(node: Node): [number, boolean];
  takeFocus(node: Node): Promise<boolean>;
}
