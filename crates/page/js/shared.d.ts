// The messages between a page's main world and our isolated world, and the parameters that both bundles get.

/** An event type that the page cannot guess. */
declare const CHANNEL: string;
/** Regular expressions for each `host:port` that the session may reach, or null for all. Rust compiles them. */
declare const ALLOWED_HOSTS: string[] | null;
/** How many requests a tab's log keeps. */
declare const LOG_ENTRIES: number;
/** The DOM members that the isolated world's scripts use, and what the bundler has added to each name. */
declare const DOM_MEMBERS: string[];
declare const MEMBER_SUFFIX: string;

/** Why the code that is running now runs. */
interface TaskOrigin {
  /** It descends from the latest action, or from the load if there has been none. */
  current: boolean;
  /** It descends from a timer that repeats, or from an open stream. */
  repeats: boolean;
  /** It repeats, but started too recently for its updates to have a history. */
  recent: boolean;
}

/** What the latest action started and has not finished. */
interface PendingWork {
  requests: string[];
  /** Every request that it has made, finished or not. */
  started: string[];
  /** The delays of the timers that run once. */
  timers: number[];
  /** The periods of the timers that repeat. */
  loops: number[];
  /** A socket or a worker that it opened or wrote to has not answered. */
  unanswered: boolean;
  /** A stream that it opened has not ended. */
  streaming: boolean;
  /** The page has used a socket, a worker or something else that can bring it content at any time. */
  has_sources: boolean;
}

/** The queries that the main world answers, by topic. */
interface MainWorldAnswers {
  /** Starts a new action. */
  begin: void;
  origin: TaskOrigin;
  work: PendingWork;
  /** Whether a script listens to the pointer's moves, has work that may wait for a frame, or is asking for frames. */
  reactions: { followsPointer: boolean; defersWork: boolean; isDrawing: boolean };
  /** A canvas's texts, in the canvas's own pixels. */
  drawing: Canvas;
  /** The selectors by which a node's press listeners pick among the elements in it. */
  delegates: string[];
  /** What the object behind a code editor says, given the editor's outermost element. */
  editor: { text: string; readonly: boolean };
  /** Selects all of that editor's text. False if its object cannot be reached. */
  selectText: boolean;
  /** Gives the editor that was last selected the data of a text node. */
  replaceText: boolean;
  /** From here on, and until `endUpload`, a file input answers `showOpenFilePicker`. */
  expectUpload: boolean;
  endUpload: boolean;
}

/** What the main world reports unasked: a change of listeners, a new shadow root, an edited style sheet, something that may change any element, or a request to print. */
type MainWorldNotice = "listeners" | "shadow" | "styles" | "internals" | "print";
