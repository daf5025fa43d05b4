import { setTimeout as sleep } from "node:timers/promises";
import type { EmbeddingProviderConfig } from "../../../schemas/connections.ts";
import type { Cancellation } from "../../core/cancellation.ts";
import { parseOrUndefined } from "../../core/json.ts";
import { discard, readText } from "../../outbound/body.ts";
import { outbound } from "../../outbound/client.ts";
import { failureOf } from "../../outbound/failure.ts";
import { counter, secondsHistogram } from "../../telemetry/metrics.ts";
import type { Embedder, Embedding, InputType } from "../embedder.ts";
import { InputRefused, retrievalUnavailable } from "../errors.ts";
import { EMBEDDING_APIS, type EmbeddingApi } from "./apis.ts";
import { readVectors } from "./vectors.ts";

/** A caller is waiting for a query, so it gets one short try. */
const PATIENCE: Record<InputType, { timeoutMs: number; tries: number }> = {
  query: { timeoutMs: 10_000, tries: 1 },
  document: { timeoutMs: 60_000, tries: 4 },
};
const FIRST_BACKOFF_MS = 200;
const MAX_RETRY_AFTER_MS = 60_000;
const MAX_REPLY_BYTES = 64 * 1024 * 1024;
const INPUT_REFUSED = new Set([400, 413, 422]);
const PASSING_FAILURE = /^(408|429|5\d\d|timeout|dns|transport)$/;

const calls = secondsHistogram("embedding_call_duration_seconds", "Calls to embedding providers.", ["provider"]);
const failures = counter("embedding_call_failures_total", "Calls to embedding providers that failed.", ["provider"]);

/** A status, or why there was none. */
interface Failure {
  cause: number | string;
  retryAfterMs: number;
}

export class HttpEmbedder implements Embedder {
  readonly #api: EmbeddingApi;
  readonly #url: URL;
  readonly #headers: Record<string, string>;

  constructor(
    private readonly provider: EmbeddingProviderConfig,
    readonly embedding: Embedding,
  ) {
    const { type, base_url, api_key } = provider;
    this.#api = EMBEDDING_APIS[type];
    this.#url = new URL(base_url ?? this.#api.baseUrl);
    this.#url.pathname = this.#url.pathname.replace(/\/*$/, "/embeddings");
    this.#headers = { "content-type": "application/json", ...(api_key && { authorization: `Bearer ${api_key}` }) };
  }

  async embed(texts: readonly string[], inputType: InputType, cancellation: Cancellation): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    let { maxInputs } = this.#api;
    while (vectors.length < texts.length) {
      const batch = withinBytes(texts.slice(vectors.length, vectors.length + maxInputs), this.#api.maxBytes);
      try {
        vectors.push(...(await this.#embedBatch(batch, inputType, cancellation)));
      } catch (error) {
        // Compatible servers have batch limits of their own, and no way to ask for them.
        if (!(error instanceof InputRefused) || batch.length === 1) throw error;
        maxInputs = batch.length >> 1;
      }
    }
    return vectors;
  }

  async #embedBatch(input: string[], inputType: InputType, cancellation: Cancellation): Promise<Float32Array[]> {
    const { provider, model, dimension } = this.embedding;
    const { timeoutMs, tries } = PATIENCE[inputType];
    const body = JSON.stringify({ model, input, ...this.#api.fields(this.embedding, inputType, this.#url) });
    for (let tried = 1; ; tried++) {
      const startedAt = performance.now();
      const reply = await this.#call(body, cancellation.child(timeoutMs));
      calls.of(provider).observe((performance.now() - startedAt) / 1000);
      if (typeof reply === "string") return readVectors(parseOrUndefined(reply), input.length, dimension);
      const { cause, retryAfterMs } = reply;
      if (cause !== "cancelled") failures.of(provider).inc();
      if (typeof cause === "number" && INPUT_REFUSED.has(cause)) throw new InputRefused(cause);
      if (tried === tries || !PASSING_FAILURE.test(`${cause}`)) {
        const what = typeof cause === "number" ? `answered ${cause}` : `failed (${cause})`;
        throw retrievalUnavailable(`the embedding provider ${what}`);
      }
      const delay = Math.min(retryAfterMs || FIRST_BACKOFF_MS * 2 ** (tried - 1), MAX_RETRY_AFTER_MS);
      // If cancelled meanwhile, the next try fails at once.
      await sleep(delay, undefined, { signal: cancellation.signal }).catch(() => {});
    }
  }

  async #call(body: string, cancellation: Cancellation): Promise<string | Failure> {
    try {
      const response = await outbound.send({
        url: this.#url.href,
        headers: this.#headers,
        body,
        allowPrivate: this.provider.allow_private_base_url,
        cancellation,
      });
      if (response.ok) return await readText(response, MAX_REPLY_BYTES);
      discard(response);
      return { cause: response.status, retryAfterMs: Math.max(0, Number(response.headers.get("retry-after")) * 1000) };
    } catch (error) {
      return { cause: failureOf(error, cancellation).reason, retryAfterMs: 0 };
    } finally {
      cancellation.release();
    }
  }
}

/** The first texts that fit, and always one. */
function withinBytes(texts: string[], maxBytes: number): string[] {
  let bytes = 0;
  return texts.filter((text, index) => (bytes += Buffer.byteLength(text)) <= maxBytes || index === 0);
}
