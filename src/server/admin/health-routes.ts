import { type AnyElysia, Elysia } from "elysia";
import type { Registry } from "prom-client";

export interface HostStatus {
  isReady(): boolean;
  /** Summed over every thread. */
  metrics(): Promise<Registry>;
}

export function healthRoutes(host: HostStatus): AnyElysia {
  return new Elysia()
    .get("/health", () => Response.json({ status: "ok" }))
    .get("/ready", () => Response.json({ ready: host.isReady() }, { status: host.isReady() ? 200 : 503 }))
    .get("/metrics", async () => {
      const registry = await host.metrics();
      return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
    });
}
