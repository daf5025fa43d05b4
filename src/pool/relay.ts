import type { Outbox } from "../core/outbox.ts";
import { internalError, Refusal } from "../core/refusal.ts";
import type { Head } from "../pipeline/serve.ts";
import { log } from "../telemetry/log.ts";
import { type AnswerMessage, STREAM_WINDOW, type ToWorker } from "./protocol.ts";
import { recordUnserved } from "./unserved.ts";
import { type ByteBudget, wholeBody } from "./whole-body.ts";

const encoder = new TextEncoder();

export interface Client {
  readonly signal: AbortSignal;
  readonly budget: ByteBudget;
  respond(response: Response): void;
  /** Lifts the connection's idle limit: a model may think in silence for minutes. */
  holdOpen(): void;
  /** Runs once, when the answer has ended or the client has left. */
  onOver(): void;
}

/** The front's end of one request: turns the worker's messages into a Response. */
export class Relay {
  #controller: ReadableStreamDefaultController<Uint8Array> | undefined;
  #isEventStream = false;
  #uncredited = 0;
  #isOver = false;
  #isQuiet = false;

  constructor(
    private readonly id: string,
    private readonly outbox: Outbox<ToWorker>,
    private readonly client: Client,
    private readonly relays: Map<string, Relay>,
  ) {}

  receive(message: AnswerMessage): void {
    switch (message.kind) {
      case "reply":
        // The request's own bytes make room first.
        this.#finish();
        return this.client.respond(this.#whole(message, message.body));
      case "begin":
        return this.#begin(message);
      case "chunk":
        this.#isQuiet = false;
        this.#uncredited += message.chunk.length;
        return this.#controller?.enqueue(
          typeof message.chunk === "string" ? encoder.encode(message.chunk) : message.chunk,
        );
      case "end":
        return this.#endBody(message.broken);
    }
  }

  /** Called at intervals. Bun and proxies drop a silent connection, and a model may think for minutes. */
  keepAlive(): void {
    this.client.holdOpen();
    if (this.#isEventStream && this.#isQuiet) this.#controller?.enqueue(encoder.encode(": keep-alive\n\n"));
    this.#isQuiet = true;
  }

  /** The worker is gone. The request is never replayed, since the model may already have it. */
  fail(refusal: Refusal): void {
    recordUnserved(refusal, this.id, this.#controller ? 200 : refusal.status);
    if (!this.#controller) this.client.respond(refusal.toResponse(this.id));
    else if (this.#isEventStream) this.#controller.enqueue(encoder.encode(refusal.toStreamEvent(this.id)));
    this.#endBody(!this.#isEventStream);
  }

  watchClient(): void {
    if (this.#isOver) return;
    const { signal } = this.client;
    if (signal.aborted) this.#clientLeft();
    else signal.addEventListener("abort", () => this.#clientLeft());
  }

  #clientLeft(): void {
    if (this.#isOver) return;
    this.outbox.send({ kind: "cancel", id: this.id });
    this.client.respond(new Response(null, { status: 499 }));
    this.#finish();
  }

  #response(body: string | ReadableStream, { status, contentType, serverTiming, otherHeaders }: Head): Response {
    const response = status === 200 ? new Response(body) : new Response(body, { status });
    const { headers } = response;
    headers.set("content-type", contentType);
    headers.set("x-request-id", this.id);
    headers.set("server-timing", serverTiming);
    if (otherHeaders)
      for (const [name, value] of Object.entries<string>(JSON.parse(otherHeaders))) headers.set(name, value);
    return response;
  }

  #whole(head: Head, text: string): Response {
    try {
      return this.#response(wholeBody(text, this.client), head);
    } catch (error) {
      // The worker has already logged and counted the request.
      const refusal = error instanceof Refusal ? error : internalError();
      log.warn({ request_id: this.id, code: refusal.code }, "an answer was not delivered");
      return refusal.toResponse(this.id);
    }
  }

  #begin(head: Head): void {
    this.#isEventStream = head.contentType === "text/event-stream";
    const body = new ReadableStream<Uint8Array>({
      start: (controller): void => void (this.#controller = controller),
      // Called when the socket has taken all that was queued.
      pull: (): void => {
        if (this.#uncredited < STREAM_WINDOW / 2) return;
        this.outbox.send({ kind: "credit", id: this.id, size: this.#uncredited });
        this.#uncredited = 0;
      },
      cancel: () => this.#clientLeft(),
    });
    this.client.respond(this.#response(body, head));
  }

  #endBody(broken: boolean): void {
    if (broken) this.#controller?.error();
    else this.#controller?.close();
    this.#finish();
  }

  #finish(): void {
    this.#isOver = true;
    this.relays.delete(this.id);
    this.client.onOver();
  }
}
