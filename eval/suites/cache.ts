/** How often the semantic cache serves an answer, and how often the wrong one. */
import OpenAI from "openai";
import { Cancellation } from "../../src/core/cancellation.ts";
import { HttpEmbedder } from "../../src/knowledge/embedders/http.ts";
import { wordsOf } from "../../src/knowledge/keywords.ts";
import { mayShareAnswer } from "../../src/policies/cache/second-test.ts";
import { NEAR_MISSES, SAME_ANSWER, SAME_ANSWER_IN_OTHER_WORDS } from "../question-pairs.ts";
import { percent, readRows, type SuiteContext } from "../suite.ts";

type Pair = [string, string];
type Similarity = (a: string, b: string) => number;
type SecondTest = typeof mayShareAnswer;

interface Query {
  text: string;
  intent: string;
}

const THRESHOLDS = [0.95, 0.9, 0.85, 0.8, 0.7, 0.6];

export default async function cache({ data, embedder }: SuiteContext): Promise<void> {
  const readPairs = (set: string): Promise<{ a: string; b: string; label: number }[]> =>
    readRows(data, `cache-${set}/dev.jsonl`);
  const [paws, gptcache] = [await readPairs("paws"), await readPairs("gptcache")];
  const queries = await readRows<Query>(data, "cache-banking77/dev.jsonl");
  const pairsOf = (rows: typeof paws, label: number, half?: number): Pair[] =>
    rows.filter((row, at) => row.label === label && (half ?? at % 2) === at % 2).map(({ a, b }) => [a, b]);
  const setsOf = (half?: number): Record<string, Pair[]> => ({
    "PAWS near misses": pairsOf(paws, 0, half),
    "PAWS paraphrases": pairsOf(paws, 1, half),
    "GPTCache paraphrases": pairsOf(gptcache, 1, half),
  });
  const typed = {
    "typed near misses": Object.values(NEAR_MISSES).flat(),
    "typed paraphrases": [...SAME_ANSWER, ...SAME_ANSWER_IN_OTHER_WORDS],
  };
  const sets = { ...setsOf(), ...typed };

  console.log("Let through by the second test alone. Its rules were tuned on the even rows.");
  console.table({
    "even rows": rates(setsOf(0), mayShareAnswer),
    "odd rows": rates(setsOf(1), mayShareAnswer),
    all: rates(sets, mayShareAnswer),
  });

  const texts = [...new Set([...Object.values(sets).flat(2), ...queries.map(({ text }) => text)])];
  const name = embedder?.model ?? "character trigrams";
  const similarity = embedder ? await endpointSimilarity(embedder, texts) : trigramSimilarity(texts);
  const nearest = nearestEarlier(queries, similarity);
  const secondTests: Record<string, SecondTest> = { alone: () => true, "with the second test": mayShareAnswer };
  for (const [title, secondTest] of Object.entries(secondTests)) {
    console.log(`Served at each threshold: ${name} ${title}`);
    const rows = THRESHOLDS.map((threshold) => {
      const hits = nearest.filter(
        ({ asked, stored, score }) => score >= threshold && secondTest(asked.text, stored.text),
      );
      const wrong = hits.filter(({ asked, stored }) => asked.intent !== stored.intent).length;
      return {
        threshold,
        ...rates(sets, (a, b) => similarity(a, b) >= threshold && secondTest(a, b)),
        "Banking77 hits": percent(hits.length, queries.length),
        "of another intent": hits.length > 0 ? percent(wrong, hits.length) : "none",
      };
    });
    console.table(rows);
  }
}

function rates(sets: Record<string, Pair[]>, serves: SecondTest): Record<string, string> {
  return Object.fromEntries(
    Object.entries(sets).map(([name, pairs]) => [
      name,
      percent(pairs.filter(([a, b]) => serves(a, b)).length, pairs.length),
    ]),
  );
}

/** A replay in file order: each query with the closest one before it. */
function nearestEarlier(queries: Query[], similarity: Similarity): { asked: Query; stored: Query; score: number }[] {
  return queries.slice(1).map((asked, last) => {
    const scores = queries.slice(0, last + 1).map(({ text }) => similarity(asked.text, text));
    const score = Math.max(...scores);
    return { asked, stored: queries[scores.indexOf(score)]!, score };
  });
}

/** The worst case: an embedder that sees neither meaning nor word order. */
function trigramSimilarity(texts: string[]): Similarity {
  const vectors = new Map(texts.map((text) => [text, trigramVector(text)]));
  return (a, b) => {
    const other = vectors.get(b)!;
    let sum = 0;
    for (const [trigram, weight] of vectors.get(a)!) sum += weight * (other.get(trigram) ?? 0);
    return sum;
  };
}

function trigramVector(text: string): Map<number, number> {
  const padded = ` ${wordsOf(text).join(" ")} `;
  const counts = new Map<number, number>();
  for (let at = 0; at + 3 <= padded.length; at++) {
    const trigram = Bun.hash.crc32(padded.slice(at, at + 3)) | 0;
    counts.set(trigram, (counts.get(trigram) ?? 0) + 1);
  }
  const length = Math.hypot(...counts.values());
  return new Map([...counts].map(([trigram, count]) => [trigram, count / length]));
}

async function endpointSimilarity(
  endpoint: NonNullable<SuiteContext["embedder"]>,
  texts: string[],
): Promise<Similarity> {
  const { baseUrl, model, apiKey } = endpoint;
  // The embedder must be told the model's dimension, which only the model knows.
  const probe = await new OpenAI({ baseURL: baseUrl, apiKey: apiKey ?? "none" }).embeddings.create({
    model,
    input: ["dimension"],
    encoding_format: "float",
  });
  const embedder = new HttpEmbedder(
    { type: "openai", base_url: baseUrl, allow_private_base_url: true, ...(apiKey && { api_key: apiKey }) },
    { provider: "eval", model, dimension: probe.data[0]!.embedding.length },
  );
  const embedded = await embedder.embed(texts, "document", new Cancellation());
  const vectors = new Map(texts.map((text, at) => [text, embedded[at]!]));
  return (a, b) => {
    const [first, second] = [vectors.get(a)!, vectors.get(b)!];
    let sum = 0;
    for (let at = 0; at < first.length; at++) sum += first[at]! * second[at]!;
    return sum;
  };
}
