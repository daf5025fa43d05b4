import { afterAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import * as conventions from "@opentelemetry/semantic-conventions/incubating";
import { startCollector } from "./support/collector.ts";
import { configFor, startGateway, until } from "./support/gateway.ts";
import { completion, PROVIDER_KEY } from "./support/mock.ts";
import { askStream, gatedStream, never, streamedText, useGateway } from "./support/suite.ts";

const collector = startCollector();
const otel = { endpoint: collector.url, headers: { "x-key": "collector-key-MARKER" }, service_name: "edge" };
const { mock, gateway, route, guard } = useGateway({ proxy: { otel } });
afterAll(collector.stop);

const [TRACE, PARENT] = ["0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"];
const idOf = (response) => response.headers.get("x-request-id");
const rootOf = (id, from = collector) => from.spans.find((span) => span.attributes["sluice.request_id"] === id);

async function spansOf(id) {
  const root = await until(() => rootOf(id), "a trace");
  const spans = collector.spans.filter((span) => span.traceId === root.traceId);
  return { root, spans, calls: spans.filter((span) => span.kind === "client") };
}

test("a request becomes a server span, its steps, and a GenAI client span", async () => {
  await guard({});
  const id = idOf(await gateway.chat("hello"));
  const { root, spans, calls } = await spansOf(id);
  expect(root).toMatchObject({ name: "sluice chat", kind: "server", parentId: "", isError: false });
  expect(root.attributes).toMatchObject({ "http.response.status_code": 200, "sluice.origin": "ai.local" });
  expect(root.resource["service.name"]).toBe("edge");
  expect(calls).toMatchObject([{ name: "chat m", parentId: root.id }]);
  expect(calls[0].attributes).toMatchObject({
    "gen_ai.operation.name": conventions.GEN_AI_OPERATION_NAME_VALUE_CHAT,
    "gen_ai.provider.name": conventions.GEN_AI_PROVIDER_NAME_VALUE_OPENAI,
    "gen_ai.request.model": "m",
    "gen_ai.usage.input_tokens": 3,
    "gen_ai.usage.output_tokens": 2,
  });
  const flatten = (steps = []) => steps.flatMap((step) => [step.name, ...flatten(step.steps)]);
  const { steps } = await gateway.adminJson(`/admin/traces/${id}`);
  expect(spans.flatMap((span) => span.attributes["sluice.step.name"] ?? []).sort()).toEqual(flatten(steps).sort());
  for (const span of spans) expect([span.start >= root.start, span.end <= root.end]).toEqual([true, true]);
  expect(collector.posts[0]).toMatchObject({ path: "/v1/traces", headers: otel.headers });
});

test("traceparent is continued, its choice not to sample is kept, and a broken one is ignored", async () => {
  const ask = async (traceparent) => idOf(await gateway.chat("hello", {}, { traceparent }));
  const unsampled = await ask(`00-${TRACE}-${PARENT}-00`);
  const sampled = await ask(`00-${TRACE}-${PARENT}-01`);
  const broken = await ask("00-nonsense");
  expect((await spansOf(sampled)).root).toMatchObject({ traceId: TRACE, parentId: PARENT });
  expect((await spansOf(broken)).root.parentId).toBe("");
  expect(rootOf(unsampled)).toBeUndefined();
});

test("a block is not an error, and a provider's failure is", async () => {
  await guard({});
  const blocked = await gateway.chat("ZEBRA");
  mock.onChat(() => new Response("down", { status: 500 }));
  const failed = await spansOf(idOf(await gateway.chat("hello")));
  const { root, calls } = await spansOf(idOf(blocked));
  expect(root).toMatchObject({ isError: false, attributes: { "sluice.code": (await blocked.json()).error.code } });
  expect(calls).toEqual([]);
  for (const span of [failed.root, failed.calls[0]]) {
    expect(span).toMatchObject({ isError: true, attributes: { "error.type": expect.any(String) } });
  }
});

test("a streamed call's span lasts as long as the stream", async () => {
  await route();
  const gate = Promise.withResolvers();
  mock.onChat(() => gatedStream(gate.promise));
  const { data, response } = await askStream(gateway).withResponse();
  await streamedText(data, gate.resolve);
  const { root, calls } = await spansOf(idOf(response));
  expect(calls).toMatchObject([{ end: root.end, attributes: { "gen_ai.request.stream": true } }]);
});

test("no content or credential is exported, and every attribute is the conventions' or Sluice's", async () => {
  await guard({});
  const headers = { authorization: "Bearer MARKER", traceparent: `00-${"1".repeat(32)}-${PARENT}-01` };
  const ask = (text, fields = {}) => gateway.chat(text, fields, { ...headers, tracestate: "note=MARKER" });
  mock.onChat(() => completion("answer MARKER"));
  await ask("prompt MARKER", { user: "MARKER" });
  await ask("ZEBRA MARKER");
  mock.onChat(() => Response.json({ error: { message: "MARKER", code: "MARKER" } }, { status: 400 }));
  await spansOf(idOf(await ask("hello MARKER", { model: "MARKER" })));
  const exported = Buffer.concat(collector.posts.map((post) => post.bytes)).toString("latin1");
  expect(exported + gateway.output()).not.toMatch(new RegExp(`MARKER|ZEBRA|${PROVIDER_KEY}`));
  expect(await (await gateway.admin("/admin/config")).text()).not.toContain("MARKER");

  const names = new Set(collector.spans.flatMap((span) => Object.keys({ ...span.attributes, ...span.resource })));
  const known = Object.values(conventions);
  expect([...names].filter((name) => !name.startsWith("sluice.") && !known.includes(name))).toEqual([]);
});

describe("on a gateway of its own", () => {
  async function withGateway(settings, work) {
    const own = startCollector();
    const other = await startGateway(configFor(mock, { proxy: { otel: { endpoint: own.url, ...settings } } }));
    try {
      await work(other, own);
    } finally {
      await other.stop();
      own.stop();
    }
  }

  test("at a ratio of 0 only a caller's traces are kept, and a drain sends them", () =>
    withGateway({ sample_ratio: 0 }, async (other, own) => {
      await other.chat("hello");
      await other.chat("hello", {}, { traceparent: `00-${TRACE}-${PARENT}-01` });
      other.child.kill("SIGTERM");
      expect(await other.child.exited).toBe(0);
      expect([...new Set(own.spans.map((span) => span.traceId))]).toEqual([TRACE]);
    }));

  test("a collector that refuses is reported once, and one that stalls costs spans, not requests or the exit", () =>
    withGateway({}, async (other, own) => {
      const count = (outcome) => other.metric("sluice_otel_spans_total", { outcome });
      own.answer = () => new Response("MARKER", { status: 401 });
      for (const before of [0, 2]) {
        await other.chat("hello");
        await until(async () => (await count("failed")) > before);
      }
      expect(other.logs().filter((line) => line.msg === "span export failed")).toMatchObject([{ cause: 401 }]);
      expect(other.output()).not.toContain("MARKER");

      own.answer = never;
      await until(async () => {
        const answers = await Promise.all(Array.from({ length: 200 }, () => other.chat("hello")));
        expect(answers.filter((answer) => !answer.ok)).toEqual([]);
        return count("dropped");
      }, "the queue to fill");
      other.child.kill("SIGTERM");
      expect(await other.child.exited).toBe(0);
    }));
});

test("without proxy.otel, a worker's code loads none of the SDK", async () => {
  const source = (path) => JSON.stringify(join(import.meta.dir, "../src", path));
  const script = `await import(${source("pool/request-worker.ts")});
    await (await import(${source("telemetry/spans.ts")})).startSpans({ proxy: {} });
    console.log(Object.keys(require.cache).join("\\n"))`;
  const loaded = await Bun.$`${process.execPath} -e ${script}`.text();
  expect(loaded).toContain("telemetry/request-record.ts");
  expect(loaded.match(/@opentelemetry\/(?!api\/).*|span-export/g)).toBeNull();
});
