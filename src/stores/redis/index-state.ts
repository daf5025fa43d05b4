/**
 * The keys of one index, which share its id as their hash tag:
 *
 *   state      JSON, below                      documents  hash: name -> its range of ids, and length
 *   p:ID       hash: record, terms (, vector)   t:TERM     postings, without the search module
 *   vectors    a vector set, without it         search     the module's index over p:*, with it
 */
import { MissingIndex, retrievalUnavailable } from "../../knowledge/errors.ts";
import type { Hit, SearchOptions, StoredIndex } from "../../knowledge/passage-store.ts";
import type { RedisConnection } from "./connection.ts";
import { requireFormat } from "./format.ts";

export type EngineName = "module" | "core";

export interface IndexState {
  format: number;
  engine: EngineName;
  /** 0 without vectors. */
  dimension: number;
  /** Passage ids ascend and are never used again. A document's are consecutive. */
  next: number;
  /** Ids from `hide` up to `show` are stored but not searchable: a document on its way in, or on its way out. */
  hide: number;
  show: number;
  /** Of searchable passages, as is `terms`, their total length. */
  passages: number;
  terms: number;
  /** Changes whenever the hidden ids do. */
  version: number;
  dropped?: boolean;
}

/** One way to search indexes. Undefined says that a write got in between, and the search must be made again. */
export interface Engine {
  create(prefix: string, dimension: number): Promise<void>;
  drop(prefix: string): Promise<void>;
  nearest(index: StoredIndex, vector: Float32Array, count: number): Promise<Nearest | undefined>;
  keywords(terms: string[], options: SearchOptions): Promise<Hit[] | undefined>;
}

export interface Nearest {
  state: IndexState;
  /** Best first, hidden ones included. */
  rows: { id: number; cosine: number; record: string }[];
}

export function prefixOf(redis: RedisConnection, { id }: Pick<StoredIndex, "id">): string {
  return redis.key(id);
}

export function parseState(json: string | null): IndexState {
  if (!json) throw new MissingIndex();
  const state = JSON.parse(json) as IndexState;
  requireFormat(state.format);
  if (state.dropped) throw new MissingIndex();
  return state;
}

export async function readState(redis: RedisConnection, index: StoredIndex): Promise<IndexState> {
  return parseState(await redis.call<string | null>("get", `${prefixOf(redis, index)}state`));
}

export function isHidden({ hide, show }: IndexState, id: number): boolean {
  return id >= hide && id < show;
}

export function requireDimension(actual: number, given: number = 0): void {
  if (actual !== given) throw retrievalUnavailable("the collection holds vectors of another dimension");
}

export function hitOf(index: StoredIndex, record: string, score: number): Hit {
  return { ...(JSON.parse(record) as Omit<Hit, "index" | "score">), index: index.id, score };
}

export function best(hits: Hit[], { minScore, limit }: SearchOptions): Hit[] {
  return hits
    .filter(({ score }) => score >= minScore)
    .sort((left, right) => right.score - left.score)
    .slice(0, limit);
}
