import type { AggregatorRegistry, Registry } from "prom-client";
import { ActivityHistory } from "./history.ts";
import { type MetricsSnapshot, metricsSnapshot } from "./metrics.ts";

// The package's index loads much else, which takes 35 ms.
const aggregate = (snapshots: MetricsSnapshot[]): Registry =>
  (require("prom-client/lib/cluster.js") as typeof AggregatorRegistry).aggregate(snapshots);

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
  updateThisThread(): void {
    this.update(this, metricsSnapshot());
  }

  retire(thread: object): void {
    const counts = (this.#latest.get(thread) ?? []).filter((metric) => String(metric.type) !== "gauge");
    this.#latest.delete(thread);
    this.#retired = this.#retired.then((retired) => aggregate([retired, counts]).getMetricsAsJSON());
  }

  async sum(): Promise<Registry> {
    const live = [...this.#latest.values()];
    return aggregate([await this.#retired, ...live]);
  }
}
