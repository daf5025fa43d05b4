import { type Static, Type } from "@sinclair/typebox";
import { type AnyElysia, Elysia } from "elysia";
import { Strict } from "../../../schemas/shapes.ts";
import type { LiveConfig } from "../../config/live.ts";
import { REDACTED } from "../../config/references.ts";
import type { Config, OriginConfig } from "../../config/schema.ts";
import { isObject, type Json } from "../../core/json.ts";
import { invalidRequest, newRequestId } from "../../core/refusal.ts";
import { Callers } from "../../pipeline/callers.ts";
import type { OriginSummary, PlaygroundCall, PlaygroundReport } from "../../pipeline/playground-report.ts";
import type { WorkerPool } from "../../pool/pool.ts";
import { Models } from "../../providers/models.ts";
import { RAW, readJson } from "./read.ts";

const MAX_BYTES = 4 * 1024 * 1024;
const CREDENTIAL_FIELD = /(^|[_-])(key|key_id|external_id|token|password|credentials?(_json)?|entries|headers)$/;
// A shorter one would turn up in ordinary text.
const MIN_CREDENTIAL_CHARS = 8;

export const PlaygroundRequestSchema = Strict({
  origin: Type.String({ minLength: 1 }),
  key_name: Type.Optional(Type.String({ description: "Call as this key, without spending its limits." })),
  project: Type.Optional(Type.String({ minLength: 1, maxLength: 1024, description: "Default: the origin's." })),
  model: Type.Optional(Type.String({ description: "Default: the route's `default_model`." })),
  prompt: Type.Optional(Type.String({ description: "Becomes the last user message." })),
  request: Type.Optional(
    Type.Object(
      { messages: Type.Optional(Type.Array(Type.Unknown())) },
      { description: "Further fields of the chat request. It is never streamed." },
    ),
  ),
  guardrails: Type.Optional(Type.Array(Type.String(), { description: "`default_on: false` entries to switch on." })),
  cache: Type.Optional(Type.Boolean({ description: "False bypasses the cache." })),
});

type PlaygroundRequest = Static<typeof PlaygroundRequestSchema>;

function callOf(ask: PlaygroundRequest, { origins }: Config): PlaygroundCall {
  const origin = Object.keys(origins).find((name) => name.toLowerCase() === ask.origin.toLowerCase());
  if (origin === undefined) throw invalidRequest("unknown_origin", "the configuration has no such origin", 404);
  const { request = {}, prompt, model } = ask;
  const body: Record<string, unknown> = { ...request, stream: undefined, stream_options: undefined };
  if (model) body.model = model;
  if (prompt !== undefined) body.messages = [...(request.messages ?? []), { role: "user", content: prompt }];
  const headers = {
    "x-sluice-guardrails": ask.guardrails?.join(","),
    "cache-control": ask.cache === false ? "no-store" : undefined,
  };
  const { key_name: keyName, project } = ask;
  return { id: newRequestId(), origin, keyName, project, headers, body: JSON.stringify(body) };
}

/** A template can put a credential into the model's request, and a provider can echo its own. */
function withoutCredentials(report: PlaygroundReport, config: Config): string {
  const credentials: string[] = [];
  JSON.stringify(config, (field, value: unknown) => {
    if (!CREDENTIAL_FIELD.test(field)) return value;
    for (const secret of isObject(value as Json) ? Object.values(value as object) : [value]) {
      if (typeof secret === "string") credentials.push(secret.replace(/^(Bearer|Basic) /, ""));
    }
    return value;
  });
  const hidden = credentials.filter(({ length }) => length >= MIN_CREDENTIAL_CHARS).sort((a, b) => b.length - a.length);
  return JSON.stringify(report, (_, value: unknown) =>
    typeof value === "string" ? hidden.reduce((text, secret) => text.replaceAll(secret, REDACTED), value) : value,
  );
}

function summaryOf(name: string, origin: OriginConfig): OriginSummary {
  const { keyless, keyed } = new Callers(name, origin);
  const models = new Models(origin.action);
  return {
    name,
    project: keyless.project,
    projects: [...new Set([keyless, ...keyed].flatMap(({ project }) => project ?? []))],
    keys: keyed.map((key) => ({ name: key.keyName as string, project: key.project, models: models.list(key) })),
    models: models.list(keyless),
    default_model: models.defaultModel,
  };
}

export function playgroundRoutes(live: LiveConfig, pool: WorkerPool): AnyElysia {
  async function play({ request }: { request: Request }): Promise<Response> {
    const ask = await readJson(request, PlaygroundRequestSchema, MAX_BYTES);
    const { config } = live.current;
    const report = await pool.playground(callOf(ask, config), request.signal);
    const headers = { "content-type": "application/json", "cache-control": "no-store" };
    return new Response(withoutCredentials(report, config), { headers });
  }

  return new Elysia({ prefix: "/admin" })
    .get("/origins", () => ({
      origins: Object.entries(live.current.config.origins).map(([name, origin]) => summaryOf(name, origin)),
    }))
    .post("/playground", play, RAW);
}
