import { definePolicy } from "../../core/policy.ts";
import { CacheSchema } from "./config.ts";

export const semanticCache = definePolicy({
  schema: CacheSchema,
  phase: "cache",
  check({ embedding_provider: provider }, findings, settings) {
    if (provider !== undefined && !Object.hasOwn(settings.embedding_providers, provider))
      findings.error(["embedding_provider"], "is not declared", "add it under embedding_providers");
  },
  async create(config, context) {
    const { createCache } = await import("./run.ts");
    return createCache(config, context);
  },
});
