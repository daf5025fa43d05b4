import {
  addCount,
  countOf,
  type Counts,
  countsIn,
  entriesOf,
  type Family,
  latencyQuantileMs,
  sumOf,
} from "./history-counts.ts";
import type { MetricsSnapshot } from "./metrics.ts";

export const HISTORY_SECONDS = 3600;
export const POINTS = 60;
const FITTING_WINDOWS = [120, 300, 600, 900, 1800];

/** What happened during one stretch of time. */
export interface Tally {
  requests: Record<"answered" | "refused" | "failed" | "abandoned", number>;
  added_latency_ms: Record<"p50" | "p99", number | null>;
  /** By guardrail. */
  blocks: Record<string, number>;
  /** Checks that gave no verdict, and let the content pass. */
  unscanned: number;
  cache: Record<"hit" | "miss" | "bypass", number>;
  tokens: Record<"used" | "saved" | "wasted", number>;
}

export interface Activity {
  step_secs: number;
  total: Tally;
  /** Oldest first; the last is still filling. */
  points: (Tally & { at: string })[];
}

function tallyOf(counts: Counts): Tally {
  const pick = <Name extends string>(family: Family, names: Name[]): Record<Name, number> =>
    Object.fromEntries(names.map((name) => [name, countOf(counts, family, name)])) as Record<Name, number>;
  return {
    requests: pick("requests", ["answered", "refused", "failed", "abandoned"]),
    added_latency_ms: { p50: latencyQuantileMs(counts, 0.5), p99: latencyQuantileMs(counts, 0.99) },
    blocks: Object.fromEntries(counts.get("blocks") ?? []),
    unscanned: countOf(counts, "unscanned", "checks"),
    cache: pick("cache", ["hit", "miss", "bypass"]),
    tokens: pick("tokens", ["used", "saved", "wasted"]),
  };
}

/** The last hour's traffic, as the differences between the snapshots that each thread already sends. */
export class ActivityHistory {
  readonly #previous = new WeakMap<object, Counts>();
  /** By Unix second, oldest first. A second in which nothing happened takes no room. */
  readonly #seconds = new Map<number, Counts>();
  /** The sums of the last answer's finished steps, as a page asks again and again, on the thread that takes requests. */
  #finished = new Map<string, Counts>();

  constructor(private readonly now: () => number = Date.now) {}

  observe(thread: object, snapshot: MetricsSnapshot): void {
    const [before, counts] = [this.#previous.get(thread), countsIn(snapshot)];
    this.#previous.set(thread, counts);
    for (const [family, name, amount] of entriesOf(counts)) {
      const growth = amount - countOf(before, family, name);
      if (growth > 0) addCount(this.#thisSecond(), family, name, growth);
    }
  }

  /** The seconds of that window in which something happened, oldest first. */
  within(windowSecs: number): [second: number, counts: Counts][] {
    const first = this.#second() - windowSecs;
    return [...this.#seconds].filter(([second]) => second > first);
  }

  /** The shortest round window that holds all that is kept, so that a new gateway's charts are not a sliver. */
  fittingWindow(): number {
    const age = this.#second() - (this.#seconds.keys().next().value ?? Infinity);
    return FITTING_WINDOWS.find((seconds) => age < seconds - seconds / POINTS) ?? HISTORY_SECONDS;
  }

  /** Steps begin at multiples of their length, so a finished point never changes. */
  activity(windowSecs: number): Activity {
    const step = Math.ceil(windowSecs / POINTS);
    const first = Math.floor(this.#second() / step) - POINTS + 1;
    const steps = Array.from({ length: POINTS }, (_, index): [string, Counts] => {
      const start = (first + index) * step;
      const key = `${start}+${step}`;
      return [key, this.#finished.get(key) ?? this.#sum(start, step)];
    });
    this.#finished = new Map(steps.slice(0, -1));
    const sums = steps.map(([, sum]) => sum);
    const points = sums.map((sum, index) => ({
      at: new Date((first + index) * step * 1000).toISOString(),
      ...tallyOf(sum),
    }));
    return { step_secs: step, total: tallyOf(sumOf(sums)), points };
  }

  #sum(start: number, length: number): Counts {
    return sumOf(Array.from({ length }, (_, offset) => this.#seconds.get(start + offset) ?? []).flat());
  }

  #second(): number {
    return Math.floor(this.now() / 1000);
  }

  #thisSecond(): Counts {
    const second = this.#second();
    const counts = this.#seconds.get(second) ?? new Map();
    this.#seconds.set(second, counts);
    if (this.#seconds.size > HISTORY_SECONDS) this.#seconds.delete(this.#seconds.keys().next().value as number);
    return counts;
  }
}
