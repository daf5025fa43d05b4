import { type Static, Type } from "@sinclair/typebox";
import { Choice, Name, Strict } from "../../schemas/shapes.ts";
import { definePolicy } from "../core/policy.ts";
import { DEFAULT_NAME } from "../knowledge/knowledge.ts";
import { ThresholdSchema, TopKSchema } from "../knowledge/search-settings.ts";

const RagSchema = Strict({
  type: Type.Literal("rag"),
  name: Type.Optional(Name()),
  knowledge_base: Type.Optional(Name({ description: "Default: all of the project's in the collection." })),
  vector_db: Type.Optional(Name({ description: "Default: the knowledge base's own, else `default`." })),
  collection: Type.Optional(Name({ description: "Default: the knowledge base's own, else `default`." })),
  search: Choice(["keyword"], { default: "keyword" }),
  top_k: TopKSchema,
  similarity_threshold: Type.Optional(ThresholdSchema),
  max_context_chars: Type.Integer({ minimum: 1, default: 4096, description: "The best passages are added first." }),
  injection_mode: Choice(["prepend_user"], { default: "prepend_user" }),
  skip_when_project_unresolved: Type.Boolean({
    default: true,
    description: "If false, a request with no project searches the documents of every project.",
  }),
});

export type RagConfig = Static<typeof RagSchema>;

export const rag = definePolicy({
  schema: RagSchema,
  phase: "retrieve",
  check({ vector_db = DEFAULT_NAME, collection }, findings, settings) {
    if (collection?.includes("#{"))
      findings.error(["collection"], "cannot depend on the request", "write a name, or ${NAME}");
    if (vector_db !== DEFAULT_NAME && !Object.hasOwn(settings.vector_dbs, vector_db))
      findings.brokenReference(["vector_db"], "is not declared, so requests get ERR-268", "add it under vector_dbs");
  },
  create: async (config, context) => (await import("./rag-run.ts")).createRag(config, context),
});
