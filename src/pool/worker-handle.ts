import { Outbox } from "../core/outbox.ts";
import { type Refusal, unavailable } from "../core/refusal.ts";
import type { PlaygroundCall, PlaygroundReport } from "../pipeline/playground-report.ts";
import type { FromWorker, RequestMessage, ToWorker, WorkerApi } from "./protocol.ts";
import { type Client, Relay } from "./relay.ts";
import { RpcClient } from "./rpc.ts";

const KEEP_ALIVE_MS = 5000;
// Listening for a client's departure is put off this long, so that it delays no request and a quick one needs none.
const WATCH_DELAY_MS = 10;

export interface WorkerEvents {
  onLog(lines: string): void;
  onStateWanted(handle: WorkerHandle): void;
  onExit(handle: WorkerHandle): void;
}

/** The front's hold on one worker thread and the requests that it has. */
export class WorkerHandle {
  readonly rpc: RpcClient<WorkerApi>;
  /** When the worker last sent anything. */
  heardAt: number = 0;
  readonly #worker: Worker;
  readonly #outbox: Outbox<ToWorker>;
  readonly #relays = new Map<string, Relay>();
  readonly #unwatched: Relay[] = [];
  readonly #keepAlive = setInterval(() => this.#relays.forEach((relay) => relay.keepAlive()), KEEP_ALIVE_MS);
  #isStopped = false;

  constructor(entry: URL, events: WorkerEvents) {
    this.#worker = new Worker(entry);
    this.#outbox = new Outbox((batch) => void (this.#isStopped || this.#worker.postMessage(batch)));
    this.rpc = new RpcClient((message) => this.#outbox.send(message));
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker[]>): void => {
      this.heardAt = performance.now();
      for (const message of data) {
        if (message.kind === "log") events.onLog(message.lines);
        else if (message.kind === "result") this.rpc.receive(message);
        else if (message.kind === "state_wanted") events.onStateWanted(this);
        else this.#relays.get(message.id)?.receive(message);
      }
    };
    for (const event of ["error", "close"]) {
      this.#worker.addEventListener(event, () => void (this.#isStopped || events.onExit(this)));
    }
  }

  get load(): number {
    return this.#relays.size;
  }

  dispatch(message: RequestMessage, client: Client): void {
    const relay = new Relay(message.id, this.#outbox, client, this.#relays);
    this.#relays.set(message.id, relay);
    if (typeof message.body === "string") this.#outbox.send(message);
    else {
      // What was sent before, such as a new config, must arrive first.
      this.#outbox.flush();
      this.#worker.postMessage([message], [message.body.buffer as ArrayBuffer]);
    }
    if (this.#unwatched.push(relay) === 1) setTimeout(() => this.#watchClients(), WATCH_DELAY_MS);
  }

  #watchClients(): void {
    for (const relay of this.#unwatched.splice(0)) relay.watchClient();
  }

  playground(call: PlaygroundCall, clientSignal: AbortSignal): Promise<PlaygroundReport> {
    clientSignal.addEventListener("abort", () => this.#outbox.send({ kind: "cancel", id: call.id }));
    return this.rpc.call("playground", call);
  }

  attachState(port: MessagePort): void {
    if (!this.#isStopped) this.#worker.postMessage([{ kind: "state_port", port }] satisfies ToWorker[], [port]);
  }

  loseState(): void {
    this.#outbox.send({ kind: "state_lost" });
  }

  stop(reason: Refusal = unavailable("worker_lost", "the worker that held this request stopped")): void {
    this.#isStopped = true;
    clearInterval(this.#keepAlive);
    this.#worker.terminate();
    this.rpc.close(reason);
    for (const relay of this.#relays.values()) relay.fail(reason);
  }
}
