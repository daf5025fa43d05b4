import type { PolicyContext, PolicyRun } from "../core/policy.ts";
import { DEFAULT_NAME } from "../knowledge/knowledge.ts";
import { retrieve } from "../knowledge/retrieve.ts";
import { acrossAllProjects, projectScope } from "../knowledge/scope.ts";
import { openKnowledge } from "../stores/open.ts";
import { lastQuestion, PassageGrounding } from "./rag-grounding.ts";
import type { RagConfig } from "./rag.ts";

export async function createRag(config: RagConfig, { settings, resources }: PolicyContext): Promise<PolicyRun> {
  const knowledge = await openKnowledge(settings, resources, "read");
  const name = config.knowledge_base;
  return async (exchange) => {
    const { conversation } = exchange.dialect;
    const { project } = exchange.caller;
    if (!conversation || (project === undefined && config.skip_when_project_unresolved)) return "skipped";
    const passages = await retrieve(knowledge, {
      scope: project === undefined ? acrossAllProjects(name) : projectScope(project, name),
      // Listing the turns may reshape the body. With no question, a broken reference must still be refused.
      query: lastQuestion(conversation, exchange.editBody())?.text ?? "",
      topK: config.top_k,
      search: config.search,
      threshold: config.similarity_threshold,
      vectorDb: config.vector_db,
      collection: config.collection ?? (name === undefined ? DEFAULT_NAME : undefined),
      cancellation: exchange.cancellation,
    });
    if (passages.length === 0) return "no_match";
    exchange.groundings.push(new PassageGrounding(exchange, conversation, passages, config.max_context_chars));
    return "retrieved";
  };
}
