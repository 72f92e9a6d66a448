// Runs first in each worker of a confined session. The file must stay a single function declaration.

/**
 * Enforces the allowed hosts on the connections that the Fetch domain does not intercept.
 * @param {string[]} allowedHosts patterns for `host:port`
 */
function confineWorker(allowedHosts) {
  // The worker's own code may replace any of these later.
  const { URL: NativeURL, DOMException: NativeException } = globalThis;
  const { apply, construct } = Reflect;
  const { exec } = RegExp.prototype;
  const getter = (/** @type {string} */ name) =>
    /** @type {Function} */ (Object.getOwnPropertyDescriptor(URL.prototype, name)?.get);
  const [href, hostname, port, protocol] = ["href", "hostname", "port", "protocol"].map(getter);
  const patterns = allowedHosts.map((source) => new RegExp(source));

  /** @param {unknown} address */
  function allowed(address) {
    // Reading `location` before the worker has its own script crashes the tab.
    const url = new NativeURL(`${address}`, location.href);
    const [name, scheme] = [apply(hostname, url, []), apply(protocol, url, [])];
    const place = `${name}:${apply(port, url, []) || (scheme === "https:" || scheme === "wss:" ? 443 : 80)}`;
    for (let index = 0; index < patterns.length; index++)
      if (apply(exec, patterns[index], [place])) return apply(href, url, []);
    throw new NativeException(`${name} is not an allowed host`, "SecurityError");
  }

  for (const name of ["WebSocket", "WebSocketStream", "WebTransport"]) {
    const native = Reflect.get(globalThis, name);
    if (!native) continue;
    /** @type {ProxyHandler<any>} */
    const handler = Object.create(null);
    handler.construct = (target, args, subclass) => {
      args[0] = allowed(args[0]);
      return construct(target, args, subclass);
    };
    native.prototype.constructor = new Proxy(native, handler);
    Reflect.set(globalThis, name, native.prototype.constructor);
  }
}
