/** Search without the search module: a vector set for each index, and postings that Sluice keeps and scores itself. */
import { MissingIndex, retrievalUnavailable } from "../../knowledge/errors.ts";
import type { Hit, SearchOptions, StoredIndex } from "../../knowledge/passage-store.ts";
import { Bm25 } from "./bm25.ts";
import { bytesOf, lua, type RedisConnection } from "./connection.ts";
import { best, type Engine, hitOf, type IndexState, isHidden, type Nearest } from "./index-state.ts";
import { parseState, prefixOf } from "./index-state.ts";

const POSTING_BYTES = 8;
const EXPLORATION = 200;

const NEAREST = lua(`
  local prefix, rows = KEYS[1]:sub(1, -6), {}
  local found = redis.call('VSIM', prefix .. 'vectors', 'FP32', ARGV[1], 'WITHSCORES', 'COUNT', ARGV[2], 'EF', ARGV[3])
  for at = 1, #found, 2 do
    rows[#rows + 1] = {found[at], found[at + 1], redis.call('HGET', prefix .. 'p:' .. found[at], 'record')}
  end
  return {redis.call('GET', KEYS[1]), rows}`);

const RECORDS = lua(`
  local records = {}
  for at, id in ipairs(ARGV) do records[at] = redis.call('HGET', KEYS[1] .. id, 'record') end
  return records`);

interface Postings {
  index: StoredIndex;
  state: IndexState;
  /** By the query's terms. */
  lists: DataView[];
}

export class CoreEngine implements Engine {
  constructor(private readonly redis: RedisConnection) {}

  async create(_prefix: string, dimension: number): Promise<void> {
    if (dimension > 0 && !(await this.redis.hasCommand("VSIM")))
      throw retrievalUnavailable("vectors need Redis 8, or the search module on database 0 outside a cluster");
  }

  async drop(): Promise<void> {}

  async nearest(index: StoredIndex, vector: Float32Array, count: number): Promise<Nearest> {
    const [json, found] = await this.redis.run<[string | null, [string, string, string | null][]]>(
      NEAREST,
      `${prefixOf(this.redis, index)}state`,
      [bytesOf(vector), count, Math.max(count, EXPLORATION)],
    );
    const state = parseState(json);
    // A key that was deleted or evicted would otherwise read as a miss.
    if (found.length === 0 && state.passages > 0) throw new MissingIndex();
    const rows = found.map(([id, similarity, record]) => {
      if (!record) throw new MissingIndex();
      return { id: Number(id), cosine: 2 * Number(similarity) - 1, record };
    });
    return { state, rows };
  }

  /** Scoring here rather than in a script is several times quicker, and leaves the fleet's one Redis thread free. */
  async keywords(terms: string[], options: SearchOptions): Promise<Hit[] | undefined> {
    const all = await Promise.all(options.indexes.map((index) => this.#postings(index, terms)));
    const bm25 = new Bm25(
      all.map(({ state }) => state),
      terms.map(
        (_, term) => all.reduce((sum, { lists }) => sum + (lists[term] as DataView).byteLength, 0) / POSTING_BYTES,
      ),
    );
    const found = all.map(async (postings) => {
      const top = highest(sums(postings, bm25), options.limit).filter(([, sum]) => bm25.score(sum) >= options.minScore);
      if (top.length === 0) return [];
      const ids = top.map(([id]) => id);
      const records = await this.redis.run<(string | null)[]>(
        RECORDS,
        `${prefixOf(this.redis, postings.index)}p:`,
        ids,
      );
      return top.map(([, sum], at) => records[at] && hitOf(postings.index, records[at], bm25.score(sum)));
    });
    const hits = (await Promise.all(found)).flat();
    // A passage never changes, so if all are still there, this is the answer as of the first read.
    return hits.every(Boolean) ? best(hits as Hit[], options) : undefined;
  }

  async #postings(index: StoredIndex, terms: string[]): Promise<Postings> {
    const prefix = prefixOf(this.redis, index);
    // Keys show in slow logs and key listings, so they hold no word of a document or a question.
    const keys = terms.map((term) => `${prefix}t:${Bun.SHA1.hash(term, "hex")}`);
    const [state, ...found] = await this.redis.callForBytes<(Buffer | null)[]>("mget", `${prefix}state`, ...keys);
    const lists = found.map((list) =>
      list ? new DataView(list.buffer, list.byteOffset, list.length) : new DataView(new ArrayBuffer(0)),
    );
    return { index, state: parseState(state), lists };
  }
}

function sums({ state, lists }: Postings, bm25: Bm25): Map<number, number> {
  const totals = new Map<number, number>();
  for (const [term, list] of lists.entries()) {
    for (let at = 0; at < list.byteLength; at += POSTING_BYTES) {
      const id = list.getUint32(at, true);
      if (isHidden(state, id)) continue;
      const gain = bm25.gain(term, list.getUint16(at + 4, true), list.getUint16(at + 6, true));
      totals.set(id, (totals.get(id) ?? 0) + gain);
    }
  }
  return totals;
}

function highest(totals: Map<number, number>, limit: number): [id: number, sum: number][] {
  const top: [number, number][] = [];
  let floor = 0;
  totals.forEach((sum, id) => {
    if (sum <= floor) return;
    top.splice(top.findLastIndex(([, other]) => other >= sum) + 1, 0, [id, sum]);
    if (top.length > limit) floor = (top.pop() as [number, number])[1];
  });
  return top;
}
