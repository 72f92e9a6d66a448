// Fetches a file in a hidden tab that stands on the file's origin, and hands it over in parts.

/** @returns {{ body?: ReadableStreamDefaultReader<Uint8Array> }} What lasts from one call to the next. */
function transfer() {
  return /** @type {any} */ (globalThis);
}

/**
 * @param {string} address
 * @returns {Promise<{ status: number, headers: Record<string, string> }>} The status of a redirect is 0.
 */
async function request(address) {
  // A server may choose what to send by this, and the user means what a visit would get.
  const headers = { Accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8" };
  const response = await fetch(address, {
    headers,
    redirect: "manual",
    cache: "no-store",
    referrerPolicy: "no-referrer",
  });
  transfer().body = response.body?.getReader();
  return { status: response.status, headers: Object.fromEntries(response.headers) };
}

/** @returns {Promise<{ base64?: string }>} Nothing at the end. It throws if the body breaks off. */
async function nextPart() {
  const part = await transfer().body?.read();
  return { base64: /** @type {any} */ (part?.value)?.toBase64() };
}
