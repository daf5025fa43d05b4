/** Search without the search module: a vector set for each index, and postings that Sluice keeps and scores itself. */
import { MissingIndex, retrievalUnavailable } from "../../knowledge/errors.ts";
import type { Hit, SearchOptions, StoredIndex } from "../../knowledge/passage-store.ts";
import { Bm25 } from "./bm25.ts";
import { bytesOf, lua, type RedisConnection } from "./connection.ts";
import { best, type Engine, hitOf, type Nearest, parseState, prefixOf } from "./index-state.ts";
import { highestSums, POSTING_WORDS, readPostings } from "./postings.ts";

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
    const { indexes, limit, minScore } = options;
    const all = await Promise.all(indexes.map((index) => readPostings(this.redis, index, terms)));
    const bm25 = new Bm25(
      all.map(({ state }) => state),
      terms.map(
        (_, term) => all.reduce((sum, { lists }) => sum + (lists[term] as Uint32Array).length, 0) / POSTING_WORDS,
      ),
    );
    const found = all.map(async (postings, place) => {
      const index = indexes[place] as StoredIndex;
      const top = highestSums(postings, bm25, limit).filter(({ score }) => bm25.score(score) >= minScore);
      if (top.length === 0) return [];
      const ids = top.map(({ item }) => item);
      const records = await this.redis.run<(string | null)[]>(RECORDS, `${prefixOf(this.redis, index)}p:`, ids);
      return top.map(({ score }, at) => records[at] && hitOf(index, records[at], bm25.score(score)));
    });
    const hits = (await Promise.all(found)).flat();
    // A passage never changes, so if all are still there, this is the answer as of the first read.
    return hits.every(Boolean) ? best(hits as Hit[], options) : undefined;
  }
}
