import { expect, test } from "bun:test";
import { configFor } from "./support/gateway.ts";
import { EMBEDDED, useGrounding } from "./support/grounding.ts";
import { describeWithRedis, startRedis } from "./support/redis.ts";
import { refusal } from "./support/suite.ts";

const { mock, gateway, deploy, fill } = useGrounding();
const outage = () => new Response("", { status: 503 });
const totals = async () => (await gateway.adminJson("/admin/activity")).total;
const healthOf = async (name) =>
  (await gateway.adminJson("/admin/status")).dependencies.find((entry) => entry.name === name);
const chat = async (text) => {
  const response = await gateway.chat(text);
  await response.text();
  return response.headers.get("x-request-id");
};

test("the history agrees with the traffic and with the metrics", async () => {
  expect((await totals()).requests).toEqual({ answered: 0, refused: 0, failed: 0, abandoned: 0 });
  const external = [
    mock.webhook({ name: "way-in" }),
    mock.webhook({ name: "way-out", mode: "post_call", url: `${mock.url}/out`, failure_posture: "open" }),
  ];
  await deploy([{ type: "semantic_cache" }], { guardrails: { external } });
  mock.on("/out", () => ({ allowed: true }));
  for (const text of ["hello", "hello", "ZEBRA"]) await chat(text);
  mock.on("/out", () => ({ allowed: false }));
  await chat("wasted");
  mock.on("/out", outage);
  await chat("unscanned");
  mock.onChat(outage);
  await chat("failed");

  const { total, points } = await gateway.adminJson("/admin/activity?window_secs=60");
  expect(total).toMatchObject({
    requests: { answered: 3, refused: 2, failed: 1 },
    blocks: { "way-in": 1, "way-out": 1 },
    unscanned: 1,
    cache: { hit: 1 },
    tokens: {
      used: await gateway.metric("sluice_ai_tokens_total"),
      saved: await gateway.metric("sluice_cache_tokens_saved_total"),
      wasted: await gateway.metric("sluice_ai_wasted_tokens_total"),
    },
  });
  expect(Math.min(...Object.values<number>(total.tokens), total.added_latency_ms.p50)).toBeGreaterThan(0);
  expect(points.reduce((sum, point) => sum + point.requests.answered, 0)).toBe(3);
});

test("a request that reaches no worker is counted once", async () => {
  const before = (await totals()).requests.refused;
  await gateway.deploy(configFor(mock, { action: { max_body_size: 10 } }));
  await refusal(gateway.chat("longer than ten bytes"), 413);
  await gateway.metric("sluice_ai_requests_total");
  expect((await totals()).requests.refused).toBe(before + 1);
});

test.each(["59", "3601", "soon"])("a window of %s is refused", async (seconds) => {
  expect((await refusal(gateway.admin(`/admin/activity?window_secs=${seconds}`), 400)).code).toBe("invalid_window");
});

test.each(["activity", "status", "traces", "projects"])("/admin/%s needs the token", async (name) => {
  await refusal(fetch(`${gateway.adminUrl}/admin/${name}`), 401);
});

test("the latest traces are listed without steps or content", async () => {
  await deploy([]);
  await Bun.sleep(20);
  const id = await chat("a private question");
  expect(await gateway.adminJson("/admin/traces?limit=1")).toEqual({
    traces: [
      {
        request_id: id,
        origin: "ai.local",
        project: "acme",
        endpoint: expect.any(String),
        status: 200,
        duration_ms: expect.any(Number),
        ended_at: expect.any(String),
      },
    ],
  });
});

test("a vendor is judged by its calls and its breaker, and is never probed", async () => {
  await deploy([], {
    guardrails: { external: [mock.webhook({ name: "vendor", url: `${mock.url}/check?key=SECRET` })] },
  });
  expect(await healthOf("vendor")).toMatchObject({ kind: "guardrail", origin: "ai.local", state: "idle" });
  expect(mock.calls).toEqual([]);
  await chat("ZEBRA");
  expect(await healthOf("vendor")).toMatchObject({ state: "ok", calls: 1, failures: 0 });
  mock.on("/check", outage);
  await Bun.sleep(20);
  await chat("hello");
  expect(await healthOf("vendor")).toMatchObject({ state: "down", failures: 1, cause: "http_503" });
  mock.on("/check", () => ({ allowed: true }));
  await chat("hello");
  expect((await healthOf("vendor")).state).toBe("degraded");
  mock.on("/check", outage);
  // Each worker has a breaker of its own.
  for (let sent = 0; sent < 400 && !(await healthOf("vendor")).circuit_open; sent++) await chat("hello");
  expect(await healthOf("vendor")).toMatchObject({ state: "down", circuit_open: true, cause: "http_503" });
  expect(await (await gateway.admin("/admin/status")).text()).not.toMatch(/SECRET|127\.0\.0\.1/);
});

test("a provider is not blamed for its callers, nor excused by a failover", async () => {
  const providers = [
    mock.provider({ name: "first", base_url: `${mock.url}/first` }),
    mock.provider({ name: "second" }),
    mock.provider({ name: "off", enabled: false }),
  ];
  await gateway.deploy(configFor(mock, { action: { providers, routing: "fallback_chain" } }));
  mock.on("/first/chat/completions", outage);
  mock.onChat(() => Response.json({ error: { code: "context_length_exceeded" } }, { status: 400 }));
  await chat("hello");
  expect(await healthOf("first")).toMatchObject({ state: "down", cause: "upstream_503" });
  expect(await healthOf("second")).toMatchObject({ state: "ok", calls: 1 });
  expect((await healthOf("off")).state).toBe("disabled");
});

test("an embedder is judged by the questions sent to it", async () => {
  await deploy([{ type: "rag", knowledge_base: "handbook" }]);
  await fill("handbook", { "leave.md": "Vacation is 25 days." }, EMBEDDED);
  await chat("vacation");
  expect(await healthOf("topics")).toMatchObject({ kind: "embedder", state: "ok" });
  expect(await healthOf("default")).toEqual({ kind: "store", name: "default", type: "sqlite", state: "ok" });
  mock.on("/v1/embeddings", outage);
  await chat("payroll");
  expect(await healthOf("topics")).toMatchObject({ state: expect.stringMatching(/down|degraded/), failures: 1 });
});

test("the projects are those that the config names, else the default", async () => {
  await deploy([]);
  const names = { projects: ["acme"], vector_dbs: ["default"], embedding_providers: ["topics"] };
  expect(await gateway.adminJson("/admin/projects")).toEqual(names);
  await deploy([], { origin: {} });
  expect((await gateway.adminJson("/admin/projects")).projects).toEqual(["default"]);
});

describeWithRedis("a Redis store", () => {
  test("is probed, and its address is not shown", async () => {
    const redis = await startRedis();
    await deploy([], { vector_dbs: { shared: { type: "redis", url: redis.url } } });
    const whileUp = await healthOf("shared").finally(redis.stop);
    expect(whileUp).toMatchObject({ state: "ok", latency_ms: expect.any(Number) });
    const down = { kind: "store", name: "shared", type: "redis", state: "down", cause: "ECONNREFUSED" };
    expect(await healthOf("shared")).toEqual(down);
  });
});
