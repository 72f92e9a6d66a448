// Uses the built-ins that browse wraps, and writes down all that a page can see of them, one line each, in `seen`.
// It takes what it needs before the page's own script runs, and is started by `probe()` after that.
(() => {
  const { Promise: NativePromise, Request: NativeRequest, URL: NativeURL, String: text } = window;
  const { getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
  let lines = "";
  const say = (line) => void (lines += `${line}\n`);
  const pause = () => new NativePromise((done) => setTimeout(done, 20));
  const until = async (holds) => {
    while (!holds()) await pause();
  };
  addEventListener("error", (event) => say(`error ${event.message}`));
  addEventListener("unhandledrejection", (event) => say(`unhandled ${event.reason.name}`));
  addEventListener("rejectionhandled", (event) => say(`handled late ${event.reason.name}`));

  function describe(label, owner) {
    for (const key of ownKeys(owner)) {
      const { value, get, set, enumerable, configurable, writable } = getOwnPropertyDescriptor(owner, key);
      let line = `${label}.${text(key)} ${enumerable} ${configurable} ${writable}`;
      for (const each of [value, get, set]) {
        if (typeof each !== "function") continue;
        line += ` ${text(each).slice(0, 60)} ${each.name} ${each.length} ${ownKeys(each).length}`;
        line += ` ${each.prototype?.constructor === each}`;
      }
      say(line.replace(/\s+/g, " "));
    }
  }

  function shapes() {
    describe("window", window);
    const classes = `Function Object Promise EventTarget Element HTMLElement Response ReadableStream MessagePort Worker
      ReadableStreamDefaultReader XMLHttpRequest WebSocket HTMLCanvasElement CanvasRenderingContext2D Path2D`;
    for (const name of classes.split(/\s+/)) describe(name, window[name].prototype ?? {});
    const frame = document.body.appendChild(document.createElement("iframe"));
    say(frame.contentWindow.Function.prototype.toString.call(XMLHttpRequest.prototype.send));
    frame.remove();
  }

  function misuse() {
    const ctx = document.createElement("canvas").getContext("2d");
    const counted = (value) => ({ toString: () => (say("converted"), value) });
    class Mine extends XMLHttpRequest {}
    for (const attempt of [
      () => ctx.fillText(counted("Hi"), 5, 20),
      () => ctx.fillText(Symbol(), 0, 0),
      () => ctx.fillText(),
      () => ctx.fill("no such rule"),
      () => clearTimeout(setTimeout(() => {}, counted("5"))),
      () => new Mine().open("GET", counted("/echo")),
      () => new Mine() instanceof Mine,
      () => XMLHttpRequest(),
      () => new WebSocket(),
      () => Function.prototype.toString.call({}),
      () => EventTarget.prototype.addEventListener.call({}, "click", () => {}),
    ]) {
      try {
        say(`gave ${attempt()}`);
      } catch (error) {
        say(`threw ${error.name}: ${error.message}`);
      }
    }
  }

  /** Tells at which turn of the microtask queue each promise settles. */
  async function race(promises) {
    for (const name of ownKeys(promises)) promises[name].then(() => say(`${name} kept`), () => say(`${name} broken`));
    for (let turn = 0; turn < 4; turn++) say(`turn ${await turn}`);
    await pause();
  }

  async function order() {
    let source;
    const reader = new ReadableStream({ start: (given) => void (source = given) }).getReader();
    const reading = race({ read: reader.read(), closed: reader.closed });
    source.enqueue("chunk");
    source.close();
    await reading;

    const aborter = new AbortController();
    const fetching = race({ aborted: fetch("/echo", { signal: aborter.signal }), invalid: fetch("http://") });
    aborter.abort();
    await fetching;

    for (const resource of ["/echo", new NativeURL("/echo", location.href), new NativeRequest("/echo")]) {
      const promise = fetch(resource);
      const response = await promise;
      say(`${await response.text()} ${getPrototypeOf(promise) === getPrototypeOf((async () => {})())} ${ownKeys(promise).length}`);
      await race({ again: response.text() });
    }

    const ignored = fetch("http://");
    await until(() => lines.includes("unhandled TypeError"));
    ignored.catch(() => {});
    await until(() => lines.includes("handled late"));
  }

  async function events() {
    const xhr = new XMLHttpRequest();
    for (const type of ["readystatechange", "load", "loadend"]) xhr.addEventListener(type, () => say(`${type} ${xhr.readyState}`));
    xhr.open("GET", "/echo");
    xhr.send();
    await until(() => lines.includes("loadend 4"));
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }) => say(`message ${data}`);
    port2.postMessage(1);
    await until(() => lines.includes("message 1"));
    setTimeout(function (given) {
      say(`timer ${given} ${this === window} ${window.zone}`);
      throw new RangeError("the page's own");
    }, 0, "argument");
    await until(() => lines.includes("RangeError: the page's own"));
  }

  window.probe = async () => {
    try {
      for (const step of [shapes, misuse, order, events]) await step();
    } catch (error) {
      say(`the probe failed: ${error}`);
    }
    window.seen = lines;
  };
})();
