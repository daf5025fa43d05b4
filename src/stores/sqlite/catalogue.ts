import { join } from "node:path";
import pLimit from "p-limit";
import type {
  Catalogue,
  Collection,
  DocumentChange,
  DocumentRecord,
  KnowledgeBase,
} from "../../knowledge/catalogue.ts";
import type { Access } from "../../knowledge/knowledge.ts";
import type { Scope } from "../../knowledge/scope.ts";
import { type Format, SqliteFile } from "./file.ts";

const FORMAT: Format = {
  version: 1,
  schema: `
    CREATE TABLE collections (vector_db TEXT, name TEXT, record TEXT NOT NULL, PRIMARY KEY (vector_db, name)) STRICT;
    CREATE TABLE bases (
      id TEXT PRIMARY KEY, project TEXT NOT NULL, name TEXT NOT NULL, record TEXT NOT NULL, UNIQUE (project, name)
    ) STRICT;
    CREATE TABLE documents (
      base TEXT REFERENCES bases ON DELETE CASCADE, name TEXT, record TEXT NOT NULL, PRIMARY KEY (base, name)
    ) STRICT;
    CREATE TABLE sources (
      base TEXT, name TEXT, hash TEXT, bytes BLOB NOT NULL, PRIMARY KEY (base, name, hash),
      FOREIGN KEY (base, name) REFERENCES documents ON DELETE CASCADE
    ) STRICT`,
};

const MAX_REMEMBERED_SCOPES = 10_000;

export class SqliteCatalogue implements Catalogue {
  readonly #file: SqliteFile;
  /** Only for readers, who never change a record that they are given. */
  readonly #byScope: Map<string, KnowledgeBase[]> | undefined;
  #generation = 0;
  readonly #inTurn = pLimit(1);

  constructor(dataDir: string, access: Access) {
    this.#file = new SqliteFile(join(dataDir, "catalogue.sqlite"), access, FORMAT);
    this.#byScope = access === "read" ? new Map() : undefined;
  }

  async knowledgeBases(scope: Scope): Promise<KnowledgeBase[]> {
    const byScope = this.#byScope;
    if (!byScope) return this.#basesIn(scope);
    const generation = this.#file.generation();
    if (generation !== this.#generation || byScope.size > MAX_REMEMBERED_SCOPES) byScope.clear();
    this.#generation = generation;
    const key = JSON.stringify([scope.kind === "unscoped" ? null : scope.project, scope.knowledgeBase]);
    return byScope.getOrInsertComputed(key, () => this.#basesIn(scope)).slice();
  }

  async collection(vectorDb: string, name: string): Promise<Collection | undefined> {
    return this.#records<Collection>("collections WHERE vector_db = ? AND name = ?", vectorDb, name)[0];
  }

  async documents(base: KnowledgeBase): Promise<DocumentRecord[]> {
    return this.#records("documents WHERE base = ?", base.id);
  }

  async document(base: KnowledgeBase, name: string): Promise<DocumentRecord | undefined> {
    return this.#records<DocumentRecord>("documents WHERE base = ? AND name = ?", base.id, name)[0];
  }

  async source(base: KnowledgeBase, name: string, hash: string): Promise<Uint8Array | undefined> {
    return this.#file
      .existing()
      ?.query<{ bytes: Uint8Array }, string[]>("SELECT bytes FROM sources WHERE base = ? AND name = ? AND hash = ?")
      .get(base.id, name, hash)?.bytes;
  }

  /** A `data_dir` has one writer, this one, so a queue is enough. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#inTurn(work);
  }

  async saveCollection(collection: Collection): Promise<void> {
    const { vector_db, name } = collection;
    this.#run("INSERT OR REPLACE INTO collections VALUES (?, ?, ?)", vector_db, name, JSON.stringify(collection));
  }

  async deleteCollection(vectorDb: string, name: string): Promise<void> {
    this.#run("DELETE FROM collections WHERE vector_db = ? AND name = ?", vectorDb, name);
  }

  async saveKnowledgeBase(base: KnowledgeBase): Promise<void> {
    const sql = "INSERT INTO bases VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET record = excluded.record";
    this.#run(sql, base.id, base.project, base.name, JSON.stringify(base));
  }

  async deleteKnowledgeBase(base: KnowledgeBase): Promise<void> {
    this.#run("DELETE FROM bases WHERE id = ?", base.id);
  }

  async saveDocuments(base: KnowledgeBase, changes: readonly DocumentChange[]): Promise<void> {
    this.#file.write((database) => {
      for (const { record, source } of changes) {
        const { name, hash = "", pending_hash = "" } = record;
        database
          .query("INSERT INTO documents VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record")
          .run(base.id, name, JSON.stringify(record));
        database
          .query("DELETE FROM sources WHERE base = ? AND name = ? AND hash NOT IN (?, ?)")
          .run(base.id, name, hash, pending_hash);
        if (source)
          database.query("INSERT OR IGNORE INTO sources VALUES (?, ?, ?, ?)").run(base.id, name, pending_hash, source);
      }
    });
  }

  async deleteDocuments(base: KnowledgeBase, names: readonly string[]): Promise<void> {
    this.#file.write((database) => {
      for (const name of names) database.query("DELETE FROM documents WHERE base = ? AND name = ?").run(base.id, name);
    });
  }

  close(): void {
    this.#file.close();
  }

  #basesIn(scope: Scope): KnowledgeBase[] {
    const name = scope.knowledgeBase;
    if (scope.kind === "unscoped") return this.#records("bases WHERE ?1 IS NULL OR name = ?1", name ?? null);
    return name === undefined
      ? this.#records("bases WHERE project = ?", scope.project)
      : this.#records("bases WHERE project = ? AND name = ?", scope.project, name);
  }

  #records<Entry>(from: string, ...values: (string | null)[]): Entry[] {
    const query = this.#file.existing()?.query(`SELECT record FROM ${from}`);
    return query?.values(...values).map(([record]) => JSON.parse(record as string) as Entry) ?? [];
  }

  #run(sql: string, ...values: string[]): void {
    this.#file.write((database) => database.query(sql).run(...values));
  }
}
