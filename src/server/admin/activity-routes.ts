import { type AnyElysia, Elysia } from "elysia";
import { invalidRequest } from "../../core/refusal.ts";
import type { WorkerPool } from "../../pool/pool.ts";
import { DECISIONS_KEPT } from "../../telemetry/decisions.ts";

export function activityRoutes(pool: WorkerPool): AnyElysia {
  return new Elysia({ prefix: "/admin" })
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
