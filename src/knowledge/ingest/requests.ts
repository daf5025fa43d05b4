/** The JSON bodies of the admin API. */
import { type Static, Type } from "@sinclair/typebox";
import { Name, Strict } from "../../../schemas/shapes.ts";
import { SEARCH_MODES, ThresholdSchema, TopKSchema } from "../search-settings.ts";

export const BaseRequestSchema = Type.Partial(
  Strict({
    vector_db: Name(),
    collection: Name(),
    embedding_provider: Name(),
    embedding_model: Name(),
    embedding_dimension: Type.Integer({ minimum: 1, maximum: 32_768 }),
    chunk_size: Type.Integer({ minimum: 32, maximum: 100_000 }),
    chunk_overlap: Type.Integer({ minimum: 0 }),
  }),
);

export const SearchRequestSchema = Strict({
  query: Type.String({ minLength: 1 }),
  knowledge_base: Type.Optional(Name()),
  top_k: Type.Optional(TopKSchema),
  similarity_threshold: Type.Optional(ThresholdSchema),
  search: Type.Optional(Type.Union(SEARCH_MODES.map((mode) => Type.Literal(mode)))),
});

export type BaseRequest = Static<typeof BaseRequestSchema>;
export type SearchRequest = Static<typeof SearchRequestSchema>;

export interface BaseAddress {
  project: string;
  kb: string;
}

export interface DocumentAddress extends BaseAddress {
  name: string;
}
