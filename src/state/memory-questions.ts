import { LRUCache } from "lru-cache";
import { SketchedVectors } from "../vectors/sketched.ts";
import { removeMatching } from "./memory-space.ts";
import { type IndexedQuestion, SIMILAR_QUESTIONS, type SimilarQuestion } from "./question-index.ts";

/** One space's questions, in the state actor's memory. */
export class MemoryQuestions {
  readonly #partitions = new Map<string, SketchedVectors<string>>();
  // The bound can change with the config, so `add` applies it.
  readonly #questions = new LRUCache<string, Pick<IndexedQuestion, "partition" | "text">>({
    maxSize: Number.MAX_SAFE_INTEGER,
    sizeCalculation: (): number => 1,
    ttl: 1,
    dispose: ({ partition }, key): void => {
      const vectors = this.#partitions.get(partition);
      vectors?.remove(key);
      if (vectors?.size === 0) this.#partitions.delete(partition);
    },
  });

  add({ key, partition, text, vector }: IndexedQuestion, ttlMs: number, limit: number): void {
    this.#questions.set(key, { partition, text }, { ttl: ttlMs });
    let vectors = this.#partitions.get(partition);
    if (!vectors) this.#partitions.set(partition, (vectors = new SketchedVectors()));
    vectors.add(key, vector);
    while (this.#questions.size > limit) this.#questions.pop();
  }

  similar(partition: string, vector: Float32Array, floor: number): SimilarQuestion[] {
    const nearest = this.#partitions.get(partition)?.nearest(vector, SIMILAR_QUESTIONS, floor) ?? [];
    return nearest.flatMap(({ item: key }) => {
      const question = this.#questions.get(key);
      return question ? { key, text: question.text } : [];
    });
  }

  remove(pattern: string): number {
    return removeMatching(this.#questions, pattern);
  }

  sweep(): void {
    this.#questions.purgeStale();
  }
}
