import { type AnyElysia, Elysia } from "elysia";
import type { LiveConfig } from "../../config/live.ts";
import type { Config } from "../../config/schema.ts";
import { invalidRequest } from "../../core/refusal.ts";
import { projectsOf } from "../../knowledge/ingest/dependents.ts";
import { DEFAULT_NAME } from "../../knowledge/knowledge.ts";
import type { WorkerPool } from "../../pool/pool.ts";
import { HISTORY_SECONDS, POINTS } from "../../telemetry/history.ts";
import type { MetricsTotal } from "../../telemetry/metrics-total.ts";
import { statusOf } from "./status.ts";
import type { Projects } from "./status-views.ts";

function projectsIn({ origins, vector_dbs, embedding_providers }: Config): Projects {
  const named = Object.values(origins).flatMap((origin) => projectsOf(origin).filter((name) => name !== undefined));
  return {
    projects: named.length > 0 ? [...new Set(named)] : [DEFAULT_NAME],
    vector_dbs: [...new Set([DEFAULT_NAME, ...Object.keys(vector_dbs)])],
    embedding_providers: Object.keys(embedding_providers),
  };
}

export function statusRoutes(live: LiveConfig, pool: WorkerPool, metrics: MetricsTotal): AnyElysia {
  const refresh = (): Promise<unknown> => {
    metrics.updateThisThread();
    return pool.refreshMetrics();
  };
  return new Elysia({ prefix: "/admin" })
    .get("/activity", async ({ query }) => {
      const seconds = Number(query.window_secs ?? metrics.history.fittingWindow());
      if (!(seconds >= POINTS && seconds <= HISTORY_SECONDS))
        throw invalidRequest("invalid_window", `window_secs must be from ${POINTS} to ${HISTORY_SECONDS}`);
      await refresh();
      return metrics.history.activity(seconds);
    })
    .get("/status", async () => {
      const [outcomes] = await Promise.all([pool.gather((rpc) => rpc.call("outcomes")), refresh()]);
      return statusOf(live.current.config, outcomes.flat(), metrics.history);
    })
    .get("/projects", () => projectsIn(live.current.config));
}
