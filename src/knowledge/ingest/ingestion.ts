import { existsSync } from "node:fs";
import type { Settings } from "../../core/deployment.ts";
import { unavailable } from "../../core/refusal.ts";
import { type ResultMessage, RpcClient } from "../../pool/rpc.ts";
import { describeError, log } from "../../telemetry/log.ts";
import type { IngestService } from "./service.ts";
import { workMarker } from "./work-marker.ts";

export type FromIngestWorker = ResultMessage | { kind: "log"; lines: string };

const ENTRY = new URL("../../../workers/ingest.ts", import.meta.url);

/** The front's hold on the ingestion worker, which is started when first needed, and again after it has died. */
export class Ingestion {
  #running: { worker: Worker; rpc: RpcClient<IngestService> } | undefined;

  constructor(
    private settings: Settings,
    private readonly writeLog: (lines: string) => unknown,
  ) {}

  get rpc(): RpcClient<IngestService> {
    return this.#running?.rpc ?? this.#start();
  }

  /** Finishes what the last run accepted and did not index. */
  resumeUnfinished(): void {
    if (!this.#running && existsSync(workMarker(this.settings.proxy.data_dir))) this.#start();
  }

  /** Calls made after this one use the new settings. */
  configure(settings: Settings): void {
    this.settings = settings;
    this.#running?.rpc
      .call("configure", settings)
      .catch((error: unknown) => log.error(describeError(error), "the ingestion worker could not open its stores"));
  }

  /** Safe at any moment: what was acknowledged is durable, and is finished at the next start. */
  stop(): void {
    const running = this.#running;
    this.#running = undefined;
    running?.worker.terminate();
    running?.rpc.close(unavailable("worker_lost", "the ingestion worker stopped"));
  }

  #start(): RpcClient<IngestService> {
    const worker = new Worker(ENTRY);
    const rpc = new RpcClient<IngestService>((message) => worker.postMessage(message));
    worker.onmessage = ({ data }: MessageEvent<FromIngestWorker>): void => {
      if (data.kind === "log") this.writeLog(data.lines);
      else rpc.receive(data);
    };
    for (const event of ["error", "close"]) {
      worker.addEventListener(event, () => {
        if (this.#running?.worker !== worker) return;
        log.error("the ingestion worker stopped");
        this.stop();
      });
    }
    this.#running = { worker, rpc };
    this.configure(this.settings);
    return rpc;
  }
}
