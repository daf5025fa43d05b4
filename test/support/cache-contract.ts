/** What the cache does wherever it is kept. */
import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test";
import { bedrockProvider, converse, conversePath, MODEL } from "./bedrock.ts";
import { DIMENSION, embeddingProvider, topicEmbeddings } from "./embeddings.ts";
import { configFor, startGateway, until } from "./gateway.ts";
import { chatEvents, completion, sse, startMock } from "./mock.ts";
import { allowSlowTests, askStream, never, refusal, streamedText } from "./suite.ts";

const KEYS = [
  { name: "web", key: "${WEB_KEY}", project: "acme" },
  { name: "app", key: "${APP_KEY}", project: "acme" },
  { name: "other", key: "${OTHER_KEY}", project: "globex" },
];
const env = { WEB_KEY: "web-key-0123456789", APP_KEY: "app-key-0123456789", OTHER_KEY: "other-key-0123456789" };
const as = (name) => ({ authorization: `Bearer ${name}-key-0123456789` });
const user = (content) => ({ role: "user", content });
const CALL = { id: "call_1", type: "function", function: { name: "find", arguments: "{}" } };
const MASK = { type: "data_loss_protection", action: "mask", restore: true };
/** This embedder sees no difference between two texts on one topic. */
export const SEMANTIC = { embedding_provider: "topics", embedding_dimension: DIMENSION };
export const [ASKED, REWORDED] = ["How do I book a vacation?", "How can I book a vacation?"];

/** `startStore` gives a server with the `config` for `proxy.redis`, or nothing for the embedded cache. */
export function useCache(startStore = async () => undefined, options = {}) {
  allowSlowTests();
  const mock = startMock();
  const gateway = {} as Awaited<ReturnType<typeof startGateway>>;
  const held = { store: undefined };
  let deployments = 0;
  const config = (action = {}, origin = {}) =>
    configFor(mock, {
      embedding_providers: { topics: embeddingProvider(mock) },
      origin,
      action: { providers: [mock.provider({ api_key: "${OTHER_KEY}" })], ...action },
    });
  beforeAll(async () => {
    held.store = await startStore();
    const proxy = { workers: 2, redis: held.store?.config, ...options.proxy };
    Object.assign(gateway, await startGateway({ ...config(), proxy }, { env, entry: options.entry }));
    await until(async () => (await gateway.metric("sluice_workers")) === 2);
  });
  beforeEach(() => {
    mock.reset();
    mock.on("/v1/embeddings", topicEmbeddings);
  });
  afterAll(async () => {
    await gateway.stop();
    await held.store?.stop();
    mock.stop();
  });
  /** Each call starts with an empty cache, since the policy's name is new. */
  const deploy = (cache = {}, { policies = [], ...action } = {}, origin = {}) => {
    const patient = { timeout_ms: 10_000, embedding_timeout_ms: 10_000 };
    const policy = { type: "semantic_cache", name: `cache-${++deployments}`, ...patient, ...cache };
    return gateway.deploy(config({ ...action, policies: [...policies, policy] }, origin));
  };
  const ask = async (content, fields = {}, headers = {}) => {
    const response = await gateway.chat(content, fields, headers);
    const text = await response.text();
    const [result, match, entry] = ["", "-match", "-entry"].map((end) => response.headers.get(`x-sluice-cache${end}`));
    return { status: response.status, text, result, match, entry };
  };
  const result = async (...request) => (await ask(...request)).result;
  /** Stores an answer, and checks that it is served. */
  const learn = async (asked = ASKED, fields = {}, headers = {}) => {
    const first = await ask(asked, fields, headers);
    expect([first.result, await result(asked, fields, headers)]).toEqual(["miss", "hit"]);
    return first;
  };
  const purge = (path = "") => gateway.adminJson(`/admin/cache${path}`, { method: "DELETE" });
  return { mock, gateway, held, deploy, ask, result, learn, purge };
}

export function cacheContract({ mock, gateway, deploy, ask, result, learn, purge }: ReturnType<typeof useCache>) {
  test("an exact hit calls neither model nor embedder, and is counted", async () => {
    await deploy(SEMANTIC);
    const [first, second] = [await ask(ASKED), await ask(ASKED)];
    expect([first.result, second]).toEqual(["miss", { ...first, result: "hit", match: "exact" }]);
    expect(mock.calls.map(({ path }) => path)).toEqual(["/v1/embeddings", "/v1/chat/completions"]);
    expect(await gateway.metric("sluice_cache_lookups_total", { outcome: "exact_hit" })).toBe(1);
    expect(await gateway.metric("sluice_cache_tokens_saved_total")).toBe(5);
  });

  test("a rewording hits, and a near miss with the same vector does not", async () => {
    await deploy(SEMANTIC);
    const { entry } = await learn(ASKED, { model: "gpt-4.1-mini" });
    expect(await ask(REWORDED, { model: "gpt-4.1-mini" })).toMatchObject({ result: "hit", match: "semantic", entry });
    for (const [stored, asked] of [
      ["Lock my card", "Unlock my card"],
      ["What is 12 x 14?", "What is 12 x 15?"],
      [`${"train ".repeat(400)}please`, `${"train ".repeat(400)}please.`],
    ]) {
      await learn(stored);
      expect(await result(asked)).toBe("miss");
    }
    expect(await gateway.metric("sluice_cache_errors_total")).toBe(0);
  });

  test("a question below the threshold misses", async () => {
    await deploy(SEMANTIC);
    const vectors = {
      "Reset my password": [1, 0],
      "reset my password": [0.8, 0.6],
      "reset my password.": [0.96, 0.28],
    };
    mock.on("/v1/embeddings", ({ json }) => ({
      data: [{ index: 0, embedding: [...vectors[json.input[0]], 0, 0, 0] }],
    }));
    await learn("Reset my password");
    expect([await result("reset my password."), await result("reset my password")]).toEqual(["hit", "miss"]);
  });

  test("all but the question's wording matches exactly", async () => {
    await deploy(SEMANTIC, { guardrails: { external: [mock.webhook({ default_on: false })] } });
    const under = (system, text, url = "a") => ({
      messages: [
        { role: "system", content: system },
        user([
          { type: "text", text },
          { type: "image_url", image_url: { url } },
        ]),
      ],
    });
    await learn("", under("Answer in French", ASKED));
    const same = under("Answer in French", REWORDED);
    const others = [under("Answer in Thai", ASKED), under("Answer in French", ASKED, "b")];
    for (const fields of [...others, { ...same, model: "n" }, { ...same, temperature: 1 }])
      expect(await result("", fields)).toBe("miss");
    expect(await result("", same)).toBe("hit");
    await learn();
    expect(await result(ASKED, {}, { "x-sluice-guardrails": "policy" })).toBe("miss");
  });

  test.each([
    ["key", "miss"],
    ["project", "hit"],
  ])("with scope %s, a project's other key is a %s, and another project a miss", async (scope, expected) => {
    await deploy({ ...SEMANTIC, scope }, {}, { authentication: { keys: KEYS } });
    await learn(ASKED, {}, as("web"));
    expect([await result(REWORDED, {}, as("app")), await result(ASKED, {}, as("other"))]).toEqual([expected, "miss"]);
  });

  test("tool calls are not stored, and tool turns match only exactly", async () => {
    await deploy(SEMANTIC);
    const loop = (text) => ({
      messages: [
        user(text),
        { role: "assistant", tool_calls: [CALL] },
        { role: "tool", tool_call_id: "call_1", content: "7" },
      ],
    });
    await learn("", loop(ASKED));
    expect([await result("", loop(REWORDED)), mock.callsTo("/v1/embeddings").length]).toEqual(["miss", 0]);
    mock.onChat(() => completion({ tool_calls: [CALL] }));
    expect([await result(ASKED), await result(ASKED)]).toEqual(["miss", "miss"]);
    await deploy({ ...SEMANTIC, store_tool_calls: true });
    await learn();
    expect(await result(REWORDED)).toBe("miss");
  });

  test("errors, broken streams, cut answers and blocks are not stored", async () => {
    await deploy({}, { guardrails: { streaming: "window", external: [mock.webhook({ mode: "post_call" })] } });
    const finishing = (finish_reason) =>
      completion("", { choices: [{ index: 0, message: user("so"), finish_reason }] });
    const faults = [
      () => Response.json({ error: { message: "slow down" } }, { status: 429 }),
      () => ({ error: { message: "in a 200" } }),
      () => sse(chatEvents(["half", "way"]).slice(0, 2)),
      () => finishing("length"),
      () => finishing("content_filter"),
      () => completion("ZEBRA"),
    ];
    for (const [at, fault] of faults.entries()) {
      mock.onChat(fault);
      await ask(`fault ${at}`, { stream: at === 2 });
      mock.onChat(() => completion("fine"));
      expect(await ask(`fault ${at}`)).toMatchObject({ result: "miss", text: expect.stringContaining("fine") });
    }
  });

  test("a Bedrock intervention is not stored", async () => {
    await deploy({}, { providers: [bedrockProvider(mock, { api_key: "${OTHER_KEY}", region: "eu-west-1" })] });
    mock.on(conversePath(), () => converse("Sorry.", "guardrail_intervened"));
    await refusal(gateway.chat("hi", { model: MODEL }), 403);
    mock.on(conversePath(), () => converse("Fine."));
    expect((await learn("hi", { model: MODEL })).text).toContain("Fine.");
  });

  test("a hit is checked again, and a new guardrail starts afresh", async () => {
    const policy = { name: "kept" };
    await deploy(policy);
    await learn();
    await deploy(policy, { guardrails: { external: [mock.webhook({ mode: "post_call" })] } });
    await learn();
    mock.on("/check", () => ({ allowed: false }));
    expect((await ask(ASKED)).status).toBe(400);
  });

  test("a question that a guardrail beside the call blocks is not embedded or stored", async () => {
    await deploy(SEMANTIC, { guardrails: { external: [mock.webhook({ mode: "during_call", overlap: true })] } });
    await refusal(gateway.chat("ZEBRA"), 400);
    expect(mock.callsTo("/v1/embeddings")).toEqual([]);
    mock.on("/check", () => ({ allowed: true }));
    expect(await result("ZEBRA")).toBe("miss");
  });

  test("hits work in all four pairings of streamed and unstreamed", async () => {
    await deploy();
    const read = async (content, stream) =>
      stream
        ? streamedText(askStream(gateway, { messages: [user(content)], stream_options: { include_usage: true } }))
        : JSON.parse((await ask(content)).text).choices[0].message.content;
    for (const first of [false, true]) {
      for (const stream of [first, false, true]) expect(await read(`${first}`, stream)).toBe("fixture response");
    }
    expect(mock.modelCalls().length).toBe(2);
  });

  test("responses and embeddings are cached, and speech bypasses", async () => {
    await deploy(SEMANTIC);
    const output = [{ type: "message", role: "assistant", content: [{ type: "output_text", text: "Ask." }] }];
    mock.on("/v1/responses", () => ({ id: "resp_1", object: "response", status: "completed", output }));
    mock.on("/v1/audio/speech", () => new Response("sound", { headers: { "content-type": "audio/mpeg" } }));
    const results = async (path, ...inputs) => {
      const found = [];
      for (const input of inputs)
        found.push((await gateway.post(path, { model: "m", voice: "v", input })).headers.get("x-sluice-cache"));
      return found;
    };
    expect(await results("/v1/responses", ASKED, ASKED, REWORDED)).toEqual(["miss", "hit", "hit"]);
    expect(await results("/v1/embeddings", [ASKED], [ASKED], [REWORDED])).toEqual(["miss", "hit", "miss"]);
    expect(await results("/v1/audio/speech", ASKED, ASKED)).toEqual(["bypass", "bypass"]);
  });

  test.each([
    [true, "Sent to bob@example.com"],
    [false, "Sent to <EMAIL_1>"],
  ])("with restore: %p, no caller sees another's masked value", async (restore, expected) => {
    const keys = { authentication: { keys: KEYS } };
    await deploy({ ...SEMANTIC, scope: "project" }, { policies: [{ ...MASK, restore }] }, keys);
    mock.onChat(({ json }) => completion(`Sent to ${json.messages[0].content.match(/<\w+>/)[0]}`));
    await learn("Write to ann@example.com", {}, as("web"));
    const second = await ask("Write to bob@example.com", {}, as("app"));
    expect(second).toMatchObject({ result: "hit", text: expect.stringContaining(expected) });
    expect(mock.calls.map(({ text }) => text).join()).not.toContain("example.com");
  });

  test("an answer that spells out the masked value is not served for another", async () => {
    await deploy({}, { policies: [MASK] });
    mock.onChat(() => completion("Our address is help@example.com"));
    await ask("Is help@example.com yours?");
    const second = await ask("Is bob@example.com yours?");
    expect(second.result).toBe("miss");
    expect(second.text).not.toContain("bob@");
  });

  test("identical misses on several workers make one model call", async () => {
    await deploy();
    mock.onChat(() => Bun.sleep(150).then(() => completion("once")));
    const answers = await Promise.all(Array.from({ length: 12 }, () => ask(ASKED)));
    expect(answers.filter((answer) => answer.result === "hit" && answer.text.includes("once")).length).toBe(11);
    expect(mock.modelCalls().length).toBe(1);
  });

  test("when the first of identical misses fails, the others are still answered", async () => {
    await deploy();
    mock.onChat(() =>
      mock.modelCalls().length > 1 ? completion("later") : Bun.sleep(100).then(() => new Response("", { status: 400 })),
    );
    const answers = await Promise.all(Array.from({ length: 4 }, () => ask(ASKED)));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 400]);
  });

  test("a changed document changes the answer", async () => {
    await deploy(SEMANTIC, { policies: [{ type: "rag", knowledge_base: "hr" }] }, { project: "acme" });
    const put = (path, body) =>
      gateway.admin(`/admin/projects/acme/knowledge-bases/hr${path}`, { method: "PUT", body });
    mock.onChat(({ text }) => completion(text.match(/\d+ days/)[0]));
    await put("", "{}");
    for (const days of ["20 days", "25 days"]) {
      await put("/documents/leave.txt", `You may book a vacation of ${days}.`);
      expect((await learn()).text).toContain(days);
    }
    expect(
      mock
        .callsTo("/v1/embeddings")
        .map(({ text }) => text)
        .join(),
    ).not.toContain("days");
  });

  test("no-cache refreshes an entry, and no-store leaves the cache alone", async () => {
    await deploy();
    await learn();
    for (const control of ["no-cache", "max-age=0, No-Store"]) {
      mock.onChat(() => completion(control));
      expect(await result(ASKED, {}, { "cache-control": control })).toBe("bypass");
      await until(async () => (await ask(ASKED)).text.includes("no-cache"));
    }
  });

  test("entries expire, and old ones make room", async () => {
    await deploy({ ...SEMANTIC, ttl_secs: 1 });
    await ask(ASKED);
    await Bun.sleep(1100);
    expect(await result(REWORDED)).toBe("miss");
    await purge();
    await deploy({ ...SEMANTIC, max_bytes: 4000, max_questions: 1 });
    await learn();
    await learn("When does the train leave?");
    expect([await result(ASKED), await result(REWORDED)]).toEqual(["hit", "miss"]);
    for (let number = 0; number < 20; number++) await ask(`number ${number}`);
    expect([await result("number 19"), await result("number 0")]).toEqual(["hit", "miss"]);
  });

  test("purges by entry, project and origin", async () => {
    await purge();
    await deploy(SEMANTIC, {}, { authentication: { keys: KEYS } });
    const results = () => Promise.all(["web", "app", "other"].map((name) => result(ASKED, {}, as(name))));
    const { entry } = await learn(ASKED, {}, as("web"));
    for (const name of ["app", "other"]) await learn(ASKED, {}, as(name));
    for (const [path, purged, expected] of [
      [`/entries/${entry}`, 1, ["miss", "hit", "hit"]],
      ["/projects/acme", 2, ["miss", "miss", "hit"]],
      ["/origins/AI.local", 3, ["miss", "miss", "miss"]],
    ]) {
      expect([await purge(path), await results()]).toEqual([{ purged }, expected]);
      expect(await results()).toEqual(["hit", "hit", "hit"]);
    }
    await refusal(gateway.admin("/admin/cache/entries/*", { method: "DELETE" }), 400);
  });

  test.each([{}, { "cache-control": "no-cache" }])(
    "an answer on its way during a purge is not kept (%j)",
    async (headers) => {
      await deploy(SEMANTIC);
      const gate = Promise.withResolvers();
      mock.onChat(() => gate.promise.then(() => completion("stale")));
      const pending = ask(ASKED, {}, headers);
      await until(() => mock.modelCalls().length === 1);
      await Bun.sleep(100);
      await purge();
      gate.resolve();
      expect((await pending).text).toContain("stale");
      await learn();
    },
  );

  test.each([
    ["dead", () => new Response("", { status: 500 })],
    ["silent", never],
  ])("a %s embedder is a counted miss, and exact matches go on", async (name, fault) => {
    await deploy({ ...SEMANTIC, embedding_timeout_ms: 100 });
    mock.on("/v1/embeddings", fault);
    const errors = () => gateway.metric("sluice_cache_errors_total", { part: "embedder" });
    const before = await errors();
    expect((await learn(name)).status).toBe(200);
    expect(await errors()).toBe(before + 1);
  });
}
