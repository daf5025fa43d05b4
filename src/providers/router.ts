import type { Cancellation } from "../core/cancellation.ts";
import type { BuildContext } from "../core/deployment.ts";
import type { Exchange } from "../core/exchange.ts";
import { clientLeft, Refusal, upstreamFailure } from "../core/refusal.ts";
import type { Reply } from "../core/reply.ts";
import { failureOf } from "../outbound/client.ts";
import type { RoutingConfig } from "./config.ts";
import type { Provider, ProviderConfig, ProviderDefinition } from "./provider.ts";
import { providerTypes } from "./registry.ts";

interface Upstream {
  config: ProviderConfig;
  call: Provider;
}

function refusalFor(error: unknown, cancellation: Cancellation): Refusal {
  if (error instanceof Refusal) return error;
  const { reason } = failureOf(error, cancellation);
  if (reason === "cancelled") return clientLeft();
  if (reason === "timeout") return upstreamFailure("upstream_timeout", "the provider did not answer in time", 504);
  if (reason === "oversize") return upstreamFailure("answer_too_large", "the answer is larger than max_body_size");
  return upstreamFailure("upstream_unreachable", `the connection to the provider failed (${reason})`);
}

async function* refusingOnFailure<Item>(
  items: AsyncIterable<Item> | Iterable<Item>,
  cancellation: Cancellation,
): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    throw refusalFor(error, cancellation);
  }
}

/** Chooses a provider for each request and calls it. */
export class Router {
  #turn = 0;

  private constructor(
    private readonly upstreams: Upstream[],
    private readonly maxAnswerBytes: number,
  ) {}

  static async create(config: RoutingConfig, context: BuildContext): Promise<Router> {
    const enabled = config.providers.filter((provider) => provider.enabled);
    const upstreams = enabled.map(async (provider) => {
      const definition = providerTypes[provider.provider_type] as ProviderDefinition;
      return { config: provider, call: await definition.create(provider, context) };
    });
    return new Router(await Promise.all(upstreams), config.max_body_size);
  }

  async call(exchange: Exchange): Promise<Reply> {
    const candidates = this.#serving(exchange.model);
    const { config, call } = candidates[this.#turn++ % candidates.length] as Upstream;
    const model = Object.hasOwn(config.model_map, exchange.model)
      ? (config.model_map[exchange.model] as string)
      : exchange.model;
    const step = exchange.beginStep(config.name, "provider");
    const cancellation = exchange.cancellation.child(config.timeout_ms);
    exchange.provider = config.name;
    try {
      const request = exchange.finalRequest();
      const reply = await call({ exchange, request, model, maxAnswerBytes: this.maxAnswerBytes, cancellation });
      exchange.upstreamModel = model;
      exchange.endStep(step, "ok");
      if (reply.kind === "text") {
        cancellation.release();
        return reply;
      }
      // Closes the connection of a body that was not read to its end.
      exchange.onFinish(() => cancellation.cancel("superseded"));
      return reply.kind === "stream"
        ? { kind: "stream", events: refusingOnFailure(reply.events, cancellation) }
        : { ...reply, chunks: refusingOnFailure(reply.chunks, cancellation) };
    } catch (error) {
      const refusal = refusalFor(error, cancellation);
      cancellation.cancel("superseded");
      exchange.endStep(step, refusal.code);
      throw refusal;
    }
  }

  /** A model that nobody serves is offered to all. */
  #serving(model: string): Upstream[] {
    if (this.upstreams.length === 1) return this.upstreams;
    const serving = this.upstreams.filter(
      ({ config }) =>
        config.models.length === 0 || config.models.includes(model) || Object.hasOwn(config.model_map, model),
    );
    return serving.length > 0 ? serving : this.upstreams;
  }
}
