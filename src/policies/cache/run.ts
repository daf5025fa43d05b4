import type { Exchange } from "../../core/exchange.ts";
import type { PolicyContext, PolicyResult, PolicyRun } from "../../core/policy.ts";
import { clientLeft } from "../../core/refusal.ts";
import { jsonReply, type TextReply } from "../../core/reply.ts";
import { within } from "../../core/within.ts";
import { usageIn } from "../../dialects/usage.ts";
import { type Acquired, type Claim, MAX_PAUSE_MS } from "../../state/claim-store.ts";
import { counter } from "../../telemetry/metrics.ts";
import type { CacheConfig } from "./config.ts";
import { type Asked, digestOfOrigin, entryKey, ownerOf } from "./key.ts";
import { Patience } from "./patience.ts";
import { type EmbeddedQuestion, SimilarAnswers } from "./similar.ts";
import { type AnswerTrait, isCacheable, traitsOf } from "./storable.ts";
import { type CacheStores, openCacheStores } from "./stores.ts";

const WARM_UP_MS = 2000;
const NO_STORE = /\bno-store\b/i;
const NO_CACHE = /\bno-cache\b/i;

const lookups = counter("cache_lookups_total", "What the cache did with requests.", ["origin", "outcome"]);
const tokensSaved = counter("cache_tokens_saved_total", "Tokens of answers served from the cache.", ["origin", "kind"]);

type Match = "exact" | "coalesced" | "semantic";

export async function createCache(config: CacheConfig, context: PolicyContext): Promise<PolicyRun> {
  const stores = await openCacheStores(context, digestOfOrigin(context.origin), config.max_bytes);
  // Otherwise the first requests would spend their deadline on starting the actor, or on connecting.
  await within(WARM_UP_MS, stores.answers.get("-")).catch(() => {});
  const cache = new SemanticCache(config, context, stores);
  return (exchange) => cache.run(exchange);
}

class SemanticCache {
  readonly #patience: Patience;
  readonly #similar: SimilarAnswers | undefined;
  readonly #route: string;
  readonly #keptTraits: Record<AnswerTrait, boolean>;
  /** By project, of which the config has few. */
  readonly #owners = new Map<string | undefined, string>();

  constructor(
    private readonly config: CacheConfig,
    private readonly context: PolicyContext,
    private readonly stores: CacheStores,
  ) {
    const { embedding_provider: provider } = config;
    this.#patience = new Patience({ origin: context.origin, part: "store" }, config.timeout_ms);
    this.#similar = provider === undefined ? undefined : new SimilarAnswers(provider, config, context, stores);
    this.#route = `${context.routeDigest}:${config.name ?? ""}`;
    this.#keptTraits = { tool_call: config.store_tool_calls, truncated: config.store_truncated, unfit: false };
  }

  async run(exchange: Exchange): Promise<PolicyResult> {
    const control = exchange.headers["cache-control"] ?? "";
    if (!isCacheable(exchange) || NO_STORE.test(control)) return this.#report(exchange, "bypass");
    const asked = this.#asked(exchange);
    const key = entryKey(asked);
    if (NO_CACHE.test(control)) {
      this.#keepAnswer(exchange, key, undefined, await this.#similar?.embed(exchange, asked));
      return this.#report(exchange, "bypass");
    }

    let acquired = await this.#acquire(exchange, key, 0);
    const waits = acquired?.kind === "busy" && this.config.coalesce_timeout_ms > 0;
    if (waits) acquired = await this.#acquire(exchange, key, this.config.coalesce_timeout_ms);
    if (acquired?.kind === "found") return this.#serve(exchange, key, acquired.value, waits ? "coalesced" : "exact");
    const claim = acquired?.kind === "claimed" ? acquired.claim : undefined;
    if (exchange.cancellation.reason) throw clientLeft();
    if (!acquired) return this.#report(exchange, "miss");

    const similar = this.#similar;
    const question = similar && (await similar.embed(exchange, asked));
    const found = question && (await this.#patience.attempt(exchange, () => similar.find(question)));
    if (found?.key && found.value) return this.#serve(exchange, found.key, found.value, "semantic");
    this.#keepAnswer(exchange, key, claim, question);
    return this.#report(exchange, "miss");
  }

  #asked(exchange: Exchange): Asked {
    const { project, keyName } = exchange.caller;
    let owner = this.#owners.get(project);
    if (!owner) this.#owners.set(project, (owner = ownerOf(this.context.origin, project)));
    const optedIn = exchange.headers["x-sluice-guardrails"]?.split(",") ?? [];
    return {
      owner,
      // Keys that name no project have none in common.
      keyName: this.config.scope === "project" && project !== undefined ? undefined : keyName,
      // The playground and real callers never get each other's answers.
      route: exchange.capture ? `playground:${this.#route}` : this.#route,
      endpoint: exchange.dialect.name,
      model: exchange.model,
      guardrails: optedIn.map((name) => name.trim()).sort(),
      retrieved: exchange.groundings.map((grounding) => grounding.segments().map(({ text }) => text)),
      body: exchange.request.body,
    };
  }

  /** Whatever claim comes of it is given back when the request ends, even one that arrives too late to use. */
  #acquire(exchange: Exchange, key: string, waitMs: number): Promise<Acquired | undefined> {
    const { cancellation } = exchange;
    const acquire = (): Promise<Acquired> => {
      const pending = this.stores.answers.acquire(key, { waitMs, cancellation, waitsForSuccessors: false });
      const release = (): void => void pending.then(abandonClaim, () => {});
      // A guardrail beside the call may have ended the request already.
      exchange.clearance?.catch(release);
      exchange.onFinish(release);
      return pending;
    };
    return this.#patience.attempt(exchange, acquire, waitMs && waitMs + MAX_PAUSE_MS);
  }

  #keepAnswer(exchange: Exchange, key: string, claim: Claim | undefined, question: EmbeddedQuestion | undefined): void {
    const { answers, questions } = this.stores;
    const ttlMs = this.config.ttl_secs * 1000;
    const { countFailure } = this.#patience;
    exchange.responseHeaders["x-sluice-cache-entry"] = key;
    // Keepers run only after every input and output check has passed.
    (exchange.keepers ??= []).push(({ status, body }: TextReply) => {
      if (status !== 200 || exchange.placeholders?.isEchoed) return;
      const traits = traitsOf(exchange.dialect.name, body);
      if (!traits.every((trait) => this.#keptTraits[trait])) return;
      // A call's arguments repeat the question's own words.
      if (question && !traits.includes("tool_call"))
        questions.add({ ...question, key }, ttlMs, this.config.max_questions).catch(countFailure);
      const ageMs = performance.now() - exchange.startedAt;
      (claim ? claim.fulfil(body, ttlMs, ageMs) : answers.put(key, body, ttlMs, ageMs)).catch(countFailure);
    });
  }

  #serve(exchange: Exchange, key: string, body: string, match: Match): PolicyResult {
    const { origin } = this.context;
    const usage = usageIn(body);
    if (usage) for (const kind of ["input", "output"] as const) tokensSaved.of(origin, kind).inc(usage[kind]);
    exchange.responseHeaders["x-sluice-cache-entry"] = key;
    exchange.responseHeaders["x-sluice-cache-match"] = match;
    return { outcome: this.#report(exchange, "hit", `${match}_hit`), reply: jsonReply(body) };
  }

  #report(exchange: Exchange, result: "hit" | "miss" | "bypass", outcome: string = result): string {
    exchange.responseHeaders["x-sluice-cache"] = result;
    exchange.logFields.cache = outcome;
    lookups.of(this.context.origin, outcome).inc();
    return result;
  }
}

function abandonClaim(acquired: Acquired): void {
  if (acquired.kind === "claimed") void acquired.claim.abandon();
}
