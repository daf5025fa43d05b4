/** What the history keeps of a thread's metrics: a few running counts, without origins. */
import { type MetricsSnapshot, SECONDS } from "./metrics.ts";

export type Family = "requests" | "latency" | "blocks" | "unscanned" | "cache" | "tokens" | "embeds" | "embed_failures";

/** By family, then by a name that comes from the config or a closed list. */
export type Counts = Map<Family, Map<string, number>>;

type Labels = Partial<Record<string, string | number>>;

const UNSCANNED = new Set<unknown>(["fail_open", "degraded", "unavailable"]);
const CLIENT_LEFT = 499;

function outcomeOf(status: number): string {
  if (status === CLIENT_LEFT) return "abandoned";
  if (status >= 500) return "failed";
  return status >= 400 ? "refused" : "answered";
}

/** Each metric's family, and the name under which a sample counts, if it does. */
const SOURCES: Record<string, [Family, (labels: Labels) => string | number | undefined]> = {
  sluice_ai_requests_total: ["requests", ({ status }) => outcomeOf(Number(status))],
  sluice_ai_added_latency_seconds: ["latency", ({ le }) => le],
  sluice_ai_guardrail_blocks_total: ["blocks", ({ guardrail }) => guardrail],
  sluice_ai_external_guardrail_verdicts_total: [
    "unscanned",
    ({ outcome }) => (UNSCANNED.has(outcome) ? "checks" : undefined),
  ],
  sluice_cache_lookups_total: ["cache", ({ outcome }) => (String(outcome).endsWith("_hit") ? "hit" : outcome)],
  sluice_ai_tokens_total: ["tokens", () => "used"],
  sluice_cache_tokens_saved_total: ["tokens", () => "saved"],
  sluice_ai_wasted_tokens_total: ["tokens", () => "wasted"],
  sluice_embedding_call_duration_seconds: ["embeds", ({ le, provider }) => (le === "+Inf" ? provider : undefined)],
  sluice_embedding_call_failures_total: ["embed_failures", ({ provider }) => provider],
};

export function countOf(counts: Counts | undefined, family: Family, name: string): number {
  return counts?.get(family)?.get(name) ?? 0;
}

export function addCount(counts: Counts, family: Family, name: string, amount: number): void {
  const named = counts.get(family) ?? new Map<string, number>();
  counts.set(family, named.set(name, (named.get(name) ?? 0) + amount));
}

export function* entriesOf(counts: Counts): Generator<[Family, string, number]> {
  for (const [family, named] of counts) for (const [name, amount] of named) yield [family, name, amount];
}

export function sumOf(parts: Counts[]): Counts {
  const sum: Counts = new Map();
  for (const part of parts) for (const entry of entriesOf(part)) addCount(sum, ...entry);
  return sum;
}

export function countsIn(snapshot: MetricsSnapshot): Counts {
  const counts: Counts = new Map();
  for (const metric of snapshot) {
    const source = SOURCES[metric.name];
    if (!source) continue;
    for (const { labels, value } of metric.values) {
      const name = source[1](labels);
      if (name !== undefined) addCount(counts, source[0], String(name), value);
    }
  }
  return counts;
}

/** Interpolated within its histogram bucket, as Prometheus does. Null without requests. */
export function latencyQuantileMs(counts: Counts, quantile: number): number | null {
  const rank = quantile * countOf(counts, "latency", "+Inf");
  if (rank === 0) return null;
  let [lower, below] = [0, 0];
  for (const upper of SECONDS) {
    const within = countOf(counts, "latency", String(upper));
    if (within >= rank) return Math.round((lower + ((upper - lower) * (rank - below)) / (within - below)) * 1e6) / 1000;
    [lower, below] = [upper, within];
  }
  return lower * 1000;
}
