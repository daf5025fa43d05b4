import { expect, test } from "bun:test";
import { EmbeddingQueue } from "../src/knowledge/ingest/embedding-queue.ts";

async function embedDocuments(refused = undefined) {
  const calls = [];
  const embedder = {
    async embed(texts) {
      calls.push(texts);
      if (texts.includes(refused)) throw new Error("refused");
      return texts.map((text) => `vector of ${text}`);
    },
  };
  const queue = new EmbeddingQueue();
  const documents = Array.from({ length: 200 }, (_, at) => [`${at}a`, `${at}b`]);
  const results = await Promise.all(documents.map((texts) => queue.embed(embedder, "index", texts).catch(() => null)));
  return { calls, results, expected: documents.map((texts) => texts.map((text) => `vector of ${text}`)) };
}

test("waiting documents share calls, and each gets its own vectors", async () => {
  const { calls, results, expected } = await embedDocuments();
  expect(results).toEqual(expected);
  expect(calls.map(({ length }) => length)).toEqual([...Array(8).fill(2), 256, 128]);
});

test("a refused text fails its own document only", async () => {
  const { results, expected } = await embedDocuments("50b");
  expect(results).toEqual(expected.with(50, null));
});
