import { LRUCache } from "lru-cache";
import type { Hit, SearchOptions } from "../../knowledge/passage-store.ts";
import { Best } from "../../vectors/best.ts";
import { GRAPH_ERROR, VectorGraph } from "../../vectors/graph.ts";
import { cosine } from "../../vectors/maths.ts";
import { floatsOf } from "./file.ts";
import type { GraphBuilder } from "./graph-builder.ts";
import { graphChain, type GraphFile, graphFolder, isIntact, MIN_GRAPH_GROWTH, MIN_LIVE_SHARE } from "./graph-files.ts";
import type { IndexView, SlottedVector } from "./index-view.ts";
import { IN_ID_RANGE, NO_LAST_ID } from "./passage-format.ts";

const LIST_EVERY_MS = 250;
const ASK_EVERY_MS = 5000;
const MAX_OPEN_INDEXES = 4096;
const CLOSE_IDLE_AFTER_MS = 600_000;
/** The rest of a longer tail is read from SQLite by each search, until a graph takes it over. */
const MAX_TAIL_IN_MEMORY = 2 * MIN_GRAPH_GROWTH;
/** Asked of a graph beyond the limit, since its order is approximate. */
const SPARE_CANDIDATES = 8;

interface Graphs {
  chain: GraphFile[];
  /** By path. Null for a damaged file. */
  opened: Map<string, VectorGraph | null>;
  listedAt: number;
  askedAt: number;
}

function openGraph(file: GraphFile, dimension: number): VectorGraph | null {
  try {
    if (!isIntact(file)) return null;
    const graph = new VectorGraph(dimension);
    if (file.size > 0) graph.view(file.path);
    return graph;
  } catch {
    // It was replaced after it was listed, or cannot be read. Its range is scanned instead.
    return null;
  }
}

/** Candidates are scored again from SQLite, which also leaves out those that were removed. */
function searchGraph(
  view: IndexView,
  file: GraphFile,
  graph: VectorGraph,
  query: Float32Array,
  best: Best<number>,
): void {
  const copies = view.database.query(`SELECT slot, vector ${IN_ID_RANGE} AND digest = ? LIMIT ?`);
  const seen = new Set<number>();
  const wanted = best.limit + SPARE_CANDIDATES;
  for (let count = wanted, live = 0; ; count *= 4) {
    for (const { item: digest, score } of graph.nearest(query, count)) {
      if (score + GRAPH_ERROR < best.floor) return;
      if (seen.has(digest)) continue;
      seen.add(digest);
      const rows = copies.values(view.row.key, file.after, file.through, digest, best.limit) as [number, Uint8Array][];
      for (const [slot, vector] of rows) best.offer(slot, cosine(query, floatsOf(vector)));
      live += rows.length;
    }
    if (live >= wanted - SPARE_CANDIDATES / 2 || count >= graph.size) return;
  }
}

function vectorWithId({ database, row }: IndexView, id: number): SlottedVector {
  const query = database.query("SELECT slot, vector FROM passages WHERE owner = ? AND id = ?");
  const { slot, vector } = query.get(row.key, id) as { slot: number; vector: Uint8Array };
  return { slot, vector: floatsOf(vector) };
}

/** Scans the vectors after `after` exactly, and returns how many there are. */
function searchTail(view: IndexView, after: number, query: Float32Array, best: Best<number>): number {
  const { database, row } = view;
  if (view.tail?.version !== row.version || view.tail.after !== after) {
    const ids = database.query(`SELECT id ${IN_ID_RANGE} ORDER BY id LIMIT ${MAX_TAIL_IN_MEMORY}`);
    const vectors = new Map<number, SlottedVector>();
    let last = after;
    for ([last] of ids.values(row.key, after, NO_LAST_ID) as [number][]) {
      const known = view.tail?.vectors.get(last);
      vectors.set(last, known ?? vectorWithId(view, last));
      if (!known) view.usage.bytes += query.byteLength;
    }
    view.tail = { version: row.version, after, through: last, vectors };
  }
  const { vectors, through } = view.tail;
  vectors.forEach(({ slot, vector }) => best.offer(slot, cosine(query, vector)));
  let count = vectors.size;
  if (count < MAX_TAIL_IN_MEMORY) return count;
  const rest = database.query<{ slot: number; vector: Uint8Array }, number[]>(`SELECT slot, vector ${IN_ID_RANGE}`);
  for (const { slot, vector } of rest.iterate(row.key, through, NO_LAST_ID)) {
    best.offer(slot, cosine(query, floatsOf(vector)));
    count++;
  }
  return count;
}

/** Searches each index by itself, through its own graphs and what was written after them. */
export class VectorSearch {
  readonly #graphs = new LRUCache<string, Graphs>({
    max: MAX_OPEN_INDEXES,
    ttl: CLOSE_IDLE_AFTER_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly databasePath: string,
    private readonly builder: GraphBuilder,
  ) {}

  /** Call it before the snapshot is taken: a newer graph could lack a vector that the snapshot still holds. */
  findGraphs(indexId: string, dimension: number): void {
    const known = this.#graphs.get(indexId);
    const listedAt = performance.now();
    if (known && listedAt - known.listedAt < LIST_EVERY_MS) return;
    const opened: Graphs["opened"] = new Map();
    const chain = graphChain(graphFolder(this.databasePath, indexId), (file) => {
      // A file that was mended has the name it had before, so a damaged one is tried again.
      opened.set(file.path, known?.opened.get(file.path) ?? openGraph(file, dimension));
      return opened.get(file.path) !== null;
    });
    this.#graphs.set(indexId, { chain, opened, listedAt, askedAt: known?.askedAt ?? -Infinity });
  }

  search(views: IndexView[], query: Float32Array, { limit, minScore }: SearchOptions): Hit[] {
    const overall = new Best<[IndexView, number]>(limit, minScore);
    for (const view of views) {
      const best = new Best<number>(limit, overall.floor);
      this.#searchIndex(view, query, best);
      for (const { item, score } of best.entries) overall.offer([view, item], score);
    }
    return overall.entries.map(({ item: [view, slot], score }) => view.hitInSlot(slot, score));
  }

  forget(indexId: string): void {
    this.#graphs.delete(indexId);
  }

  close(): void {
    this.#graphs.clear();
  }

  #searchIndex(view: IndexView, query: Float32Array, best: Best<number>): void {
    const graphs = this.#graphs.get(view.row.id);
    const chain = graphs?.chain ?? [];
    for (const file of chain) searchGraph(view, file, graphs?.opened.get(file.path) as VectorGraph, query, best);
    const tail = searchTail(view, chain.at(-1)?.through ?? 0, query, best);
    const inGraphs = chain.reduce((sum, { size }) => sum + size, 0);
    const isBehind = tail >= MIN_GRAPH_GROWTH || view.passages - tail < inGraphs * MIN_LIVE_SHARE;
    if (!graphs || !isBehind || graphs.listedAt - graphs.askedAt < ASK_EVERY_MS) return;
    graphs.askedAt = graphs.listedAt;
    this.builder.request(view.row.id);
  }
}
