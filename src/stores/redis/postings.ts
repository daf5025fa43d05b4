/** Reads and scores the posting lists that Sluice keeps on a server without the search module. */
import { LRUCache } from "lru-cache";
import type { StoredIndex } from "../../knowledge/passage-store.ts";
import { Best, type Scored } from "../../vectors/best.ts";
import type { Bm25 } from "./bm25.ts";
import type { RedisConnection } from "./connection.ts";
import { type IndexState, isHidden, parseState, prefixOf } from "./index-state.ts";

/** A posting is an id, then a word of its occurrences and its passage's length. Ids ascend. */
export const POSTING_WORDS = 2;
const WINDOW_IDS = 8192;

export interface Postings {
  state: IndexState;
  /** By the query's terms. */
  lists: Uint32Array[];
}

interface Remembered {
  /** The index's state when the list was read. Every write that a search could see changes it. */
  stateJson: string;
  list: Uint32Array;
}

/** By index and term. A common word's list is long, and most queries have one. */
const remembered = new LRUCache<string, Remembered>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: ({ list, stateJson }, key): number => list.byteLength + stateJson.length + key.length * 2 + 128,
  // A server that lost writes could come to the same state again by other writes.
  ttl: 60_000,
});

/** The lists as of one moment. The state is always read, so a change shows at once. */
export async function readPostings(redis: RedisConnection, index: StoredIndex, terms: string[]): Promise<Postings> {
  const prefix = prefixOf(redis, index);
  const nameOf = (term: string): string => `${redis.id}${prefix}${term}`;
  // Keys show in slow logs and key listings, so they hold no word of a document or a question.
  const keyOf = (term: string): string => `${prefix}t:${Bun.SHA1.hash(term, "hex")}`;
  for (let known = terms.map((term) => remembered.get(nameOf(term))); ; known = []) {
    const keys = terms.filter((_, at) => !known[at]).map(keyOf);
    const [stored, ...found] = await redis.callForBytes<(Buffer | null)[]>("mget", `${prefix}state`, ...keys);
    const stateJson = stored?.toString() ?? "";
    const state = parseState(stateJson);
    if (known.some((entry) => entry && entry.stateJson !== stateJson)) continue;
    const lists = terms.map((term, at) => {
      if (known[at]) return known[at].list;
      const list = new Uint32Array(new Uint8Array(found.shift() ?? []).buffer);
      remembered.set(nameOf(term), { stateJson, list });
      return list;
    });
    return { state, lists };
  }
}

const sums = new Float64Array(WINDOW_IDS);

/** The ids with the highest BM25. They can be far apart, so they are summed one window at a time. */
export function highestSums({ state, lists }: Postings, bm25: Bm25, limit: number): Scored<number>[] {
  const best = new Best<number>(limit, 0);
  for (let rests = lists; rests.some((list) => list.length > 0);) {
    const firstId = Math.min(...rests.map((list) => list[0] ?? Infinity));
    const windows = rests.map((list, term) => accumulate(list, firstId, bm25, term));
    for (const window of windows) collect(window, firstId, state, best);
    rests = rests.map((list, term) => list.subarray(windows[term]?.length));
  }
  return best.entries;
}

/** Returns the postings that fall in the window. */
function accumulate(list: Uint32Array, firstId: number, bm25: Bm25, term: number): Uint32Array {
  let at = 0;
  for (; at < list.length; at += POSTING_WORDS) {
    const place = (list[at] as number) - firstId;
    if (place >= WINDOW_IDS) break;
    const counts = list[at + 1] as number;
    sums[place] = (sums[place] as number) + bm25.gain(term, counts & 0xffff, counts >>> 16);
  }
  return list.subarray(0, at);
}

/** Offers the sums of these postings, and clears them. */
function collect(window: Uint32Array, firstId: number, state: IndexState, best: Best<number>): void {
  for (let at = 0; at < window.length; at += POSTING_WORDS) {
    const id = window[at] as number;
    const sum = sums[id - firstId] as number;
    sums[id - firstId] = 0;
    if (sum > best.floor && !isHidden(state, id)) best.offer(id, sum);
  }
}
