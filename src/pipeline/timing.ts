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
    this.header += `${this.header && ", "}${phase};dur=${elapsed.toFixed(3)}`;
  }
}
