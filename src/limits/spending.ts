import type { Exchange } from "../core/exchange.ts";
import type { Reply, ServerEvent } from "../core/reply.ts";
import { answerTokens, promptTokens } from "./estimate.ts";

/** What one request cost at the provider: its own count, or else an estimate of what went each way. */
export class Spending {
  #answer: number | undefined;

  constructor(private readonly exchange: Exchange) {
    exchange.meter = (reply): Reply => this.#meter(reply);
  }

  get tokens(): number {
    const { usage, provider, cancellation, request } = this.exchange;
    const reported = usage ? usage.input + usage.output : 0;
    if (reported > 0) return reported;
    const wasAbandoned = provider !== undefined && cancellation.reason === "client_left";
    if (this.#answer === undefined && !wasAbandoned) return 0;
    // By now the body holds what templates and retrieval added.
    return promptTokens(request.body) + Math.ceil(this.#answer ?? 0);
  }

  #meter(reply: Reply): Reply {
    this.#answer = reply.kind === "text" && !this.exchange.usage?.output ? answerTokens(reply.body) : 0;
    return reply.kind === "stream" ? { kind: "stream", events: this.#counted(reply.events) } : reply;
  }

  async *#counted(source: AsyncIterable<ServerEvent[]>): AsyncGenerator<ServerEvent[]> {
    let tokens = 0;
    for await (const events of source) {
      for (const { data } of events) tokens += answerTokens(data);
      this.#answer = tokens;
      yield events;
    }
  }
}
