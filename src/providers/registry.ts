import { openai } from "./openai.ts";
import type { ProviderDefinition } from "./provider.ts";

/** By the value of `provider_type`. */
export const providerTypes: Record<string, ProviderDefinition> = {
  openai,
};
