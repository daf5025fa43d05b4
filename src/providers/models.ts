import type { Caller } from "../core/exchange.ts";
import { Refusal } from "../core/refusal.ts";
import type { RoutingConfig } from "./config.ts";

/** Which models an origin offers, and to whom. */
export class Models {
  readonly defaultModel: string | undefined;
  readonly #allowed: Set<string>;
  readonly #blocked: Set<string>;
  readonly #named: Set<string>;

  constructor(config: RoutingConfig) {
    const providers = config.providers.filter((provider) => provider.enabled);
    const defaults = providers.flatMap((provider) => provider.default_model ?? []);
    this.defaultModel = defaults[0];
    this.#allowed = new Set(config.allowed_models);
    this.#blocked = new Set(config.blocked_models);
    const served = providers.flatMap((provider) => [...provider.models, ...Object.keys(provider.model_map)]);
    this.#named = new Set([...config.allowed_models, ...served, ...defaults]);
  }

  /** Throws unless the caller may use the model. */
  admit(model: string, caller: Caller): void {
    if (!this.#permits(model, caller)) {
      throw new Refusal(403, "permission_error", "model_not_allowed", "the requested model is not allowed here");
    }
  }

  /** Those that the config names; a provider that serves any model adds none. */
  list(caller: Caller): string[] {
    const named = this.#named.union(caller.allowedModels ?? new Set<string>());
    return [...named].filter((model) => this.#permits(model, caller));
  }

  #permits(model: string, caller: Caller): boolean {
    if (this.#blocked.has(model) || caller.allowedModels?.has(model) === false) return false;
    return this.#allowed.size === 0 || this.#allowed.has(model);
  }
}
