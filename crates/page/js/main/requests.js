// Propagates causes across requests and streams, and tracks the requests in flight.

/** A message to a socket or a worker may never get a reply, so the wait for one is short. */
const REPLY_MS = 500;
const ALLOWED_PATTERNS = (ALLOWED_HOSTS ?? []).map((source) => new RegExp(source));

/** @param {string} url */
function absolute(url) {
  try {
    return new URL(url, document.baseURI).href.split("#")[0].slice(0, 2000);
  } catch {
    return "a request";
  }
}

/**
 * @param {Promise<unknown>} promise
 * @param {Cause} own
 * @param {string} request
 * @param {(value: any) => void} [arrived]
 * @returns {Promise<unknown>} A new promise, so that a rejection which the page ignores is still reported.
 */
function trackPromise(promise, own, request, arrived) {
  track(promise, { cause: own, request });
  const finish = () => {
    pending.delete(promise);
    setTaskCause(own);
  };
  return promise.then(
    (value) => {
      finish();
      arrived?.(value);
      return value;
    },
    (error) => {
      finish();
      throw error;
    },
  );
}

/** @type {WeakMap<object, {own: Cause, request: string}>} Responses, and the streams and readers of their bodies. */
const bodies = new WeakMap();

wrap(window, "fetch", (original, self, args) => {
  const own = cause();
  const promise = apply(original, self, args);
  const [resource] = args;
  const request = resource instanceof Request ? resource.url : resource instanceof URL ? resource.href : resource;
  const name = typeof request === "string" ? absolute(request) : "a request";
  return trackPromise(promise, own, name, (response) => bodies.set(response, { own, request: name }));
});

for (const method of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
  wrap(Response.prototype, method, (original, self, args) => {
    const body = bodies.get(self);
    const promise = apply(original, self, args);
    return body ? trackPromise(promise, body.own, body.request) : promise;
  });
}

// A streamed body may never end, so it counts as pending only while chunks keep arriving.
after(ReadableStream.prototype, "getReader", (_, __, reader) => bodies.set(reader, { own: cause(), request: "" }));
wrap(window.ReadableStreamDefaultReader?.prototype, "read", (original, self, args) => {
  const body = bodies.get(self);
  const promise = apply(original, self, args);
  if (!body) return promise;
  const followed = trackPromise(promise, { ...body.own, repeats: true }, "");
  track(promise, { cause: body.own, request: "a stream", until: now() + REPLY_MS });
  return followed;
});

/** @type {WeakMap<XMLHttpRequest, {own: Cause, request: string}>} */
const exchanges = new WeakMap();
afterNew("XMLHttpRequest", (xhr) => {
  const resume = (/** @type {Event} */ event) => {
    const exchange = exchanges.get(xhr);
    if (exchange && xhr.readyState > XMLHttpRequest.OPENED) setEventCause(event, exchange.own);
    if (xhr.readyState === XMLHttpRequest.DONE) pending.delete(xhr);
  };
  for (const type of ["readystatechange", "load", "error", "abort", "timeout", "loadend"]) on(xhr, type, resume);
});
after(XMLHttpRequest.prototype, "open", (xhr, [, url]) => {
  pending.delete(xhr);
  exchanges.set(xhr, { own: cause(), request: absolute(String(url)) });
});
after(XMLHttpRequest.prototype, "send", (xhr) => {
  const exchange = exchanges.get(xhr);
  if (exchange && xhr.readyState !== XMLHttpRequest.DONE) {
    exchange.own = cause();
    track(xhr, { cause: exchange.own, request: exchange.request });
  }
});

/** @type {WeakMap<EventTarget, {opened: Cause, asked: Cause | null}>} */
const streams = new WeakMap();

/** @param {EventTarget} stream */
function watchStream(stream) {
  const state = { opened: { ...cause(), repeats: true, timers: [] }, asked: /** @type {Cause | null} */ (null) };
  streams.set(stream, state);
  on(stream, "message", (event) => {
    // A message that arrives soon after the page sent one is treated as its reply.
    const asked = state.asked && now() - state.asked.since < REPLY_MS ? state.asked : null;
    pending.delete(stream);
    setEventCause(event, asked ?? state.opened);
  });
}

/** @param {EventTarget} stream */
function awaitReply(stream) {
  const state = streams.get(stream);
  if (!state || cause().repeats) return;
  state.asked = { ...cause(), since: now() };
  track(stream, { cause: state.asked, request: "a reply", until: now() + REPLY_MS });
}

/**
 * Enforces the allowed hosts on connections that the Fetch domain does not intercept.
 * @param {any[]} args
 */
function checkAllowedHost(args) {
  if (!ALLOWED_HOSTS) return;
  const url = new URL(args[0], document.baseURI);
  args[0] = url.href;
  const port = url.port || (url.protocol === "https:" || url.protocol === "wss:" ? 443 : 80);
  const allowed = ALLOWED_PATTERNS.some((pattern) => pattern.test(`${url.hostname}:${port}`));
  if (!allowed) throw new DOMException(`${url.hostname} is not an allowed host`, "SecurityError");
}

// Service and shared workers belong to no single tab, so their requests would bypass interception.
if (ALLOWED_HOSTS) {
  const refusal = () => new DOMException("a session with allowed hosts has no service workers", "SecurityError");
  wrap(window.ServiceWorkerContainer?.prototype, "register", () => Promise.reject(refusal()));
  Reflect.deleteProperty(window, "SharedWorker");
}

afterNew("WebSocket", watchStream, checkAllowedHost);
afterNew("WebSocketStream", () => {}, checkAllowedHost);
afterNew("WebTransport", () => {}, checkAllowedHost);
afterNew("EventSource", watchStream);
afterNew("Worker", watchStream);
after(WebSocket.prototype, "send", awaitReply);
after(Worker.prototype, "postMessage", awaitReply);
