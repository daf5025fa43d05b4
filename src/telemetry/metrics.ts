/**
 * Each thread counts for itself, in plain numbers; the admin port sums the threads' snapshots with prom-client, whose
 * own `inc` and `observe` build several strings for each call. A feature declares its metrics beside its code.
 * Label values come from the config or from a closed list, never from a request.
 */
import type { MetricObjectWithValues, MetricValue, MetricValueWithName } from "prom-client";
import { type Labels, type LabelValue, SeriesIndex } from "./series.ts";

export type MetricsSnapshot = MetricObjectWithValues<MetricValue<string>>[];

export const SECONDS = [
  0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300,
];

type LabelNames = readonly [string?, string?, string?, string?];
type Sample = MetricValueWithName<string>;

interface Series {
  samples(name: string, labels: Labels): Sample[];
}

export interface Metric<Names extends LabelNames, Kind> {
  of(...values: { [Index in keyof Names]: LabelValue }): Kind;
}

class Amount implements Series {
  #value = 0;

  inc(amount: number = 1): void {
    this.#value += amount;
  }

  set(value: number): void {
    this.#value = value;
  }

  samples(_name: string, labels: Labels): Sample[] {
    return [{ labels, value: this.#value }];
  }
}

class Durations implements Series {
  readonly #counts = new Float64Array(SECONDS.length + 1);
  #sum = 0;

  observe(seconds: number): void {
    let bucket = 0;
    while (bucket < SECONDS.length && seconds > (SECONDS[bucket] as number)) bucket++;
    (this.#counts[bucket] as number)++;
    this.#sum += seconds;
  }

  samples(name: string, labels: Labels): Sample[] {
    let total = 0;
    const buckets = Array.from(this.#counts, (count, bucket) => ({
      metricName: `${name}_bucket`,
      labels: { le: SECONDS[bucket] ?? "+Inf", ...labels },
      value: (total += count),
    }));
    return [
      ...buckets,
      { metricName: `${name}_sum`, labels, value: this.#sum },
      { metricName: `${name}_count`, labels, value: total },
    ];
  }
}

const declared: { name: string; help: string; type: string; index: SeriesIndex<Series> }[] = [];

function declarer<Kind extends Series>(type: string, create: () => Kind) {
  return <const Names extends LabelNames>(name: string, help: string, labelNames: Names): Metric<Names, Kind> => {
    const index = new SeriesIndex(labelNames as readonly string[], create);
    declared.push({ name: `sluice_${name}`, help, type, index });
    return index as Metric<Names, Kind>;
  };
}

export const counter = declarer("counter", () => new Amount());
export const gauge = declarer("gauge", () => new Amount());
export const secondsHistogram = declarer("histogram", () => new Durations());

export function metricsSnapshot(): MetricsSnapshot {
  return declared.map(({ name, help, type, index }) => ({
    name,
    help,
    type,
    aggregator: "sum",
    values: index.all.flatMap(([labels, series]) => series.samples(name, labels)),
  })) as unknown as MetricsSnapshot;
}
