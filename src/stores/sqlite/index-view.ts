import type { Database } from "bun:sqlite";
import type { Hit } from "../../knowledge/passage-store.ts";
import { blobOf, shortsOf } from "./file.ts";
import { BLOCK_SLOTS, type IndexRow, LENGTHS_OF_BLOCK, POSTINGS_OF_TERM } from "./passage-format.ts";

const ENTRY_OVERHEAD_BYTES = 96;
const NO_POSTINGS = new Uint16Array();

type Found = Omit<Hit, "score">;

/** Counts what a connection's views have read into memory. */
export interface Usage {
  bytes: number;
}

export interface SlottedVector {
  slot: number;
  vector: Float32Array;
}

export interface Block {
  number: number;
  version: number;
  passages: number;
  lengths: Uint16Array;
  totalLength: number;
  postings: Map<string, Uint16Array>;
  found: Map<number, Found>;
}

/** What searches have read of one index. Use it only in a snapshot that it was last brought up to. */
export class IndexView {
  /** In order; an index has no gaps between its blocks. */
  blocks: Block[] = [];
  passages = 0;
  totalLength = 0;
  /** Vectors that no graph holds: those of a range of ids, as of `version`. */
  tail: { version: number; after: number; through: number; vectors: Map<number, SlottedVector> } | undefined;
  #version = -1;

  constructor(
    readonly database: Database,
    readonly usage: Usage,
    public row: IndexRow,
    public generation: number,
  ) {
    this.update(row, generation);
  }

  update(row: IndexRow, generation: number): void {
    this.row = row;
    if (row.version !== this.#version) {
      const summaries = this.database.query<Pick<Block, "number" | "version" | "passages">, [number]>(
        "SELECT block AS number, version, passages FROM blocks WHERE owner = ? ORDER BY block",
      );
      this.blocks = summaries.all(row.key).map((summary) => {
        const known = this.blocks[summary.number];
        if (known?.version === summary.version) return known;
        const lengths = shortsOf(blobOf(this.database, LENGTHS_OF_BLOCK, row.key, summary.number));
        const totalLength = lengths.reduce((sum, length) => sum + length, 0);
        this.usage.bytes += lengths.byteLength + ENTRY_OVERHEAD_BYTES;
        return { ...summary, lengths, totalLength, postings: new Map(), found: new Map() };
      });
      this.passages = this.blocks.reduce((sum, block) => sum + block.passages, 0);
      this.totalLength = this.blocks.reduce((sum, block) => sum + block.totalLength, 0);
    }
    this.#version = row.version;
    this.generation = generation;
  }

  postings(block: Block, term: string): Uint16Array {
    let postings = block.postings.get(term);
    if (!postings) {
      const blob = blobOf(this.database, POSTINGS_OF_TERM, this.row.key, block.number, term);
      block.postings.set(term, (postings = blob.length > 0 ? shortsOf(blob) : NO_POSTINGS));
      this.usage.bytes += blob.length + term.length + ENTRY_OVERHEAD_BYTES;
    }
    return postings;
  }

  hitInSlot(slot: number, score: number): Hit {
    const { found } = this.blocks[Math.floor(slot / BLOCK_SLOTS)] as Block;
    let passage = found.get(slot);
    if (!passage) {
      const sql = "SELECT document, position, text, heading, page FROM passages WHERE owner = ? AND slot = ?";
      found.set(slot, (passage = this.database.query(sql).get(this.row.key, slot) as Found));
      this.usage.bytes += passage.text.length * 2 + ENTRY_OVERHEAD_BYTES;
    }
    const { document, position, text, heading, page } = passage;
    const index = this.row.id;
    return { index, document, position, text, heading: heading ?? undefined, page: page ?? undefined, score };
  }
}
