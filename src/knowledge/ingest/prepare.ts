import type { Index } from "../catalogue.ts";
import { MAX_DOCUMENT_BYTES } from "../extract/limits.ts";
import type { Reading } from "../extract/read.ts";
import type { Knowledge } from "../knowledge.ts";
import { type IndexedDocument, searchableText } from "../passage-store.ts";
import { ByteBudget } from "./budget.ts";
import { EmbeddingQueue, TEXTS_PER_TURN } from "./embedding-queue.ts";
import { Parsers } from "./parsers.ts";

export interface Progress {
  stage: "queued" | "reading" | "embedding" | "storing";
  /** In passages. Both are known from `embedding` on. */
  done?: number;
  total?: number;
}

export interface PreparedDocument extends IndexedDocument, Pick<Reading, "warning"> {}

/** Held from loading a file until its passages are stored. */
export const indexingBudget = new ByteBudget(2 * MAX_DOCUMENT_BYTES, 256);
const parsers = new Parsers();
const embeddings = new EmbeddingQueue();

/** The slow part of indexing, which changes nothing. */
export async function prepare(
  knowledge: Knowledge,
  index: Index,
  file: { name: string; bytes: Uint8Array },
  report: (progress: Progress) => void = (): void => {},
): Promise<PreparedDocument> {
  report({ stage: "reading" });
  const reading = await parsers.read(file.name, file.bytes, index);
  const passages: IndexedDocument["passages"] = reading.passages;
  const total = passages.length;
  const embedder = index.embedding && knowledge.embedders(index.embedding);
  for (let done = 0; embedder && done < total; done += TEXTS_PER_TURN) {
    report({ stage: "embedding", done, total });
    const step = passages.slice(done, done + TEXTS_PER_TURN);
    const vectors = await embeddings.embed(embedder, index.id, step.map(searchableText));
    for (const [at, passage] of step.entries()) passage.vector = vectors[at];
  }
  report({ stage: "storing", done: total, total });
  return { name: file.name, passages, warning: reading.warning };
}
