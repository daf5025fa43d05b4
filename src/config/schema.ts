import { type Static, Type } from "@sinclair/typebox";
import { AuthenticationSchema } from "../../schemas/authentication.ts";
import { EmbeddingProviderSchema, VectorDbSchema } from "../../schemas/connections.ts";
import { ProxySchema } from "../../schemas/proxy.ts";
import { Name, Strict } from "../../schemas/shapes.ts";
import type { Settings } from "../core/deployment.ts";
import { GuardrailsSchema } from "../guardrails/config.ts";
import { PolicySchema } from "../policies/config.ts";
import { IdempotencySchema } from "../policies/idempotency-config.ts";
import { ROUTING_FIELDS } from "../providers/config.ts";

const ActionSchema = Strict({
  type: Type.Literal("ai_proxy"),
  ...ROUTING_FIELDS,
  guardrails: GuardrailsSchema,
  policies: Type.Array(PolicySchema, { default: [], maxItems: 64 }),
});

const OriginSchema = Strict({
  project: Type.Optional(Name({ description: "The project of callers whose key names none." })),
  authentication: Type.Optional(AuthenticationSchema),
  idempotency: Type.Optional(IdempotencySchema),
  action: ActionSchema,
});

export const ConfigSchema = Strict({
  proxy: ProxySchema,
  vector_dbs: Type.Record(Type.String(), VectorDbSchema, { default: {}, description: "`default` always exists." }),
  embedding_providers: Type.Record(Type.String(), EmbeddingProviderSchema, { default: {} }),
  origins: Type.Record(Type.String(), OriginSchema, {
    description: "By host name; `*.example.com` covers subdomains.",
  }),
});

export type OriginConfig = Static<typeof OriginSchema>;

/** A config with its defaults filled in, its references resolved and its policies in order. It holds secrets. */
export interface Config extends Settings {
  origins: Record<string, OriginConfig>;
}
