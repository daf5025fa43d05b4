/** A cached answer's question. Only questions of one partition are compared, and all have one dimension. */
export interface IndexedQuestion {
  key: string;
  partition: string;
  text: string;
  vector: Float32Array;
}

export type SimilarQuestion = Pick<IndexedQuestion, "key" | "text">;

export const SIMILAR_QUESTIONS = 8;

/** Leads from a question to the keys of answers, which may have gone since. Rejects if its home is away. */
export interface QuestionIndex {
  /** Past `limit` questions, old ones make room. */
  add(question: IndexedQuestion, ttlMs: number, limit: number): Promise<void>;
  /** Closest first, each with a cosine of at least `floor`. */
  similar(partition: string, vector: Float32Array, floor: number): Promise<SimilarQuestion[]>;
  /** Removes the questions whose keys match, where `*` is any text. */
  remove(pattern: string): Promise<unknown>;
}
