import type { Cancellation } from "../core/cancellation.ts";

/**
 * A set of documents that is searched as a whole: one generation of one knowledge base. It is the unit of isolation.
 * A search never returns a passage of an index it was not given, and other indexes do not affect its recall.
 */
export interface StoredIndex {
  /** Lower-case hex, and never used again once dropped: safe as it is in keys, table names and query syntax. */
  readonly id: string;
  /** Any text, so encode it. The indexes of a collection that have vectors all have the same dimension. */
  readonly collection: string;
  /** Absent from an index that is searched by keyword only. */
  readonly embedding?: { readonly dimension: number } | undefined;
}

export function newIndexId(): string {
  return crypto.randomUUID().replaceAll("-", "");
}

export interface Passage {
  text: string;
  /** The headings above it, outermost first, joined by ` > `. */
  heading?: string | undefined;
  /** From 1. */
  page?: number | undefined;
}

/** What is indexed and embedded for a passage. */
export function searchableText({ heading, text }: Passage): string {
  return heading ? `${heading}\n${text}` : text;
}

export interface IndexedDocument {
  /** Any text, compared exactly. */
  name: string;
  /** In reading order. Each has a vector, of length 1, exactly when the index has an embedding. None: remove it. */
  passages: (Passage & { vector?: Float32Array | undefined })[];
}

export interface Hit extends Passage {
  /** The id of its index. With `document` and `position`, it identifies the passage. */
  index: string;
  document: string;
  /** Its place among the document's passages, from 0. */
  position: number;
  score: number;
}

export interface SearchOptions {
  /** At least one, and all of one collection. If the store lacks any of them, the search throws `MissingIndex`. */
  indexes: readonly StoredIndex[];
  limit: number;
  /** Hits that score less are left out. */
  minScore: number;
  /** Advisory: `retrieve` stops waiting by itself. */
  cancellation: Cancellation;
}

/**
 * The passages of one entry of `vector_dbs`. It knows nothing of projects or of the catalogue, which may live elsewhere.
 *
 * Searches return the best first, and see every write that has resolved, from any thread or host. Whatever keeps a
 * search from being complete (an outage, a timeout, a lost index) throws; it never looks like a miss. No call waits
 * for a store that is down, and the next call tries again. Errors that are no `Refusal` are shown to nobody.
 *
 * Writes need `"write"` access, are durable when they resolve, and may be repeated after a crash. Callers make them
 * inside `Catalogue.exclusively`, so no two overlap.
 */
export interface PassageStore {
  /** BM25 of `queryTerms(query)` over `searchableText`, scored by `keywordScore`. The query is text, never syntax. */
  searchKeywords(query: string, options: SearchOptions): Promise<Hit[]>;
  /** The score is the cosine, from -1 to 1. The vector has length 1; another dimension than the indexes' throws. */
  searchVectors(vector: Float32Array, options: SearchOptions): Promise<Hit[]>;

  /** Makes an empty index, and its collection if need be. Throws if either exists in another shape. */
  createIndex(index: StoredIndex): Promise<void>;
  /**
   * Replaces each document atomically: a search, during the call or after a kill -9 in it, sees all of the old
   * passages or all of the new. The batch need not be atomic. Throws `MissingIndex`, and on a vector of the wrong
   * dimension, before writing anything.
   */
  replaceDocuments(index: StoredIndex, documents: readonly IndexedDocument[]): Promise<void>;
  /** No error if it is already gone. */
  dropIndex(index: StoredIndex): Promise<void>;
  /** Drops every index left in it, and frees its dimension. No error if it is already gone. */
  dropCollection(collection: string): Promise<void>;
  close(): unknown;
}
