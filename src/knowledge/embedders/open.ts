import type { Resources, Settings } from "../../core/deployment.ts";
import type { Embedders } from "../embedder.ts";
import { retrievalUnavailable } from "../errors.ts";
import { HttpEmbedder } from "./http.ts";

/** Call while building, not per request. */
export function openEmbedders(settings: Settings, _resources: Resources): Embedders {
  const providers = new Map(Object.entries(settings.embedding_providers));
  return (embedding) => {
    const provider = providers.get(embedding.provider);
    if (!provider) throw retrievalUnavailable("the embedding provider is not in the configuration");
    return new HttpEmbedder(provider, embedding);
  };
}
