// Several times quicker than `toFixed`.
const THOUSANDTHS = Array.from({ length: 1000 }, (_, value) => String(value).padStart(3, "0"));

/** Time by phase, for `server-timing` and the added-latency metric. */
export class Timing {
  header: string = "";
  /** All but the provider's time. */
  addedMs: number = 0;
  #mark: number;

  constructor(startedAt: number) {
    this.#mark = startedAt;
  }

  /** Ends `phase`, which began where the last one ended. */
  lap(phase: string): void {
    const now = performance.now();
    const elapsed = now - this.#mark;
    this.#mark = now;
    if (phase !== "provider") this.addedMs += elapsed;
    const micros = Math.round(elapsed * 1000);
    this.header += `${this.header && ", "}${phase};dur=${Math.trunc(micros / 1000)}.${THOUSANDTHS[micros % 1000]}`;
  }
}
