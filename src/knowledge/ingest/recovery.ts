import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isTransient } from "./failures.ts";

const FIRST_DELAY_MS = 1000;
const MAX_DELAY_MS = 60_000;

/** Sees to it that changes get finished: after a crash by a marker file, and after an outage by trying again. */
export class Recovery {
  #changes = 0;
  #timer: Timer | undefined;
  #delayMs = FIRST_DELAY_MS;
  #isSweeping = false;

  /** `sweep` finishes all that the catalogue shows to be unfinished. */
  constructor(
    private readonly marker: string,
    private readonly sweep: () => Promise<void>,
  ) {
    if (existsSync(marker)) this.#schedule(0);
  }

  /** Runs work that a crash or an outage could leave unfinished. */
  async track<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#changes === 0) {
      mkdirSync(dirname(this.marker), { recursive: true, mode: 0o700 });
      writeFileSync(this.marker, "");
    }
    this.#changes++;
    try {
      return await work();
    } catch (error) {
      if (isTransient(error) && !this.#timer) this.#schedule(this.#delayMs);
      throw error;
    } finally {
      if (--this.#changes === 0 && !this.#timer) {
        this.#delayMs = FIRST_DELAY_MS;
        rmSync(this.marker, { force: true });
      }
    }
  }

  /** A new config may have mended what failed. */
  retrySoon(): void {
    if (this.#timer) this.#schedule(0);
  }

  #schedule(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      if (this.#isSweeping) return this.#schedule(FIRST_DELAY_MS);
      this.#timer = undefined;
      this.#delayMs = Math.min(2 * this.#delayMs, MAX_DELAY_MS);
      this.#isSweeping = true;
      // `track` has planned the next attempt.
      await this.track(this.sweep).catch(() => {});
      this.#isSweeping = false;
    }, delayMs);
  }
}
