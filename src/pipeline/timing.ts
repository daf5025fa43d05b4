// Several times quicker than `toFixed`.
const FRACTIONS = Array.from({ length: 1000 }, (_, value) => `.${String(value).padStart(3, "0")}`);

const labels = new Map<string, string>();
const labelOf = (phase: string): string => [", ", phase, ";dur="].join("");

/** Time by phase, for `server-timing` and the added-latency metric. */
export class Timing {
  header: string = "";
  /** All but the provider's time. */
  addedMs: number = 0;
  /** When the last phase ended. */
  mark: number;

  constructor(startedAt: number) {
    this.mark = startedAt;
  }

  /** Ends `phase`, which began where the last one ended. */
  lap(phase: string): void {
    const now = performance.now();
    const elapsed = now - this.mark;
    this.mark = now;
    if (phase !== "provider") this.addedMs += elapsed;
    const micros = Math.round(elapsed * 1000);
    const label = this.header === "" ? `${phase};dur=` : labels.getOrInsertComputed(phase, labelOf);
    this.header += `${label}${Math.trunc(micros / 1000)}${FRACTIONS[micros % 1000]}`;
  }
}
