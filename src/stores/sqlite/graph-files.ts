/**
 * The graphs of a large index are files derived from SQLite. Each holds the vectors in one range of ids, and never
 * changes; its name says which range, and what its checksum is. What no sound file covers is scanned exactly.
 */
import { closeSync, existsSync, openSync, readdirSync, readSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { VectorGraph } from "../../vectors/graph.ts";

/** Fewer vectors than this are scanned about as fast as a graph is searched. */
export const MIN_GRAPH_GROWTH = 1024;
/** A graph is built again when less than this share of its vectors still exists. */
export const MIN_LIVE_SHARE = 0.7;

const NAME = /^v1-(\d+)-(\d+)-(\d+)-(\d+)\.usearch$/;

export interface GraphFile {
  path: string;
  after: number;
  through: number;
  size: number;
  checksum: number;
}

export function graphFolder(databasePath: string, indexId: string): string {
  return join(databasePath.replace(/\.sqlite$/, "-graphs"), indexId);
}

function checksumOf(path: string): number {
  const chunk = new Uint8Array(1 << 18);
  const file = openSync(path, "r");
  try {
    let checksum = 0;
    for (let size; (size = readSync(file, chunk)) > 0;) checksum = Bun.hash.crc32(chunk.subarray(0, size), checksum);
    return checksum;
  } finally {
    closeSync(file);
  }
}

export function isIntact(file: GraphFile): boolean {
  return checksumOf(file.path) === file.checksum;
}

/** The newest files that `accept` takes and that cover the ids from the first on, without a gap. */
export function graphChain(folder: string, accept: (file: GraphFile) => boolean): GraphFile[] {
  const files = (existsSync(folder) ? readdirSync(folder) : []).flatMap((name): GraphFile[] => {
    const [after = 0, through = 0, size = 0, checksum = 0] = NAME.exec(name)?.slice(1).map(Number) ?? [];
    return through > after ? [{ path: join(folder, name), after, through, size, checksum }] : [];
  });
  const chain: GraphFile[] = [];
  for (const file of files.sort((a, b) => a.after - b.after || b.through - a.through || a.size - b.size))
    if (file.after === (chain.at(-1)?.through ?? 0) && accept(file)) chain.push(file);
  return chain;
}

/** Nothing is flushed: a file that a power cut tears fails its checksum. */
export function publishGraph(folder: string, graph: VectorGraph, after: number, through: number): GraphFile {
  const draft = join(folder, "draft");
  graph.save(draft);
  const [size, checksum] = [graph.size, checksumOf(draft)];
  const path = join(folder, `v1-${after}-${through}-${size}-${checksum}.usearch`);
  renameSync(draft, path);
  return { path, after, through, size, checksum };
}
