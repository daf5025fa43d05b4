import { log } from "../../telemetry/log.ts";
import type { GraphJob } from "./graph-build.ts";

const ENTRY = new URL("../../../workers/graphs.ts", import.meta.url);

/** Builds graphs, one index at a time, in a thread that exists only while there is work. No search or write waits. */
export class GraphBuilder {
  readonly #waiting = new Set<string>();
  #worker: Worker | undefined;

  constructor(private readonly databasePath: string) {}

  request(indexId: string): void {
    this.#waiting.add(indexId);
    if (!this.#worker) this.#next();
  }

  async idle(): Promise<void> {
    while (this.#worker) await Bun.sleep(10);
  }

  close(): void {
    this.#waiting.clear();
    this.#stop();
  }

  #next(): void {
    const [indexId] = this.#waiting;
    if (indexId === undefined) return this.#stop();
    this.#waiting.delete(indexId);
    (this.#worker ??= this.#start()).postMessage({ databasePath: this.databasePath, indexId } satisfies GraphJob);
  }

  #start(): Worker {
    const worker = new Worker(ENTRY);
    worker.onmessage = (): void => this.#next();
    worker.onerror = (): void => {
      log.warn("a vector graph could not be built, so searches are slower; check that data_dir has room");
      this.#stop();
      this.#next();
    };
    (worker as Bun.Worker).unref();
    return worker;
  }

  #stop(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }
}
