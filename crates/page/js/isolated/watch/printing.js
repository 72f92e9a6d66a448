// Passes the page's requests to print on to the daemon.

import { onMainWorld } from "../record/bridge.js";

onMainWorld("print", () =>
  /** @type {any} */ (globalThis)[CHANNEL]?.(JSON.stringify({ prints_frame: window !== top })),
);
