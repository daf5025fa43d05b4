import { stringify } from "yaml";
import { credential, TENANTS } from "./marks.ts";
import { TOPICS } from "./wire.ts";

export const WORKERS = 2;
export const EMBEDDING = { embedding_provider: "topics", embedding_dimension: TOPICS.length };
export const ENVIRONMENT: Record<string, string> = Object.fromEntries(
  ["admin", "provider", "vendor", ...TENANTS].map((name) => [`SOAK_${name}`, credential(name)]),
);

export interface Setting {
  upstreamUrl: string;
  redisUrl: string | undefined;
  /** Leaves the vendor out, which the checks must notice. */
  unguarded: boolean;
}

const secret = (name: string): string => `\${SOAK_${name}}`;

/** Each `edition` is a different config that treats the traffic alike. */
export function configText({ upstreamUrl, redisUrl, unguarded }: Setting, edition: number): string {
  const api = { base_url: `${upstreamUrl}/v1`, allow_private_base_url: true, api_key: secret("provider") };
  const origin = (action: object, timeoutMs: number = 2000): object => ({
    authentication: { keys: TENANTS.map((name) => ({ name, key: secret(name), project: name })) },
    action: {
      type: "ai_proxy",
      providers: [{ name: "model", provider_type: "openai", timeout_ms: timeoutMs, ...api }],
      ...action,
    },
  });
  const vendor = {
    name: "vendor",
    url: `${upstreamUrl}/check`,
    allow_private_url: true,
    api_key: secret("vendor"),
    mode: "during_call",
    failure_posture: "closed",
    timeout_ms: 1500 + (edition % 100),
  };
  const guardrails = { streaming: edition % 2 ? "hold" : "window", external: unguarded ? [] : [vendor] };
  const mask = { type: "data_loss_protection", action: "mask", restore: true, patterns: ["email"] };
  const cache = { type: "semantic_cache", ...EMBEDDING, ttl_secs: 5, max_bytes: 1024 * 1024, max_questions: 1000 };
  const config = {
    proxy: {
      http_bind_port: 0,
      workers: WORKERS,
      worker_timeout_ms: 2000,
      log_level: "debug",
      admin: { port: 0, token: secret("admin") },
      otel: { endpoint: upstreamUrl, sample_ratio: 0.02 },
      redis: redisUrl && { url: redisUrl },
    },
    embedding_providers: { topics: { type: "openai", ...api } },
    origins: {
      "plain.test": origin({}),
      "patient.test": origin({}, 120_000),
      "masked.test": origin({ policies: [mask] }),
      "guarded.test": origin({ guardrails }),
      "rag.test": origin({ policies: [{ type: "rag", knowledge_base: "handbook" }] }),
      "cached.test": origin({ policies: [mask, cache] }),
    },
  };
  return stringify(config, { aliasDuplicateObjects: false });
}
