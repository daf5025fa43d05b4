import type { Cancellation } from "../core/cancellation.ts";
import type { BuildContext } from "../core/deployment.ts";
import type { Exchange } from "../core/exchange.ts";
import { clientLeft, Refusal, upstreamFailure } from "../core/refusal.ts";
import type { Reply } from "../core/reply.ts";
import { failureOf } from "../outbound/failure.ts";
import { type RoutingConfig, strategyOf } from "./config.ts";
import { causeToRetry, failovers, onceBegun, pause, pauseBeforeRetry } from "./failover.ts";
import type { ProviderDefinition } from "./provider.ts";
import { providerTypes } from "./registry.ts";
import { Selection, type Upstream } from "./selection.ts";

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

/** Chooses a provider for each request and calls it, and others while it fails and the caller has been sent nothing. */
export class Router {
  private constructor(
    private readonly selection: Selection,
    private readonly maxAnswerBytes: number,
  ) {}

  static async create(config: RoutingConfig, context: BuildContext): Promise<Router> {
    const enabled = config.providers.filter((provider) => provider.enabled);
    const upstreams = enabled.map(async (provider) => {
      const definition = providerTypes[provider.provider_type] as ProviderDefinition;
      const call = await definition.create(provider, context);
      return { config: provider, paths: definition.paths, isGuarded: definition.isGuarded?.(provider) ?? false, call };
    });
    return new Router(new Selection(await Promise.all(upstreams), strategyOf(config)), config.max_body_size);
  }

  /** Never throws before it returns, so that a check beside the call still has its say. */
  call(exchange: Exchange): Promise<Reply> {
    let order: Upstream[];
    try {
      order = this.selection.order(exchange);
    } catch (error) {
      return Promise.reject(error);
    }
    const first = order[0] as Upstream;
    const isSimple = order.length === 1 && first.config.max_retries === 0 && !exchange.clearance;
    return isSimple ? this.#attempt(first, exchange, exchange.cancellation, false) : this.#tryInTurn(order, exchange);
  }

  async #tryInTurn(order: Upstream[], exchange: Exchange): Promise<Reply> {
    // A check that runs beside the call can end the exchange at any time, and may have done so already.
    const scope = exchange.cancellation.child();
    exchange.onFinish(() => scope.cancel("superseded"));
    if (exchange.clearance) await Promise.race([exchange.clearance, undefined]);
    for (let index = 0, retries = 0; ;) {
      const upstream = order[index] as Upstream;
      const mayRetry = retries < upstream.config.max_retries;
      try {
        return await this.#attempt(upstream, exchange, scope, mayRetry || index + 1 < order.length);
      } catch (error) {
        const cause = causeToRetry(error as Refusal);
        if (!cause || scope.reason) throw error;
        const pauseMs = mayRetry ? pauseBeforeRetry(error as Refusal, retries) : undefined;
        const next = pauseMs === undefined ? order[++index] : upstream;
        if (!next) throw error;
        retries = next === upstream ? retries + 1 : 0;
        if (pauseMs !== undefined) await pause(pauseMs, scope);
        failovers.of(exchange.caller.origin, upstream.config.name, next.config.name, cause).inc();
        exchange.usage = undefined;
      }
    }
  }

  /** Throws only Refusals. */
  async #attempt(
    { config, call }: Upstream,
    exchange: Exchange,
    scope: Cancellation,
    isReplaceable: boolean,
  ): Promise<Reply> {
    const model = Object.hasOwn(config.model_map, exchange.model)
      ? (config.model_map[exchange.model] as string)
      : exchange.model;
    const step = exchange.beginStep(config.name, "provider");
    const cancellation = scope.child(config.timeout_ms, exchange.startedAt + step.start_ms);
    exchange.provider = config.name;
    try {
      const request = exchange.finalRequest();
      let reply = await call({ exchange, request, model, maxAnswerBytes: this.maxAnswerBytes, cancellation });
      if (reply.kind === "text") cancellation.release();
      else {
        // Closes the connection of a body that was not read to its end.
        exchange.onFinish(() => cancellation.cancel("superseded"));
        if (reply.kind === "stream") {
          const events = refusingOnFailure(reply.events, cancellation);
          reply = { kind: "stream", events: isReplaceable ? await onceBegun(events) : events };
        } else {
          const chunks = refusingOnFailure(reply.chunks, cancellation);
          reply = { ...reply, chunks: isReplaceable ? await onceBegun(chunks) : chunks };
        }
      }
      exchange.upstreamModel = model;
      exchange.endStep(step, "ok");
      return exchange.meter ? exchange.meter(reply) : reply;
    } catch (error) {
      const refusal = refusalFor(error, cancellation);
      cancellation.cancel("superseded");
      exchange.endStep(step, refusal.code);
      throw refusal;
    }
  }
}
