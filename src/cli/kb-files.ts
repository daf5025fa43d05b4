import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { findFileType } from "../knowledge/extract/registry.ts";

// Hidden files, Word's lock files, and installed packages.
const IGNORED = /^(\.|~\$|node_modules$)/;

export interface Found {
  /** Paths by document name: the path below the folder given, or a file's own name. */
  files: Map<string, string>;
  /** Files in the folders that are of no known type. */
  skipped: string[];
}

/** Throws when a path is missing, unreadable or without files, so that `--sync` never works from half a listing. */
export function findFiles(paths: string[]): Found {
  const { files, skipped }: Found = { files: new Map(), skipped: [] };
  const take = (name: string, file: string): void => {
    const document = name.normalize("NFC");
    if (files.has(document)) throw new Error(`${files.get(document)} and ${file} would both be the document ${name}`);
    files.set(document, file);
  };
  const walk = (folder: string, prefix: string, above: string[]): void => {
    const real = realpathSync(folder);
    if (above.includes(real)) return;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (IGNORED.test(entry.name)) continue;
      const [name, path] = [prefix + entry.name, join(folder, entry.name)];
      const kind = entry.isSymbolicLink() && existsSync(path) ? statSync(path) : entry;
      if (kind.isDirectory()) walk(path, `${name}/`, [...above, real]);
      // A broken link is taken, to be reported as a file that cannot be read.
      else if (findFileType(name) && (kind.isFile() || kind.isSymbolicLink())) take(name, path);
      else skipped.push(name);
    }
  };
  for (const path of paths) {
    if (!existsSync(path)) throw new Error(`${path} does not exist`);
    const before = files.size;
    if (statSync(path).isDirectory()) walk(path, "", []);
    else take(basename(path), path);
    if (files.size === before) throw new Error(`there are no files of a known type in ${path}`);
  }
  return { files, skipped };
}
