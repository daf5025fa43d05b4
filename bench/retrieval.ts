/** The retrieval scenarios, for any store. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readRows } from "../eval/suite.ts";
import type { Catalogue, Index } from "../src/knowledge/catalogue.ts";
import { chunkSections } from "../src/knowledge/chunk.ts";
import { type IndexedDocument, newIndexId, type PassageStore } from "../src/knowledge/passage-store.ts";
import { projectScope } from "../src/knowledge/scope.ts";
import { Best } from "../src/vectors/best.ts";
import { cosine } from "../src/vectors/maths.ts";
import { DIMENSION, passageText, questionAbout, vectorFor } from "./corpora.ts";
import { question } from "./inputs.ts";
import type { Context, Figures, Measurement, MockRoute } from "./scenario.ts";
import type { Gateway, GatewayConfig } from "./targets/sluice.ts";
import { chat, timeSequential } from "./timing.ts";

const DATA = resolve(process.env.BENCH_DATA ?? ".cache/data");
const EMBEDDINGS = "/embedder/embeddings";
const EMBEDDING = { provider: "mock", model: "generated", dimension: DIMENSION };
const CHUNKING = { chunk_size: 1000, chunk_overlap: 100 };
const DOCUMENTS_PER_WRITE = 500;
const RECALL_DEPTH = 10;
const RECALL_QUESTIONS = 100;

/** A store with write access, and the `proxy` settings with which a gateway reads it as its default. */
export interface Backend extends AsyncDisposable {
  catalogue: Catalogue;
  store: PassageStore;
  proxy: object;
  /** Resolves once work that follows writes in the background is done. */
  settle?(index: Index): Promise<void>;
}

/** One that already holds the corpus of that name is not filled again. */
export type OpenBackend = (context: Context, corpus: string) => Promise<Backend>;

interface Corpus {
  name: string;
  /** The number of documents, if they have vectors. */
  vectors?: number;
  documents(): AsyncIterable<IndexedDocument>;
  questions(): Promise<string[]>;
}

function generated(name: string, size: number, words: number, hasVectors: boolean = false): Corpus {
  return {
    name,
    ...(hasVectors && { vectors: size }),
    async *documents() {
      for (let at = 0; at < size; at++) {
        const vector = hasVectors ? vectorFor(String(at)) : undefined;
        yield { name: String(at), passages: [{ text: passageText(at, words), vector }] };
      }
    },
    questions: async () => Array.from({ length: 400 }, (_, at) => questionAbout(Math.floor((at * size) / 400))),
  };
}

const scifactRows = (file: string): Promise<{ id: string; title: string; text: string }[]> =>
  readRows(DATA, `retrieval-scifact/${file}.jsonl`);

const scifact: Corpus = {
  name: "scifact",
  async *documents() {
    for (const { id, title, text } of await scifactRows("corpus"))
      yield { name: id, passages: chunkSections([{ heading: title, text }], CHUNKING) };
  },
  questions: async () => (await scifactRows("queries")).map(({ text }) => text),
};

const embed: MockRoute = (_, body) => {
  const { input }: { input: string[] } = JSON.parse(body.toString());
  return Response.json({ data: input.map((text, index) => ({ index, embedding: [...vectorFor(text)] })) });
};

async function fill({ catalogue, store, settle }: Backend, corpus: Corpus): Promise<void> {
  const { name } = corpus;
  if ((await catalogue.knowledgeBases(projectScope(name))).length > 0) return;
  const embedding = corpus.vectors ? EMBEDDING : undefined;
  const index: Index = { id: newIndexId(), vector_db: "default", collection: "default", embedding, ...CHUNKING };
  await store.createIndex(index);
  const batch: IndexedDocument[] = [];
  for await (const document of corpus.documents())
    if (batch.push(document) === DOCUMENTS_PER_WRITE) await store.replaceDocuments(index, batch.splice(0));
  await store.replaceDocuments(index, batch);
  await settle?.(index);
  await catalogue.saveCollection({ vector_db: "default", name: "default", embedding });
  await catalogue.saveKnowledgeBase({ id: newIndexId(), project: name, name, index, created_at: "" });
}

/** The share of the exact nearest that the gateway finds. */
async function recall(gateway: Gateway, { name, vectors = 0 }: Corpus, questions: string[]): Promise<number> {
  const asked = questions.map((query) => ({ query, vector: vectorFor(query), best: new Best(RECALL_DEPTH, -1) }));
  for (let at = 0; at < vectors; at++) {
    const passage = vectorFor(String(at));
    for (const { vector, best } of asked) best.offer(String(at), cosine(vector, passage));
  }
  let found = 0;
  for (const { query, best } of asked) {
    const body = JSON.stringify({ query, top_k: RECALL_DEPTH, similarity_threshold: 0 });
    const response = await gateway.admin(`/admin/projects/${name}/search`, { method: "POST", body });
    const { passages } = (await response.json()) as { passages: { document: string }[] };
    found += passages.filter(({ document }) => best.entries.some(({ item }) => item === document)).length;
  }
  return found / (asked.length * RECALL_DEPTH);
}

async function measure(context: Context, open: OpenBackend, corpus: Corpus, search: string): Promise<Figures> {
  const { mock, quick } = context;
  await using backend = await open(context, corpus.name);
  await fill(backend, corpus);
  const config = (policies: object[]): GatewayConfig => ({
    ...mock.config({ policies }, { project: corpus.name }),
    proxy: backend.proxy,
    embedding_providers: { mock: { type: "openai", base_url: `${mock.url}/embedder`, allow_private_base_url: true } },
  });
  await using gateway = await context.startGateway(config([]));
  // On a kept Redis the gateway starts with the last run's configuration, whose mock is gone.
  await gateway.deploy(config([]));
  const questions = (await corpus.questions()).filter((_, at) => !quick || at % 8 === 0);
  const ask = (at: number): Promise<string> => chat(gateway.url, question(questions[at % questions.length] as string));
  const plain = await timeSequential(quick ? 300 : 1000, ask, 1000);

  // With no threshold every request is grounded, and with `block` one that is not fails the run.
  await gateway.deploy(config([{ type: "rag", search, similarity_threshold: 0, on_no_match: "block" }]));
  const first = await timeSequential(questions.length, ask, 0);
  // The gateway now remembers each question's vector, which leaves the embedder's time out.
  const again = await mock.expectCalls({ model: 1, [EMBEDDINGS]: 0 }, () =>
    timeSequential(questions.length * (quick ? 2 : 3), ask),
  );
  const figures: Figures = {
    added_p50_us: (again.p50Ms - plain.p50Ms) * 1000,
    added_p99_us: (again.p99Ms - plain.p99Ms) * 1000,
  };
  if (search === "keyword") figures.first_time_added_p50_us = (first.p50Ms - plain.p50Ms) * 1000;
  if (search === "vector" && !quick)
    figures.recall_percent = 100 * (await recall(gateway, corpus, questions.slice(0, RECALL_QUESTIONS)));
  return figures;
}

/** Each is named `rag-…` and then `suffix`. SciFact is left out unless `BENCH_DATA`, or its default, holds it. */
export function retrievalScenarios(suffix: string, open: OpenBackend): Measurement[] {
  const large = generated("100k", 100_000, 40, true);
  const small = generated("1k-vectors", 1000, 120, true);
  const rows: [string, Corpus, string][] = [
    ["keyword", generated("1k", 1000, 120), "1,000 generated passages"],
    ["hybrid", small, "1,000 generated passages with vectors"],
    ["keyword", large, "100,000 generated passages"],
    ["vector", large, "100,000 clustered vectors of 384 dimensions"],
    ["hybrid", large, "100,000 generated passages with vectors"],
  ];
  if (existsSync(join(DATA, "retrieval-scifact"))) rows.unshift(["keyword", scifact, "SciFact's 5,175 abstracts"]);
  return rows.map(([search, corpus, what]) => ({
    name: `rag-${search}-${corpus.name}${suffix}`,
    description: `latency that ${search} retrieval adds, on ${what}`,
    mockRoutes: { [EMBEDDINGS]: embed },
    measure: (context) => measure(context, open, corpus, search),
  }));
}
