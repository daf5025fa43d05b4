import type { ConfigPath, Findings, Settings } from "../core/deployment.ts";
import { definePolicy } from "../core/policy.ts";
import { compileTemplate, slotsOf } from "../core/template.ts";
import { DEFAULT_NAME } from "../knowledge/knowledge.ts";
import { type RagConfig, RagSchema } from "./rag-config.ts";

/** The fields that name a connection which the config does not have. */
function brokenReferences(
  { vector_db = DEFAULT_NAME, embedding_provider }: RagConfig,
  settings: Settings,
): ("vector_db" | "embedding_provider")[] {
  const hasStore = vector_db === DEFAULT_NAME || Object.hasOwn(settings.vector_dbs, vector_db);
  const hasEmbedder = !embedding_provider || Object.hasOwn(settings.embedding_providers, embedding_provider);
  return [...(hasStore ? [] : (["vector_db"] as const)), ...(hasEmbedder ? [] : (["embedding_provider"] as const))];
}

function checkSource(config: RagConfig, findings: Findings, settings: Settings): void {
  for (const key of ["knowledge_base", "collection", "embedding_model"] as const) {
    if (config[key]?.includes("#{")) findings.error([key], "cannot depend on the request", "write a name, or ${NAME}");
  }
  for (const key of brokenReferences(config, settings))
    findings.brokenReference([key], "is not declared, so requests get ERR-268", `add it under ${key}s`);
  // A knowledge base's store is known only when a request arrives, and is checked then.
  const store = config.vector_db ?? (config.knowledge_base === undefined ? DEFAULT_NAME : undefined);
  const dimension = store === undefined ? undefined : settings.vector_dbs[store]?.dimension;
  if (dimension !== undefined && dimension !== (config.embedding_dimension ?? dimension))
    findings.error(["embedding_dimension"], "differs from the vector database's dimension", `write ${dimension}`);
}

function checkInjection(
  { injection_mode, injection_template }: RagConfig,
  findings: Findings,
  settings: Settings,
): void {
  if (injection_mode === "prepend_system") {
    const message = "puts changing text ahead of the system prompt, which defeats the provider's prompt cache";
    findings.warning(["injection_mode"], message, "if caching matters, use prepend_user or append_system");
  }
  if (injection_mode !== "template") return;
  const path: ConfigPath = ["injection_template"];
  const slots = slotsOf(compileTemplate(injection_template, settings.environment));
  for (const slot of ["context", "prompt"]) {
    if (!slots.includes(slot)) findings.error(path, `has no {{${slot}}}`, `write it where the ${slot} belongs`);
  }
}

export const rag = definePolicy({
  schema: RagSchema,
  phase: "retrieve",
  check(config, findings, settings) {
    checkSource(config, findings, settings);
    checkInjection(config, findings, settings);
  },
  async create(config, context) {
    const { createRag } = await import("./rag-run.ts");
    return createRag(config, brokenReferences(config, context.settings), context);
  },
});
