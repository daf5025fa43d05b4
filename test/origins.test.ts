import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test";
import { configFor, startGateway } from "./support/gateway.ts";
import { startMock } from "./support/mock.ts";

const mock = startMock();
let gateway;
beforeAll(async () => {
  gateway = await startGateway(configFor(mock));
});
beforeEach(() => mock.reset());
afterAll(async () => {
  await gateway.stop();
  mock.stop();
});

async function originFor(host) {
  const response = await gateway.chat("hi", {}, { host });
  return response.ok ? mock.modelCalls().at(-1).headers.authorization.replace("Bearer ", "") : response.status;
}

test("hosts match without case or port; exact beats wildcard, and the longest suffix wins", async () => {
  const origin = (api_key) => ({ action: { type: "ai_proxy", providers: [mock.provider({ api_key })] } });
  await gateway.deploy({
    origins: { "AI.example.com": origin("exact"), "*.example.com": origin("wide"), "*.eu.example.com": origin("eu") },
  });
  const expected = {
    "ai.EXAMPLE.com:8080": "exact",
    "a.b.example.com": "wide",
    "a.eu.example.com": "eu",
    "example.com": 404,
    "notexample.com": 404,
    localhost: 404,
  };
  for (const [host, result] of Object.entries(expected)) expect([host, await originFor(host)]).toEqual([host, result]);
});

test("a lone origin also answers to localhost and addresses, but not to other names", async () => {
  await gateway.deploy(configFor(mock, { action: { providers: [mock.provider({ api_key: "lone" })] } }));
  for (const host of ["localhost:8080", "127.0.0.1", "[::1]:8080"]) expect(await originFor(host)).toBe("lone");
  expect(await originFor("other.example.com")).toBe(404);
});

test("the key decides the project and narrows the models; a wrong one is 401", async () => {
  const keys = [
    { name: "web", key: "web-key", project: "acme" },
    { name: "app", key: "app-key", allowed_models: ["small"] },
  ];
  const external = [mock.webhook({ extra: { caller: "#{project}/#{key_name}" } })];
  const action = { allowed_models: ["small", "large"], guardrails: { external } };
  await gateway.deploy(configFor(mock, { origin: { project: "house", authentication: { keys } }, action }));
  const status = async (key, model = "small") =>
    (await gateway.chat("hi", { model, project: "other" }, key ? { authorization: `Bearer ${key}` } : {})).status;
  expect([await status(undefined), await status("wrong"), await status("app-key", "large")]).toEqual([401, 401, 403]);
  const fallingBack = { model: "small", models: ["large"] };
  expect((await gateway.chat("hi", fallingBack, { authorization: "Bearer app-key" })).status).toBe(403);
  expect(mock.calls).toBeEmpty();
  expect([await status("web-key"), await status("app-key")]).toEqual([200, 200]);
  expect(mock.callsTo("/check").map(({ json }) => json.caller)).toEqual(["acme/web", "house/app"]);
  expect(JSON.stringify(mock.calls.map(({ headers }) => headers))).not.toMatch(/web-key|app-key/);

  const listed = async (apiKey) => (await gateway.client({ apiKey }).models.list()).data.map(({ id }) => id);
  expect(await listed("web-key")).toEqual(["small", "large"]);
  expect(await listed("app-key")).toEqual(["small"]);
  expect((await fetch(`${gateway.url}/v1/models`)).status).toBe(401);
});

test("a missing model gets the default, a mapped one its upstream name, and a blocked one 403", async () => {
  const provider = mock.provider({ default_model: "fast", model_map: { fast: "vendor/fast-1" } });
  await gateway.deploy(configFor(mock, { action: { providers: [provider], blocked_models: ["costly"] } }));
  for (const model of [undefined, "fast", "other"]) await gateway.chat("hi", { model });
  expect((await gateway.chat("hi", { model: "costly" })).status).toBe(403);
  expect(mock.modelCalls().map(({ json }) => json.model)).toEqual(["vendor/fast-1", "vendor/fast-1", "other"]);
  expect(await gateway.client().models.retrieve("fast")).toMatchObject({ id: "fast", object: "model" });
  expect((await fetch(`${gateway.url}/v1/models/costly`)).status).toBe(404);
});
