import { expect, test } from "bun:test";
import { ENTRY_ID, entryKey, ownerOf, partitionKey } from "../src/policies/cache/key.ts";
import { cosine } from "../src/vectors/maths.ts";
import { SketchedVectors } from "../src/vectors/sketched.ts";

function keys(text = "hello", { body = {}, embedder = "e", ...changes } = {}) {
  const turn = { role: "user", content: text };
  const asked = {
    owner: ownerOf("ai.local", "acme"),
    keyName: "web",
    route: "r",
    endpoint: "chat",
    model: "m",
    guardrails: [],
    retrieved: [],
    ...changes,
    body: { ...body, messages: [{ role: "user", content: "earlier" }, turn], seed: 1, ...body },
  };
  return [entryKey(asked), partitionKey(asked, { turn, text }, embedder)];
}

test.each([
  { owner: ownerOf("ai.local", "Acme") },
  { owner: ownerOf("ai.local", undefined) },
  { owner: ownerOf("other.local", "acme") },
  { keyName: undefined },
  { keyName: "we", route: "br" },
  { endpoint: "responses" },
  { model: "n" },
  { guardrails: ["policy"] },
  { retrieved: [["passage"]] },
  { body: { seed: "1" } },
  { body: { seed: JSON.rawJSON("9007199254740993") } },
  { body: { tools: [] } },
  { body: { unknown_field: null } },
])("both keys change with %j", (changes) => {
  expect(new Set([...keys(), ...keys("hello", changes)]).size).toBe(4);
});

test("neither changes with streaming or the order of fields", () => {
  expect(keys("hello", { body: { seed: 1, stream: true, stream_options: { include_usage: true } } })).toEqual(keys());
  expect(keys()[0]).toMatch(ENTRY_ID);
});

test("the partition ignores wording, but not placeholders or the embedder", () => {
  const [entry, partition] = keys("from <EMAIL_1> to <EMAIL_2>");
  expect(keys("<EMAIL_1>, <EMAIL_2>")).toEqual([expect.not.stringMatching(entry), partition]);
  expect(keys("from <EMAIL_2> to <EMAIL_1>")[1]).not.toBe(partition);
  expect(keys("hello", { embedder: "f" })[1]).not.toBe(keys()[1]);
});

test.each([8, 384, 1536])("sketches of %d dimensions find near-duplicates among removals", (dimension) => {
  const noise = (seed) =>
    Float32Array.from({ length: dimension }, (_, at) => Bun.hash.xxHash32(`${at}`, seed) / 2 ** 31 - 1);
  const mix = (left, right, weight) => {
    const sum = left.map((value, at) => value + weight * right[at]);
    const length = Math.hypot(...sum);
    return sum.map((value) => value / length);
  };
  const shared = noise(0);
  const stored = Array.from({ length: 600 }, (_, item) => mix(shared, noise(item + 1), 1));
  const index = new SketchedVectors<number>();
  stored.forEach((vector, item) => index.add(item, vector));
  for (let item = 0; item < 600; item += 2) index.remove(item);
  for (let item = 0; item < 600; item += 7) {
    const query = mix(stored[item], noise(1000 + item), 0.4 / Math.sqrt(dimension));
    const found = index.nearest(query, 8, 0.9).find((entry) => entry.item === item);
    expect(found?.score).toEqual(item % 2 ? expect.closeTo(cosine(query, stored[item]), 2) : undefined);
  }
});
