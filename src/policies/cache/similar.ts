import type { Exchange } from "../../core/exchange.ts";
import type { PolicyContext } from "../../core/policy.ts";
import type { Embedder } from "../../knowledge/embedder.ts";
import { openEmbedders } from "../../knowledge/embedders/open.ts";
import type { IndexedQuestion } from "../../state/question-index.ts";
import { questionVector } from "../question-vector.ts";
import type { CacheConfig } from "./config.ts";
import { type Asked, partitionKey } from "./key.ts";
import { Patience } from "./patience.ts";
import { mayShareAnswer } from "./second-test.ts";
import { openQuestion } from "./storable.ts";
import type { CacheStores } from "./stores.ts";

export type EmbeddedQuestion = Omit<IndexedQuestion, "key">;

/** The fuzzy half of the cache: finds the answer to the same question in other words. */
export class SimilarAnswers {
  readonly #embedder: Embedder;
  readonly #embedderAddress: string;
  readonly #patience: Patience;

  constructor(
    provider: string,
    private readonly config: CacheConfig,
    { settings, resources, origin }: PolicyContext,
    private readonly stores: CacheStores,
  ) {
    const embedding = { provider, model: config.embedding_model, dimension: config.embedding_dimension };
    this.#embedder = openEmbedders(settings, resources)(embedding);
    this.#embedderAddress = settings.embedding_providers[provider]?.base_url ?? "";
    this.#patience = new Patience({ origin, part: "embedder" }, config.embedding_timeout_ms);
  }

  /** Undefined for a request that may only match exactly. Throws if a guardrail beside the call refuses it. */
  async embed(exchange: Exchange, asked: Asked): Promise<EmbeddedQuestion | undefined> {
    const question = openQuestion(exchange);
    if (!question) return undefined;
    await exchange.clearance;
    const embedded = await this.#patience.attempt(exchange, () => questionVector(exchange, this.#embedder, undefined));
    if (!embedded?.isWhole) return undefined;
    const partition = partitionKey(asked, question, this.#embedderAddress);
    return { partition, text: question.text, vector: embedded.vector };
  }

  async find({ partition, text, vector }: EmbeddedQuestion): Promise<{ key?: string; value?: string }> {
    const { answers, questions } = this.stores;
    for (const { key, text: stored } of await questions.similar(partition, vector, this.config.similarity_threshold)) {
      const value = mayShareAnswer(text, stored) ? await answers.get(key) : undefined;
      if (value !== undefined) return { key, value };
    }
    return {};
  }
}
