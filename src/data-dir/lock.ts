import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

// A connection that was collected would give up its lock.
const held: Database[] = [];

/** Makes this process the directory's only gateway. The system frees the lock however the process ends. */
export function lockDataDir(dataDir: string): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  try {
    const lock = new Database(join(dataDir, "gateway.lock"));
    held.push(lock);
    lock.run("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const message =
      code === "SQLITE_BUSY"
        ? `another gateway is using ${dataDir}; stop it, or give this one its own proxy.data_dir`
        : `cannot write to ${dataDir} (${code}); set proxy.data_dir to a writable directory`;
    throw new Error(message, { cause });
  }
}
