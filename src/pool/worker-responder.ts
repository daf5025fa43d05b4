import { Cancellation } from "../core/cancellation.ts";
import type { Outbox } from "../core/outbox.ts";
import { clientLeft } from "../core/refusal.ts";
import type { Head, Responder } from "../pipeline/serve.ts";
import { type FromWorker, STREAM_WINDOW } from "./protocol.ts";

/** A client that reads nothing for this long is treated as gone. */
const STALLED_CLIENT_MS = 5 * 60_000;

/** The worker's end of one request. */
export class WorkerResponder implements Responder {
  readonly cancellation: Cancellation = new Cancellation();
  #unread = 0;
  #wake: (() => void) | undefined;

  constructor(
    private readonly id: string,
    private readonly outbox: Outbox<FromWorker>,
    /** It is listed here until its answer ends. */
    private readonly open: Map<string, WorkerResponder>,
  ) {
    open.set(id, this);
  }

  reply({ status, contentType, serverTiming, otherHeaders }: Head, body: string): void {
    this.open.delete(this.id);
    this.outbox.send({ kind: "reply", id: this.id, status, contentType, serverTiming, otherHeaders, body });
  }

  begin(head: Head): void {
    this.outbox.send({ kind: "begin", id: this.id, ...head });
  }

  write(chunk: string | Uint8Array): Promise<void> | undefined {
    if (this.cancellation.reason) return Promise.reject(clientLeft());
    this.outbox.send({ kind: "chunk", id: this.id, chunk });
    this.#unread += chunk.length;
    return this.#unread < STREAM_WINDOW ? undefined : this.#awaitCredit();
  }

  end(broken: boolean): void {
    this.open.delete(this.id);
    this.outbox.send({ kind: "end", id: this.id, broken: broken || this.cancellation.reason !== undefined });
  }

  credit(size: number): void {
    this.#unread -= size;
    if (this.#unread < STREAM_WINDOW) this.#wake?.();
  }

  leave(): void {
    this.cancellation.cancel("client_left");
    this.#wake?.();
  }

  async #awaitCredit(): Promise<void> {
    const timer = setTimeout(() => this.leave(), STALLED_CLIENT_MS);
    await new Promise<void>((resolve) => (this.#wake = resolve));
    clearTimeout(timer);
    if (this.cancellation.reason) throw clientLeft();
  }
}
