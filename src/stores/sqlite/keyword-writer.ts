import type { Database } from "bun:sqlite";
import { blobOf, shortsOf } from "./file.ts";
import { BLOCK_SLOTS, COUNT_BITS, type IndexRow, LENGTHS_OF_BLOCK, MAX_COUNT } from "./passage-format.ts";
import { POSTINGS_OF_TERM } from "./passage-format.ts";

const MAX_LENGTH = 0xffff;

interface ChangedBlock {
  lengths: Uint16Array;
  /** The places whose stored postings no longer count. */
  freed: Set<number>;
  /** Every term whose list changes, with the postings that it gains. */
  gained: Map<string, number[]>;
}

/** Collects one transaction's changes to an index's posting lists: first every removal, then additions, then `save`. */
export class KeywordWriter {
  readonly #changed = new Map<number, ChangedBlock>();
  #freeSlots: Iterator<number, never> | undefined;

  constructor(
    private readonly database: Database,
    private readonly index: IndexRow,
  ) {}

  /** `terms` is what `add` returned. */
  remove(slot: number, terms: string): void {
    const { lengths, freed, gained } = this.#block(Math.floor(slot / BLOCK_SLOTS));
    lengths[slot % BLOCK_SLOTS] = 0;
    freed.add(slot % BLOCK_SLOTS);
    for (const term of terms.split(" ")) gained.getOrInsert(term, []);
  }

  add(terms: string[]): { slot: number; terms: string } {
    const slot = (this.#freeSlots ??= this.#findFreeSlots()).next().value;
    const place = slot % BLOCK_SLOTS;
    const { lengths, gained } = this.#block(Math.floor(slot / BLOCK_SLOTS));
    lengths[place] = Math.min(terms.length + 1, MAX_LENGTH);
    const counts = new Map<string, number>();
    for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const [term, count] of counts)
      gained.getOrInsert(term, []).push((place << COUNT_BITS) | Math.min(count, MAX_COUNT));
    return { slot, terms: [...counts.keys()].join(" ") };
  }

  save(version: number): void {
    const { database, index } = this;
    // `||` joins bytes and calls the result text.
    const append = database.query(`INSERT INTO postings VALUES (?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET entries = CAST(entries || excluded.entries AS BLOB)`);
    const replace = database.query("INSERT OR REPLACE INTO postings VALUES (?, ?, ?, ?)");
    const forget = database.query("DELETE FROM postings WHERE owner = ? AND block = ? AND term = ?");
    for (const [block, { lengths, freed, gained }] of this.#changed) {
      for (const [term, postings] of gained) {
        if (freed.size > 0) {
          for (const posting of shortsOf(blobOf(database, POSTINGS_OF_TERM, index.key, block, term)))
            if (!freed.has(posting >> COUNT_BITS)) postings.push(posting);
        }
        if (postings.length === 0) forget.run(index.key, block, term);
        else (freed.size > 0 ? replace : append).run(index.key, block, term, new Uint16Array(postings));
      }
      const used = lengths.subarray(0, lengths.findLastIndex(Boolean) + 1);
      database
        .query("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)")
        .run(index.key, block, version, used.filter(Boolean).length, used);
    }
  }

  /** Lowest first, so that an index whose documents keep changing stays dense. */
  *#findFreeSlots(): Generator<number, never> {
    const query = this.database.query("SELECT block FROM blocks WHERE owner = ? AND passages = ?");
    const full = new Set(query.values(this.index.key, BLOCK_SLOTS).flat());
    for (let block = 0; ; block++) {
      if (full.has(block) && !this.#changed.has(block)) continue;
      const { lengths } = this.#block(block);
      for (let place = 0; place < BLOCK_SLOTS; place++) if (lengths[place] === 0) yield block * BLOCK_SLOTS + place;
    }
  }

  #block(block: number): ChangedBlock {
    return this.#changed.getOrInsertComputed(block, () => {
      const lengths = new Uint16Array(BLOCK_SLOTS);
      lengths.set(shortsOf(blobOf(this.database, LENGTHS_OF_BLOCK, this.index.key, block)));
      return { lengths, freed: new Set(), gained: new Map() };
    });
  }
}
