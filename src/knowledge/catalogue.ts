import type { Embedding } from "./embedder.ts";
import type { StoredIndex } from "./passage-store.ts";
import type { Scope } from "./scope.ts";

/** Exists for as long as some knowledge base has an index in it. */
export interface Collection {
  vector_db: string;
  name: string;
  /** Pinned by the first knowledge base that has one. Those without one may share any collection. */
  embedding?: Embedding | undefined;
}

/** One generation of a knowledge base: where its passages are and how they were made. It never changes. */
export interface Index extends StoredIndex {
  /** A key of `vector_dbs`, or `default`. */
  readonly vector_db: string;
  readonly embedding?: Embedding | undefined;
  /** In characters. */
  readonly chunk_size: number;
  readonly chunk_overlap: number;
}

/**
 * To reindex: save a new index as `building`, create it, and fill it from the documents' sources, writing changes to
 * both meanwhile. Then one save makes it `index` and moves the old one to `retired`, to be dropped and forgotten.
 */
export interface KnowledgeBase {
  /** Lower-case hex. It outlasts reindexing; a knowledge base made again under the same name gets another. */
  readonly id: string;
  /** Any text, as is `name`. The pair is unique, compared exactly. */
  readonly project: string;
  readonly name: string;
  /** The only one that is searched. */
  index: Index;
  building?: Index | undefined;
  retired?: Index[] | undefined;
  readonly created_at: string;
}

/**
 * The catalogue and the store share no transaction, so a change takes three durable steps: save the record as
 * `pending` with its source (or as `removing`), replace the passages atomically, save it as `ready` (or delete it).
 * After a crash the old or the new document is searchable, whole, and the record says which steps to repeat.
 */
export interface DocumentRecord {
  /** Any text, compared exactly. */
  readonly name: string;
  /** `failed`: the last upload could not be indexed; the version that `hash` names, if any, still serves. */
  status: "pending" | "ready" | "failed" | "removing";
  /** SHA-256, in hex, of the file last made searchable. */
  hash?: string | undefined;
  /** The same of a file that was accepted and is not yet known to be searchable. */
  pending_hash?: string | undefined;
  /** Why it failed; quotes nothing of the file. */
  error?: string | undefined;
  /** What was left out of the file that `hash` names, such as scanned pages. */
  warning?: string | undefined;
  /** Of the file that `hash` names, as is `passages`. */
  bytes: number;
  passages: number;
  updated_at: string;
}

export interface DocumentChange {
  record: DocumentRecord;
  /** The file that `record.pending_hash` names. */
  source?: Uint8Array | undefined;
}

/**
 * What exists, for every store: one for a host, or one for a fleet. Records are plain JSON and come back as saved,
 * with fields that this file does not list, and without those that were undefined. Lists are in no particular order.
 *
 * Reads see every write that has resolved, from any thread or host. An outage throws; it never looks like absence.
 * Writes need `"write"` access, and each is atomic and durable when it resolves.
 */
export interface Catalogue {
  /** On each request's path. */
  knowledgeBases(scope: Scope): Promise<KnowledgeBase[]>;
  /** On the path of a request whose scope holds no knowledge base. */
  collection(vectorDb: string, name: string): Promise<Collection | undefined>;
  documents(base: KnowledgeBase): Promise<DocumentRecord[]>;
  document(base: KnowledgeBase, name: string): Promise<DocumentRecord | undefined>;
  /** The file as uploaded. It is kept for as long as the record's `hash` or `pending_hash` names it. */
  source(base: KnowledgeBase, name: string, hash: string): Promise<Uint8Array | undefined>;

  /**
   * Runs `work` while no other writer, on any host, runs its own; a writer that dies lets go. Read, decide and write
   * inside it; extract and embed before it. Not re-entrant.
   */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result>;
  saveCollection(collection: Collection): Promise<void>;
  deleteCollection(vectorDb: string, name: string): Promise<void>;
  saveKnowledgeBase(base: KnowledgeBase): Promise<void>;
  /** With its documents and their sources. */
  deleteKnowledgeBase(base: KnowledgeBase): Promise<void>;
  /** Also forgets each document's sources that its record no longer names. */
  saveDocuments(base: KnowledgeBase, changes: readonly DocumentChange[]): Promise<void>;
  /** With their sources. */
  deleteDocuments(base: KnowledgeBase, names: readonly string[]): Promise<void>;
  close(): unknown;
}

/** Every index that takes up room in a store. */
export function indexesOf({ index, building, retired = [] }: KnowledgeBase): Index[] {
  return [index, ...(building ? [building] : []), ...retired];
}
