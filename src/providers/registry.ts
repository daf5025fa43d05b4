import { azureOpenai } from "./azure-openai.ts";
import { bedrock } from "./bedrock/index.ts";
import { openai } from "./openai.ts";
import type { ProviderDefinition } from "./provider.ts";

/** By the value of `provider_type`. */
export const providerTypes: Record<string, ProviderDefinition> = {
  openai,
  azure_openai: azureOpenai,
  bedrock,
};
