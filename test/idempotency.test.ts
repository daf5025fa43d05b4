import { afterAll, beforeAll, beforeEach, describe, expect, test } from "bun:test";
import { bedrockProvider, eventStream, MODEL, streamPath, textFrames } from "./support/bedrock.ts";
import { configFor, startGateway, until } from "./support/gateway.ts";
import { chatEvents, completion, sse, startMock } from "./support/mock.ts";
import { describeWithRedis, startRedis } from "./support/redis.ts";
import { allowSlowTests, never, refusal, streamedText } from "./support/suite.ts";

allowSlowTests();
const env = { WEB_KEY: "sk-web", APP_KEY: "sk-app", MODEL_KEY: "sk-model" };
const keys = [
  { name: "web", key: "${WEB_KEY}" },
  { name: "app", key: "${APP_KEY}" },
  { name: "metered", key: "${MODEL_KEY}", tokens_per_minute: 1000 },
];
const markOf = (response) => response.headers.get("x-sluice-idempotency");
const newKey = () => ({ authorization: "Bearer sk-web", "idempotency-key": crypto.randomUUID() });
const contentOf = async (pending) => (await (await pending).json()).choices[0].message.content;

/** The same promises hold for one host, where `first` and `second` are one gateway, and for two on Redis. */
function idempotencySuite(onRedis) {
  const mock = startMock();
  const setup = { mock, redis: undefined, first: undefined, second: undefined };
  const hosts = () => [...new Set([setup.first, setup.second])];
  const config = (action = {}, idempotency = {}) =>
    configFor(mock, {
      action: { providers: [mock.provider({ api_key: "${MODEL_KEY}" })], ...action },
      origin: { authentication: { keys }, idempotency: { enabled: true, ...idempotency } },
    });
  async function deploy(action = {}, idempotency = {}) {
    for (const host of hosts()) await host.deploy(config(action, idempotency));
  }
  const guarded = (fields = {}) => ({ guardrails: { external: [mock.webhook(fields)] } });
  beforeAll(async () => {
    if (onRedis) setup.redis = await startRedis();
    const start = () => startGateway({ ...config(), proxy: { workers: 2, redis: setup.redis?.config } }, { env });
    setup.first = await start();
    setup.second = onRedis ? await start() : setup.first;
  });
  beforeEach(async () => {
    mock.reset();
    mock.onChat(() => completion(`answer ${mock.modelCalls().length}`));
    await deploy();
  });
  afterAll(async () => {
    await Promise.all([...hosts(), setup.redis].map((part) => part?.stop()));
    mock.stop();
  });

  test("replays for the same body, after a reload too, and refuses another", async () => {
    const key = newKey();
    const original = await setup.first.chat("hi", {}, key);
    await deploy({ max_body_size: 99_999 });
    const replay = await setup.second.chat("hi", {}, key);
    expect([markOf(original), markOf(replay)]).toEqual(["miss", "hit"]);
    expect(await replay.text()).toBe(await original.text());
    expect((await refusal(setup.second.chat("bye", {}, key), 409)).code).toBe("idempotency_conflict");
    expect(mock.modelCalls()).toHaveLength(1);
    expect(await setup.second.metric("sluice_ai_idempotency_total", { result: "conflict" })).toBe(1);
  });

  test("a key belongs to one caller and one endpoint, and a request without one is not stored", async () => {
    const key = newKey();
    const { authorization } = key;
    const others = [key, { ...key, authorization: "Bearer sk-app" }, { authorization }, { authorization }];
    for (const [index, headers] of others.entries())
      expect(await contentOf(setup.first.chat("hi", {}, headers))).toBe(`answer ${index + 1}`);
    mock.on("/v1/embeddings", () => ({ data: [] }));
    expect(markOf(await setup.second.post("/v1/embeddings", { model: "m", input: "hi" }, key))).toBe("miss");
  });

  test("duplicates wait for the first, while another body is refused at once", async () => {
    const [key, gate] = [newKey(), Promise.withResolvers()];
    mock.onChat(() => gate.promise);
    const pending = Array.from({ length: 12 }, (_, index) =>
      hosts()
        .at(-(index % 2))
        .chat("hi", {}, key),
    );
    await until(() => mock.modelCalls().length);
    await refusal(setup.second.chat("bye", {}, key), 409);
    gate.resolve(completion("once"));
    expect(await Promise.all(pending.map(contentOf))).toEqual(Array(12).fill("once"));
    expect(mock.modelCalls()).toHaveLength(1);
  });

  test.each([
    ["fails", () => new Response("{}", { status: 400 }), 400],
    ["is blocked", () => completion("ZEBRA"), 400],
  ])("when the first %s, nothing is stored and one waiter goes on", async (_name, answer, status) => {
    await deploy(guarded({ mode: "post_call" }));
    const [key, gate] = [newKey(), Promise.withResolvers()];
    mock.onChat(() => (mock.modelCalls().length === 1 ? gate.promise.then(answer) : completion("second try")));
    const first = setup.first.chat("hi", {}, key);
    await until(() => mock.modelCalls().length);
    const waiters = [setup.second.chat("hi", {}, key), setup.first.chat("hi", {}, key)];
    await refusal(setup.second.chat("bye", {}, key), 409);
    gate.resolve();
    await refusal(first, status);
    expect(await Promise.all(waiters.map(contentOf))).toEqual(["second try", "second try"]);
    expect(mock.modelCalls()).toHaveLength(2);
  });

  test("a client that leaves frees its key", async () => {
    const [key, leave] = [newKey(), new AbortController()];
    mock.onChat(() => (mock.modelCalls().length === 1 ? never() : completion("retried")));
    const body = { model: "m", messages: [{ role: "user", content: "hi" }] };
    setup.first.post("/v1/chat/completions", body, key, { signal: leave.signal }).catch(() => {});
    await until(() => mock.modelCalls().length);
    leave.abort();
    expect(await contentOf(setup.second.chat("hi", {}, key))).toBe("retried");
  });

  test("replays a whole stream, never a broken one, and not past a closed output guardrail", async () => {
    const headers = newKey();
    const body = { model: "m", messages: [{ role: "user", content: "hi" }], stream: true };
    const ask = (host) => streamedText(host.client().chat.completions.create(body, { headers }));
    mock.onChat(() => sse(chatEvents(["one ", "two"]).slice(0, mock.modelCalls().length === 1 ? 2 : undefined)));
    await expect(ask(setup.first)).rejects.toThrow("ended before");
    expect([await ask(setup.first), await ask(setup.second)]).toEqual(["one two", "one two"]);
    expect(mock.modelCalls()).toHaveLength(2);
    await deploy(guarded({ mode: "post_call" }));
    const refused = await setup.second.post("/v1/chat/completions", body, headers);
    expect([markOf(refused), (await refusal(refused, 400)).type]).toEqual([null, "guardrail_violation"]);
  });

  test("a stream that Bedrock intervened in is not stored, though it ends well", async () => {
    await deploy({ providers: [bedrockProvider(mock, { api_key: "${MODEL_KEY}" })] });
    const key = newKey();
    const marks = [];
    for (const stopReason of ["guardrail_intervened", "end_turn", "end_turn"]) {
      mock.on(streamPath(), () => eventStream(textFrames(["text"], stopReason)));
      const response = await setup.first.chat("hi", { model: MODEL, stream: true }, key);
      expect(await response.text()).toEndWith("data: [DONE]\n\n");
      marks.push(markOf(response));
    }
    expect(marks).toEqual(["miss", "miss", "hit"]);
  });

  test("a replay meets the guardrails of the moment", async () => {
    const key = newKey();
    mock.onChat(() => completion("ZEBRA"));
    expect(await contentOf(setup.first.chat("hi", {}, key))).toBe("ZEBRA");
    await deploy(guarded({ mode: "post_call" }));
    await refusal(setup.second.chat("hi", {}, key), 400);
    expect(mock.modelCalls()).toHaveLength(1);
  });

  test("stores the masked answer, and tells apart bodies that mask alike", async () => {
    await deploy({ policies: [{ type: "data_loss_protection", action: "mask", restore: true }] });
    const key = newKey();
    mock.onChat(({ json }) => completion(json.messages[0].content));
    for (const host of [setup.first, setup.second])
      expect(await contentOf(host.chat("mail ann@corp.io", {}, key))).toBe("mail ann@corp.io");
    await refusal(setup.second.chat("mail bob@corp.io", {}, key), 409);
    expect(mock.modelCalls().map(({ text }) => text.includes("ann@"))).toEqual([false]);
    if (!onRedis) return;
    for (const name of await setup.redis.call("KEYS", "*idempotency*")) {
      expect(name).not.toContain(key["idempotency-key"]);
      expect(await setup.redis.call("DUMP", name)).not.toContain("ann@");
    }
  });

  test("a replay restores the first request's values, though masking has changed since", async () => {
    const masking = (pattern) => ({
      guardrails: { input: [{ type: "regex", patterns: [pattern], action: "mask", restore: true }] },
    });
    const key = newKey();
    const ask = (host) => contentOf(host.chat("from AB-1 to AB-2 by AB-3", {}, key));
    mock.onChat(({ json }) => completion(json.messages[0].content));
    await deploy(masking("AB-[23]"));
    expect(await ask(setup.first)).toBe("from AB-1 to AB-2 by AB-3");
    await deploy(masking("AB-[123]"));
    expect(await ask(setup.second)).toBe("from AB-1 to AB-2 by AB-3");
    await deploy(masking("AB-3"));
    expect(await ask(setup.second)).toMatch(/^from AB-1 to <\w+_1> by AB-3$/);
    expect(mock.modelCalls()).toHaveLength(1);
  });

  test("an upload is the same under a new boundary", async () => {
    const headers = newKey();
    mock.on("/v1/audio/transcriptions", () => ({ text: "heard" }));
    const upload = (host, sound) =>
      host.client().audio.transcriptions.create({ model: "m", file: new File([sound], "a.wav") }, { headers });
    expect([await upload(setup.first, "RIFF1"), await upload(setup.second, "RIFF1")]).toEqual([
      { text: "heard" },
      { text: "heard" },
    ]);
    expect(await upload(setup.second, "RIFF2").catch((error) => error.status)).toBe(409);
    expect(mock.calls).toHaveLength(1);
  });

  test("a replay costs no tokens", async () => {
    const key = { ...newKey(), authorization: "Bearer sk-model" };
    mock.onChat(() => completion("ok", { usage: { prompt_tokens: 300, completion_tokens: 1 } }));
    for (let count = 0; count < 6; count++) {
      const response = await setup.first.chat("hi", { max_tokens: 300 }, key);
      expect(await contentOf(response)).toBe("ok");
    }
  });

  test("comes before the semantic cache, and keeps an answer that came from there", async () => {
    await deploy({ policies: [{ type: "semantic_cache" }] });
    const key = newKey();
    const marks = [];
    for (const headers of [newKey(), key, key]) {
      const response = await setup.first.chat("hi", {}, headers);
      expect(await contentOf(response)).toBe("answer 1");
      marks.push(markOf(response));
    }
    expect(marks).toEqual(["miss", "miss", "hit"]);
    await refusal(setup.second.chat("bye", {}, key), 409);
  });

  test("takes another header's name, and forgets after ttl_secs", async () => {
    await deploy({}, { header_name: "X-Once", ttl_secs: 1 });
    const key = { authorization: "Bearer sk-web", "x-once": "1" };
    expect(markOf(await setup.first.chat("hi", {}, key))).toBe("miss");
    await until(async () => (await setup.second.chat("bye", {}, key)).ok, "the entry to expire");
    expect(mock.modelCalls()).toHaveLength(2);
  });

  return setup;
}

describe("on one host", () => void idempotencySuite(false));

describeWithRedis("two hosts on Redis", () => {
  const setup = idempotencySuite(true);

  test("requests are served while Redis is dead, and replayed again once it is back", async () => {
    const { first, second, redis } = setup;
    const key = newKey();
    const answer = await contentOf(first.chat("hi", {}, key));
    expect(markOf(await second.chat("hi", {}, key))).toBe("hit");
    await redis.kill();
    const meanwhile = await second.chat("hi", {}, newKey());
    expect([meanwhile.status, markOf(meanwhile)]).toEqual([200, "unavailable"]);
    await redis.start();
    const replay = await until(async () => {
      const response = await second.chat("hi", {}, key);
      return markOf(response) === "hit" && response;
    });
    expect(await contentOf(replay)).toBe(answer);
  });
});
