import type { Catalogue } from "./catalogue.ts";
import type { Embedders } from "./embedder.ts";
import { retrievalUnavailable } from "./errors.ts";
import type { PassageStore } from "./passage-store.ts";

/** Request workers read; only the ingestion worker writes. */
export type Access = "read" | "write";

/** The name of the store that always exists, and of the collection used when none is named. */
export const DEFAULT_NAME = "default";

export interface VectorDb {
  readonly store: PassageStore;
  /** If the config sets one, no embedding of another dimension may be stored or searched here. */
  readonly dimension: number | undefined;
}

/** The connections of one config, as `openKnowledge` gives them. */
export interface Knowledge {
  readonly catalogue: Catalogue;
  /** By name; one that was removed from the config is absent. */
  readonly vectorDbs: ReadonlyMap<string, VectorDb>;
  readonly embedders: Embedders;
}

export function vectorDbNamed({ vectorDbs }: Knowledge, name: string): VectorDb {
  const vectorDb = vectorDbs.get(name);
  if (!vectorDb) throw retrievalUnavailable("the vector database is not in the configuration");
  return vectorDb;
}
