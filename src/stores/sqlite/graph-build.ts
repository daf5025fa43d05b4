/** Brings an index's graph files up to date. It only reads SQLite, and runs in a thread of its own. */
import { Database } from "bun:sqlite";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { VectorGraph } from "../../vectors/graph.ts";
import { floatsOf, SqliteFile } from "./file.ts";
import { graphChain, type GraphFile, graphFolder, isIntact, MIN_GRAPH_GROWTH } from "./graph-files.ts";
import { MIN_LIVE_SHARE, publishGraph } from "./graph-files.ts";
import { IN_ID_RANGE, INDEX_BY_ID, type IndexRow, NO_LAST_ID, PASSAGE_FORMAT } from "./passage-format.ts";

/** Bounds what extending a graph has to read and write again. */
const MAX_GRAPH_SIZE = 131_072;
/** During a long build, searches get a larger graph after this many vectors. */
const PUBLISH_EVERY = 8192;
const ROWS_PER_READ = 256;
const LOCK = "lock";

export interface GraphJob {
  databasePath: string;
  indexId: string;
}

class GraphBuild {
  constructor(
    private readonly database: Database,
    private readonly index: IndexRow,
    private readonly folder: string,
  ) {}

  run(): void {
    const found = graphChain(this.folder, isIntact);
    for (const name of readdirSync(this.folder)) {
      const path = join(this.folder, name);
      if (!name.startsWith(LOCK) && !found.some((file) => file.path === path)) rmSync(path);
    }
    let last = found.map((file) => this.#withoutDead(file)).at(-1);
    let graph: VectorGraph | undefined;
    while (this.#count("*", last?.through ?? 0, NO_LAST_ID) >= MIN_GRAPH_GROWTH) {
      const extended = last && last.size < MAX_GRAPH_SIZE ? last : undefined;
      if (!graph || !extended) {
        graph = this.#newGraph();
        if (extended?.size) graph.load(extended.path);
      }
      const covered = last?.through ?? 0;
      const through = this.#fill(graph, covered, NO_LAST_ID, PUBLISH_EVERY);
      if (through === covered) return;
      last = publishGraph(this.folder, graph, extended?.after ?? covered, through);
      if (extended) rmSync(extended.path);
    }
  }

  #withoutDead(file: GraphFile): GraphFile {
    if (this.#count("DISTINCT digest", file.after, file.through) >= file.size * MIN_LIVE_SHARE) return file;
    const graph = this.#newGraph();
    this.#fill(graph, file.after, file.through, Infinity);
    const rebuilt = publishGraph(this.folder, graph, file.after, file.through);
    rmSync(file.path);
    return rebuilt;
  }

  /** Returns the last id added. Each read is short, so that none holds back the write-ahead log. */
  #fill(graph: VectorGraph, after: number, through: number, limit: number): number {
    const query = this.database.query(`SELECT id, digest, vector ${IN_ID_RANGE} ORDER BY id LIMIT ${ROWS_PER_READ}`);
    let last = after;
    for (let added = 0; added < limit; added += ROWS_PER_READ) {
      const rows = query.values(this.index.key, last, through) as [number, number, Uint8Array][];
      for (const [id, digest, vector] of rows) {
        if (!graph.has(digest)) graph.add(digest, floatsOf(vector));
        last = id;
      }
      if (rows.length < ROWS_PER_READ) break;
    }
    return last;
  }

  #count(what: string, after: number, through: number): number {
    const query = this.database.query(`SELECT count(${what}) ${IN_ID_RANGE}`);
    return query.values(this.index.key, after, through)[0]?.[0] as number;
  }

  #newGraph(): VectorGraph {
    return new VectorGraph(this.index.dimension as number);
  }
}

/** Does nothing if another thread or process is at it. */
export function buildGraphs({ databasePath, indexId }: GraphJob): void {
  const folder = graphFolder(databasePath, indexId);
  const file = new SqliteFile(databasePath, "read", PASSAGE_FORMAT);
  const findIndex = (): IndexRow | null | undefined =>
    file.existing()?.query<IndexRow, [string]>(INDEX_BY_ID).get(indexId);
  using cleanUp = new DisposableStack();
  cleanUp.defer(() => file.close());
  const index = findIndex();
  if (!index) return;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // An empty database, for a lock that a killed process lets go of.
    cleanUp.use(new Database(join(folder, LOCK))).run("BEGIN IMMEDIATE");
    new GraphBuild(file.existing() as Database, index, folder).run();
  } catch (error) {
    if (findIndex() && (error as { code?: string }).code !== "SQLITE_BUSY") throw error;
  }
  if (!findIndex()) rmSync(folder, { recursive: true, force: true });
}
