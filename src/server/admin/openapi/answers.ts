/** The shapes of the admin API's answers. Objects are open, so that a client survives a new field. */
import { type TObject, type TProperties, type TSchema, Type } from "@sinclair/typebox";
import { Choice } from "../../../../schemas/shapes.ts";
import { BaseRequestSchema } from "../../../knowledge/ingest/requests.ts";

const { Array: list, Optional: optional } = Type;
const text = Type.String();
const whole = Type.Integer();
const number = Type.Number();
const flag = Type.Boolean();
const time = Type.String({ format: "date-time" });

export function ref(name: string): TSchema {
  return Type.Unsafe({ $ref: `#/components/schemas/${name}` });
}

function shape(always: TProperties, sometimes: TProperties = {}): TObject {
  return Type.Object({ ...always, ...Type.Partial(Type.Object(sometimes)).properties });
}

function orNull(schema: TSchema): TSchema {
  return Type.Union([schema, Type.Null()]);
}

function note(schema: TSchema, description: string): TSchema {
  return { ...schema, description };
}

function each(names: string[], schema: TSchema): TProperties {
  return Object.fromEntries(names.map((name) => [name, schema]));
}

const SOURCES = ["start", "file", "push", "rollback"];
const errorDetails = shape(each(["type", "code", "message", "request_id"], text));
const version = { version: whole, saved_at: time, source: Choice(SOURCES), host: text };
const found = { knowledge_base: text, document: text, score: number };

const GENERAL = {
  Error: shape({ error: errorDetails }, { problems: note(list(ref("Problem")), "With the code `invalid_config`.") }),
  Health: shape({ status: Type.Literal("ok") }),
  Readiness: shape({ ready: flag }),
  Purged: shape({ purged: note(whole, "Answers removed.") }),
  OpenApi: Type.Unsafe({ type: "object", required: ["openapi", "paths"] }),
};

const CONFIG = {
  JsonSchema: Type.Unsafe({ type: "object", required: ["properties"] }),
  Problem: shape({
    ...each(["file", "key", "message", "remedy"], text),
    line: whole,
    path: list(Type.Union([text, whole])),
  }),
  Applied: shape(
    {
      version: note(whole, "The version in force."),
      moved: list(shape({ origin: text, policy: text, from: whole, to: whole, reason: text })),
      warnings: list(ref("Problem")),
    },
    { text: note(text, "In a dry run: what would be saved, with its secrets hidden.") },
  ),
  ConfigRefusal: shape(
    { refused_at: time, source: Choice([...SOURCES, "fleet"]), message: text, problems: list(ref("Problem")) },
    { version: whole },
  ),
  ConfigStatus: shape({ ...version, last_refusal: orNull(ref("ConfigRefusal")) }),
  Versions: shape({ versions: list(shape(version)), version: note(whole, "The version in force.") }),
  Host: shape(
    {
      name: text,
      pid: whole,
      started_at: time,
      version: whole,
      state: Choice(["current", "behind", "refused", "silent"]),
      seen_at: time,
      is_self: flag,
    },
    { refusal: ref("ConfigRefusal") },
  ),
  Hosts: shape(
    { version: note(whole, "The newest version."), hosts: list(ref("Host")) },
    { redis: Choice(["reachable", "unreachable"]) },
  ),
};

const KNOWLEDGE = {
  Projects: shape(each(["projects", "vector_dbs", "embedding_providers"], list(text))),
  KnowledgeBase: shape(
    { project: text, name: text, created_at: time, ...each(["documents", "pending", "failed", "passages"], whole) },
    {
      ...BaseRequestSchema.properties,
      reindex: shape({ settings: shape(BaseRequestSchema.properties), done: whole, total: whole }, { error: text }),
    },
  ),
  KnowledgeBases: shape({ knowledge_bases: list(ref("KnowledgeBase")) }),
  Deletion: shape({
    deleted: flag,
    collection_dropped: flag,
    affected_policies: list(shape({ origin: text, policy: text })),
  }),
  Document: shape(
    {
      name: text,
      status: Choice(["pending", "ready", "failed", "removing"]),
      bytes: whole,
      passages: whole,
      updated_at: time,
    },
    {
      hash: note(text, "SHA-256 of the file that is searchable."),
      pending_hash: note(text, "SHA-256 of a file that is still being indexed."),
      error: text,
      warning: note(text, "What was left out of the searchable file."),
      outcome: Choice(["added", "replaced", "unchanged", "accepted"]),
      progress: shape({ stage: Choice(["queued", "reading", "embedding", "storing"]) }, { done: whole, total: whole }),
    },
  ),
  Documents: shape({ documents: list(ref("Document")) }),
  Deleted: shape({ deleted: flag }),
  Passages: shape({ passages: list(shape({ ...found, text }, { heading: text, page: whole })) }),
};

const request = { request_id: text, endpoint: text, status: whole, duration_ms: number };
const caller = each(["origin", "project", "code"], text);

const tally = {
  requests: shape(each(["answered", "refused", "failed", "abandoned"], whole)),
  added_latency_ms: shape(each(["p50", "p99"], orNull(number))),
  blocks: Type.Unsafe({ type: "object", additionalProperties: whole, description: "By guardrail." }),
  unscanned: note(whole, "Checks that gave no verdict, and let the content pass."),
  cache: shape(each(["hit", "miss", "bypass"], whole)),
  tokens: shape(each(["used", "saved", "wasted"], whole)),
};

const ACTIVITY = {
  Activity: shape({
    step_secs: number,
    total: shape(tally),
    points: note(list(shape({ ...tally, at: time })), "Oldest first; the last is still filling."),
  }),
  Dependency: shape(
    {
      kind: Choice(["provider", "guardrail", "embedder", "store", "redis"]),
      name: text,
      type: text,
      state: Choice(["ok", "idle", "degraded", "down", "disabled"]),
    },
    { origin: text, calls: whole, failures: whole, cause: text, circuit_open: flag, latency_ms: number },
  ),
  Status: shape({ window_secs: whole, dependencies: list(ref("Dependency")) }),
  Traces: shape({ traces: list(shape({ ...request, ended_at: time }, caller)) }),
  Step: shape({
    ...each(["name", "type", "outcome"], text),
    start_ms: number,
    duration_ms: number,
    steps: optional(list(ref("Step"))),
  }),
  Trace: shape({ ...request, steps: list(ref("Step")) }, caller),
  Decision: shape(
    {
      ...each(["event", "guardrail", "reason", "request_id", "origin"], text),
      outcome: Choice(["deny", "flag", "rewrite", "drop", "degraded", "unavailable"]),
      occurred_at: time,
    },
    {
      project: text,
      categories: list(text),
      findings: list(shape({ type: text, role: text, start: whole, end: whole })),
    },
  ),
  Decisions: shape({ decisions: list(ref("Decision")) }),
};

const PLAYGROUND = {
  Origins: shape({
    origins: list(
      shape(
        {
          name: text,
          projects: list(text),
          keys: list(shape({ name: text, models: list(text) }, { project: text })),
          models: list(text),
        },
        { project: text, default_model: text },
      ),
    ),
  }),
  PlaygroundReport: shape(
    {
      request_id: text,
      origin: text,
      status: note(whole, "What a caller would have got, with either `answer` or `error`."),
      duration_ms: number,
      added_ms: number,
      steps: list(ref("Step")),
      passages: list(shape({ ...found, status: Choice(["used", "dropped", "over_limit"]) }, { page: whole, text })),
      masks: list(shape({ type: text, placeholder: text, restorable: flag })),
      model_request: orNull(shape({ provider: text, body: Type.Unsafe({ type: "object" }) })),
      decisions: list(ref("Decision")),
      cache: orNull(shape({ result: text }, { match: text })),
    },
    {
      project: text,
      key_name: text,
      answer: Type.Unknown(),
      error: errorDetails,
      usage: shape({ input: whole, output: whole }),
    },
  ),
};

export const ANSWERS = { ...GENERAL, ...CONFIG, ...KNOWLEDGE, ...ACTIVITY, ...PLAYGROUND };
