import { gauge, type MetricsSnapshot, metricsSnapshot } from "../telemetry/metrics.ts";
import type { Taken } from "./claim-store.ts";
import { MemoryQuestions } from "./memory-questions.ts";
import { MemorySpace } from "./memory-space.ts";
import type { IndexedQuestion, SimilarQuestion } from "./question-index.ts";

const SWEEP_MS = 30_000;

const storedBytes = gauge("state_bytes", "Size of the cached and idempotent answers in this host's memory.", []);

/** What the state actor does. Its methods are what other threads call. */
export class StateService {
  readonly #spaces = new Map<string, MemorySpace>();
  readonly #questions = new Map<string, MemoryQuestions>();

  constructor() {
    setInterval(
      () => [...this.#spaces.values(), ...this.#questions.values()].forEach((space) => space.sweep()),
      SWEEP_MS,
    ).unref();
  }

  get(space: string, key: string): string | undefined {
    return this.#space(space).get(key);
  }

  take(space: string, key: string, holder: string, note: string): Taken {
    return this.#space(space).take(key, holder, note);
  }

  renew(space: string, key: string, holder: string): void {
    this.#space(space).renew(key, holder);
  }

  settle(space: string, ...settlement: Parameters<MemorySpace["settle"]>): void {
    this.#space(space).settle(...settlement);
  }

  pause(space: string, key: string): Promise<void> {
    return this.#space(space).pause(key);
  }

  remove(space: string, pattern: string): number {
    return this.#space(space).remove(pattern);
  }

  addQuestion(space: string, question: IndexedQuestion, ttlMs: number, limit: number): void {
    if (!this.#questions.has(space)) this.#questions.set(space, new MemoryQuestions());
    this.#questions.get(space)?.add(question, ttlMs, limit);
  }

  similarQuestions(space: string, partition: string, vector: Float32Array, floor: number): SimilarQuestion[] {
    return this.#questions.get(space)?.similar(partition, vector, floor) ?? [];
  }

  removeQuestions(space: string, pattern: string): void {
    this.#questions.get(space)?.remove(pattern);
  }

  metrics(): MetricsSnapshot {
    storedBytes.of().set(this.#spaces.values().reduce((sum, space) => sum + space.bytes, 0));
    return metricsSnapshot();
  }

  #space(name: string): MemorySpace {
    let space = this.#spaces.get(name);
    if (!space) this.#spaces.set(name, (space = new MemorySpace()));
    return space;
  }
}
