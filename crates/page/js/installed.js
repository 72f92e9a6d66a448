// Runs in a service worker. Its value is a promise that settles once the worker has installed, or failed to.

new Promise((done) => {
  /** @type {ServiceWorker} */
  const worker = Reflect.get(self, "serviceWorker");
  const check = () => worker.state === "parsed" || worker.state === "installing" || done(null);
  worker.addEventListener("statechange", check);
  check();
});
