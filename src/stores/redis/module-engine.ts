/** Search through `FT.*`, with an index of the module's for each of Sluice's, so that no query needs a tenant filter. */
import { MissingIndex, retrievalUnavailable } from "../../knowledge/errors.ts";
import type { Hit, SearchOptions, StoredIndex } from "../../knowledge/passage-store.ts";
import { Bm25 } from "./bm25.ts";
import { type Argument, bytesOf, type RedisConnection } from "./connection.ts";
import { best, type Engine, hitOf, type IndexState, isHidden, type Nearest } from "./index-state.ts";
import { prefixOf, readState } from "./index-state.ts";

const EXPLORATION = 200;
/** The module's BM25 has other constants than Sluice's, so it picks this many extra passages and Sluice ranks them. */
const EXTRA_CANDIDATES = 30;
export const NO_INDEX = /no such index|unknown index name|index not found/i;

type Fields = Record<string, unknown>;

interface Found {
  total: number;
  rows: { id: number; record: string; terms?: string; distance?: string }[];
}

interface Snapshot {
  index: StoredIndex;
  state: IndexState;
  replies: Found[];
}

export function fieldsOf(list: unknown): Fields {
  const flat = list as unknown[];
  return Object.fromEntries(flat.flatMap((name, at) => (at % 2 === 0 ? [[name, flat[at + 1]]] : [])));
}

export function ignoring(message: RegExp): (error: Error) => void {
  return (error) => {
    if (!message.test(error.message)) throw error;
  };
}

export class ModuleEngine implements Engine {
  /** By key prefix, those whose shape was checked. */
  readonly #checked = new Set<string>();

  constructor(private readonly redis: RedisConnection) {}

  async create(prefix: string, dimension: number): Promise<void> {
    const vector = ["vector", "VECTOR", "HNSW", 8, "TYPE", "FLOAT32", "DIM", dimension, "DISTANCE_METRIC", "COSINE"];
    const schema = ["terms", "TEXT", "NOSTEM", ...(dimension > 0 ? [...vector, "INITIAL_CAP", 16] : [])];
    const options = ["ON", "HASH", "PREFIX", 1, `${prefix}p:`, "NOOFFSETS", "STOPWORDS", 0];
    await this.redis
      .call("FT.CREATE", `${prefix}search`, ...options, "SCHEMA", ...schema)
      .catch(ignoring(/index already exists/i));
    await this.#requireShape(prefix, dimension);
  }

  async drop(prefix: string): Promise<void> {
    this.#checked.delete(prefix);
    await this.redis.call("FT.DROPINDEX", `${prefix}search`).catch(ignoring(NO_INDEX));
  }

  async nearest(index: StoredIndex, vector: Float32Array, count: number): Promise<Nearest | undefined> {
    const query = `*=>[KNN ${count} @vector $query EF_RUNTIME ${Math.max(count, EXPLORATION)} AS distance]`;
    const reply = ["SORTBY", "distance", "RETURN", 2, "distance", "record", "LIMIT", 0, count];
    const snapshot = await this.#search(index, [[query, "PARAMS", 2, "query", bytesOf(vector), ...reply]]);
    if (!snapshot) return undefined;
    const { rows } = snapshot.replies[0] as Found;
    if (rows.length === 0 && snapshot.state.passages > 0) throw new MissingIndex();
    return {
      state: snapshot.state,
      rows: rows.map(({ id, distance, record }) => ({ id, cosine: 1 - Number(distance), record })),
    };
  }

  async keywords(terms: string[], options: SearchOptions): Promise<Hit[] | undefined> {
    const found = await Promise.all(options.indexes.map((index) => this.#candidates(index, terms, options.limit)));
    if (found.includes(undefined)) return undefined;
    const all = found as Snapshot[];
    const bm25 = new Bm25(
      all.map(({ state }) => state),
      terms.map((_, term) => all.reduce((sum, { replies }) => sum + (replies[term] as Found).total, 0)),
    );
    const numbers = new Map(terms.map((term, at) => [term, at]));
    const hits = all.flatMap(({ index, state, replies }) =>
      (replies[terms.length]?.rows ?? []).flatMap(({ id, record, terms: text = "" }) => {
        const words = text.split(" ");
        const occurrences = terms.map(() => 0);
        for (const word of words) if (numbers.has(word)) (occurrences[numbers.get(word) as number] as number)++;
        const sum = occurrences.reduce((total, count, term) => total + bm25.gain(term, count, words.length), 0);
        return sum > 0 && !isHidden(state, id) ? hitOf(index, record, bm25.score(sum)) : [];
      }),
    );
    return best(hits, options);
  }

  /** A count for each term, then the passages that hold any. */
  async #candidates(index: StoredIndex, terms: string[], limit: number): Promise<Snapshot | undefined> {
    const counts = terms.map((term) => ["@terms:$term", "PARAMS", 2, "term", term, "VERBATIM", "LIMIT", 0, 0]);
    const query = `@terms:(${terms.map((_, at) => `$t${at}`).join("|")})`;
    const params = ["PARAMS", 2 * terms.length, ...terms.flatMap((term, at) => [`t${at}`, term])];
    const wanted = limit + EXTRA_CANDIDATES;
    for (let count = wanted; ; count *= 4) {
      const any = [
        query,
        ...params,
        "VERBATIM",
        "SCORER",
        "BM25STD",
        "RETURN",
        2,
        "record",
        "terms",
        "LIMIT",
        0,
        count,
      ];
      const snapshot = await this.#search(index, terms.length > 0 ? [...counts, any] : []);
      const rows = snapshot?.replies.at(-1)?.rows ?? [];
      if (!snapshot || rows.length < count || rows.filter(({ id }) => !isHidden(snapshot.state, id)).length >= wanted)
        return snapshot;
    }
  }

  /** One round trip. The state is read on both sides of the queries, to know which passages were hidden for them. */
  async #search(index: StoredIndex, queries: Argument[][]): Promise<Snapshot | undefined> {
    const prefix = prefixOf(this.redis, index);
    if (!this.#checked.has(prefix)) await this.#requireShape(prefix, index.embedding?.dimension ?? 0);
    const [before, replies, state] = await Promise.all([
      readState(this.redis, index),
      Promise.all(queries.map((query) => this.#ask("FT.SEARCH", prefix, ...query, "DIALECT", 2))),
      readState(this.redis, index),
    ]);
    if (before.version !== state.version || before.hide !== state.hide) return undefined;
    return { index, state, replies: replies.map(foundIn) };
  }

  async #requireShape(prefix: string, dimension: number): Promise<void> {
    const info = await this.#ask("FT.INFO", prefix);
    const { key_type, prefixes } = fieldsOf(info.index_definition);
    const attributes = (info.attributes as unknown[]).map(fieldsOf);
    const found = attributes.map(({ identifier, type, dim, data_type, distance_metric }) =>
      [identifier, type, data_type, dim, distance_metric].join(" ").trim(),
    );
    const expected = ["terms TEXT", ...(dimension > 0 ? [`vector VECTOR FLOAT32 ${dimension} COSINE`] : [])];
    if (!Bun.deepEquals([key_type, prefixes, found], ["HASH", [`${prefix}p:`], expected]))
      throw retrievalUnavailable("Redis has a search index of the same name and another shape");
    if (Number(info.indexing) === 0) this.#checked.add(prefix);
  }

  async #ask(command: string, prefix: string, ...args: Argument[]): Promise<Fields> {
    try {
      return fieldsOf(await this.redis.call(command, `${prefix}search`, ...args));
    } catch (error) {
      this.#checked.delete(prefix);
      throw NO_INDEX.test((error as Error).message) ? new MissingIndex() : error;
    }
  }
}

function foundIn({ warning, total_results, results }: Fields): Found {
  // By default the module answers a search that timed out with what it has so far, and says so only here.
  if ((warning as unknown[]).length > 0) throw retrievalUnavailable("the store did not finish the search");
  const rows = (results as unknown[]).map(fieldsOf).map(({ id, extra_attributes }) => ({
    ...(fieldsOf(extra_attributes) as { record: string }),
    id: Number((id as string).split(":").at(-1)),
  }));
  return { total: Number(total_results), rows };
}
