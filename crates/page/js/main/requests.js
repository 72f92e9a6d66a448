// Propagates causes across requests and streams, and tracks the requests in flight.

import { on } from "./bridge.js";
import { OwnSet, OwnWeakMap, builtIn, exec, globals, indexOf, isPrototypeFor, min, now, slice } from "./builtins.js";
import {
  cause,
  epoch,
  noteSources,
  openStreams,
  pending,
  setEventCause,
  setTaskCause,
  trackRequest,
  unanswered,
} from "./causes.js";
import { after, afterNew, onSettled, quietly, wrap } from "./wrappers.js";

/** @import { Cause } from "./causes.js" */
/** @import { Hook } from "./wrappers.js" */

/** A message to a socket or a worker may never get a reply, so the wait for one is short. */
export const REPLY_MS = 500;
/** How long the second and third part of a reply are waited for. Most replies have only one. */
const NEXT_PART_MS = 120;
const QUIET_MS = 400;
const { prototype: SOCKET } = WebSocket;
/** The start of an address is enough to find it in the tab's log. */
const ADDRESS_CHARS = 1000;
const { RegExp: NativeRegExp } = window;
const ALLOWED_PATTERNS = (ALLOWED_HOSTS ?? []).map((source) => new NativeRegExp(source));

export const {
  URL: NativeURL,
  Request: NativeRequest,
  DOMException: NativeDOMException,
  document: ownDocument,
} = window;
const { OPENED, DONE } = XMLHttpRequest;
const baseOf = builtIn(Node.prototype, "baseURI");
const hrefOf = builtIn(URL.prototype, "href");
const portOf = builtIn(URL.prototype, "port");
const protocolOf = builtIn(URL.prototype, "protocol");
const hostnameOf = builtIn(URL.prototype, "hostname");
const urlOf = builtIn(Request.prototype, "url");
const readyStateOf = builtIn(XMLHttpRequest.prototype, "readyState");

/** @param {unknown} resource */
function addressOf(resource) {
  let address = resource;
  if (isPrototypeFor(NativeRequest.prototype, resource)) address = urlOf(resource);
  if (isPrototypeFor(NativeURL.prototype, resource)) address = hrefOf(resource);
  const href = typeof address === "string" && quietly(() => hrefOf(new NativeURL(address, baseOf(ownDocument))));
  return href ? slice(href, 0, min(indexOf(`${href}#`, "#"), ADDRESS_CHARS)) : "a request";
}

/**
 * Makes `own` the cause of the page's reactions to a promise, and ends the work that is tracked under it.
 * @param {Promise<unknown>} promise
 * @param {Cause} own
 * @param {(value: any) => void} [arrived]
 */
function follow(promise, own, arrived) {
  onSettled(promise, (value) => {
    pending.delete(promise);
    openStreams.delete(promise);
    setTaskCause(own);
    if (value) arrived?.(value);
  });
}

/** @type {WeakMap<object, {own: Cause, request: string}>} */
const responses = new OwnWeakMap();

after(globals, "fetch", (_, args, promise) => {
  const own = cause();
  const request = addressOf(args[0]);
  follow(promise, own, (response) => responses.set(response, { own, request }));
  trackRequest(promise, own, request);
});

for (const method of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
  after(Response.prototype, method, (response, _, promise) => {
    const body = responses.get(response);
    if (!body) return;
    follow(promise, body.own);
    trackRequest(promise, body.own, body.request);
  });
}

// A streamed body may never end, so it counts as pending only while chunks keep arriving.
/** @type {WeakMap<object, Cause>} */
const readers = new OwnWeakMap();
after(ReadableStream.prototype, "getReader", (_, __, reader) => readers.set(reader, cause()));
after(window.ReadableStreamDefaultReader?.prototype, "read", (reader, _, promise) => {
  const own = readers.get(reader);
  if (!own) return;
  noteSources();
  if (own.epoch === epoch && !own.repeats) openStreams.add(promise);
  follow(promise, { ...own, repeats: true });
  trackRequest(promise, own, "a stream", now() + REPLY_MS);
});

/** @type {WeakMap<XMLHttpRequest, {own: Cause, request: string}>} */
const exchanges = new OwnWeakMap();
const XHR_EVENTS = new OwnSet(["readystatechange", "load", "error", "abort", "timeout", "loadend"]);
afterNew("XMLHttpRequest", (xhr) => {
  const resume = (/** @type {Event} */ event) => {
    const exchange = exchanges.get(xhr);
    if (exchange && readyStateOf(xhr) > OPENED) setEventCause(event, exchange.own);
    if (readyStateOf(xhr) === DONE) pending.delete(xhr);
  };
  XHR_EVENTS.forEach((type) => on(xhr, type, resume));
});
/** @type {Hook} */
const onOpen = (xhr, args) => {
  pending.delete(xhr);
  exchanges.set(xhr, { own: cause(), request: addressOf(args[1]) });
};
after(XMLHttpRequest.prototype, "open", onOpen, 1);
after(XMLHttpRequest.prototype, "send", (xhr) => {
  const exchange = exchanges.get(xhr);
  if (exchange && readyStateOf(xhr) !== DONE) {
    exchange.own = cause();
    trackRequest(xhr, exchange.own, exchange.request);
  }
});

/**
 * @typedef {object} Stream
 * @property {Cause} opened
 * @property {Cause | null} asked the page's last message; `since` is its time, or that of the last part of its reply
 * @property {number} parts how many messages the reply has had; -1 if the stream was writing before it was asked
 * @property {number} at the time of the last message
 */

/** @type {WeakMap<EventTarget, Stream>} */
const streams = new OwnWeakMap();

/** @param {EventTarget} stream */
function watchStream(stream) {
  /** @type {Stream} */
  const state = { opened: { ...cause(), repeats: true, timer: null }, asked: null, parts: -1, at: -Infinity };
  streams.set(stream, state);
  noteSources();
  if (!cause().repeats && cause().epoch === epoch) unanswered.add(stream);
  on(stream, "message", (event) => {
    // A message that arrives soon after the page sent one is treated as its reply.
    const asked = state.asked && now() - state.asked.since < REPLY_MS ? state.asked : null;
    state.at = now();
    pending.delete(stream);
    unanswered.delete(stream);
    setEventCause(event, asked ?? state.opened);
    // A reply on a socket that was quiet may come in many parts, as a chat's does.
    if (asked && state.parts >= 0 && isPrototypeFor(SOCKET, stream)) {
      asked.since = now();
      trackRequest(stream, asked, "a stream", now() + (++state.parts > 2 ? REPLY_MS : NEXT_PART_MS));
    }
  });
  on(stream, "error", () => forgetStream(stream));
  on(stream, "close", () => forgetStream(stream));
}

/** @param {EventTarget} stream */
function forgetStream(stream) {
  pending.delete(stream);
  unanswered.delete(stream);
  openStreams.delete(stream);
}

/** @param {EventTarget} source */
function watchEventSource(source) {
  watchStream(source);
  const own = cause();
  if (own.repeats || own.epoch !== epoch) return;
  openStreams.add(source);
  // After a load, an open source is only a feed.
  const awaitNext = () => own.epoch > 0 && trackRequest(source, own, "a stream", now() + REPLY_MS);
  on(source, "message", awaitNext);
  awaitNext();
}

/** @param {EventTarget} stream */
function awaitReply(stream) {
  const state = streams.get(stream);
  if (!state || cause().repeats) return;
  if (state.asked?.epoch !== cause().epoch) state.parts = cause().epoch > 0 && now() - state.at > QUIET_MS ? 0 : -1;
  state.asked = { ...cause(), since: now() };
  if (state.asked.epoch === epoch) unanswered.add(stream);
  trackRequest(stream, state.asked, "a reply", now() + REPLY_MS);
}

/**
 * Enforces the allowed hosts on connections that the Fetch domain does not intercept.
 * @param {any[]} args
 */
function checkAllowedHost(args) {
  if (!ALLOWED_HOSTS || !args.length) return;
  const address = `${args[0]}`;
  const url = quietly(() => new NativeURL(address, baseOf(ownDocument)));
  if (!url) throw new NativeDOMException(`The URL '${address}' is invalid.`, "SyntaxError");
  args[0] = hrefOf(url);
  const name = hostnameOf(url);
  const port = portOf(url) || (protocolOf(url) === "https:" || protocolOf(url) === "wss:" ? 443 : 80);
  for (let index = 0; index < ALLOWED_PATTERNS.length; index++)
    if (exec(ALLOWED_PATTERNS[index], `${name}:${port}`)) return;
  throw new NativeDOMException(`${name} is not an allowed host`, "SecurityError");
}

// Service and shared workers belong to no single tab, so their requests would bypass interception.
if (ALLOWED_HOSTS) {
  wrap(window.ServiceWorkerContainer?.prototype, "register", async () => {
    throw new NativeDOMException("a session with allowed hosts has no service workers", "SecurityError");
  });
  Reflect.deleteProperty(window, "SharedWorker");
  // A peer connection goes to any address that the other side names.
  Reflect.deleteProperty(window, "RTCPeerConnection");
  Reflect.deleteProperty(window, "webkitRTCPeerConnection");
}

function noteSource() {
  noteSources();
}

afterNew("WebSocket", watchStream, checkAllowedHost);
afterNew("WebSocketStream", noteSource, checkAllowedHost);
afterNew("WebTransport", noteSource, checkAllowedHost);
afterNew("EventSource", watchEventSource);
after(window.EventSource?.prototype, "close", forgetStream);
afterNew("Worker", watchStream);
afterNew("SharedWorker", noteSource);
afterNew("BroadcastChannel", noteSource);
after(WebSocket.prototype, "send", awaitReply);
after(Worker.prototype, "postMessage", awaitReply);
after(Worker.prototype, "terminate", (worker) => unanswered.delete(worker));
after(window.IDBFactory?.prototype, "open", noteSource);
for (const method of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"])
  after(window.WebAssembly, method, noteSource);
