/** The cache's questions: in the search module where Redis has it, else in a vector set for each partition. */
import { type IndexedQuestion, type QuestionIndex, SIMILAR_QUESTIONS } from "../../state/question-index.ts";
import type { SimilarQuestion } from "../../state/question-index.ts";
import { bytesOf, lua, type RedisConnection } from "./connection.ts";
import { FORMAT } from "./format.ts";
import { NOW, removeMembers } from "./ledger.ts";
import { fieldsOf, ignoring, NO_INDEX } from "./module-engine.ts";

const EXPLORATION = 64;

// KEYS[1] is the space's prefix. `places` has the hash or the vector set that holds each question.
const PRELUDE = `
  local ledger, places = KEYS[1] .. 'ledger', KEYS[1] .. 'places'
  local function forget(key)
    local place = redis.call('HGET', places, key)
    local kind = place and redis.call('TYPE', place).ok
    if kind == 'vectorset' then redis.call('VREM', place, key) elseif kind == 'hash' then redis.call('UNLINK', place) end
    redis.call('HDEL', places, key)
    return redis.call('ZREM', ledger, key)
  end`;

/** ARGV: key, TTL, limit, place, vector, the text as JSON, and for the search module the partition. */
const ADD = lua(`${PRELUDE} ${NOW}
  local key, ttl, limit, place = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]
  forget(key)
  for step = 1, 8 do
    local oldest = redis.call('ZRANGE', ledger, 0, 0, 'WITHSCORES')
    if not oldest[1] or (tonumber(oldest[2]) > now and redis.call('ZCARD', ledger) < limit) then break end
    forget(oldest[1])
  end
  if ARGV[7] then redis.call('HSET', place, 'vector', ARGV[5], 'question', ARGV[6], 'partition', ARGV[7])
  else redis.call('VADD', place, 'FP32', ARGV[5], key, 'SETATTR', ARGV[6]) end
  redis.call('HSET', places, key, place)
  redis.call('ZADD', ledger, now + ttl, key)
  for _, name in ipairs({place, ledger, places}) do
    if redis.call('PTTL', name) < ttl then redis.call('PEXPIRE', name, ARGV[2]) end
  end`);

/** ARGV: the vector set, the vector, the lowest cosine. */
const SIMILAR = lua(`${PRELUDE} ${NOW}
  local rows = {}
  local found = redis.call('VSIM', ARGV[1], 'FP32', ARGV[2], 'WITHSCORES', 'COUNT', ${SIMILAR_QUESTIONS}, 'EF', ${EXPLORATION})
  for at = 1, #found, 2 do
    local key = found[at]
    if tonumber(redis.call('ZSCORE', ledger, key) or 0) <= now then
      redis.call('VREM', ARGV[1], key)
    elseif 2 * tonumber(found[at + 1]) - 1 >= tonumber(ARGV[3]) then
      rows[#rows + 1] = redis.call('VGETATTR', ARGV[1], key)
    end
  end
  return rows`);

const REMOVE = lua(`${PRELUDE}
  local count = 0
  for _, key in ipairs(ARGV) do count = count + forget(key) end
  return count`);

/** A partition is a digest in hex, so it is safe in a tag filter. */
export class RedisQuestionIndex implements QuestionIndex {
  readonly #prefix: string;
  #hasModule: boolean | undefined;

  constructor(
    private readonly redis: RedisConnection,
    space: string,
  ) {
    this.#prefix = redis.key(space, `${FORMAT}:questions:`);
  }

  async add({ key, partition, text, vector }: IndexedQuestion, ttlMs: number, limit: number): Promise<void> {
    const usesModule = this.#hasModule ?? (await this.#findModule());
    const place = usesModule ? `${this.#indexFor(vector)}:${key}` : this.#setFor(partition);
    const args = [key, ttlMs, limit, place, bytesOf(vector), JSON.stringify({ key, text })];
    await this.redis.run(ADD, this.#prefix, usesModule ? [...args, partition] : args);
  }

  async similar(partition: string, vector: Float32Array, floor: number): Promise<SimilarQuestion[]> {
    const rows =
      (this.#hasModule ?? (await this.#findModule()))
        ? await this.#search(partition, vector, floor)
        : await this.redis.run<string[]>(SIMILAR, this.#prefix, [this.#setFor(partition), bytesOf(vector), floor]);
    return rows.map((row) => JSON.parse(row) as SimilarQuestion);
  }

  remove(pattern: string): Promise<number> {
    const ledger = `${this.#prefix}ledger`;
    return removeMembers(this.redis, ledger, pattern, (keys) => this.redis.run(REMOVE, this.#prefix, keys));
  }

  async #findModule(): Promise<boolean> {
    return (this.#hasModule = this.redis.canHoldSearchIndexes && (await this.redis.hasCommand("FT.SEARCH")));
  }

  async #search(partition: string, vector: Float32Array, floor: number): Promise<string[]> {
    const query = `@partition:{$partition}=>[KNN ${SIMILAR_QUESTIONS} @vector $query EF_RUNTIME ${EXPLORATION} AS distance]`;
    const params = ["PARAMS", 4, "partition", partition, "query", bytesOf(vector)];
    const shape = ["SORTBY", "distance", "RETURN", 2, "distance", "question", "DIALECT", 2];
    try {
      const { results } = fieldsOf(
        await this.redis.call("FT.SEARCH", this.#indexFor(vector), query, ...params, ...shape),
      );
      return (results as unknown[]).flatMap((result) => {
        // The module lists an expired hash, without its fields, until Redis has evicted it.
        const { distance, question } = fieldsOf(fieldsOf(result).extra_attributes ?? []);
        return question && 1 - Number(distance) >= floor ? [question as string] : [];
      });
    } catch (error) {
      ignoring(NO_INDEX)(error as Error);
      await this.#createIndex(vector);
      return [];
    }
  }

  /** At first use, and again after a flush. */
  async #createIndex(vector: Float32Array): Promise<void> {
    const index = this.#indexFor(vector);
    const graph = ["HNSW", 6, "TYPE", "FLOAT32", "DIM", vector.length, "DISTANCE_METRIC", "COSINE"];
    const schema = ["SCHEMA", "partition", "TAG", "vector", "VECTOR", ...graph];
    await this.redis
      .call("FT.CREATE", index, "ON", "HASH", "PREFIX", 1, `${index}:`, ...schema)
      .catch(ignoring(/index already exists/i));
  }

  #indexFor(vector: Float32Array): string {
    return `${this.#prefix}search:${vector.length}`;
  }

  #setFor(partition: string): string {
    return `${this.#prefix}set:${partition}`;
  }
}
