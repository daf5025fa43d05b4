import { keywordScore, termPresence, termWeight, weighQuery } from "../../knowledge/keywords.ts";
import type { IndexState } from "./index-state.ts";

/** One query's BM25, with each term weighed over all of the searched indexes together. */
export class Bm25 {
  readonly #weights: number[];
  readonly #queryWeight: number;
  readonly #averageLength: number;

  /** `matches` counts the passages that hold each term. */
  constructor(states: IndexState[], matches: number[]) {
    const passages = states.reduce((sum, state) => sum + state.passages, 0);
    this.#averageLength = states.reduce((sum, state) => sum + state.terms, 0) / passages + 1;
    this.#weights = matches.map((count) => termWeight(count, passages));
    this.#queryWeight = weighQuery(matches, passages);
  }

  /** What the query's term number `term` adds to a passage's sum. */
  gain(term: number, occurrences: number, length: number): number {
    return (this.#weights[term] as number) * termPresence(occurrences, (length + 1) / this.#averageLength);
  }

  score(sum: number): number {
    return keywordScore(sum, this.#queryWeight);
  }
}
