import { describe, expect, test } from "bun:test";
import { bedrockProvider, eventStream, frame, streamPath } from "./support/bedrock.ts";
import { until } from "./support/gateway.ts";
import { chatEvents, completion, event, PROVIDER_KEY, sse, startMock } from "./support/mock.ts";
import { askStream, gatedStream, never, refusal, streamedText, useGateway } from "./support/suite.ts";

const { mock, gateway, route } = useGateway();

const named = (name, fields = {}) => mock.provider({ name, base_url: `${mock.url}/${name}`, ...fields });
const on = (name, handler) => mock.on(`/${name}/chat/completions`, handler);
const visits = () => mock.calls.map(({ path }) => path.split("/")[1]).join("");
const chain = (first = {}, action = {}) =>
  route({ routing: "fallback_chain", providers: [named("a", first), named("b")], ...action });
const failing =
  (status, headers = {}) =>
  () =>
    Response.json({ error: {} }, { status, headers });
const stalled = (parts) =>
  sse(
    (async function* () {
      yield* parts;
      await never();
    })(),
  );

async function askFor(models) {
  for (const model of models) expect((await gateway.chat("hello", { model })).status).toBe(200);
}

describe("choice", () => {
  test("round robin takes turns for each model", async () => {
    await route({ providers: [named("a"), named("b"), named("c", { models: ["z"] })] });
    await askFor("xyxyzzz");
    expect(visits()).toBe("aabbabc");
  });

  test("weights give exact shares, spread out", async () => {
    await route({
      routing: { strategy: "weighted" },
      providers: [named("a", { weight: 3 }), named("b"), named("c", { weight: 0 })],
    });
    await askFor("mmmmmmmm");
    expect(visits()).toBe("aabaaaba");
  });

  test("a chain goes by priority, unset last, and reports the last failure", async () => {
    await route({
      routing: "fallback_chain",
      providers: [named("a"), named("b", { priority: 2 }), named("c", { priority: 1 })],
    });
    await askFor("mm");
    for (const name of "abc") on(name, failing(name === "a" ? 429 : 500));
    await refusal(gateway.chat("hello"), 429);
    expect(visits()).toBe("cccba");
  });

  test("a provider without the endpoint is passed over", async () => {
    await route({ providers: [bedrockProvider(mock), named("a")] });
    mock.on("/a/embeddings", () => ({ data: [] }));
    expect((await gateway.post("/v1/embeddings", { model: "m", input: "hello" })).status).toBe(200);
  });
});

describe("failover", () => {
  const count = (cause) => gateway.metric("sluice_ai_failovers_total", { from: "a", to: "b", cause });

  test.each([
    ["rate_limit", failing(429)],
    ["server_error", failing(504)],
    ["timeout", never],
  ])("on %s, with each provider's own model name", async (cause, handler) => {
    await chain({ timeout_ms: 500, model_map: { m: "other" } });
    const before = await count(cause);
    on("a", handler);
    await askFor("m");
    expect(mock.calls.map(({ json }) => json.model)).toEqual(["other", "m"]);
    expect(await count(cause)).toBe(before + 1);
  });

  test("on a refused connection, under round robin too", async () => {
    const closed = startMock();
    closed.stop();
    await chain({ base_url: closed.url }, { routing: "round_robin" });
    await askFor("mm");
    expect(visits()).toBe("bb");
  });

  test.each([400, 401, 404])("not on %d", async (status) => {
    await chain({ max_retries: 1 });
    on("a", failing(status));
    await refusal(gateway.chat("hello"), status);
    expect(visits()).toBe("a");
  });

  test("retries come first, unless the provider asks for a long wait", async () => {
    await chain({ max_retries: 2 });
    on("a", failing(503));
    await askFor("m");
    on("a", failing(429, { "retry-after": "60" }));
    await askFor("m");
    expect(visits()).toBe("aaabab");
  });

  test("a stream fails over before its first event, and not after", async () => {
    await chain();
    const error = event({ error: { message: "overloaded" } });
    on("a", () => sse([error]));
    expect(await streamedText(askStream(gateway))).toBe("fixture response");
    on("a", () => sse([chatEvents(["one"])[1], error]));
    expect(await streamedText(askStream(gateway)).catch(String)).toContain("overloaded");
    expect(visits()).toBe("aba");
  });

  test("a stream that could have failed over is still relayed as it comes", async () => {
    await chain();
    const { promise, resolve } = Promise.withResolvers();
    on("a", () => gatedStream(promise));
    expect(await streamedText(askStream(gateway), (text) => text && resolve())).toBe("first last");
  });

  test("a Bedrock stream fails over until it has content", async () => {
    await route({ routing: "fallback_chain", providers: [bedrockProvider(mock), named("b")] });
    mock.on(streamPath("m"), () =>
      eventStream([frame("messageStart", { role: "assistant" }), frame("throttlingException", {}, "exception")]),
    );
    expect(await streamedText(askStream(gateway))).toBe("fixture response");
  });

  test("not once the client has left", async () => {
    await chain();
    on("a", never);
    const client = new AbortController();
    const body = { model: "m", messages: [{ role: "user", content: "hello" }] };
    gateway.post("/v1/chat/completions", body, {}, { signal: client.signal }).catch(() => {});
    await until(visits);
    client.abort();
    await until(() => gateway.logs().some(({ status }) => status === 499));
    expect(visits()).toBe("a");
  });

  test("not after an output guardrail's block", async () => {
    await chain({}, { guardrails: { external: [mock.webhook({ mode: "post_call" })] } });
    on("a", () => completion("ZEBRA"));
    await refusal(gateway.chat("hello"), 400);
    expect(visits()).toBe("acheck");
  });
});

test("an overlapped check that blocks cancels the call in flight", async () => {
  await chain({}, { guardrails: { external: [mock.webhook({ overlap: true })] } });
  on("a", never);
  const modelCall = () => mock.callsTo("/a/chat/completions")[0];
  mock.on("/check", () => until(modelCall).then(() => ({ allowed: false })));
  await refusal(gateway.chat("hello"), 400);
  await until(() => modelCall().signal.aborted);
  expect(mock.calls).toHaveLength(2);
});

test("a stream ends at [DONE], though the provider keeps it open", async () => {
  await route();
  mock.onChat(() => stalled(chatEvents(["one"])));
  expect(await (await gateway.chat("hello", { stream: true })).text()).toEndWith("data: [DONE]\n\n");
});

test.each([
  ["", undefined, "/openai/v1/chat/completions"],
  ["/openai/v1/", undefined, "/openai/v1/chat/completions"],
  ["/", "2024-10-21", "/openai/deployments/my%2Fgpt/chat/completions?api-version=2024-10-21"],
  [
    "/openai/deployments/x/chat/completions?api-version=2024-06-01",
    undefined,
    "/openai/deployments/my%2Fgpt/chat/completions?api-version=2024-06-01",
  ],
])("Azure at %j with version %j calls %s", async (suffix, api_version, url) => {
  const fields = {
    provider_type: "azure_openai",
    base_url: mock.url + suffix,
    api_version,
    model_map: { m: "my/gpt" },
  };
  await route({ providers: [mock.provider(fields)] });
  await askFor("m");
  const [{ path, search, headers }] = mock.calls;
  expect([path + search, headers["api-key"], headers.authorization]).toEqual([url, PROVIDER_KEY, undefined]);
});
