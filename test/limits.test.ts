import { afterAll, beforeAll, describe, expect, setSystemTime, test } from "bun:test";
import { join } from "node:path";
import { RateLimitError } from "openai";
import { refillTime } from "../src/limits/bucket.ts";
import { HostBuckets } from "../src/limits/host-buckets.ts";
import { configFor, startGateway, until } from "./support/gateway.ts";
import { chatEvents, completion, event, sse, startMock } from "./support/mock.ts";
import { describeWithRedis, startCluster, startRedis } from "./support/redis.ts";
import { gatedStream, never, refusal, useGateway } from "./support/suite.ts";

let serial = 0;
/** Counts outlast a reload, so each test has keys of its own. */
const newKey = (limits = {}) => ({ name: `key_${++serial}`, key: `sk-limited-${serial}`, ...limits });
const as = ({ key }) => ({ authorization: `Bearer ${key}` });
const using = (tokens) => () => completion("ok", { usage: { prompt_tokens: tokens - 1, completion_tokens: 1 } });

async function statusOf(pending) {
  const response = await pending;
  await response.text();
  return response.status;
}

async function admitted(gateways, key, count) {
  const send = (_, index) => statusOf(gateways[index % gateways.length].chat("hi", {}, as(key)));
  const statuses = await Promise.all(Array.from({ length: count }, send));
  expect(statuses.filter((status) => status !== 200 && status !== 429)).toEqual([]);
  return statuses.filter((status) => status === 200).length;
}

describe("on one host with three workers", () => {
  const entry = join(import.meta.dir, "support/faulty-gateway.ts");
  const { mock, gateway, route } = useGateway({ proxy: { workers: 3 } }, { entry });
  async function deployKey(limits, action = {}) {
    const key = newKey(limits);
    await route(action, { authentication: { keys: [key] } });
    return key;
  }
  const reserve = (key, max_tokens) => statusOf(gateway.chat("hi", { max_tokens }, as(key)));

  test("admits exactly the limit, for each of 10,000 keys apart", async () => {
    const keys = Array.from({ length: 10_000 }, () => newKey({ requests_per_minute: 4 }));
    const free = newKey();
    await route({}, { authentication: { keys: [...keys, free] } });
    const counts = await Promise.all([keys[0], keys[9999], free].map((key) => admitted([gateway], key, 30)));
    expect(counts).toEqual([4, 4, 30]);
    expect(mock.modelCalls()).toHaveLength(38);
    expect(await gateway.metric("sluice_ai_rate_limited_total", { limit: "requests" })).toBe(52);
  });

  test("refuses in the envelope, with the time to wait", async () => {
    const key = await deployKey({ requests_per_minute: 1 });
    await admitted([gateway], key, 1);
    const client = gateway.client({ apiKey: key.key });
    const error = await client.chat.completions.create({ model: "m", messages: [] }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(RateLimitError);
    expect(error).toMatchObject({ type: "rate_limit_error", code: "rate_limit_exceeded" });
    expect(Number(error.headers.get("retry-after"))).toBeWithin(1, 61);
  });

  test("counts outlast a reload and the workers", async () => {
    const key = await deployKey({ requests_per_minute: 2 });
    expect(await admitted([gateway], key, 2)).toBe(2);
    const free = newKey();
    await route({ max_body_size: 99_999 }, { authentication: { keys: [free, key] } });
    for (let count = 0; count < 3; count++) expect(await statusOf(gateway.chat("FAULT_EXIT", {}, as(free)))).toBe(503);
    expect(await admitted([gateway], key, 12)).toBe(0);
  });

  test("settles on the provider's count, down and up", async () => {
    const key = await deployKey({ tokens_per_minute: 1000 });
    for (let count = 0; count < 3; count++) expect(await reserve(key, 900)).toBe(200);
    mock.onChat(using(1900));
    expect(await reserve(key, 1)).toBe(200);
    expect((await refusal(gateway.chat("hi", {}, as(key)), 429)).message).toContain("tokens_per_minute (1000)");
  });

  test("holds a reservation while the answer runs, and a refusal uses up no request", async () => {
    const key = await deployKey({ tokens_per_minute: 1000, requests_per_minute: 2 });
    const gate = Promise.withResolvers();
    mock.onChat(({ json }) => (json.stream ? gatedStream(gate.promise) : completion("ok")));
    const running = await gateway.chat("hi", { stream: true, max_tokens: 450, n: 2 }, as(key));
    expect([await reserve(key, 900), await reserve(key, 900)]).toEqual([429, 429]);
    gate.resolve();
    await running.text();
    expect(await reserve(key, 900)).toBe(200);
  });

  test.each([
    ["a stream", () => sse(chatEvents(Array(100).fill('a "quoted" piece, of 8 tokens')))],
    ["a stream that breaks", () => sse(chatEvents(["word ".repeat(640)]).slice(0, 2))],
    ["a whole answer", () => completion("word ".repeat(640), { usage: undefined })],
  ])("%s without usage is charged an estimate", async (_name, answer) => {
    const key = await deployKey({ tokens_per_minute: 1000 });
    mock.onChat(answer);
    expect(await statusOf(gateway.chat("hi", { stream: true }, as(key)))).toBe(200);
    expect([await reserve(key, 800), await reserve(key, 100)]).toEqual([429, 200]);
  });

  test("a stream's own count outranks the estimate", async () => {
    const key = await deployKey({ tokens_per_minute: 1000 });
    const usage = event({ choices: [], usage: { prompt_tokens: 1000, completion_tokens: 900 } });
    mock.onChat(() => sse(chatEvents(["hi"]).toSpliced(-1, 0, usage)));
    await statusOf(gateway.chat("hi", { stream: true }, as(key)));
    expect(await reserve(key, 1)).toBe(429);
  });

  test("a client that leaves pays for the prompt as it was sent", async () => {
    const policies = [{ type: "prompt_decorator", blocks: [{ text: "word ".repeat(1600) }] }];
    const key = await deployKey({ tokens_per_minute: 1000 }, { policies });
    mock.onChat(never);
    const leave = new AbortController();
    const body = { model: "m", messages: [{ role: "user", content: "hi" }] };
    gateway.post("/v1/chat/completions", body, as(key), { signal: leave.signal }).catch(() => {});
    await until(() => mock.modelCalls().length);
    leave.abort();
    await until(() => mock.modelCalls()[0].signal.aborted);
    await until(() => gateway.logs().some((line) => line.key_name === key.name));
    expect(await reserve(key, 1)).toBe(429);
  });

  test("blocked and failed requests give their tokens back", async () => {
    const key = await deployKey({ tokens_per_minute: 1000 }, { guardrails: { external: [mock.webhook()] } });
    await refusal(gateway.chat("ZEBRA", { max_tokens: 900 }, as(key)), 400);
    mock.onChat(() => new Response("{}", { status: 500 }));
    expect(await reserve(key, 900)).toBeGreaterThanOrEqual(500);
    mock.reset();
    expect(await reserve(key, 900)).toBe(200);
  });

  test("a cached answer costs no tokens", async () => {
    const key = await deployKey({ tokens_per_minute: 1000 }, { policies: [{ type: "semantic_cache" }] });
    mock.onChat(using(300));
    for (let count = 0; count < 6; count++) expect(await reserve(key, 300)).toBe(200);
    expect(mock.modelCalls()).toHaveLength(1);
  });

  test("a picture is not counted as text, but a request above the whole budget is told so", async () => {
    const key = await deployKey({ tokens_per_minute: 1000 });
    const data = "QUJD".repeat(50_000);
    const parts = [
      { type: "image_url", image_url: { url: `data:image/png;base64,${data}` } },
      { type: "input_audio", input_audio: { format: "wav", data } },
    ];
    expect(await statusOf(gateway.chat(parts, {}, as(key)))).toBe(200);
    const response = await gateway.chat(data, {}, as(key));
    expect([response.headers.get("retry-after"), response.headers.get("x-should-retry")]).toEqual([null, "false"]);
    expect((await refusal(response, 429)).code).toBe("request_exceeds_token_limit");
  });
});

describe("buckets in shared memory", () => {
  afterAll(() => setSystemTime());
  const at = (seconds) => setSystemTime(1.8e12 + seconds * 1000);
  const third = refillTime(1, 3);

  test("refill after the wait that they name, and forgive a clock set back", () => {
    const buckets = new HostBuckets(new BigInt64Array(64), "a");
    at(0);
    for (let count = 0; count < 3; count++) expect(buckets.take(third, 0)).toBeUndefined();
    expect(buckets.take(third, 0)).toEqual({ limit: "requests", wait: 20e9 });
    at(20);
    expect([buckets.take(third, 0), buckets.take(third, 0)?.wait]).toEqual([undefined, 20e9]);
    at(-3600);
    expect(buckets.take(third, 0)).toBeUndefined();
  });

  test("a full table gives new keys the slots of idle ones", () => {
    const cells = new BigInt64Array(64);
    for (let round = 0; round < 3; round++) {
      at(round * 61);
      const keys = Array.from({ length: 16 }, (_, index) => new HostBuckets(cells, `${round} ${index}`));
      expect(keys.filter((key) => key.take(60e9, 0))).toHaveLength(0);
      expect(keys.filter((key) => key.take(60e9, 0))).toHaveLength(16);
    }
  });
});

function useFleet(startServer) {
  const mock = startMock();
  const requests = Array.from({ length: 30 }, () => newKey({ requests_per_minute: 3 }));
  const tokens = newKey({ tokens_per_minute: 1000 });
  const fleet = { mock, tokens, redis: undefined, hosts: [], freshKey: () => requests.pop() };
  beforeAll(async () => {
    fleet.redis = await startServer();
    const action = { providers: [mock.provider({ api_key: "${MODEL_KEY}" })] };
    // A fleet takes credentials only by reference.
    const keys = [tokens, ...requests];
    const env = { MODEL_KEY: "sk-model", ...Object.fromEntries(keys.map(({ name, key }) => [name, key])) };
    const origin = { authentication: { keys: keys.map((key) => ({ ...key, key: `\${${key.name}}` })) } };
    const config = configFor(mock, { action, origin, proxy: { workers: 2, redis: fleet.redis.config } });
    fleet.hosts = await Promise.all([0, 1].map(() => startGateway(config, { env })));
  });
  afterAll(async () => {
    await Promise.all([...fleet.hosts, fleet.redis].map((part) => part.stop()));
    mock.stop();
  });
  return fleet;
}

const fallbacksOf = async (hosts) =>
  (await Promise.all(hosts.map((host) => host.metric("sluice_ai_rate_limit_fallbacks_total")))).join();

/** Waits until no worker counts on its own, then sends a burst on a fresh key. */
async function sharedCount(fleet) {
  const count = (host, text) => host.logs().filter((line) => line.msg.startsWith(text)).length;
  const hasRecovered = (host) => count(host, "limits are counted per") === count(host, "limits are counted in");
  for (;;) {
    await until(() => fleet.hosts.every(hasRecovered), "limits to return to Redis");
    const before = await fallbacksOf(fleet.hosts);
    const total = await admitted(fleet.hosts, fleet.freshKey(), 20);
    if (before === (await fallbacksOf(fleet.hosts))) return total;
    await Bun.sleep(200);
  }
}

describeWithRedis("two hosts on Redis", () => {
  const fleet = useFleet(startRedis);

  test("share requests and tokens, under keys that name no caller", async () => {
    const { hosts, mock, tokens, redis } = fleet;
    expect(await sharedCount(fleet)).toBe(3);
    mock.onChat(using(1900));
    expect(await admitted([hosts[0]], tokens, 1)).toBe(1);
    await until(() => hosts[0].logs().some((line) => line.key_name === tokens.name));
    const response = await hosts[1].chat("hi", {}, as(tokens));
    expect(Number(response.headers.get("retry-after"))).toBeWithin(1, 61);
    expect((await refusal(response, 429)).message).toContain("tokens_per_minute");
    const keys = await redis.call("KEYS", "*limits*");
    expect(keys.length).toBeGreaterThan(1);
    for (const key of keys) {
      expect(key).toMatch(/^sluice:\{limits:[\w-]{43}\}:v1$/);
      expect(await redis.call("TTL", key)).toBeWithin(1, 121);
    }
  });

  test("count per host while Redis is dead, from what each had used, and share again after", async () => {
    const { hosts, redis } = fleet;
    const key = fleet.freshKey();
    expect(await admitted([hosts[0]], key, 2)).toBe(2);
    await redis.kill();
    expect([await admitted([hosts[0]], key, 8), await admitted([hosts[1]], key, 8)]).toEqual([1, 3]);
    expect(await hosts[1].metric("sluice_ai_rate_limit_fallbacks_total")).toBeGreaterThanOrEqual(8);
    await redis.start();
    expect(await sharedCount(fleet)).toBe(3);
  });

  test("do not wait for a Redis that hangs", async () => {
    fleet.redis.child.kill("SIGSTOP");
    expect(await admitted(fleet.hosts, fleet.freshKey(), 20)).toBe(6);
    fleet.redis.child.kill("SIGCONT");
    expect(await sharedCount(fleet)).toBe(3);
  });
});

describeWithRedis("two hosts on a Redis cluster", () => {
  const fleet = useFleet(startCluster);

  test("share the limits of keys on any node", async () => {
    for (let count = 0; count < 4; count++) expect(await sharedCount(fleet)).toBe(3);
  });
});
