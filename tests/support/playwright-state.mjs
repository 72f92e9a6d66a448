// Loads a storage state into Playwright, prints the text of a page, and saves the state that results:
// playwright-state.mjs <browser> <state in> <url> <state out>
import { argv, stdout } from "node:process";
import { chromium } from "playwright-core";

const [executablePath = "", storageState = "", url = "", path = ""] = argv.slice(2);
const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1", "--no-proxy-server"];
const browser = await chromium.launch({ executablePath, args });
try {
  const context = await browser.newContext({ storageState });
  const page = await context.newPage();
  await page.goto(url);
  await page.getByText(/./).first().waitFor();
  stdout.write(await page.innerText("body"));
  await context.storageState({ path, indexedDB: true });
} finally {
  await browser.close();
}
