/** The health of what a config depends on. Whatever is paid for is judged by real calls alone, and never probed. */
import type { Config } from "../../config/schema.ts";
import { DEFAULT_NAME } from "../../knowledge/knowledge.ts";
import type { ActivityHistory } from "../../telemetry/history.ts";
import { countOf, sumOf } from "../../telemetry/history-counts.ts";
import { type CallOutcomes, HEALTH_WINDOW_SECS } from "../../telemetry/outcomes.ts";
import { probeFolder, probeRedis } from "./status-probes.ts";
import type { Dependency, Status } from "./status-views.ts";

type Health = Omit<Dependency, "kind" | "name" | "type" | "origin">;

function judge(calls: number, failures: number, lastFailed: boolean): Health {
  if (calls === 0) return { state: "idle", calls, failures };
  if (failures === 0) return { state: "ok", calls, failures };
  return { state: lastFailed ? "down" : "degraded", calls, failures };
}

/** One entry's outcomes in each worker. */
function healthOfCalls(parts: CallOutcomes[] = []): Health {
  const newestFirst = parts.toSorted((left, right) => right.last_at - left.last_at);
  const total = (field: "calls" | "failures"): number => parts.reduce((sum, part) => sum + part[field], 0);
  return {
    ...judge(total("calls"), total("failures"), newestFirst[0]?.last_failed ?? false),
    cause: newestFirst.find((part) => part.cause)?.cause,
    ...(parts.some((part) => part.circuit_open && part.last_failed) && { circuit_open: true }),
  };
}

function ofOrigins({ origins }: Config, outcomes: CallOutcomes[]): Dependency[] {
  const grouped = Map.groupBy(outcomes, ({ kind, origin, name }) => JSON.stringify([kind, origin, name]));
  return Object.entries(origins).flatMap(([origin, { action }]) => {
    const entry = (kind: CallOutcomes["kind"], name: string, type: string, enabled: boolean): Dependency => ({
      kind,
      name,
      type,
      origin,
      ...(enabled ? healthOfCalls(grouped.get(JSON.stringify([kind, origin, name]))) : { state: "disabled" }),
    });
    return [
      ...action.providers.map(({ name, provider_type, enabled }) => entry("provider", name, provider_type, enabled)),
      ...action.guardrails.external.map(({ name, provider }) => entry("guardrail", name, provider, true)),
    ];
  });
}

function ofEmbedders({ embedding_providers }: Config, history: ActivityHistory): Dependency[] {
  const seconds = history.within(HEALTH_WINDOW_SECS).map(([, counts]) => counts);
  const total = sumOf(seconds);
  return Object.entries(embedding_providers).map(([name, { type }]) => {
    const last = seconds.findLast((counts) => countOf(counts, "embeds", name) > 0);
    const lastFailed = countOf(last, "embed_failures", name) >= countOf(last, "embeds", name);
    const health = judge(countOf(total, "embeds", name), countOf(total, "embed_failures", name), lastFailed);
    return { kind: "embedder", name, type, ...health };
  });
}

function ofStores({ proxy, vector_dbs }: Config): Promise<Dependency>[] {
  const shared = proxy.redis && probeRedis(proxy.redis);
  const entry = async (
    kind: "store" | "redis",
    name: string,
    type: string,
    probe: Promise<Health>,
  ): Promise<Dependency> => ({ kind, name, type, ...(await probe) });
  const stores = Object.entries(vector_dbs).map(([name, store]) =>
    entry("store", name, store.type, store.type === "redis" ? probeRedis(store) : probeFolder(proxy.data_dir)),
  );
  if (!Object.hasOwn(vector_dbs, DEFAULT_NAME))
    stores.unshift(entry("store", DEFAULT_NAME, shared ? "redis" : "sqlite", shared ?? probeFolder(proxy.data_dir)));
  return shared ? [...stores, entry("redis", "proxy.redis", "redis", shared)] : stores;
}

export async function statusOf(config: Config, outcomes: CallOutcomes[], history: ActivityHistory): Promise<Status> {
  const stores = await Promise.all(ofStores(config));
  return {
    window_secs: HEALTH_WINDOW_SECS,
    dependencies: [...ofOrigins(config, outcomes), ...ofEmbedders(config, history), ...stores],
  };
}
