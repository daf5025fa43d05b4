import { type Static, type TInteger, Type } from "@sinclair/typebox";
import { Choice, Name, Strict } from "../../../schemas/shapes.ts";
import { DEFAULT_EMBEDDING_DIMENSION, DEFAULT_EMBEDDING_MODEL } from "../../knowledge/embedder.ts";

function Milliseconds(fallback: number, minimum: number, description: string): TInteger {
  return Type.Integer({ minimum, maximum: 600_000, default: fallback, description });
}

export const CacheSchema = Strict({
  type: Type.Literal("semantic_cache"),
  name: Type.Optional(Name()),
  embedding_provider: Type.Optional(Name({ description: "Without one, only identical requests match." })),
  embedding_model: Name({ default: DEFAULT_EMBEDDING_MODEL }),
  embedding_dimension: Type.Integer({ minimum: 1, default: DEFAULT_EMBEDDING_DIMENSION }),
  similarity_threshold: Type.Number({
    minimum: 0,
    maximum: 1,
    default: 0.9,
    description: "The lowest cosine at which two questions may share an answer.",
  }),
  ttl_secs: Type.Integer({ minimum: 1, maximum: 365 * 86_400, default: 3600 }),
  scope: Choice(["key", "project"], { default: "key", description: "Who shares entries." }),
  max_bytes: Type.Integer({ minimum: 1024, default: 256 * 1024 * 1024, description: "Of this origin's answers." }),
  max_questions: Type.Integer({ minimum: 1, default: 100_000, description: "This origin's embedded questions." }),
  store_tool_calls: Type.Boolean({ default: false, description: "Keep answers that call tools, for exact matches." }),
  store_truncated: Type.Boolean({ default: false, description: "Keep answers cut at the token limit." }),
  timeout_ms: Milliseconds(250, 1, "A slower look-up is a miss."),
  embedding_timeout_ms: Milliseconds(1000, 1, "A slower embedding is a miss."),
  coalesce_timeout_ms: Milliseconds(30_000, 0, "How long a request waits for the answer to an identical one."),
});

export type CacheConfig = Static<typeof CacheSchema>;
