import type { Index } from "usearch";
import type { Scored } from "./best.ts";

/** How far a graph's cosine may be from the exact one, as it keeps 16 bits per component. */
export const GRAPH_ERROR = 0.005;

// With half the links, some searches of clustered data stay in the wrong cluster.
const CONNECTIVITY = 32;
const BREADTH_TO_ADD = 200;
const BREADTH_TO_SEARCH = 256;
// The caller's own thread.
const THREADS = 1;

/**
 * Approximate nearest neighbours (HNSW) of vectors of length 1. Keys are whole numbers, each added once.
 * Give equal vectors one key: many copies of a vector hide the others.
 */
export class VectorGraph {
  readonly #index: Index;

  constructor(dimension: number) {
    // Native code, which most gateways never need.
    const { Index, MetricKind, ScalarKind }: typeof import("usearch") = require("usearch");
    this.#index = new Index(
      dimension,
      MetricKind.Cos,
      ScalarKind.BF16,
      CONNECTIVITY,
      BREADTH_TO_ADD,
      BREADTH_TO_SEARCH,
    );
  }

  get size(): number {
    return this.#index.size();
  }

  has(key: number): boolean {
    return Boolean(this.#index.contains(BigInt(key)));
  }

  add(key: number, vector: Float32Array): void {
    this.#index.add(BigInt(key), vector, THREADS);
  }

  remove(key: number): void {
    this.#index.remove(BigInt(key));
  }

  /** Keys with their approximate cosine, best first. */
  nearest(vector: Float32Array, count: number): Scored<number>[] {
    if (this.size === 0) return [];
    const { keys, distances } = this.#index.search(vector, count, THREADS);
    return Array.from(keys, (key, at) => ({ item: Number(key), score: 1 - (distances[at] as number) }));
  }

  save(path: string): void {
    this.#index.save(path);
  }

  /** Reads a saved graph into memory, to change it. The file is trusted: check it first. */
  load(path: string): void {
    this.#index.load(path);
  }

  /** Maps a saved graph, to search it. All who map a file share its memory. The file is trusted: check it first. */
  view(path: string): void {
    this.#index.view(path);
  }
}
