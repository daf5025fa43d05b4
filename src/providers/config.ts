import { type Static, type TObject, Type } from "@sinclair/typebox";
import { Choice, Strict, Tagged } from "../../schemas/shapes.ts";
import type { Findings } from "../core/deployment.ts";
import { checkPrivateUrl } from "../outbound/check-url.ts";
import type { ProviderConfig } from "./provider.ts";
import { providerTypes } from "./registry.ts";

const AnyProviderSchema = Type.Unsafe<ProviderConfig>(
  Tagged(
    "provider_type",
    Object.values(providerTypes).map((definition) => definition.schema),
    // With no type, the name may give one; else `base_url` must be set, lest another company's key go to OpenAI.
    { "x-tag-from-name": true, "x-default-tag-needs": "base_url" },
  ),
);

const StrategySchema = Choice(["round_robin", "weighted", "fallback_chain"]);
export type Strategy = Static<typeof StrategySchema>;

/** The keys of an origin's `action` that choose a provider. */
export const ROUTING_FIELDS = {
  providers: Type.Array(AnyProviderSchema, { minItems: 1 }),
  routing: Type.Union([StrategySchema, Strict({ strategy: StrategySchema })], {
    default: "round_robin",
    description: "One of round_robin, weighted and fallback_chain.",
  }),
  allowed_models: Type.Array(Type.String(), { default: [], description: "Empty allows any model." }),
  blocked_models: Type.Array(Type.String(), { default: [] }),
  max_body_size: Type.Integer({
    minimum: 1,
    maximum: 1024 ** 3,
    default: 32 * 1024 ** 2,
    description: "In bytes, for a request and for a buffered answer.",
  }),
};

export type RoutingConfig = Static<TObject<typeof ROUTING_FIELDS>>;

export function strategyOf({ routing }: RoutingConfig): Strategy {
  return typeof routing === "string" ? routing : routing.strategy;
}

export function checkProvider(config: ProviderConfig, findings: Findings): void {
  const keys = { url: "base_url", allow: "allow_private_base_url" };
  checkPrivateUrl(config.base_url, config.allow_private_base_url, keys, findings);
  providerTypes[config.provider_type]?.check?.(config, findings);
}

/** Rules that span an action's entries. Paths start at the action. */
export function checkRouting(config: RoutingConfig, findings: Findings): void {
  if (!config.providers.some((provider) => provider.enabled)) {
    findings.error(["providers"], "has no enabled provider", "enable one");
  } else if (strategyOf(config) === "weighted" && !config.providers.some(({ enabled, weight }) => enabled && weight)) {
    findings.error(["providers"], "has no enabled provider with a weight above 0", "give one a weight");
  }
}
