import type { Cancellation } from "../core/cancellation.ts";
import { clientLeft, Refusal } from "../core/refusal.ts";
import { within } from "../core/within.ts";
import { describeError, log } from "../telemetry/log.ts";
import type { Index, KnowledgeBase } from "./catalogue.ts";
import type { Embedder, Embedding } from "./embedder.ts";
import { type EmbeddedQuery, embedQuery } from "./embedders/query.ts";
import { MissingIndex, retrievalUnavailable } from "./errors.ts";
import { fuseRankings } from "./fusion.ts";
import { DEFAULT_KEYWORD_THRESHOLD } from "./keywords.ts";
import { DEFAULT_NAME, type Knowledge, vectorDbNamed } from "./knowledge.ts";
import type { Hit, Passage } from "./passage-store.ts";
import type { Scope } from "./scope.ts";
import { DEFAULT_COSINE_THRESHOLD, type SearchMode } from "./search-settings.ts";

const STORE_TIMEOUT_MS = 5000;
const FUSION_DEPTH = 50;

export interface Retrieval {
  scope: Scope;
  query: string;
  topK: number;
  /** Default `vector`. A knowledge base without an embedding is always searched by keyword. */
  search?: SearchMode | undefined;
  /** The lowest cosine, or in a keyword search the lowest keyword score. Each has its own default. */
  threshold?: number | undefined;
  /**
   * With either, or both, the search keeps to one collection, which must exist; the other is then `default`. If the
   * scope names a knowledge base, the other is its own, and it must be there.
   */
  vectorDb?: string | undefined;
  collection?: string | undefined;
  /** Overrides of the knowledge base's own. The provider may differ; another model or dimension is refused. */
  embedding?: Partial<Embedding> | undefined;
  /** In place of embedding `query` as it is. Not called by a keyword search. A Refusal from it passes through. */
  embedQuery?: ((embedder: Embedder) => Promise<EmbeddedQuery>) | undefined;
  cancellation: Cancellation;
}

export interface RetrievedPassage extends Passage {
  knowledge_base: string;
  document: string;
  score: number;
}

/** The best passages first; none is a no-match. Anything that keeps the answer from being complete is ERR-268. */
export async function retrieve(knowledge: Knowledge, retrieval: Retrieval): Promise<RetrievedPassage[]> {
  try {
    return await searchScope(knowledge, retrieval).catch((error: unknown) => {
      // A reindex may have swapped generations between the catalogue's answer and the search.
      if (error instanceof MissingIndex) return searchScope(knowledge, retrieval);
      throw error;
    });
  } catch (error) {
    if (retrieval.cancellation.reason === "client_left") throw clientLeft();
    if (error instanceof Refusal) throw error;
    log.warn(describeError(error), "retrieval failed");
    throw retrievalUnavailable("the store failed");
  }
}

async function searchScope(knowledge: Knowledge, retrieval: Retrieval): Promise<RetrievedPassage[]> {
  const bases = await inTime(retrieval, () => basesToSearch(knowledge, retrieval));
  const indexes = bases.map(({ index }) => index);
  const hits = await (indexes.length === 1 ? searchAlike : searchMixed)(knowledge, indexes, retrieval);
  const names = new Map(bases.map(({ index, name }) => [index.id, name]));
  return hits.slice(0, retrieval.topK).map(({ index, document, text, heading, page, score }) => ({
    knowledge_base: names.get(index) as string,
    document,
    text,
    heading,
    page,
    score,
  }));
}

async function basesToSearch(knowledge: Knowledge, retrieval: Retrieval): Promise<KnowledgeBase[]> {
  const { scope, vectorDb, collection } = retrieval;
  const isNamed = scope.knowledgeBase !== undefined;
  const inScope = await knowledge.catalogue.knowledgeBases(scope);
  if (isNamed && inScope.length === 0) throw retrievalUnavailable("the knowledge base does not exist");
  if (vectorDb === undefined && collection === undefined) return inScope;

  const isWanted = (wanted: string | undefined, own: string): boolean =>
    own === (wanted ?? (isNamed ? own : DEFAULT_NAME));
  const bases = inScope.filter(
    ({ index }) => isWanted(vectorDb, index.vector_db) && isWanted(collection, index.collection),
  );
  if (bases.length > 0) return bases;
  if (isNamed) throw retrievalUnavailable("the knowledge base is not in the collection");
  vectorDbNamed(knowledge, vectorDb ?? DEFAULT_NAME);
  if (await knowledge.catalogue.collection(vectorDb ?? DEFAULT_NAME, collection ?? DEFAULT_NAME)) return [];
  throw retrievalUnavailable("the collection does not exist");
}

async function searchMixed(knowledge: Knowledge, indexes: Index[], retrieval: Retrieval): Promise<Hit[]> {
  const groups = Map.groupBy(indexes, ({ vector_db, collection, embedding }) =>
    JSON.stringify([vector_db, collection, Boolean(embedding)]),
  );
  const hits = await Promise.all([...groups.values()].map((alike) => searchAlike(knowledge, alike, retrieval)));
  return hits.flat().sort((left, right) => right.score - left.score);
}

/** `indexes` share a store, a collection and an embedding. */
async function searchAlike(knowledge: Knowledge, indexes: Index[], retrieval: Retrieval): Promise<Hit[]> {
  const { query, topK, threshold, search = "vector" } = retrieval;
  const { vector_db, embedding } = indexes[0] as Index;
  const { store, dimension } = vectorDbNamed(knowledge, vector_db);
  const byKeyword = (limit: number, minScore: number = DEFAULT_KEYWORD_THRESHOLD): Promise<Hit[]> =>
    inTime(retrieval, (cancellation) => store.searchKeywords(query, { indexes, limit, minScore, cancellation }));
  if (!embedding || search === "keyword") return byKeyword(topK, threshold);

  const { provider = embedding.provider, model = embedding.model } = retrieval.embedding ?? {};
  const dimensions = [retrieval.embedding?.dimension, dimension];
  if (model !== embedding.model || dimensions.some((other) => other !== undefined && other !== embedding.dimension))
    throw retrievalUnavailable("the collection was built with another embedding model or dimension");
  const embedder = knowledge.embedders({ ...embedding, provider });
  // Embedders refuse an empty text.
  if (query.trim() === "") return [];
  const { vector } = await (retrieval.embedQuery?.(embedder) ?? embedQuery(embedder, query, retrieval.cancellation));
  const minScore = threshold ?? DEFAULT_COSINE_THRESHOLD;
  const byVector = (limit: number): Promise<Hit[]> =>
    inTime(retrieval, (cancellation) => store.searchVectors(vector, { indexes, limit, minScore, cancellation }));
  if (search === "vector") return byVector(topK);
  const depth = Math.max(topK, FUSION_DEPTH);
  return fuseRankings(await Promise.all([byVector(depth), byKeyword(depth)]));
}

function inTime<Result extends object>(
  retrieval: Retrieval,
  work: (cancellation: Cancellation) => Promise<Result>,
): Promise<Result> {
  if (retrieval.cancellation.reason) return Promise.reject(clientLeft());
  const cancellation = retrieval.cancellation.child();
  return within(STORE_TIMEOUT_MS, work(cancellation)).then(
    (result) => {
      if (result) return (cancellation.release(), result);
      cancellation.cancel("timeout");
      throw retrievalUnavailable("the store did not answer in time");
    },
    (error: unknown) => {
      cancellation.release();
      throw error;
    },
  );
}
