// The messages between a page's main world and our isolated world, and the parameters that both bundles get.

/** An event type that the page cannot guess. */
declare const CHANNEL: string;
/** Regular expressions for each `host:port` that the session may reach, or null for all. Rust compiles them. */
declare const ALLOWED_HOSTS: string[] | null;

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
  /** The delay of each timer that runs once. */
  timers: number[];
  /** The period of each timer that repeats. */
  loops: number[];
}

/** The queries that the main world answers, by topic. */
interface MainWorldAnswers {
  /** Starts a new action. */
  begin: void;
  origin: TaskOrigin;
  work: PendingWork;
  /** A canvas's texts, in the canvas's own pixels. */
  drawing: Canvas;
}

/** What the main world reports unasked: a change of listeners, a new shadow root, or a use of ElementInternals. */
type MainWorldNotice = "listeners" | "shadow" | "internals";
