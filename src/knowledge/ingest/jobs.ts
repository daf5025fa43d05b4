import { refusalFor } from "./failures.ts";
import type { Progress } from "./prepare.ts";

export interface JobState {
  progress?: Progress;
  /** Why the last attempt failed. */
  error?: string;
}

/** Work under way on this host. Whoever asks for a key that is running shares its result. */
export class Jobs<Result> {
  readonly #running = new Map<string, Promise<Result>>();
  readonly #states = new Map<string, JobState>();

  /** `isKept` picks the failures that `state` goes on showing. */
  constructor(private readonly isKept: (error: unknown) => boolean) {}

  state(key: string): JobState | undefined {
    return this.#states.get(key);
  }

  run(key: string, work: (report: (progress: Progress) => void) => Promise<Result>): Promise<Result> {
    const running = this.#running.get(key) ?? this.#attempt(key, work).finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    return running;
  }

  async #attempt(key: string, work: (report: (progress: Progress) => void) => Promise<Result>): Promise<Result> {
    const state: JobState = { error: this.#states.get(key)?.error, progress: { stage: "queued" } };
    this.#states.set(key, state);
    try {
      return await work((progress) => void (state.progress = progress)).finally(() => this.#states.delete(key));
    } catch (error) {
      if (this.isKept(error)) this.#states.set(key, { error: refusalFor(error).message });
      throw error;
    }
  }
}
