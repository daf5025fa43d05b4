import { afterAll, beforeEach, expect, jest, test } from "bun:test";
import { Cancellation } from "../src/core/cancellation.ts";
import { EMBEDDING_APIS } from "../src/knowledge/embedders/apis.ts";
import { HttpEmbedder } from "../src/knowledge/embedders/http.ts";
import { embedQuery, embedQueryFor } from "../src/knowledge/embedders/query.ts";
import { retrieve } from "../src/knowledge/retrieve.ts";
import { projectScope } from "../src/knowledge/scope.ts";
import { DIMENSION, embeddingProvider, topicEmbeddings, TOPICS, topicVector } from "./support/embeddings.ts";
import { startMock } from "./support/mock.ts";
import { allowSlowTests, never } from "./support/suite.ts";

allowSlowTests();
const mock = startMock();
const answer = (handler) => mock.on("/v1/embeddings", handler);
const embedder = (fields = {}, model = "m") =>
  new HttpEmbedder(embeddingProvider(mock, fields), { provider: "topics", model, dimension: DIMENSION });
const embed = async (texts, fields = {}, inputType: "query" | "document" = "document") =>
  (await embedder(fields).embed(texts, inputType, new Cancellation())).map((vector) => [...vector]);
const batchSizes = () => mock.calls.map(({ json }) => json.input.length);
const topics = (count) => Array.from({ length: count }, (_, index) => TOPICS[index % 3]);
const UNAVAILABLE = { status: 502, code: "ERR-268" };

beforeEach(() => {
  mock.reset();
  answer(topicEmbeddings);
});
afterAll(() => mock.stop());

test.each([
  ["openai", [256, 44]],
  ["voyage", [128, 128, 44]],
])("%s is batched, and matched by index", async (type, sizes) => {
  expect(await embed(topics(300), { type })).toEqual(topics(300).map(topicVector));
  expect(batchSizes()).toEqual(sizes);
});

test("a batch keeps within the cap on tokens in any script", async () => {
  await embed(Array(50).fill("漢".repeat(1000)), { type: "voyage" });
  expect(batchSizes()).toEqual([40, 10]);
});

test("a server's own batch limit is found, and a refusal of everything ends", async () => {
  answer((call) => (call.json.input.length > 32 ? new Response("", { status: 413 }) : topicEmbeddings(call)));
  expect(await embed(topics(100))).toEqual(topics(100).map(topicVector));
  expect(batchSizes()).toEqual([100, 50, 25, 25, 25, 25]);
  answer(() => new Response("", { status: 400 }));
  await expect(embed(topics(4))).rejects.toMatchObject(UNAVAILABLE);
  expect(batchSizes().slice(6)).toEqual([4, 2, 1]);
});

test.each([
  ["openai", "nomic-embed-text", "query", {}],
  ["openai", "text-embedding-ada-002", "query", {}],
  ["openai", "text-embedding-3-large", "query", { dimensions: DIMENSION }],
  ["voyage", "voyage-law-2", "document", { input_type: "document", encoding_format: "base64" }],
  ["voyage", "voyage-3.5", "query", { input_type: "query", encoding_format: "base64", output_dimension: DIMENSION }],
] as const)("%s %s is sent only the fields it takes", async (type, model, inputType, fields) => {
  await embedder({ type, base_url: `${mock.url}/v1/?api-version=1` }, model).embed(
    ["a"],
    inputType,
    new Cancellation(),
  );
  expect([mock.calls[0].json, mock.calls[0].search]).toEqual([{ model, input: ["a"], ...fields }, "?api-version=1"]);
});

test("OpenAI itself is asked for base64", () => {
  const { fields, baseUrl } = EMBEDDING_APIS.openai;
  expect(fields(embedder().embedding, "query", new URL(baseUrl)).encoding_format).toBe("base64");
});

test("vectors get length 1", async () => {
  answer(() => ({ data: [{ index: 0, embedding: [3, 4, 0, 0, 0] }] }));
  expect(await embed(["a"])).toEqual([[expect.closeTo(0.6), expect.closeTo(0.8), 0, 0, 0]]);
});

const good = (index) => ({ index, embedding: [1, 0, 0, 0, 0] });
test.each([
  ["too few", []],
  ["a repeated index", [good(0)]],
  ["an index out of range", [good(2)]],
  ["another dimension", [{ index: 1, embedding: [1] }]],
  ["zeros", [{ index: 1, embedding: [0, 0, 0, 0, 0] }]],
  ["a null", [{ index: 1, embedding: [1, null, 0, 0, 0] }]],
  ["broken base64", [{ index: 1, embedding: "AAAAA===" }]],
])("a reply with %s is refused", async (_, rest) => {
  answer(() => ({ data: [good(0), ...rest] }));
  await expect(embed(["a", "b"])).rejects.toMatchObject(UNAVAILABLE);
});

test.each([
  ["document", 429, 4],
  ["document", 401, 1],
  ["query", 503, 1],
] as const)("a %s answered %d is tried %d times", async (inputType, status, tries) => {
  answer(() => new Response("", { status, headers: { "retry-after": "0.001" } }));
  await expect(embed(["a"], {}, inputType)).rejects.toMatchObject(UNAVAILABLE);
  expect(mock.calls).toHaveLength(tries);
});

test("ingestion outlasts a passing failure", async () => {
  answer((call) => (mock.calls.length === 1 ? new Response("", { status: 500 }) : topicEmbeddings(call)));
  expect(await embed(["train"])).toEqual([topicVector("train")]);
});

test("a query is shortened for a model that reads little", async () => {
  answer((call) => (call.json.input[0].length > 512 ? new Response("", { status: 413 }) : topicEmbeddings(call)));
  const { vector, isWhole } = await embedQuery(embedder(), `${"x ".repeat(500)}train`, new Cancellation());
  expect([[...vector], isWhole]).toEqual([topicVector("train"), false]);
});

test("the memo of queries is bounded", async () => {
  const asked = [];
  const counting = {
    embedding: embedder().embedding,
    embed: async (texts) => (asked.push(...texts), [Float32Array.of(1)]),
  };
  const caller = { origin: "o", project: "p", keyName: undefined, allowedModels: undefined };
  for (const text of [...Array(2000).keys(), 1999, 0])
    await embedQueryFor(caller, counting, `${text}`, new Cancellation());
  expect(asked.slice(-2)).toEqual(["1999", "0"]);
  expect(asked).toHaveLength(2001);
});

test("a store that does not answer is ERR-268", async () => {
  jest.useFakeTimers();
  const search = { scope: projectScope("p"), query: "q", topK: 1, cancellation: new Cancellation() };
  const pending = retrieve({ catalogue: { knowledgeBases: never } } as never, search);
  jest.runAllTimers();
  jest.useRealTimers();
  await expect(pending).rejects.toMatchObject({ ...UNAVAILABLE, message: expect.stringContaining("in time") });
});
