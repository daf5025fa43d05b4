import type { Resources, Settings } from "../../core/deployment.ts";
import type { Embedder, Embedders } from "../embedder.ts";
import { retrievalUnavailable } from "../errors.ts";
import { HttpEmbedder } from "./http.ts";

/**
 * Call while building, not per request. All who ask for one embedding get the same embedder, and so share remembered
 * queries, for as long as the provider's entry in the config stays the same.
 */
export function openEmbedders(settings: Settings, resources: Resources): Embedders {
  const providers = new Map(
    Object.entries(settings.embedding_providers).map(([name, config]) => {
      const embedders = resources.use(`embedders:${JSON.stringify([name, config])}`, () => new Map<string, Embedder>());
      return [name, { config, embedders }];
    }),
  );
  return (embedding) => {
    const provider = providers.get(embedding.provider);
    if (!provider) throw retrievalUnavailable("the embedding provider is not in the configuration");
    const key = `${embedding.dimension}:${embedding.model}`;
    let embedder = provider.embedders.get(key);
    if (!embedder) provider.embedders.set(key, (embedder = new HttpEmbedder(provider.config, embedding)));
    return embedder;
  };
}
