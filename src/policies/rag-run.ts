import type { Conversation } from "../core/dialect.ts";
import type { Exchange } from "../core/exchange.ts";
import type { Json } from "../core/json.ts";
import type { PolicyContext, PolicyRun } from "../core/policy.ts";
import { Refusal } from "../core/refusal.ts";
import { compileTemplate } from "../core/template.ts";
import { noPassageMatched, retrievalUnavailable } from "../knowledge/errors.ts";
import { DEFAULT_NAME } from "../knowledge/knowledge.ts";
import { retrieve } from "../knowledge/retrieve.ts";
import { acrossAllProjects, projectScope } from "../knowledge/scope.ts";
import { openKnowledge } from "../stores/open.ts";
import { counter, secondsHistogram } from "../telemetry/metrics.ts";
import { questionVector, type Screen } from "./question-vector.ts";
import type { RagConfig } from "./rag-config.ts";
import { PassageGrounding } from "./rag-grounding.ts";
import { lastQuestion } from "./turns.ts";

const retrievals = counter("rag_retrievals_total", "What RAG policies did.", ["origin", "policy", "outcome"]);
const durations = secondsHistogram(
  "rag_retrieval_duration_seconds",
  "Time in a RAG policy, screening and embedding included.",
  ["origin", "policy"],
);

/** `missing` lists the fields that name a connection which the config lacks. */
export async function createRag(config: RagConfig, missing: string[], context: PolicyContext): Promise<PolicyRun> {
  const { settings, resources } = context;
  const knowledge = await openKnowledge(settings, resources, "read");
  const template = compileTemplate(config.injection_template, settings.environment);
  const screen = config.screen_query ? withoutVariables(context.screen) : undefined;
  const name = config.knowledge_base;
  const embedding = {
    provider: config.embedding_provider,
    model: config.embedding_model,
    dimension: config.embedding_dimension,
  };

  async function ground(exchange: Exchange, conversation: Conversation): Promise<string> {
    if (missing.length > 0) throw retrievalUnavailable(`the policy's ${missing[0]} is not in the configuration`);
    const { project } = exchange.caller;
    if (project === undefined && config.skip_when_project_unresolved) return "skipped";
    const question = lastQuestion(exchange);
    const passages = await retrieve(knowledge, {
      scope: project === undefined ? acrossAllProjects(name) : projectScope(project, name),
      // With no question, a missing knowledge base must still be refused.
      query: question?.text ?? "",
      topK: config.top_k,
      search: config.search,
      threshold: config.similarity_threshold,
      vectorDb: config.vector_db,
      collection: config.collection ?? (name === undefined ? DEFAULT_NAME : undefined),
      embedding,
      embedQuery: (embedder) => questionVector(exchange, embedder, screen),
      cancellation: exchange.cancellation,
    });
    if (!question || passages.length === 0) {
      if (config.on_no_match === "block") throw noPassageMatched();
      if (config.citations) cite(exchange, () => []);
      return "no_match";
    }
    const grounding = new PassageGrounding({ exchange, conversation, turn: question.turn, config, template }, passages);
    exchange.groundings.push(grounding);
    if (config.citations) cite(exchange, () => grounding.citations());
    if (config.target_variable)
      (exchange.variables ??= new Map()).set(config.target_variable, () => grounding.groundedPrompt());
    return "retrieved";
  }

  return measured(ground, { origin: context.origin, policy: config.name ?? config.type });
}

function measured(
  ground: (exchange: Exchange, conversation: Conversation) => Promise<string>,
  { origin, policy }: { origin: string; policy: string },
): PolicyRun {
  return async (exchange) => {
    const { conversation } = exchange.dialect;
    if (!conversation) return "skipped";
    const startedAt = performance.now();
    let outcome = "";
    try {
      return (outcome = await ground(exchange, conversation));
    } catch (error) {
      outcome = outcomeOf(error);
      throw error;
    } finally {
      retrievals.of(origin, policy, outcome).inc();
      durations.of(origin, policy).observe((performance.now() - startedAt) / 1000);
    }
  };
}

function outcomeOf(error: unknown): string {
  if (!(error instanceof Refusal) || error.code === "ERR-268") return "unavailable";
  if (error.code === "ERR-267") return "no_match_blocked";
  return error.status === 499 ? "cancelled" : "query_blocked";
}

/** An earlier policy's variable holds text that is not masked yet, so no webhook may read it while screening. */
function withoutVariables(screen: Screen): Screen {
  return async (view, exchange) => {
    const { variables } = exchange;
    exchange.variables = undefined;
    try {
      await screen(view, exchange);
    } finally {
      exchange.variables = variables;
    }
  };
}

function cite(exchange: Exchange, citations: () => Json[]): void {
  const earlier = exchange.answerExtras;
  exchange.answerExtras = () => {
    const extras = earlier?.();
    return { ...extras, citations: [...((extras?.citations ?? []) as Json[]), ...citations()] };
  };
}
