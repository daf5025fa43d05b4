import { type Static, Type } from "@sinclair/typebox";
import { REDIS_FIELDS } from "./redis.ts";
import { Choice, Credential, HttpUrl, Strict, Tagged } from "./shapes.ts";

const dimension = Type.Optional(
  Type.Integer({ minimum: 1, description: "Refuse collections of any other dimension." }),
);

export const VectorDbSchema = Tagged("type", [
  Strict({ type: Type.Literal("sqlite"), dimension }),
  Strict({ type: Type.Literal("redis"), dimension, ...REDIS_FIELDS }),
]);

export const EmbeddingProviderSchema = Strict({
  type: Choice(["openai", "voyage"], { description: "`openai` is any OpenAI-compatible embeddings API." }),
  base_url: Type.Optional(HttpUrl()),
  api_key: Type.Optional(Credential()),
  allow_private_base_url: Type.Boolean({ default: false }),
});

export type VectorDbConfig = Static<typeof VectorDbSchema>;
export type EmbeddingProviderConfig = Static<typeof EmbeddingProviderSchema>;
