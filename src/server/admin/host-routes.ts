import { type AnyElysia, Elysia } from "elysia";
import type { LiveConfig } from "../../config/live.ts";

export function hostRoutes(live: LiveConfig): AnyElysia {
  return new Elysia().get("/hosts", () => live.hosts());
}
