import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sluice } from "./support/cli.ts";
import { ADMIN_TOKEN, configFor, startGateway, until } from "./support/gateway.ts";
import { completion, PROVIDER_KEY, startMock } from "./support/mock.ts";

const mock = startMock();
const guarded = (name, fields = {}) =>
  configFor(mock, { action: { guardrails: { external: [mock.webhook({ name, ...fields })] } } });
let gateway;
beforeAll(async () => {
  gateway = await startGateway({ ...guarded("first"), proxy: { workers: 3 } });
  await until(async () => (await gateway.metric("sluice_workers")) === 3, "three workers");
});
beforeEach(() => mock.reset());
afterAll(async () => {
  await gateway.stop();
  mock.stop();
});

/** Who blocks a prompt in each worker. All three are held open at once, so each goes to a different one. */
async function enforcers() {
  const all = Promise.withResolvers();
  let arrived = 0;
  mock.on("/check", async () => {
    if (++arrived === 3) all.resolve();
    await all.promise;
    return { allowed: false };
  });
  return Promise.all([1, 2, 3].map(async () => (await (await gateway.chat("hi")).json()).error.code));
}

async function hangUp(text, message) {
  const count = () => gateway.logs().filter(({ msg }) => msg.startsWith(message)).length;
  const before = count();
  writeFileSync(gateway.file, text);
  gateway.child.kill("SIGHUP");
  await until(() => count() > before, message);
}

test("PUT swaps the config in every worker and saves it", async () => {
  expect(await gateway.deploy(guarded("second"))).toEqual({ version: 2, moved: [], warnings: [] });
  expect(await enforcers()).toEqual(["second", "second", "second"]);
  expect(readFileSync(gateway.file, "utf8")).toBe(gateway.toYaml(guarded("second")));
});

test("SIGHUP swaps the config in every worker", async () => {
  await hangUp(gateway.toYaml(guarded("third")), "config deployed");
  expect(await enforcers()).toEqual(["third", "third", "third"]);
});

test("an invalid config leaves the old one enforcing", async () => {
  await gateway.deploy(guarded("old"));
  const body = gateway.toYaml(guarded("new", { timeout_ms: 0 }));
  const response = await gateway.admin("/admin/config", { method: "PUT", body });
  expect(response.status).toBe(400);
  expect((await response.json()).problems).toMatchObject([{ key: expect.stringContaining("timeout_ms") }]);
  expect(readFileSync(gateway.file, "utf8")).toContain("name: old");
  await hangUp(body, "config refused");
  expect(await enforcers()).toEqual(["old", "old", "old"]);
  expect(gateway.output()).not.toContain(PROVIDER_KEY);
});

test("GET needs the token and hides credentials, which a PUT of its text keeps", async () => {
  await gateway.deploy(guarded("shown"));
  expect((await fetch(`${gateway.adminUrl}/admin/config`)).status).toBe(401);
  const text = await (await gateway.admin("/admin/config")).text();
  expect(text).not.toContain(PROVIDER_KEY);
  const body = `# edited\n${text.replace("name: shown", "name: edited")}`;
  expect((await gateway.admin("/admin/config", { method: "PUT", body })).status).toBe(200);
  expect(readFileSync(gateway.file, "utf8")).toBe(`# edited\n${gateway.toYaml(guarded("edited"))}`);
  await gateway.chat("hi");
  expect(mock.modelCalls()[0].headers.authorization).toBe(`Bearer ${PROVIDER_KEY}`);
});

test("config push deploys a file, or names its errors", async () => {
  const file = join(gateway.dir, "next.yaml");
  const push = (config) => {
    writeFileSync(file, gateway.toYaml(config));
    return sluice(["config", "push", file, "--admin-url", gateway.adminUrl, "--token", ADMIN_TOKEN]);
  };
  expect(await push(guarded("pushed"))).toMatchObject({ code: 0, stdout: expect.stringContaining("deployed version") });
  const refused = await push(guarded("bad", { mode: "never" }));
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/next\.yaml:\d+: .*mode/) });
  expect(await enforcers()).toEqual(["pushed", "pushed", "pushed"]);
});

test("a request keeps the config it began with", async () => {
  await gateway.deploy(guarded("before", { mode: "post_call" }));
  const release = Promise.withResolvers();
  mock.onChat(() => release.promise);
  const pending = gateway.chat("hi");
  await until(() => mock.modelCalls().length > 0);
  await gateway.deploy(configFor(mock));
  release.resolve(completion("ZEBRA"));
  expect((await (await pending).json()).error.code).toBe("before");
});
