import { Database } from "bun:sqlite";
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { retrievalUnavailable } from "../../knowledge/errors.ts";
import type { Access } from "../../knowledge/knowledge.ts";

export interface Format {
  /** Kept in `user_version`. Raise it with any change to the tables or to what they hold. */
  version: number;
  schema: string;
}

const BUSY_TIMEOUT_MS = 2000;

/** A database that is opened on first use and made on first write, so that a reader may start before it exists. */
export class SqliteFile {
  #database: Database | undefined;

  constructor(
    private readonly path: string,
    private readonly access: Access,
    private readonly format: Format,
  ) {}

  /** Undefined while nothing has been written. */
  existing(): Database | undefined {
    return (this.#database ??= existsSync(this.path) ? this.#open() : undefined);
  }

  /** Runs `change` as one durable transaction. */
  write<Result>(change: (database: Database) => Result): Result {
    if (this.access === "read") throw new Error("this connection only reads");
    if (!this.#database) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const database = (this.#database ??= this.#open()) as Database;
    return database.transaction(change).immediate(database);
  }

  close(): void {
    this.#database?.close();
    this.#database = undefined;
  }

  #open(): Database | undefined {
    const isWriter = this.access === "write";
    const database = new Database(this.path, isWriter ? { create: true } : { readonly: true });
    let isUsable = false;
    try {
      database.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
      const version = database.query("PRAGMA user_version").values()[0]?.[0];
      if (version !== 0 && version !== this.format.version)
        throw retrievalUnavailable(`data_dir holds format ${version}, and this release reads ${this.format.version}`);
      if (isWriter) database.run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
      if (isWriter && version === 0)
        database.run(`BEGIN; ${this.format.schema}; PRAGMA user_version = ${this.format.version}; COMMIT`);
      isUsable = isWriter || version !== 0;
      return isUsable ? database : undefined;
    } finally {
      if (!isUsable) database.close();
    }
  }
}
