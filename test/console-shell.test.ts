import { cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "bun:test";
import { describeInBrowser, useBrowser } from "./support/browser.ts";
import { ADMIN_TOKEN, CLI, configFor, startGateway, until } from "./support/gateway.ts";
import { refusal, useGateway } from "./support/suite.ts";

const { gateway, mock } = useGateway();

test.each([
  ["/", 200, "text/html"],
  ["/console.js", 200, "text/javascript"],
  ["/console.css", 200, "text/css"],
  ["/icon.svg", 200, "image/svg+xml"],
  ["/admin/config", 401, "application/json"],
  ["/main.tsx", 401, "application/json"],
])("%s without the token is %d, under a strict policy", async (path, status, type) => {
  const response = await fetch(gateway.adminUrl + path);
  expect(response.status).toBe(status);
  expect(response.headers.get("content-type")).toStartWith(type);
  expect(response.headers.get("x-content-type-options")).toBe("nosniff");
  expect(response.headers.get("content-security-policy")).toMatch(/^default-src 'none'.*frame-ancestors 'none'$/);
  expect(response.headers.get("content-security-policy")).not.toContain("unsafe");
  expect(await response.text()).not.toContain(ADMIN_TOKEN);
});

test.each([
  { origin: "https://elsewhere.example" },
  { origin: "null" },
  { "sec-fetch-site": "cross-site" },
  { "sec-fetch-site": "same-site" },
])("a request with %j is refused, even with the token", async (headers) => {
  expect((await refusal(gateway.admin("/admin/config", { headers }), 403)).code).toBe("cross_origin");
});

test("the console's own requests, and a link to it from another site, are answered", async () => {
  expect((await gateway.admin("/admin/config", { headers: { origin: gateway.adminUrl } })).status).toBe(200);
  const headers = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
  expect((await fetch(gateway.adminUrl, { headers })).status).toBe(200);
});

test("start-up names the console but not the token, and `sluice console` prints the link", async () => {
  expect((await until(() => gateway.logs().find((line) => line.console_url))).console_url).toBe(gateway.adminUrl);
  expect(gateway.output()).not.toContain(ADMIN_TOKEN);
  const printed =
    await Bun.$`${process.execPath} ${CLI} console --admin-url ${gateway.adminUrl} --token ${ADMIN_TOKEN}`.text();
  expect(printed).toBe(`${gateway.adminUrl}/#token=${ADMIN_TOKEN}\n`);
});

describeInBrowser("signing in", () => {
  const open = useBrowser();

  test("a link signs in and leaves no token in the address; the form does after signing out", async () => {
    const page = await open(gateway);
    expect(page.url()).not.toContain(ADMIN_TOKEN);
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Admin token").fill("wrong");
    await page.keyboard.press("Enter");
    expect(await page.getByRole("alert").textContent()).toContain("not valid");
    await page.getByLabel("Admin token").fill(ADMIN_TOKEN);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Develop" }).waitFor();
  });

  test("it works from a package installed in a project that uses React", async () => {
    const project = mkdtempSync(join(tmpdir(), "sluice-installed-"));
    const [checkout, installed] = [join(import.meta.dir, ".."), join(project, "node_modules/sluice")];
    for (const part of ["src", "schemas", "workers", "package.json", "tsconfig.json"])
      cpSync(join(checkout, part), join(installed, part), { recursive: true });
    symlinkSync(join(checkout, "node_modules"), join(installed, "node_modules"));
    await Bun.write(
      join(project, "tsconfig.json"),
      '{"compilerOptions": {"jsx": "react-jsx", "jsxImportSource": "react"}}',
    );
    const other = await startGateway(configFor(mock), { entry: join(installed, "src/cli/main.ts") });
    try {
      await (await open(other)).getByRole("heading", { name: "Policies" }).waitFor();
    } finally {
      await other.stop();
      rmSync(project, { recursive: true });
    }
  });
});
