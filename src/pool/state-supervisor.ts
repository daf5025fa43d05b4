import { within } from "../core/within.ts";
import type { FromStateActor, ToStateActor } from "../state/actor.ts";
import { type StateAccess, stateLost } from "../state/link.ts";
import type { StateService } from "../state/service.ts";
import { log } from "../telemetry/log.ts";
import { counter } from "../telemetry/metrics.ts";
import type { MetricsTotal } from "../telemetry/metrics-total.ts";
import { RpcClient } from "./rpc.ts";

const STATE_WORKER = new URL("../../workers/state.ts", import.meta.url);
const HEARTBEAT_MS = 1000;

const restarts = counter("state_restarts_total", "Times that this host's shared state was lost.", ["cause"]);

export interface StatePeer {
  attachState(port: MessagePort): void;
  loseState(): void;
}

export interface StateOptions {
  writeLog(lines: string): void;
  metrics: MetricsTotal;
  stateEntry?: URL | undefined;
  timeoutMs(): number;
}

interface Actor {
  worker: Worker;
  rpc: RpcClient<StateService>;
  peers: Map<StatePeer, number>;
}

/** Starts the state actor when it is first needed, and again after it has died or stopped answering. */
export class StateSupervisor implements StateAccess {
  #actor: Actor | undefined;
  #lastPeer = 0;

  constructor(private readonly options: StateOptions) {}

  get rpc(): RpcClient<StateService> {
    return this.#running().rpc;
  }

  join(peer: StatePeer): void {
    const { worker, peers } = this.#running();
    const { port1, port2 } = new MessageChannel();
    peers.set(peer, ++this.#lastPeer);
    worker.postMessage({ kind: "join", peer: this.#lastPeer, port: port1 } satisfies ToStateActor, [port1]);
    peer.attachState(port2);
  }

  leave(peer: StatePeer): void {
    const number = this.#actor?.peers.get(peer);
    if (number === undefined) return;
    this.#actor?.peers.delete(peer);
    this.#actor?.worker.postMessage({ kind: "leave", peer: number } satisfies ToStateActor);
  }

  /** False if the actor did not answer in time. */
  async refreshMetrics(timeoutMs: number): Promise<boolean> {
    const actor = this.#actor;
    const snapshot = actor && (await within(timeoutMs, actor.rpc.call("metrics")).catch(() => undefined));
    if (actor && snapshot && actor === this.#actor) this.options.metrics.update(actor, snapshot);
    return snapshot !== undefined;
  }

  stop(): void {
    const actor = this.#actor;
    if (!actor) return;
    this.#actor = undefined;
    actor.worker.terminate();
    actor.rpc.close(stateLost());
    for (const peer of actor.peers.keys()) peer.loseState();
    this.options.metrics.retire(actor);
  }

  #running(): Actor {
    if (this.#actor) return this.#actor;
    const worker = new Worker(this.options.stateEntry ?? STATE_WORKER);
    const actor: Actor = { worker, rpc: new RpcClient((call) => worker.postMessage(call)), peers: new Map() };
    worker.onmessage = ({ data }: MessageEvent<FromStateActor>): void => {
      if (data.kind === "log") this.options.writeLog(data.lines);
      else actor.rpc.receive(data);
    };
    for (const event of ["error", "close"]) worker.addEventListener(event, () => this.#discard(actor, "exited"));
    this.#actor = actor;
    void this.#watch(actor);
    return actor;
  }

  async #watch(actor: Actor): Promise<void> {
    while (this.#actor === actor) {
      if (!(await this.refreshMetrics(this.options.timeoutMs()))) return this.#discard(actor, "unresponsive");
      await Bun.sleep(HEARTBEAT_MS);
    }
  }

  #discard(actor: Actor, cause: string): void {
    if (this.#actor !== actor) return;
    this.stop();
    restarts.of(cause).inc();
    log.error({ cause }, "shared state was lost");
  }
}
