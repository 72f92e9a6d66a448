// The functions that an exported test may call. A file gets only those that it uses, without `export`.
/* global expect, test, process, Buffer */

/** Stops the test before its first step if a variable is not set. */
export function requireVariables(...names) {
  const missing = names.filter((name) => process.env[name] === undefined);
  if (missing.length)
    throw new Error(`Set these environment variables, then run the test again: ${missing.join(", ")}`);
}

/** Returns a function that waits until no request has run for half a second. */
export function watchRequests(context) {
  // Some never end, as a long poll or a shared worker's script, so each is waited for only until its time is up.
  const running = new Map();
  let last = 0;
  const patience = (request) => (/^(document|xhr|fetch)$/.test(request.resourceType()) ? 10_000 : 1000);
  const end = (request) => running.delete(request) && (last = Date.now());
  context.on("request", (request) => running.set(request, Date.now() + patience(request)));
  // An answer that the page does not read never finishes.
  context.on("response", (answer) => running.has(answer.request()) && running.set(answer.request(), Date.now() + 1000));
  context.on("requestfinished", end).on("requestfailed", end);
  return async () => {
    const start = Date.now();
    while (Date.now() < Math.min(start + 10_000, Math.max(start + 500, last + 500, ...running.values())))
      await new Promise((resolve) => setTimeout(resolve, 50));
  };
}

/** Returns the queue of answers for the dialogs to come. An alert is accepted, and any other question fails the test. */
export function answerDialogs(context) {
  const answers = [];
  context.on("dialog", async (dialog) => {
    const answer = answers[0]?.type === dialog.type() ? answers.shift() : undefined;
    const accepts = answer?.accept ?? /^(alert|beforeunload)$/.test(dialog.type());
    if (!answer && !accepts) expect.soft(dialog.message(), "a dialog came that was not recorded").toBeUndefined();
    await (accepts ? dialog.accept(answer?.text ?? dialog.defaultValue()) : dialog.dismiss()).catch(() => {});
  });
  return answers;
}

/** Waits for the first tab that is not among the known ones. */
export async function newTab(context, known) {
  const find = () => context.pages().find((page) => !known.includes(page));
  await expect.poll(() => Boolean(find()), "a new tab should have opened").toBe(true);
  return find();
}

/** A matcher: the page with its frames, or an element, shows these whole words, in any case. A field's value counts. */
export async function toShow(subject, wanted, { lines } = {}) {
  const fold = (text) =>
    text
      .normalize("NFKD")
      .replace(/\p{M}|\p{Cf}/gu, "")
      .toLowerCase();
  const word = /(?:[^\P{L}\u0e00-\u0eff\u1780-\u17ff\u2e80-\u{10ffff}]|\p{N}(?:[.,](?=\p{N}))?)+|\S/gu;
  const words = (text) => ` ${(fold(text).match(word) ?? []).join(" ")} `;
  const has = (text) => [wanted].flat().every((each) => words(text).includes(words(each)));
  const isShown = async (frame) => !frame.parentFrame() || (await (await frame.frameElement()).isVisible());
  const inFrame = async (frame) =>
    (await isShown(frame)) ? frame.locator(":root").evaluateAll(shownText, !lines) : "";
  const read = async () =>
    subject.frames
      ? (await Promise.all(subject.frames().map(inFrame))).join("\n")
      : subject.evaluate(shownText, !lines, { timeout: 1000 });
  for (const until = Date.now() + this.timeout; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    // A page that cannot be read proves neither that a text is there nor that it is gone.
    const text = await read().catch(() => null);
    const pass =
      text === null ? this.isNot : lines === undefined ? has(text) : text.split("\n").filter(has).length === lines;
    if (pass !== this.isNot || Date.now() > until) {
      const what = `${this.isNot ? "not " : ""}to show ${JSON.stringify(wanted)}${lines === undefined ? "" : ` on ${lines} lines`}`;
      const found = text === null ? "It could not be read." : `It shows: ${text.replace(/\s+/g, " ").slice(0, 1000)}`;
      return { pass, message: () => `Expected ${subject.frames ? "the page" : subject} ${what}. ${found}` };
    }
  }
}

/** Runs in the page. A row, a list item or an article is one line. */
export function shownText(roots, withFields) {
  const labels = [];
  const textOf = (node, isInRecord) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, " ");
    if (node.nodeType !== Node.ELEMENT_NODE) return "";
    const { display, visibility, opacity } = getComputedStyle(node);
    const isField = node.matches("input,textarea,select");
    if (display !== "contents" && !node.checkVisibility()) return "";
    if (visibility !== "visible" || (opacity === "0" && !isField)) return "";
    if (isField) {
      const isTyped = !node.matches("select,[type=button],[type=submit],[type=reset]");
      if (/^(password|checkbox|radio)$/.test(node.type) || (isTyped && !withFields && !isInRecord)) return "";
      return ` ${node.selectedOptions ? [...node.selectedOptions].map((it) => it.label).join(" ") : node.value} `;
    }
    const isRecord = node.matches("tr,li,article,[role=row],[role=listitem]") && !node.querySelector("tr,li,article");
    const slotted = node.assignedNodes?.() ?? [];
    const all = slotted.length ? slotted : [...(node.shadowRoot ?? node).childNodes];
    const children = node.matches("details:not([open])") ? all.filter((it) => it.localName === "summary") : all;
    const own = children.map((child) => textOf(child, isInRecord || isRecord)).join("");
    // A control's label is its name to browse, also where it draws another text.
    if (withFields && own.trim() && node.matches("a,button,[role=button],[role=link]"))
      labels.push(node.ariaLabel ?? "");
    const name = own.trim() ? "" : (node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? "");
    const value = ["aria-valuenow", "aria-valuetext"].map((it) => node.getAttribute(it) ?? "").join(" ");
    const isFlowing = /^(inline|contents)$/.test(display) && !node.matches("br,a,img");
    const gap = isFlowing ? "" : isInRecord || display.startsWith("inline") ? " " : "\n";
    return gap + own + (`${name}${value}`.trim() && ` ${name} ${value} `) + gap;
  };
  return [...[roots].flat().map((root) => textOf(root, false)), ...labels].join("\n");
}

/** Clicks a toggle unless it is as wanted. One that declares no state is clicked if it was when this was recorded. */
export async function setState(locator, { checked, expanded, wasSo, position }) {
  const state = await locator.evaluate((element, isToggle) => {
    const names = isToggle ? ["aria-checked", "aria-pressed"] : ["aria-expanded"];
    const declared = names.map((name) => element.getAttribute(name)).find(Boolean);
    if (!isToggle) return declared ? declared === "true" : element.closest("summary")?.parentElement.open;
    const box = [element, element.control, element.querySelector("input")].find((it) =>
      /^(checkbox|radio)$/.test(it?.type),
    );
    return box ? box.checked : declared ? declared === "true" : undefined;
  }, expanded === undefined);
  if (state === undefined && wasSo)
    throw new Error(
      `${locator} needed no click when this was recorded, and does not declare its state; write this step by hand`,
    );
  if (state !== (checked ?? expanded)) await locator.click({ position });
}

/** Drags in several moves, as pages that follow the pointer need. `share` is how far across and down `to` it ends. */
export async function drag(from, { to, share = { x: 0.5, y: 0.5 }, by, position }) {
  const { mouse } = from.page();
  const target = await to?.elementHandle();
  await from.hover({ position });
  const box = await from.boundingBox();
  const [x, y] = [box.x + (position?.x ?? box.width / 2), box.y + (position?.y ?? box.height / 2)];
  const end = async () => {
    const area = await target?.boundingBox();
    return area ? [area.x + area.width * share.x, area.y + area.height * share.y] : [x + by.x, y + by.y];
  };
  const toward = (start, goal) => start + Math.max(-12, Math.min(12, goal - start));
  const [farX, farY] = await end();
  await mouse.down();
  await mouse.move(toward(x, farX), toward(y, farY), { steps: 2 });
  await target?.scrollIntoViewIfNeeded();
  const goal = await end();
  // An item of a sortable list would change places with each one that a native drag passes.
  await mouse.move(...goal, {
    steps: (await from.evaluateAll((all) => all.some((it) => it.closest("[draggable=true]")))) ? 1 : 8,
  });
  await mouse.move(...goal);
  await from.page().waitForTimeout(100);
  await mouse.up();
}

/** Clicks what opens a file chooser, and answers that. */
export async function chooseFiles(locator, files) {
  const [chooser] = await Promise.all([locator.page().waitForEvent("filechooser"), locator.click()]);
  await chooser.setFiles(files);
}

/** Runs a function on the focused element, in whichever frame that is. */
export async function onFocused(page, run, argument) {
  for (let frame = page.mainFrame(); ;) {
    const focused = await frame.evaluateHandle(() => {
      let element = document.activeElement;
      while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
      return element;
    });
    frame = await focused.contentFrame();
    if (!frame) return focused.evaluate(run, argument);
  }
}

/** Leaves the focused field. */
export async function blur(page) {
  await onFocused(page, (element) => element.blur());
}

/** Pastes into the focused editor, which would indent or ignore typed text. */
export async function paste(page, text) {
  const send = (element, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    element.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }),
    );
  };
  await onFocused(page, send, text);
}

/** Presses Enter to end a token or a date, and keeps the key from sending the form around it. */
export async function enterWithoutSubmit(page) {
  await onFocused(page, () => {
    const hold = (event) => [event.preventDefault(), event.stopImmediatePropagation()];
    addEventListener("submit", hold, true);
    addEventListener("keyup", () => removeEventListener("submit", hold, true), { capture: true, once: true });
  });
  await page.keyboard.press("Enter");
}

/** Does what starts a download, and waits for the whole file. */
export async function expectDownload(page, start, path) {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  await download.saveAs(path ?? test.info().outputPath(download.suggestedFilename()));
}

/** The address that a link, a picture or an embedded file leads to. */
export function addressOf(locator) {
  return locator.evaluate((element) => {
    const own = element.href ?? (element.currentSrc || element.src || element.data);
    return own || (element.closest("a[href]") ?? element.querySelector("a[href]")).href;
  });
}

/** Saves what an address gives, with the page's cookies. */
export async function saveAddress(page, address, path = test.info().outputPath("download")) {
  const readInPage = async (url) => [...new Uint8Array(await (await fetch(url)).arrayBuffer())];
  const response = /^(blob|data):/.test(address) ? null : await page.request.get(new URL(address, page.url()).href);
  if (response) await expect(response).toBeOK();
  const bytes = response ? await response.body() : Buffer.from(await page.evaluate(readInPage, address));
  await (await import("node:fs/promises")).writeFile(path, bytes);
}

/** Answers, delays or aborts the requests whose address holds the pattern, in which `*` is any text. */
export async function mock(context, { pattern, method, delay, abort, ...answer }) {
  const source = pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*");
  await context.route(new RegExp(pattern.includes("*") ? `${source}(\\?.*)?$` : source), async (route) => {
    if (method && route.request().method() !== method) return route.fallback();
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (abort) return route.abort();
    const start = answer.body?.trim()[0];
    const contentType = start && { "{": "application/json", "[": "application/json", "<": "text/html" }[start];
    return Object.keys(answer).length ? route.fulfill({ contentType, ...answer }) : route.continue();
  });
}
