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

function unknownFormat(found: number, known: number): Error {
  const remedy = found > known ? "upgrade Sluice" : "move data_dir away and add the documents again";
  return retrievalUnavailable(`data_dir holds format ${found}, and this release reads ${known}; ${remedy}`);
}

/** A copy of a BLOB's bytes is aligned, so it can be read as wider numbers in place. */
export function floatsOf(blob: Uint8Array): Float32Array {
  return new Float32Array(blob.buffer, blob.byteOffset, blob.length / 4);
}

export function shortsOf(blob: Uint8Array): Uint16Array {
  return new Uint16Array(blob.buffer, blob.byteOffset, blob.length / 2);
}

/** A database that is opened on first use and made on first write, so that a reader may start before it exists. */
export class SqliteFile {
  #database: Database | undefined;
  #dataVersion: unknown;
  #generation = 0;

  constructor(
    readonly path: string,
    private readonly access: Access,
    private readonly format: Format,
  ) {}

  /** Undefined while nothing has been written. */
  existing(): Database | undefined {
    return (this.#database ??= existsSync(this.path) ? this.#open() : undefined);
  }

  /** Another number once anyone has written. It is cheap, and in a transaction it describes that snapshot. */
  generation(): number {
    const dataVersion = this.existing()?.query<{ data_version: number }, []>("PRAGMA data_version").get()?.data_version;
    if (dataVersion !== this.#dataVersion) this.#generation++;
    this.#dataVersion = dataVersion;
    return this.#generation;
  }

  /** Runs `change` as one durable transaction. */
  write<Result>(change: (database: Database) => Result): Result {
    if (this.access === "read") throw new Error("this connection only reads");
    if (!this.#database) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const database = (this.#database ??= this.#open()) as Database;
    // `data_version` counts only what other connections write.
    this.#generation++;
    return database.transaction(change).immediate(database);
  }

  close(): void {
    this.#database?.close();
    this.#database = this.#dataVersion = undefined;
  }

  #open(): Database | undefined {
    const isWriter = this.access === "write";
    const database = new Database(this.path, isWriter ? { create: true } : { readonly: true });
    let isUsable = false;
    try {
      database.run(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
      const version = database.query("PRAGMA user_version").values()[0]?.[0];
      if (version !== 0 && version !== this.format.version) throw unknownFormat(Number(version), this.format.version);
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

const NO_BYTES = new Uint8Array();

/** The one BLOB that `sql` selects; empty if there is no such row. */
export function blobOf(database: Database, sql: string, ...values: (string | number)[]): Uint8Array {
  return (database.query(sql).values(...values)[0]?.[0] as Uint8Array | undefined) ?? NO_BYTES;
}
