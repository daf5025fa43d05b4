import { clientLeft, Refusal } from "../core/refusal.ts";
import type { Client } from "../pool/relay.ts";
import { refuse } from "../pool/unserved.ts";
import type { Capacity, Ticket } from "./capacity.ts";
import { IDLE_SECONDS, type Listener, newRequestId } from "./listener.ts";

/** The caller of one request on the data port. */
export class DataClient implements Client {
  readonly id: string = newRequestId();
  ticket: Ticket | undefined;
  #isHeldOpen = false;

  constructor(
    private readonly request: Request,
    readonly respond: (response: Response) => void,
    readonly budget: Capacity,
    private readonly listener: Listener,
  ) {}

  get signal(): AbortSignal {
    return this.request.signal;
  }

  holdOpen(): void {
    if (!this.#isHeldOpen) this.listener.setIdleLimit(this.request, 0);
    this.#isHeldOpen = true;
  }

  onOver(): void {
    // Bun keeps the setting for the connection, which would then stay open for ever.
    if (this.#isHeldOpen) this.listener.setIdleLimit(this.request, IDLE_SECONDS);
    this.ticket?.release();
  }

  /** For a request that reaches no worker. An error other than a Refusal comes from a body that broke off. */
  refuse(error: unknown): void {
    this.onOver();
    this.respond(refuse(error instanceof Refusal ? error : clientLeft(), this.id));
  }
}
