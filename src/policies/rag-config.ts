import { type Static, Type } from "@sinclair/typebox";
import { Choice, Name, Strict, TemplateText } from "../../schemas/shapes.ts";
import { DEFAULT_EMBEDDING_DIMENSION, DEFAULT_EMBEDDING_MODEL } from "../knowledge/embedder.ts";
import { SEARCH_MODES, ThresholdSchema, TopKSchema } from "../knowledge/search-settings.ts";

const OWN = "Default: the knowledge base's own";

export const RagSchema = Strict({
  type: Type.Literal("rag"),
  name: Type.Optional(Name()),
  knowledge_base: Type.Optional(Name({ description: "Default: all of the project's in the collection." })),
  vector_db: Type.Optional(Name({ description: `${OWN}, else \`default\`.` })),
  collection: Type.Optional(Name({ description: `${OWN}, else \`default\`.` })),
  embedding_provider: Type.Optional(Name({ description: `${OWN}.` })),
  embedding_model: Type.Optional(Name({ description: `${OWN}, which defaults to ${DEFAULT_EMBEDDING_MODEL}.` })),
  embedding_dimension: Type.Optional(
    Type.Integer({ minimum: 1, description: `${OWN}, which defaults to ${DEFAULT_EMBEDDING_DIMENSION}.` }),
  ),
  search: Choice(SEARCH_MODES, {
    default: "vector",
    description: "A knowledge base without an embedder is always searched by keyword.",
  }),
  top_k: TopKSchema,
  similarity_threshold: Type.Optional(ThresholdSchema),
  max_context_chars: Type.Integer({ minimum: 1, default: 4096, description: "The best passages are added first." }),
  on_no_match: Choice(["pass_through", "block"], { default: "pass_through", description: "`block` is 403 ERR-267." }),
  injection_mode: Choice(["prepend_user", "prepend_system", "append_system", "template"], {
    default: "prepend_user",
    description: "`prepend_system` defeats the provider's prompt cache.",
  }),
  injection_template: TemplateText({
    default: "<CONTEXT>\n{{context}}\n</CONTEXT>\n{{prompt}}",
    description: "Becomes the user's message when `injection_mode` is `template`.",
  }),
  target_variable: Type.Optional(
    Type.String({ pattern: "^[\\w.-]*$", description: "Sets `#{var.NAME}` to the question with its context." }),
  ),
  skip_when_project_unresolved: Type.Boolean({
    default: true,
    description: "If false, a request with no project searches the documents of every project.",
  }),
  screen_query: Type.Boolean({
    default: true,
    description: "Run the input guardrails on the question before the embedding provider receives it.",
  }),
  citations: Type.Boolean({ default: false, description: "List the passages' sources in the answer." }),
});

export type RagConfig = Static<typeof RagSchema>;
