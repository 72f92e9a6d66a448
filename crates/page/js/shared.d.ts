// What the two worlds of a page say to each other. Both groups of scripts are wrapped in a function of CHANNEL.

/** An event type that the page cannot guess. */
declare const CHANNEL: string;
/** The hosts that the session may reach, or null for all. */
declare const ALLOWED_HOSTS: string[] | null;

/** Why the code that is running now runs. */
interface Origin {
  /** It descends from the latest action, or from the load if there has been none. */
  current: boolean;
  /** It descends from a timer that repeats, or from an open stream. */
  repeats: boolean;
  /** It repeats, and began so lately that it cannot have shown its habits yet. */
  young: boolean;
}

/** What the latest action started and has not finished. */
interface Work {
  requests: string[];
  /** Every request that it has made, finished or not. */
  started: string[];
  /** The delay of each timer that runs once. */
  timers: number[];
  /** The period of each timer that repeats. */
  loops: number[];
}

interface DrawnText {
  text: string;
  x: number;
  y: number;
  width: number;
  height: number;
  font: string;
  color: string;
}

interface Drawing {
  opaque: boolean;
  texts: DrawnText[];
}
