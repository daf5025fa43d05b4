import { Outbox } from "../core/outbox.ts";
import { type Refusal, unavailable } from "../core/refusal.ts";
import { type CallMessage, RpcClient } from "../pool/rpc.ts";
import type { StateService } from "./service.ts";
import { type FlatBatch, packCalls, unpackResults } from "./wire.ts";

/** A way to the state actor. Read `rpc` for each call: it changes when the actor is replaced. */
export interface StateAccess {
  readonly rpc: RpcClient<StateService>;
}

export function stateLost(): Refusal {
  return unavailable("state_lost", "the thread that keeps this host's shared state stopped");
}

/** A request worker's own port to the state actor. It asks the front for one on first use, and after each loss. */
class StateLink implements StateAccess {
  askForPort: () => void = () => this.lose();
  #rpc: RpcClient<StateService> | undefined;
  #port: MessagePort | undefined;
  #unsent: CallMessage[] = [];

  get rpc(): RpcClient<StateService> {
    if (this.#rpc) return this.#rpc;
    const outbox = new Outbox<CallMessage>((batch) => {
      if (this.#rpc !== rpc) return;
      if (this.#port) this.#port.postMessage(packCalls(batch));
      else this.#unsent = this.#unsent.concat(batch);
    });
    const rpc: RpcClient<StateService> = new RpcClient((call) => outbox.send(call));
    this.#rpc = rpc;
    this.askForPort();
    return rpc;
  }

  attach(port: MessagePort): void {
    const rpc = this.#rpc;
    this.#port = port;
    port.onmessage = ({ data }: { data: FlatBatch }): void => {
      for (const result of unpackResults(data)) rpc?.receive(result);
    };
    port.postMessage(packCalls(this.#unsent.splice(0)));
  }

  lose(): void {
    this.#rpc?.close(stateLost());
    this.#port?.close();
    this.#rpc = this.#port = undefined;
    this.#unsent = [];
  }
}

export const stateLink: StateLink = new StateLink();
