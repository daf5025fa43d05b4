import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { backup, DatabaseSync } from "node:sqlite";
import { workMarker } from "../knowledge/ingest/work-marker.ts";

const ATTEMPTS = 1000;
const ALL_PAGES = 2 ** 31 - 1;
// Vector graphs are left out, since they are built again from the passages.
const SMALL_FILES = ["admin-token", "*config/*.json"];

function databasesIn(dataDir: string): string[] {
  return readdirSync(dataDir)
    .filter((name) => name.endsWith(".sqlite"))
    .sort();
}

/**
 * Starts a read of every database, and tells whether all see the same instant: they do if none was written between
 * a first look at each and the start of its read. The gateway is never made to wait.
 */
function beginTogether(databases: DatabaseSync[]): boolean {
  const versions = (): unknown[] => databases.map((database) => database.prepare("PRAGMA data_version").get());
  const before = versions();
  for (const database of databases) database.exec("BEGIN");
  return Bun.deepEquals(before, versions());
}

async function copyDatabases(dataDir: string, target: string): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    using cleanUp = new DisposableStack();
    const names = databasesIn(dataDir);
    const databases = names.map((name) =>
      cleanUp.use(new DatabaseSync(join(dataDir, name), { readOnly: true, timeout: 5000 })),
    );
    if (!beginTogether(databases) || !Bun.deepEquals(names, databasesIn(dataDir))) continue;
    for (const [index, database] of databases.entries())
      await backup(database, join(target, names[index] as string), { rate: ALL_PAGES });
    return;
  }
  throw new Error("the databases never stood still; try again when fewer documents are being added");
}

function copySmallFile(from: string, to: string): void {
  try {
    const bytes = readFileSync(from);
    mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    writeFileSync(to, bytes, { mode: 0o600, flush: true });
  } catch (error) {
    // A deploy has just dropped the oldest version.
    if (existsSync(from)) throw error;
  }
}

/** Fills `target` with what a crash at one instant would have left, marked so that a start finishes the open work. */
export async function snapshotDataDir(dataDir: string, target: string): Promise<void> {
  await copyDatabases(dataDir, target);
  writeFileSync(workMarker(target), "");
  for (const pattern of SMALL_FILES)
    for (const name of new Bun.Glob(pattern).scanSync(dataDir)) copySmallFile(join(dataDir, name), join(target, name));
}
