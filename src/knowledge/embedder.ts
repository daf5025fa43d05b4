import type { Cancellation } from "../core/cancellation.ts";

/** Vectors are comparable only within one of these. */
export interface Embedding {
  /** A key of `embedding_providers`. */
  readonly provider: string;
  readonly model: string;
  readonly dimension: number;
}

export const DEFAULT_EMBEDDING_MODEL = "text-embedding-3-small";
export const DEFAULT_EMBEDDING_DIMENSION = 1536;

/** Some models embed a question and the passage that answers it differently. */
export type InputType = "query" | "document";

export interface Embedder {
  readonly embedding: Embedding;
  /**
   * One vector for each text, in order, of the embedding's dimension and of length 1, so that a dot product is a cosine.
   * Takes any number of texts: batching and each call's deadline are the embedder's job. All or nothing: any failure
   * is `retrievalUnavailable`. Callers do not change the vectors, which may be shared.
   */
  embed(texts: readonly string[], inputType: InputType, cancellation: Cancellation): Promise<Float32Array[]>;
}

/** Cheap enough for each request. Throws `retrievalUnavailable` when the provider is not in the config. */
export type Embedders = (embedding: Embedding) => Embedder;
