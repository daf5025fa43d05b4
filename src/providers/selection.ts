import { LRUCache } from "lru-cache";
import type { Exchange } from "../core/exchange.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { Strategy } from "./config.ts";
import type { Provider, ProviderConfig } from "./provider.ts";

export interface Upstream {
  config: ProviderConfig;
  /** The endpoints that it has, where it has not all. */
  paths: readonly string[] | undefined;
  isGuarded: boolean;
  call: Provider;
}

interface Candidate {
  upstream: Upstream;
  weight: number;
  credit: number;
}

// Callers choose model names, so what is remembered about them is bounded.
const REMEMBERED = { max: 1024, maxSize: 1024 ** 2, sizeCalculation: (_: unknown, key: string): number => key.length };

/** Puts an origin's providers in the order that a request tries them. */
export class Selection {
  readonly #upstreams: Upstream[];
  readonly #isAlone: boolean;
  /** Each model takes its own turns: with one counter, two models asked for alternately would each keep one provider. */
  readonly #candidates = new LRUCache<string, Candidate[]>(REMEMBERED);

  constructor(
    upstreams: Upstream[],
    private readonly strategy: Strategy,
  ) {
    const rank = ({ config }: Upstream): number => config.priority ?? Number.MAX_SAFE_INTEGER;
    this.#upstreams = upstreams.toSorted((a, b) => rank(a) - rank(b));
    this.#isAlone = upstreams.length === 1 && !upstreams[0]?.paths;
  }

  /** Never empty. */
  order({ model, dialect }: Exchange): Upstream[] {
    if (this.#isAlone) return this.#upstreams;
    const key = `${dialect.path} ${model}`;
    let candidates = this.#candidates.get(key);
    if (!candidates) this.#candidates.set(key, (candidates = this.#serving(model, dialect.path)));
    const order = candidates.map(({ upstream }) => upstream);
    if (this.strategy !== "fallback_chain") order.unshift(...order.splice(takeTurn(candidates), 1));
    return order;
  }

  /** A model that nobody serves is offered to all. */
  #serving(model: string, path: string): Candidate[] {
    const serving = this.#upstreams.filter(
      ({ config }) =>
        config.models.length === 0 || config.models.includes(model) || Object.hasOwn(config.model_map, model),
    );
    const offered = serving.length > 0 ? serving : this.#upstreams;
    const able = offered.filter(({ paths }) => paths?.includes(path) ?? true);
    const unable = able.length === 0 ? offered[0] : offered.find((one) => one.isGuarded && !able.includes(one));
    if (unable) {
      const type = unable.config.provider_type;
      throw invalidRequest("unsupported_endpoint", `a \`${type}\` provider cannot serve /v1${path}`);
    }
    const isWeighted = this.strategy === "weighted";
    return able.map((upstream) => ({ upstream, weight: isWeighted ? upstream.config.weight : 1, credit: 0 }));
  }
}

/** Smooth weighted round robin: exact shares, spread evenly rather than in runs. Gives an index. */
function takeTurn(candidates: Candidate[]): number {
  let total = 0;
  for (const candidate of candidates) {
    candidate.credit += candidate.weight;
    total += candidate.weight;
  }
  const richest = candidates.reduce((best, candidate) => (candidate.credit > best.credit ? candidate : best));
  richest.credit -= total;
  return candidates.indexOf(richest);
}
