import { availableParallelism } from "node:os";
import type { Config } from "../config/schema.ts";
import { unavailable } from "../core/refusal.ts";
import { within } from "../core/within.ts";
import type { PlaygroundCall, PlaygroundReport } from "../pipeline/playground-report.ts";
import { log } from "../telemetry/log.ts";
import { counter, gauge, type MetricsSnapshot } from "../telemetry/metrics.ts";
import type { MetricsTotal } from "../telemetry/metrics-total.ts";
import type { RequestMessage, WorkerApi } from "./protocol.ts";
import type { Client } from "./relay.ts";
import type { RpcClient } from "./rpc.ts";
import { StateSupervisor } from "./state-supervisor.ts";
import { refuse } from "./unserved.ts";
import { WorkerHandle } from "./worker-handle.ts";

const REQUEST_WORKER = new URL("../../workers/request.ts", import.meta.url);
const HEARTBEAT_MS = 1000;
const RESPAWN_DELAY_MS = 500;

const restarts = counter("worker_restarts_total", "Workers replaced.", ["cause"]);
const workersReady = gauge("workers", "Workers that are serving.", []);

export interface PoolOptions {
  writeLog(lines: string): void;
  metrics: MetricsTotal;
  entry?: URL | undefined;
}

/** A fixed number of request workers, each replaced when it dies or stops answering. */
export class WorkerPool {
  readonly state: StateSupervisor;
  #ready: WorkerHandle[] = [];
  #config!: Config;
  /** Counts commits, so that a worker that was starting during one can catch up. */
  #generation = 0;
  /** Settles when a worker next becomes ready. */
  #arrival: PromiseWithResolvers<void> = Promise.withResolvers();
  /** Workers start one at a time, which Bun handles more reliably. */
  #starting: Promise<unknown> = Promise.resolve();
  #spare: WorkerHandle | undefined;
  #prepared: { config: Config; workers: Set<WorkerHandle> } | undefined;
  #isStopped = false;

  /** The first worker loads its code while the caller reads the config. */
  constructor(private readonly options: PoolOptions) {
    this.state = new StateSupervisor({ ...options, timeoutMs: () => this.#config.proxy.worker_timeout_ms });
    this.#spare = this.#spawn();
  }

  get isReady(): boolean {
    return this.#ready.length > 0;
  }

  /** Resolves when the first worker serves; the others follow. */
  async start(config: Config): Promise<void> {
    this.#config = config;
    await this.#enlist();
    const size = config.proxy.workers ?? Math.min(8, Math.max(1, availableParallelism() - 1));
    for (let count = 1; count < size; count++) this.#enlistInTurn();
  }

  dispatch(message: RequestMessage, client: Client): void {
    let idlest = this.#ready[0];
    if (!idlest) return void this.#dispatchWhenReady(message, client);
    for (const worker of this.#ready) if (worker.load < idlest.load) idlest = worker;
    idlest.dispatch(message, client);
  }

  playground(call: PlaygroundCall, clientSignal: AbortSignal): Promise<PlaygroundReport> {
    const [idlest] = this.#ready.toSorted((left, right) => left.load - right.load);
    if (!idlest) throw unavailable("no_worker", "no worker is available");
    return idlest.playground(call, clientSignal);
  }

  /** Compiles a config in every worker. The returned function switches them all between two requests. */
  async prepare(config: Config): Promise<() => void> {
    await this.#starting;
    const workers = new Set(this.#ready);
    this.#prepared = { config, workers };
    await Promise.all(
      [...workers].map((worker) =>
        worker.rpc.call("prepare", config).catch((error: unknown) => {
          if (this.#ready.includes(worker)) throw error;
        }),
      ),
    );
    return () => this.#commit();
  }

  /** Asks every worker, and leaves out those that do not answer promptly. */
  async gather<Value>(ask: (rpc: RpcClient<WorkerApi>, worker: object) => Promise<Value>): Promise<Value[]> {
    const values: Value[] = [];
    const answers = this.#ready.map(async (worker) => values.push(await ask(worker.rpc, worker)));
    await within(HEARTBEAT_MS * 2, Promise.allSettled(answers));
    return values;
  }

  refreshMetrics(): Promise<unknown> {
    return Promise.all([
      this.gather(async (rpc, worker) => this.options.metrics.update(worker, await rpc.call("metrics"))),
      this.state.refreshMetrics(HEARTBEAT_MS * 2),
    ]);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    // A worker must not be terminated while it loads.
    await this.#starting;
    await this.gather((rpc) => rpc.call("flush"));
    for (const worker of this.#ready.splice(0))
      worker.stop(unavailable("shutting_down", "the gateway is shutting down"));
    this.state.stop();
  }

  #commit(): void {
    if (!this.#prepared) return;
    const { config, workers } = this.#prepared;
    this.#prepared = undefined;
    this.#config = config;
    this.#generation++;
    for (const worker of this.#ready) {
      if (workers.has(worker)) worker.rpc.call("commit").catch(() => {});
      else this.#replace(worker, "stale_config");
    }
  }

  #spawn(): WorkerHandle {
    return new WorkerHandle(this.options.entry ?? REQUEST_WORKER, {
      onLog: this.options.writeLog,
      onStateWanted: (worker) => this.state.join(worker),
      onExit: (worker) => this.#replace(worker, "exited"),
    });
  }

  async #enlist(): Promise<void> {
    const worker = this.#spare ?? this.#spawn();
    this.#spare = undefined;
    try {
      for (let generation = -1; generation !== this.#generation;) {
        generation = this.#generation;
        await worker.rpc.call("prepare", this.#config);
        await worker.rpc.call("commit");
      }
    } catch (error) {
      worker.stop();
      throw error;
    }
    this.#ready = [...this.#ready, worker];
    workersReady.of().set(this.#ready.length);
    this.#arrival.resolve();
    this.#arrival = Promise.withResolvers();
    void this.#watch(worker);
  }

  #enlistInTurn(): void {
    this.#starting = this.#starting
      .then(() => (this.#isStopped ? undefined : this.#enlist()))
      .catch(() => {
        log.error("a worker failed to start");
        setTimeout(() => this.#enlistInTurn(), RESPAWN_DELAY_MS);
      });
  }

  /** The heartbeat fetches metrics, so that a worker's death loses at most a second of its counts. */
  async #watch(worker: WorkerHandle): Promise<void> {
    const timeoutMs = this.#config.proxy.worker_timeout_ms;
    while (this.#ready.includes(worker)) {
      const beat = worker.rpc.call("metrics").catch(() => null);
      let snapshot: MetricsSnapshot | null | undefined;
      // A busy worker is late with its heartbeat, but only a hung one is silent.
      for (let leftMs = timeoutMs; snapshot === undefined && leftMs > 0;) {
        snapshot = await within(leftMs, beat);
        leftMs = worker.heardAt + timeoutMs - performance.now();
      }
      if (!snapshot || !this.#ready.includes(worker)) return this.#replace(worker, "unresponsive");
      this.options.metrics.update(worker, snapshot);
      await Bun.sleep(Math.min(HEARTBEAT_MS, timeoutMs));
    }
  }

  #replace(worker: WorkerHandle, cause: string): void {
    const wasServing = this.#ready.includes(worker);
    this.#ready = this.#ready.filter((other) => other !== worker);
    worker.stop();
    this.state.leave(worker);
    if (!wasServing) return;
    workersReady.of().set(this.#ready.length);
    restarts.of(cause).inc();
    log.error({ cause }, "worker replaced");
    this.options.metrics.retire(worker);
    this.#enlistInTurn();
  }

  async #dispatchWhenReady(message: RequestMessage, client: Client): Promise<void> {
    client.holdOpen();
    await within(this.#config.proxy.worker_timeout_ms, this.#arrival.promise);
    if (this.isReady) return this.dispatch(message, client);
    client.onOver();
    client.respond(refuse(unavailable("no_worker", "no worker is available"), message.id));
  }
}
