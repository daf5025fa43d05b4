import { describe, expect, test } from "bun:test";
import { until } from "./support/gateway.ts";
import { chatEvents, completion, sse } from "./support/mock.ts";
import { askStream, never, refusal, streamedText, useGateway } from "./support/suite.ts";

const { mock, gateway, guard, route } = useGateway();
const at = (name, fields = {}) => ({ name, url: `${mock.url}/check/${name}`, timeout_ms: 30_000, ...fields });
const verdictsOf = async (response) => (await gateway.logLine(response.headers.get("x-request-id"))).guardrails;
const stalledBody = async function* () {
  yield '{"allowed":';
  await never();
};
const padded = (size) => `{"allowed":true,"pad":"${"x".repeat(size - 25)}"}`;

test.each([
  ["pre_call", ["input"], 400, 200],
  ["post_call", ["output"], 200, 400],
  ["during_call", ["input", "output"], 400, 400],
  ["logging_only", ["input", "output"], 200, 200],
])("%s checks %p", async (mode, phases, onBadInput, onBadOutput) => {
  await guard({ mode });
  await verdictsOf(await gateway.chat("hello"));
  const sent = mock.callsTo("/check").map((call) => call.json);
  expect(sent.sort((left, right) => left.phase.localeCompare(right.phase))).toEqual(
    phases.map((phase) => ({ phase, model: "m", input: phase === "input" ? "hello" : "fixture response" })),
  );
  const badInput = await gateway.chat("ZEBRA");
  expect(badInput.status).toBe(onBadInput);
  expect(mock.modelCalls()).toHaveLength(onBadInput === 200 ? 2 : 1);
  mock.onChat(() => completion("ZEBRA"));
  const badOutput = await gateway.chat("hello");
  expect(badOutput.status).toBe(onBadOutput);
  await Promise.all([badInput, badOutput].map(verdictsOf));
});

const FAULTS = [
  ["no answer", never, "timeout"],
  ["a body that stalls", () => sse(stalledBody()), "timeout"],
  ["a 500 that says allowed", () => Response.json({ allowed: true }, { status: 500 }), "http_500"],
  ["a redirect", () => Response.redirect(`${mock.url}/check/other`, 307), "http_307"],
  ["bad JSON", () => new Response("{allowed"), "malformed_json"],
  ["an empty object", () => ({}), "no_verdict"],
  ["a string for a verdict", () => ({ allowed: "true" }), "no_verdict"],
  ["a byte over 64 KiB", () => new Response(padded(65_537)), "oversize"],
  ["too much with no length", () => sse([padded(65_537)]), "oversize"],
  [
    "too much once unzipped",
    () => new Response(Bun.gzipSync(padded(1e6)), { headers: { "content-encoding": "gzip" } }),
    "oversize",
  ],
];

describe.each([
  [{}, 400, "fail_closed"],
  [{ failure_posture: "open" }, 200, "fail_open"],
  [{ failure_posture: "degraded" }, 200, "degraded"],
])("with the posture %j", (posture, status, outcome) => {
  test.each(FAULTS)(`%s is ${outcome}`, async (_, handler, cause) => {
    await guard({ ...posture, timeout_ms: cause === "timeout" ? 50 : 30_000 });
    mock.on("/check", handler);
    const count = () => gateway.metric("sluice_ai_external_guardrail_verdicts_total", { outcome });
    const before = await count();
    const response = await gateway.chat("hello");
    expect(response.status).toBe(status);
    expect(mock.modelCalls()).toHaveLength(status === 200 ? 1 : 0);
    expect(await verdictsOf(response)).toMatchObject([{ guardrail: "policy", provider: "generic", outcome, cause }]);
    expect(await count()).toBe(before + 1);
  });

  test("a block is a block, in words that are not the webhook's", async () => {
    await guard(posture);
    mock.on("/check", () => ({ allowed: false, reason: "vendor text" }));
    expect((await refusal(gateway.chat("hello"), 400)).message).toBe("external guardrail blocked content");
  });
});

test("a reply of exactly 64 KiB is read", async () => {
  await guard({});
  mock.on("/check", () => new Response(padded(65_536)));
  expect((await gateway.chat("hello")).status).toBe(200);
});

test("fail_open still works, and may not contradict failure_posture", async () => {
  mock.on("/check", () => ({}));
  await guard({ fail_open: true });
  expect((await gateway.chat("hello")).status).toBe(200);
  await guard({ fail_open: false });
  await expect(guard({ fail_open: true, failure_posture: "closed" })).rejects.toThrow("fail_open");
  expect((await gateway.chat("hello")).status).toBe(400);
});

test.each([
  [{}, { authorization: "Bearer hook-key" }],
  [{ auth_header: "X-Key", auth_prefix: "Token" }, { "x-key": "Token hook-key" }],
  [{ auth_header: "X-Key", auth_prefix: "" }, { "x-key": "hook-key" }],
])("%j sends the key as %j", async (fields, headers) => {
  await guard({ api_key: "hook-key", ...fields });
  await gateway.chat("hello", {}, { authorization: "Bearer caller-key" });
  expect(mock.callsTo("/check")[0].headers).toMatchObject(headers);
  expect(JSON.stringify(mock.callsTo("/check")[0].headers)).not.toContain("caller-key");
});

test("extra fields are filled once, and cannot replace the text", async () => {
  await guard({ extra: { team: "#{header.x-team} on #{model}", input: "nothing" } });
  await gateway.chat("hello", {}, { "x-team": '"#{model}' });
  expect(mock.callsTo("/check")[0].json).toMatchObject({ team: '"#{model} on m', input: "hello" });
});

test("adapters run at once: none is answered until all have asked", async () => {
  const names = ["a", "b", "c"];
  await guard(...names.map((name) => at(name, { mode: "during_call" })));
  const barrier = async ({ json }) => {
    await until(() => mock.calls.filter((call) => call.json.phase === json.phase).length === names.length);
    return { allowed: true };
  };
  for (const name of names) mock.on(`/check/${name}`, barrier);
  expect((await gateway.chat("hello")).status).toBe(200);
  expect(mock.calls).toHaveLength(7);
});

test("the first block cancels the rest", async () => {
  await guard(at("slow"), at("quick"));
  mock.on("/check/slow", never);
  mock.on("/check/quick", () => until(() => mock.callsTo("/check/slow")[0]).then(() => ({ allowed: false })));
  expect((await refusal(gateway.chat("hello"), 400)).code).toBe("quick");
  await until(() => mock.callsTo("/check/slow")[0].signal.aborted, "the slow call to be closed");
});

test("logging_only never delays an answer, and its late verdict is a flag", async () => {
  await guard(at("audit", { mode: "logging_only" }));
  const gate = Promise.withResolvers();
  mock.on("/check/audit", () => gate.promise);
  const response = await gateway.chat("hello");
  expect(await response.json()).toEqual(completion("fixture response"));
  gate.resolve({ allowed: false });
  expect(await verdictsOf(response)).toMatchObject([{ outcome: "block" }, { outcome: "block" }]);
  const { decisions } = await gateway.adminJson(`/admin/decisions?request_id=${response.headers.get("x-request-id")}`);
  expect(decisions).toMatchObject([{ outcome: "flag" }, { outcome: "flag" }]);
});

test("a caller can switch a guardrail on, and none off", async () => {
  await guard(at("always"), at("optional", { default_on: false }));
  const asked = async (header) => {
    mock.reset();
    await gateway.chat("hello", { guardrails: [] }, { "x-sluice-guardrails": header });
    return mock.calls.map((call) => call.path.split("/").at(-1)).sort();
  };
  expect(await asked("")).toEqual(["always", "completions"]);
  expect(await asked("optional")).toEqual(["always", "completions", "optional"]);
  expect(await asked("misspelt")).toEqual([]);
});

describe("a stream", () => {
  test("is refused before any other work under a closed output adapter", async () => {
    await guard(at("in"), at("out", { mode: "post_call" }));
    const error = await refusal(gateway.chat("hello", { stream: true }), 400);
    expect(error).toMatchObject({ type: "guardrail_violation", code: "out" });
    expect(mock.calls).toHaveLength(0);
  });

  test("that nobody asked for does not get past a closed output adapter", async () => {
    await guard({ mode: "post_call" });
    mock.onChat(() => sse(chatEvents(["ZEBRA"])));
    expect((await refusal(gateway.chat("hello"), 400)).code).toBe("policy");
  });

  test.each([{ failure_posture: "open" }, { failure_posture: "degraded" }, { mode: "logging_only" }])(
    "passes under %j, recorded as unavailable",
    async (fields) => {
      await guard({ mode: "post_call", ...fields });
      const { data, response } = await askStream(gateway).withResponse();
      expect(await streamedText(data)).toBe("fixture response");
      const output = (await verdictsOf(response)).filter((verdict) => verdict.phase === "output");
      expect(output).toMatchObject([{ outcome: "unavailable" }]);
    },
  );
});

test("a verdict is logged with its name, provider, phase, latency and categories, and without its reason", async () => {
  await guard({});
  const verdict = { allowed: false, categories: ["prompt_injection"], scores: { prompt_injection: 0.98 } };
  mock.on("/check", () => ({ ...verdict, reason: "the vendor's own words" }));
  expect(await verdictsOf(await gateway.chat("hello"))).toEqual([
    {
      guardrail: "policy",
      provider: "generic",
      phase: "input",
      outcome: "block",
      latency_ms: expect.any(Number),
      categories: ["prompt_injection"],
    },
  ]);
  expect(gateway.output()).not.toContain("own words");
});

test("two blocks differ only in their request ids", async () => {
  await guard({});
  const [first, second] = [await refusal(gateway.chat("ZEBRA"), 400), await refusal(gateway.chat("a ZEBRA"), 400)];
  expect(first.request_id).not.toBe(second.request_id);
  expect({ ...first, request_id: second.request_id }).toEqual(second);
});

test("an entry's name is no metric label", async () => {
  await guard(at("operators-own-name"));
  await verdictsOf(await gateway.chat("ZEBRA"));
  const lines = (await (await gateway.admin("/metrics")).text()).split("\n");
  const series = lines.filter((line) => line.startsWith("sluice_ai_external_guardrail_verdicts_total{"));
  const labels = new Set(series.flatMap((line) => line.match(/\w+(?==")/g)));
  expect([...labels].sort()).toEqual(["outcome", "phase", "provider"]);
});

test("the webhook is told the selected model when the caller names none", async () => {
  const providers = [mock.provider({ default_model: "chosen" })];
  await route({ providers, guardrails: { external: [mock.webhook({ mode: "during_call" })] } });
  await gateway.chat("hello", { model: undefined });
  expect(mock.callsTo("/check").map(({ json }) => json.model)).toEqual(["chosen", "chosen"]);
});
