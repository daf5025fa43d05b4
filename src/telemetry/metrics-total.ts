import type { Registry } from "prom-client";
import { ActivityHistory } from "./history.ts";
import { type MetricsSnapshot, metricsSnapshot } from "./metrics.ts";
import { AggregatorRegistry } from "./prom.ts";

/** Sums the threads' metrics, and keeps a dead thread's last counts so that no counter goes backwards. */
export class MetricsTotal {
  readonly history = new ActivityHistory();
  readonly #latest = new Map<object, MetricsSnapshot>();
  #retired: Promise<MetricsSnapshot> = Promise.resolve([]);

  update(thread: object, snapshot: MetricsSnapshot): void {
    this.#latest.set(thread, snapshot);
    this.history.observe(thread, snapshot);
  }

  /** The front counts the requests that reach no worker. */
  async updateThisThread(): Promise<void> {
    this.update(this, await metricsSnapshot());
  }

  retire(thread: object): void {
    const counts = (this.#latest.get(thread) ?? []).filter((metric) => String(metric.type) !== "gauge");
    this.#latest.delete(thread);
    this.#retired = this.#retired.then((retired) => AggregatorRegistry.aggregate([retired, counts]).getMetricsAsJSON());
  }

  async sum(): Promise<Registry> {
    const live = [...this.#latest.values()];
    return AggregatorRegistry.aggregate([await this.#retired, ...live]);
  }
}
