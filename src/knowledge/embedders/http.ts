import type { EmbeddingProviderConfig } from "../../../schemas/connections.ts";
import type { Cancellation } from "../../core/cancellation.ts";
import { isObject, type Json, parseOrUndefined } from "../../core/json.ts";
import { Refusal } from "../../core/refusal.ts";
import { discard, readText } from "../../outbound/body.ts";
import { failureOf, outbound } from "../../outbound/client.ts";
import type { Embedder, Embedding, InputType } from "../embedder.ts";
import { retrievalUnavailable } from "../errors.ts";

const BASE_URLS = { openai: "https://api.openai.com/v1", voyage: "https://api.voyageai.com/v1" };
const BATCH_SIZE = 64;
const TIMEOUT_MS = 30_000;
const MAX_REPLY_BYTES = 64 * 1024 * 1024;

function unitVector(values: Json, dimension: number): Float32Array {
  const numbers = Array.isArray(values) ? values.filter((value) => typeof value === "number") : [];
  const length = numbers.length === dimension ? Math.hypot(...numbers) : 0;
  if (!length) throw retrievalUnavailable(`the embedding provider sent no vector of dimension ${dimension}`);
  return Float32Array.from(numbers, (value) => value / length);
}

export class HttpEmbedder implements Embedder {
  constructor(
    private readonly provider: EmbeddingProviderConfig,
    readonly embedding: Embedding,
  ) {}

  async embed(texts: readonly string[], inputType: InputType, cancellation: Cancellation): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    for (let start = 0; start < texts.length; start += BATCH_SIZE) {
      const input = texts.slice(start, start + BATCH_SIZE);
      const reply = await this.#call(input, inputType, cancellation.child(TIMEOUT_MS));
      const items = isObject(reply) && Array.isArray(reply.data) ? reply.data.filter(isObject) : [];
      const byIndex = new Map(items.map((item) => [item.index, item.embedding]));
      for (const index of input.keys()) vectors.push(unitVector(byIndex.get(index), this.embedding.dimension));
    }
    return vectors;
  }

  async #call(input: string[], inputType: InputType, cancellation: Cancellation): Promise<Json> {
    const { type, base_url = BASE_URLS[type], api_key, allow_private_base_url } = this.provider;
    try {
      const response = await outbound.send({
        url: `${base_url.replace(/\/$/, "")}/embeddings`,
        headers: { "content-type": "application/json", ...(api_key && { authorization: `Bearer ${api_key}` }) },
        body: JSON.stringify({
          model: this.embedding.model,
          input,
          ...(type === "voyage" && { input_type: inputType }),
        }),
        allowPrivate: allow_private_base_url,
        cancellation,
      });
      if (response.ok) return parseOrUndefined(await readText(response, MAX_REPLY_BYTES));
      discard(response);
      throw retrievalUnavailable(`the embedding provider answered ${response.status}`);
    } catch (error) {
      if (error instanceof Refusal) throw error;
      throw retrievalUnavailable(`the embedding provider failed (${failureOf(error, cancellation).reason})`);
    } finally {
      cancellation.release();
    }
  }
}
