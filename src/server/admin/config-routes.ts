import { type AnyElysia, Elysia } from "elysia";
import type { LiveConfig } from "../../config/live.ts";
import { ConfigError } from "../../config/problems.ts";
import { invalidRequest } from "../../core/refusal.ts";
import { newRequestId } from "../listener.ts";

export function configRoutes(live: LiveConfig): AnyElysia {
  const headers = { "content-type": "application/yaml; charset=utf-8", "cache-control": "no-store" };
  return new Elysia({ prefix: "/admin" })
    .get("/config", () => new Response(live.redactedText(), { headers }))
    .put(
      "/config",
      async ({ request }) => {
        try {
          return await live.push(await request.text());
        } catch (error) {
          if (!(error instanceof ConfigError)) throw error;
          const envelope = invalidRequest("invalid_config", error.message).envelope(newRequestId());
          return Response.json({ ...envelope, problems: error.problems }, { status: 400 });
        }
      },
      { parse: "none" },
    );
}
