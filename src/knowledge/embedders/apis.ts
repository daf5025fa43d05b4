import type { EmbeddingProviderConfig } from "../../../schemas/connections.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Embedding, InputType } from "../embedder.ts";

/** What differs between embedding APIs. */
export interface EmbeddingApi {
  baseUrl: string;
  maxInputs: number;
  /** The API's cap on tokens in one call. A token is at least one byte of UTF-8, so no tokenizer is needed. */
  maxBytes: number;
  /** The request's fields beside `model` and `input`. */
  fields(embedding: Embedding, inputType: InputType, url: URL): JsonObject;
}

// Other servers that speak this API may refuse base64, or mean another number format by it.
const OPENAI_HOST = /^([\w-]+\.)?api\.openai\.com$|\.openai\.azure\.com$/;
const OPENAI_RESIZABLE = /text-embedding-3/;
const VOYAGE_RESIZABLE = /^voyage-(3-large|3\.5|code-3|4)/;

export const EMBEDDING_APIS: Record<EmbeddingProviderConfig["type"], EmbeddingApi> = {
  openai: {
    baseUrl: "https://api.openai.com/v1",
    // OpenAI takes 2,048, but a self-hosted server must finish a call within its deadline.
    maxInputs: 256,
    maxBytes: 300_000,
    fields: ({ model, dimension }, _inputType, url) => ({
      dimensions: OPENAI_RESIZABLE.test(model) ? dimension : undefined,
      encoding_format: OPENAI_HOST.test(url.hostname) ? "base64" : undefined,
    }),
  },
  voyage: {
    baseUrl: "https://api.voyageai.com/v1",
    maxInputs: 128,
    maxBytes: 120_000,
    fields: ({ model, dimension }, inputType) => ({
      input_type: inputType,
      output_dimension: VOYAGE_RESIZABLE.test(model) ? dimension : undefined,
      encoding_format: "base64",
    }),
  },
};
