import type { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { MissingIndex, retrievalUnavailable } from "../../knowledge/errors.ts";
import { indexTerms } from "../../knowledge/keywords.ts";
import type { Access } from "../../knowledge/knowledge.ts";
import type { Hit, IndexedDocument, PassageStore, SearchOptions, StoredIndex } from "../../knowledge/passage-store.ts";
import { searchableText } from "../../knowledge/passage-store.ts";
import { SqliteFile } from "./file.ts";
import { GraphBuilder } from "./graph-builder.ts";
import { graphFolder, MIN_GRAPH_GROWTH } from "./graph-files.ts";
import { IndexView, type Usage } from "./index-view.ts";
import { searchByKeyword } from "./keyword-index.ts";
import { KeywordWriter } from "./keyword-writer.ts";
import { digestOf, INDEX_BY_ID, type IndexRow, PASSAGE_FORMAT } from "./passage-format.ts";
import { VectorSearch } from "./vector-index.ts";

/** Having read this much into memory, a connection forgets it all and starts again. */
const MAX_REMEMBERED_BYTES = 48 * 2 ** 20;

function indexRow(database: Database, { id, collection }: StoredIndex): IndexRow {
  const row = database.query<IndexRow, [string]>(INDEX_BY_ID).get(id);
  if (row?.collection !== collection) throw new MissingIndex();
  return row;
}

function requireDimension(actual: number | null, given: number | undefined): void {
  if (actual !== (given ?? null)) throw retrievalUnavailable("the collection holds vectors of another dimension");
}

/** Returns how many passages came or went. */
function replace(database: Database, index: IndexRow, documents: readonly IndexedDocument[]): number {
  const remove = database.query("DELETE FROM passages WHERE owner = ? AND document = ? RETURNING slot, terms");
  const insert = database.query("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const keywords = new KeywordWriter(database, index);
  const latest = new Map(documents.map(({ name, passages }) => [name, passages]));
  const removed = [...latest.keys()].flatMap((name) => remove.values(index.key, name) as [number, string][]);
  for (const [slot, terms] of removed) keywords.remove(slot, terms);
  // Ids follow the clock, so that graphs made after a backup do not claim what is written once it is restored.
  const before = Math.max(index.last_id, Date.now() * 1000);
  let id = before;
  for (const [name, passages] of latest) {
    for (const [position, passage] of passages.entries()) {
      const { text, heading = null, page = null, vector } = passage;
      requireDimension(index.dimension, vector?.length);
      const { slot, terms } = keywords.add(indexTerms(searchableText(passage)));
      const digest = vector ? digestOf(vector) : null;
      insert.run(index.key, ++id, slot, name, position, heading, page, digest, vector ?? null, text, terms);
    }
  }
  keywords.save(index.version + 1);
  database.query("UPDATE indexes SET version = version + 1, last_id = ? WHERE key = ?").run(id, index.key);
  return removed.length + (id - before);
}

export class SqlitePassageStore implements PassageStore {
  readonly #file: SqliteFile;
  readonly #builder: GraphBuilder;
  readonly #vectors: VectorSearch;
  readonly #views = new Map<string, IndexView>();
  readonly #usage: Usage = { bytes: 0 };
  /** By index: the vectors that came or went since its graphs were last asked for. */
  readonly #churn = new Map<string, number>();

  /** `name` is the key in `vector_dbs`. */
  constructor(dataDir: string, name: string, access: Access) {
    const path = join(dataDir, `passages-${Bun.SHA256.hash(name, "hex").slice(0, 16)}.sqlite`);
    this.#file = new SqliteFile(path, access, PASSAGE_FORMAT);
    this.#builder = new GraphBuilder(path);
    this.#vectors = new VectorSearch(path, this.#builder);
  }

  async searchKeywords(query: string, options: SearchOptions): Promise<Hit[]> {
    return this.#search(options, (views) => searchByKeyword(views, query, options));
  }

  async searchVectors(vector: Float32Array, options: SearchOptions): Promise<Hit[]> {
    for (const { id, embedding } of options.indexes) if (embedding) this.#vectors.findGraphs(id, embedding.dimension);
    return this.#search(options, (views) => {
      for (const { row } of views) requireDimension(row.dimension, vector.length);
      return this.#vectors.search(views, vector, options);
    });
  }

  async createIndex(index: StoredIndex): Promise<void> {
    const { id, collection, embedding } = index;
    this.#file.write((database) => {
      const sibling = database
        .query<IndexRow, [string]>("SELECT * FROM indexes WHERE collection = ? AND dimension NOT NULL")
        .get(collection);
      if (sibling && embedding) requireDimension(sibling.dimension, embedding.dimension);
      database
        .query("INSERT OR IGNORE INTO indexes (id, collection, dimension) VALUES (?, ?, ?)")
        .run(id, collection, embedding?.dimension ?? null);
      requireDimension(indexRow(database, index).dimension, embedding?.dimension);
    });
  }

  async replaceDocuments(index: StoredIndex, documents: readonly IndexedDocument[]): Promise<void> {
    const changes = this.#file.write((database) => replace(database, indexRow(database, index), documents));
    if (!index.embedding) return;
    const churn = (this.#churn.get(index.id) ?? 0) + changes;
    this.#churn.set(index.id, churn < MIN_GRAPH_GROWTH ? churn : 0);
    if (churn >= MIN_GRAPH_GROWTH) this.#builder.request(index.id);
  }

  async dropIndex({ id }: StoredIndex): Promise<void> {
    this.#drop("id", id);
  }

  async dropCollection(collection: string): Promise<void> {
    this.#drop("collection", collection);
  }

  /** Resolves once the graphs that this connection asked for are built. Searches are right without them, but slower. */
  graphsBuilt(): Promise<void> {
    return this.#builder.idle();
  }

  close(): void {
    this.#builder.close();
    this.#vectors.close();
    this.#views.clear();
    this.#file.close();
  }

  #drop(column: "id" | "collection", value: string): void {
    this.#file.write((database) => {
      const dropped = database.query<IndexRow, [string]>(`DELETE FROM indexes WHERE ${column} = ? RETURNING *`);
      for (const { key, id } of dropped.all(value)) {
        for (const table of ["passages", "blocks", "postings"])
          database.query(`DELETE FROM ${table} WHERE owner = ?`).run(key);
        this.#churn.delete(id);
        this.#vectors.forget(id);
        rmSync(graphFolder(this.#file.path, id), { recursive: true, force: true, maxRetries: 3 });
      }
    });
  }

  #search(options: SearchOptions, search: (views: IndexView[]) => Hit[]): Hit[] {
    const database = this.#file.existing();
    if (!database) throw new MissingIndex();
    if (this.#usage.bytes > MAX_REMEMBERED_BYTES) {
      this.#views.clear();
      this.#usage.bytes = 0;
    }
    // One snapshot, so that a document replaced meanwhile is seen whole.
    database.query("BEGIN").run();
    try {
      const generation = this.#file.generation();
      return search(options.indexes.map((index) => this.#view(database, index, generation)));
    } finally {
      if (database.inTransaction) database.query("COMMIT").run();
    }
  }

  #view(database: Database, index: StoredIndex, generation: number): IndexView {
    const known = this.#views.get(index.id);
    if (known?.generation === generation && known.row.collection === index.collection) return known;
    const row = indexRow(database, index);
    const view = known?.row.key === row.key ? known : new IndexView(database, this.#usage, row, generation);
    view.update(row, generation);
    this.#views.set(index.id, view);
    return view;
  }
}
