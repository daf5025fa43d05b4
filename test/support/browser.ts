import { afterAll, afterEach, describe, expect } from "bun:test";
import { chromium } from "playwright-core";
import { ADMIN_TOKEN } from "./gateway.ts";

const executablePath = Bun.which("chromium");
const isSkipped = !executablePath && process.env.CI !== "true";
if (isSkipped) console.warn("Skipping the console's browser tests: there is no `chromium` on PATH.");

/** `describe`, for tests that need a browser. Under CI=true a missing browser fails them. */
export const describeInBrowser = describe.skipIf(isSkipped);

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function launchBrowser() {
  if (!executablePath) throw new Error("there is no `chromium` on PATH");
  return chromium.launch({ executablePath, args: FLAGS });
}

/**
 * One browser for a `describeInBrowser` block. It returns `open(gateway, "activity", { colorScheme: "dark" })`, which
 * gives a signed-in Playwright page. A script error, an alert or a breach of the CSP fails the test.
 */
export function useBrowser() {
  let browser;
  const faults = [];
  afterEach(async () => {
    for (const context of browser?.contexts() ?? []) await context.close();
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async function open(gateway, name = "develop", { token = ADMIN_TOKEN, ...options } = {}) {
    browser ??= await launchBrowser();
    const page = await (await browser.newContext({ viewport: { width: 1366, height: 768 }, ...options })).newPage();
    page.setDefaultTimeout(15_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
    page.on("dialog", (dialog) => {
      if (dialog.type() === "alert") faults.push(`alert: ${dialog.message()}`);
      return dialog.accept();
    });
    await page.goto(`${gateway.adminUrl}/#token=${token}`);
    await page.evaluate((hash) => (location.hash = hash), `#/${name}`);
    return page;
  };
}
