import type { ApiKeyConfig } from "../../schemas/authentication.ts";
import type { Awaitable, BuildContext } from "../core/deployment.ts";
import type { Exchange } from "../core/exchange.ts";
import { Refusal } from "../core/refusal.ts";
import { counter } from "../telemetry/metrics.ts";
import { refillTime, type Shortfall } from "./bucket.ts";
import { allowedAnswerTokens, promptTokens } from "./estimate.ts";
import type { FleetBuckets } from "./fleet-buckets.ts";
import { HostBuckets } from "./host-buckets.ts";
import { limitMemory } from "./memory.ts";
import { Spending } from "./spending.ts";

const refused = counter("ai_rate_limited_total", "Requests refused by a key's limit.", ["origin", "limit"]);
const fallbacks = counter("ai_rate_limit_fallbacks_total", "Requests counted per host for want of Redis.", ["origin"]);

/** Counts a request against its key, or throws a 429. */
export type Limit = (exchange: Exchange) => Awaitable<void>;

export async function createLimit(keys: ApiKeyConfig[], { origin, settings, resources }: BuildContext): Promise<Limit> {
  const { redis } = settings.proxy;
  const fleet = redis && (await import("./fleet-buckets.ts")).useFleetBuckets(resources, redis);
  const cells = limitMemory();
  const limiters = new Map<string | undefined, KeyLimiter>();
  for (const key of keys) {
    // By name, so that a count outlasts a change of the credential, and none is ever stored.
    const name = `${origin.toLowerCase()} ${key.name}`;
    limiters.set(key.name, new KeyLimiter(key, name, new HostBuckets(cells, name), fleet));
  }
  return (exchange) => limiters.get(exchange.caller.keyName)?.admit(exchange);
}

class KeyLimiter {
  readonly #request: number;
  #fleetKey: string | undefined;

  constructor(
    private readonly config: ApiKeyConfig,
    private readonly name: string,
    private readonly host: HostBuckets,
    private readonly fleet: FleetBuckets | undefined,
  ) {
    this.#request = refillTime(1, config.requests_per_minute);
  }

  admit(exchange: Exchange): Awaitable<void> {
    const tokens = this.#reservation(exchange);
    return this.fleet?.isAvailable
      ? this.#admitInFleet(exchange, tokens, this.fleet)
      : this.#admitOnHost(exchange, tokens);
  }

  #reservation(exchange: Exchange): number {
    const budget = this.config.tokens_per_minute;
    if (!budget) return 0;
    const { body } = exchange.request;
    const estimate = promptTokens(body) + allowedAnswerTokens(body);
    if (estimate <= budget) return refillTime(estimate, budget);
    refused.of(exchange.caller.origin, "request_size").inc();
    const message =
      `this request may use about ${estimate} tokens, more than the key's tokens_per_minute (${budget}), ` +
      "so waiting will not help: shorten it or lower its maximum output tokens";
    throw new Refusal(429, "rate_limit_error", "request_exceeds_token_limit", message, { "x-should-retry": "false" });
  }

  #admitOnHost(exchange: Exchange, tokens: number): void {
    if (this.fleet) fallbacks.of(exchange.caller.origin).inc();
    const shortfall = this.host.take(this.#request, tokens);
    if (shortfall) throw this.#refuse(exchange, shortfall);
    this.#settleLater(exchange, tokens, undefined);
  }

  async #admitInFleet(exchange: Exchange, tokens: number, fleet: FleetBuckets): Promise<void> {
    const shortfall = await fleet.take((this.#fleetKey ??= fleet.keyOf(this.name)), this.#request, tokens);
    if (shortfall === "unavailable") return this.#admitOnHost(exchange, tokens);
    if (shortfall) throw this.#refuse(exchange, shortfall);
    // The host keeps its own share, so that an outage does not begin with full buckets.
    this.host.charge(this.#request, tokens);
    this.#settleLater(exchange, tokens, fleet);
  }

  #settleLater(exchange: Exchange, reserved: number, fleet: FleetBuckets | undefined): void {
    const budget = this.config.tokens_per_minute;
    if (!budget) return;
    const spending = new Spending(exchange);
    exchange.onFinish(() => {
      const difference = refillTime(Math.min(spending.tokens, Number.MAX_SAFE_INTEGER), budget) - reserved;
      this.host.charge(0, difference);
      if (fleet?.isAvailable) fleet.charge(this.#fleetKey as string, difference);
    });
  }

  #refuse(exchange: Exchange, { limit, wait }: Shortfall): Refusal {
    refused.of(exchange.caller.origin, limit).inc();
    const setting = `${limit}_per_minute` as const;
    const seconds = Math.ceil(wait / 1e9);
    const message = `this key has used its ${setting} (${this.config[setting]}); try again in ${seconds} s`;
    return new Refusal(429, "rate_limit_error", "rate_limit_exceeded", message, {
      "retry-after": String(seconds),
      "retry-after-ms": String(Math.ceil(wait / 1e6)),
    });
  }
}
