import type { Format } from "./file.ts";

/**
 * An index's passages fill numbered slots, and each run of `BLOCK_SLOTS` has posting lists of its own. So a write
 * touches a block or two however large the index, and readers keep what they know of the others.
 */
export const BLOCK_SLOTS = 2048;
/** A posting is 16 bits: the place in the block, then this many for how often the term occurs there. */
export const COUNT_BITS = 5;
export const MAX_COUNT = 2 ** COUNT_BITS - 1;

export const PASSAGE_FORMAT: Format = {
  version: 2,
  schema: `
    -- "version" rises with each write. "last_id" is the highest id that a passage has had.
    CREATE TABLE indexes (
      key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, collection TEXT NOT NULL, dimension INTEGER,
      version INTEGER NOT NULL DEFAULT 0, last_id INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE INDEX indexes_by_collection ON indexes (collection);
    -- A slot is used again; an id never is. "terms" says which posting lists name the slot.
    CREATE TABLE passages (
      owner INTEGER NOT NULL, id INTEGER NOT NULL, slot INTEGER NOT NULL, document TEXT NOT NULL,
      position INTEGER NOT NULL, heading TEXT, page INTEGER, digest INTEGER, vector BLOB,
      text TEXT NOT NULL, terms TEXT NOT NULL
    ) STRICT;
    CREATE INDEX passages_by_id ON passages (owner, id, digest);
    CREATE INDEX passages_by_digest ON passages (owner, digest, id) WHERE digest NOT NULL;
    CREATE UNIQUE INDEX passages_by_slot ON passages (owner, slot);
    CREATE INDEX passages_by_document ON passages (owner, document);
    -- "lengths" has 16 bits for each slot: 0 if it is free, or else its number of terms plus one.
    CREATE TABLE blocks (
      owner INTEGER, block INTEGER, version INTEGER NOT NULL, passages INTEGER NOT NULL, lengths BLOB NOT NULL,
      PRIMARY KEY (owner, block)
    ) STRICT;
    CREATE INDEX block_summaries ON blocks (owner, block, version, passages);
    CREATE TABLE postings (
      owner INTEGER, block INTEGER, term TEXT, entries BLOB NOT NULL, PRIMARY KEY (owner, block, term)
    ) STRICT, WITHOUT ROWID`,
};

/** A vector's key in a graph. Copies share one node, as hundreds of equal nodes would trap a search among them. */
export function digestOf(vector: Float32Array): number {
  return Number(BigInt.asUintN(52, Bun.hash.xxHash3(vector)));
}

export interface IndexRow {
  key: number;
  id: string;
  collection: string;
  dimension: number | null;
  version: number;
  last_id: number;
}

export const INDEX_BY_ID = "SELECT * FROM indexes WHERE id = ?";
export const POSTINGS_OF_TERM = "SELECT entries FROM postings WHERE owner = ? AND block = ? AND term = ?";
export const LENGTHS_OF_BLOCK = "SELECT lengths FROM blocks WHERE owner = ? AND block = ?";
/** Takes the owner, then the range of ids: after one, and through another. */
export const IN_ID_RANGE = "FROM passages WHERE owner = ? AND id > ? AND id <= ?";
export const NO_LAST_ID = Number.MAX_SAFE_INTEGER;
