import { LRUCache } from "lru-cache";
import { MissingIndex } from "../../knowledge/errors.ts";
import { queryTerms } from "../../knowledge/keywords.ts";
import type { Hit, IndexedDocument, PassageStore, SearchOptions, StoredIndex } from "../../knowledge/passage-store.ts";
import { keyPart, type RedisConnection } from "./connection.ts";
import { CoreEngine } from "./core-engine.ts";
import { FORMAT, requireFormat } from "./format.ts";
import { best, type Engine, type EngineName, hitOf, type IndexState, isHidden } from "./index-state.ts";
import { prefixOf, readState, requireDimension } from "./index-state.ts";
import { IndexWriter } from "./index-writer.ts";
import { ModuleEngine } from "./module-engine.ts";

const MAX_ATTEMPTS = 20;

/** Repeats a search that a write got in the way of. */
async function settled<Result>(search: () => Promise<Result | undefined>): Promise<Result> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const result = await search();
    if (result) return result;
  }
  throw new MissingIndex();
}

export class RedisPassageStore implements PassageStore {
  readonly #engines: Record<EngineName, Engine>;
  /** What never changes about an index. It keeps the engine that it was made with, whatever the server gains later. */
  readonly #shapes = new LRUCache<string, Pick<IndexState, "engine" | "dimension">>({ max: 20_000 });

  /** `name` is the key in `vector_dbs`. */
  constructor(
    private readonly redis: RedisConnection,
    private readonly name: string,
  ) {
    this.#engines = { core: new CoreEngine(redis), module: new ModuleEngine(redis) };
  }

  async searchKeywords(query: string, options: SearchOptions): Promise<Hit[]> {
    const terms = queryTerms(query);
    const shapes = await Promise.all(options.indexes.map((index) => this.#shapeOf(index)));
    const groups = Map.groupBy(options.indexes, (_, at) => shapes[at]?.engine as EngineName);
    const searches = Array.from(groups, ([engine, indexes]) =>
      settled(() => this.#engines[engine].keywords(terms, { ...options, indexes })),
    );
    return best((await Promise.all(searches)).flat(), options);
  }

  async searchVectors(vector: Float32Array, options: SearchOptions): Promise<Hit[]> {
    const searches = options.indexes.map((index) => this.#nearest(index, vector, options.limit));
    return best((await Promise.all(searches)).flat(), options);
  }

  async createIndex(index: StoredIndex): Promise<void> {
    const { redis } = this;
    const prefix = prefixOf(redis, index);
    const dimension = index.embedding?.dimension ?? 0;
    const members = this.#members(index.collection);
    const sibling = (await redis.call<string[]>("hvals", members)).map(Number).find(Boolean);
    if (sibling && dimension) requireDimension(sibling, dimension);

    const existing = await this.#storedState(prefix);
    if (existing) requireDimension(existing.dimension, dimension);
    const hasModule = redis.canHoldSearchIndexes && (await redis.hasCommand("FT.SEARCH"));
    const engine = existing?.engine ?? (hasModule ? "module" : "core");
    await this.#engines[engine].create(prefix, dimension);
    const empty = { next: 0, hide: 0, show: 0, passages: 0, terms: 0, version: 0 };
    const state: IndexState = { format: FORMAT, engine, dimension, ...empty };
    await redis.call("hset", members, index.id, dimension);
    await redis.call("set", `${prefix}state`, JSON.stringify(state), "NX");
  }

  async replaceDocuments(index: StoredIndex, documents: readonly IndexedDocument[]): Promise<void> {
    const state = await readState(this.redis, index);
    for (const { passages } of documents)
      for (const { vector } of passages) requireDimension(state.dimension, vector?.length);
    const writer = new IndexWriter(this.redis, prefixOf(this.redis, index), state);
    for (const document of documents) await writer.replace(document);
  }

  async dropIndex(index: StoredIndex): Promise<void> {
    const prefix = prefixOf(this.redis, index);
    const state = await this.#storedState(prefix);
    if (state) {
      const writer = new IndexWriter(this.redis, prefix, state);
      await writer.condemn();
      await this.#engines[state.engine].drop(prefix);
      await writer.erase();
    }
    await this.redis.call("hdel", this.#members(index.collection), index.id);
  }

  async dropCollection(collection: string): Promise<void> {
    for (const id of await this.redis.call<string[]>("hkeys", this.#members(collection)))
      await this.dropIndex({ id, collection });
  }

  /** The connection is shared, and closed by its owner. */
  close(): void {}

  async #nearest(index: StoredIndex, vector: Float32Array, limit: number): Promise<Hit[]> {
    const { engine, dimension } = await this.#shapeOf(index);
    requireDimension(dimension, vector.length);
    // Passages of a document that is being replaced take up places, so ask again for more.
    for (let count = limit; ; count *= 4) {
      const { state, rows } = await settled(() => this.#engines[engine].nearest(index, vector, count));
      const shown = rows.filter(({ id }) => !isHidden(state, id));
      if (shown.length >= Math.min(limit, state.passages) || rows.length < count)
        return shown.map(({ record, cosine }) => hitOf(index, record, Math.max(-1, Math.min(1, cosine))));
    }
  }

  async #shapeOf(index: StoredIndex): Promise<Pick<IndexState, "engine" | "dimension">> {
    const shape = this.#shapes.get(index.id) ?? (await readState(this.redis, index));
    this.#shapes.set(index.id, shape);
    return shape;
  }

  /** Also of an index that is half dropped. */
  async #storedState(prefix: string): Promise<IndexState | undefined> {
    const json = await this.redis.call<string | null>("get", `${prefix}state`);
    const state = json ? (JSON.parse(json) as IndexState) : undefined;
    if (state) requireFormat(state.format);
    return state;
  }

  /** A hash of each index's dimension, by its id. */
  #members(collection: string): string {
    return this.redis.key("collections", keyPart(this.name, collection));
  }
}
