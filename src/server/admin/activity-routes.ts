import { type AnyElysia, Elysia } from "elysia";
import { invalidRequest } from "../../core/refusal.ts";
import type { WorkerPool } from "../../pool/pool.ts";
import { DECISIONS_KEPT } from "../../telemetry/decisions.ts";

const TRACES_LISTED = 50;
const MOST_TRACES_LISTED = 1000;

export function activityRoutes(pool: WorkerPool): AnyElysia {
  return new Elysia({ prefix: "/admin" })
    .get("/traces", async ({ query }) => {
      const limit = Math.min(Math.max(Number(query.limit), 0) || TRACES_LISTED, MOST_TRACES_LISTED);
      const traces = (await pool.gather((rpc) => rpc.call("traces", limit))).flat();
      traces.sort((left, right) => Date.parse(right.ended_at) - Date.parse(left.ended_at));
      return { traces: traces.slice(0, limit) };
    })
    .get("/traces/:id", async ({ params }) => {
      const trace = (await pool.gather((rpc) => rpc.call("trace", params.id))).find(Boolean);
      if (!trace) throw invalidRequest("trace_not_found", "no recent request on this host has that id", 404);
      return trace;
    })
    .get("/decisions", async ({ query }) => {
      const decisions = (await pool.gather((rpc) => rpc.call("decisions")))
        .flat()
        .filter((decision) => !query.request_id || decision.request_id === query.request_id)
        .sort((left, right) => Date.parse(right.occurred_at) - Date.parse(left.occurred_at));
      return { decisions: decisions.slice(0, Number(query.limit) || DECISIONS_KEPT) };
    });
}
