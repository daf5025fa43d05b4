import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { MissingIndex, retrievalUnavailable } from "../../knowledge/errors.ts";
import { queryTerms } from "../../knowledge/keywords.ts";
import type { Access } from "../../knowledge/knowledge.ts";
import type { Hit, IndexedDocument, PassageStore, SearchOptions, StoredIndex } from "../../knowledge/passage-store.ts";
import { searchableText } from "../../knowledge/passage-store.ts";
import { type Format, SqliteFile } from "./file.ts";
import { addWords, createKeywordIndex, dropKeywordIndex, removeWords } from "./keyword-index.ts";
import { scoreKeywords, type Scores } from "./keyword-index.ts";
import { scoreVectors } from "./vector-index.ts";

const FORMAT: Format = {
  version: 1,
  schema: `
    CREATE TABLE indexes (
      id TEXT PRIMARY KEY, collection TEXT NOT NULL, dimension INTEGER, passages INTEGER NOT NULL DEFAULT 0
    ) STRICT;
    CREATE TABLE passages (
      id INTEGER PRIMARY KEY, index_id TEXT NOT NULL REFERENCES indexes ON DELETE CASCADE, document TEXT NOT NULL,
      position INTEGER NOT NULL, text TEXT NOT NULL, heading TEXT, page INTEGER, vector BLOB
    ) STRICT;
    CREATE INDEX passages_by_document ON passages (index_id, document)`,
};

interface IndexRow {
  id: string;
  dimension: number | null;
  passages: number;
}

function indexRow(database: Database, { id, collection }: StoredIndex): IndexRow {
  const row = database
    .query<IndexRow, string[]>("SELECT id, dimension, passages FROM indexes WHERE id = ? AND collection = ?")
    .get(id, collection);
  if (!row) throw new MissingIndex();
  return row;
}

function requireDimension(actual: number | null, given: number | undefined): void {
  if (actual !== (given ?? null)) throw retrievalUnavailable("the collection holds vectors of another dimension");
}

function hitAt(database: Database, [id, score]: Scores[number]): Hit {
  const row = database
    .query(`SELECT index_id AS "index", document, position, text, heading, page FROM passages WHERE id = ?`)
    .get(id) as Hit;
  return { ...row, heading: row.heading ?? undefined, page: row.page ?? undefined, score };
}

function drop(database: Database, id: string): void {
  dropKeywordIndex(database, id);
  database.query("DELETE FROM indexes WHERE id = ?").run(id);
}

export class SqlitePassageStore implements PassageStore {
  readonly #file: SqliteFile;

  /** `name` is the key in `vector_dbs`. */
  constructor(dataDir: string, name: string, access: Access) {
    const file = `passages-${Bun.SHA256.hash(name, "hex").slice(0, 16)}.sqlite`;
    this.#file = new SqliteFile(join(dataDir, file), access, FORMAT);
  }

  async searchKeywords(query: string, options: SearchOptions): Promise<Hit[]> {
    return this.#search(options, (database, indexes) => scoreKeywords(database, indexes, queryTerms(query)));
  }

  async searchVectors(vector: Float32Array, options: SearchOptions): Promise<Hit[]> {
    return this.#search(options, (database, indexes) =>
      indexes.flatMap(({ id, dimension }) => {
        requireDimension(dimension, vector.length);
        return scoreVectors(database, id, vector);
      }),
    );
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
      createKeywordIndex(database, id);
    });
  }

  async replaceDocuments(index: StoredIndex, documents: readonly IndexedDocument[]): Promise<void> {
    this.#file.write((database) => {
      const { dimension } = indexRow(database, index);
      const remove = database.query("DELETE FROM passages WHERE index_id = ? AND document = ? RETURNING id");
      const insert = database.query("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)");
      let growth = 0;
      for (const { name, passages } of documents) {
        const removed = remove.values(index.id, name);
        for (const [id] of removed) removeWords(database, index.id, id as number);
        for (const [position, passage] of passages.entries()) {
          const { text, heading = null, page = null, vector } = passage;
          requireDimension(dimension, vector?.length);
          const { lastInsertRowid } = insert.run(index.id, name, position, text, heading, page, vector ?? null);
          addWords(database, index.id, Number(lastInsertRowid), searchableText(passage));
        }
        growth += passages.length - removed.length;
      }
      database.query("UPDATE indexes SET passages = passages + ? WHERE id = ?").run(growth, index.id);
    });
  }

  async dropIndex({ id }: StoredIndex): Promise<void> {
    this.#file.write((database) => drop(database, id));
  }

  async dropCollection(collection: string): Promise<void> {
    this.#file.write((database) => {
      const ids = database.query("SELECT id FROM indexes WHERE collection = ?").values(collection);
      for (const [id] of ids) drop(database, id as string);
    });
  }

  close(): void {
    this.#file.close();
  }

  #search(options: SearchOptions, score: (database: Database, indexes: IndexRow[]) => Scores): Hit[] {
    const database = this.#file.existing();
    if (!database) throw new MissingIndex();
    // One snapshot, so that a document replaced meanwhile is seen whole.
    return database.transaction(() => {
      const indexes = options.indexes.map((index) => indexRow(database, index));
      return score(database, indexes)
        .filter(([, value]) => value >= options.minScore)
        .sort((left, right) => right[1] - left[1] || left[0] - right[0])
        .slice(0, options.limit)
        .map((scored) => hitAt(database, scored));
    })();
  }
}
