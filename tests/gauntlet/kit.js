// Served to every case as `_/kit.js`. The test reads the reports, and calls `cue` over a connection of its own.

Object.assign(window, {
  OTHER_SITE: new URL(".", location.href).href.replace("127.0.0.1", "localhost"),
  $: (id) => document.getElementById(id),
  slowFetch: (ms) => fetch(`_/delay?${ms}`),
  report(event) {
    navigator.sendBeacon("_/report", JSON.stringify([performance.timeOrigin + performance.now(), event]));
  },
  onCue(change) {
    window.cue = change;
  },
});
