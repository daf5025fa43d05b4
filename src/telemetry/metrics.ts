/**
 * Each thread has its own registry; the admin port sums them. A feature declares its metrics beside its code.
 * Label values come from the config or from a closed list, never from a request.
 */
import type { Counter, Gauge, Histogram, MetricObjectWithValues, MetricValue } from "prom-client";
import * as prom from "./prom.ts";

export type MetricsSnapshot = MetricObjectWithValues<MetricValue<string>>[];

const registry = new prom.Registry();
export const SECONDS = [
  0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300,
];

export function counter<Label extends string>(name: string, help: string, labelNames: Label[]): Counter<Label> {
  return new prom.Counter({ name: `sluice_${name}`, help, labelNames, registers: [registry] });
}

export function gauge<Label extends string>(name: string, help: string, labelNames: Label[]): Gauge<Label> {
  return new prom.Gauge({ name: `sluice_${name}`, help, labelNames, registers: [registry] });
}

export function secondsHistogram<Label extends string>(
  name: string,
  help: string,
  labelNames: Label[],
): Histogram<Label> {
  return new prom.Histogram({ name: `sluice_${name}`, help, labelNames, buckets: SECONDS, registers: [registry] });
}

export function metricsSnapshot(): Promise<MetricsSnapshot> {
  return registry.getMetricsAsJSON();
}
