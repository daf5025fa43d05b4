import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { snapshotDataDir } from "../data-dir/snapshot.ts";
import { PartialConfig } from "./partial-config.ts";

export async function backup(file: string, folder: string): Promise<void> {
  if (!existsSync(file)) throw new Error(`${file} does not exist; pass --config`);
  const config = new PartialConfig(file);
  const [dataDir, target] = [config.dataDir(), resolve(folder)];
  if (!existsSync(dataDir)) throw new Error(`${dataDir} does not exist, so there is nothing to back up`);
  if (existsSync(target)) throw new Error(`${target} already exists; name a new folder`);
  if (!existsSync(dirname(target))) throw new Error(`${dirname(target)} does not exist; create it first`);
  // Only a whole backup gets the name. Like data_dir, the folder is open to its owner alone.
  const partial = mkdtempSync(`${target}.partial-`);
  try {
    await snapshotDataDir(dataDir, partial);
    renameSync(partial, target);
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  console.log(`Backed up ${dataDir} to ${target}.`);
  if (config.usesRedis()) console.log("What this gateway keeps in Redis is not included; back that up in Redis.");
}
