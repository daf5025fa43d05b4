import { type AnyElysia, Elysia } from "elysia";
import { ConfigSchema } from "../../config/schema.ts";

/** The schema with its `x-` annotations, which forms are drawn from. */
export function schemaRoutes(): AnyElysia {
  return new Elysia().get("/admin/config/schema", () => Response.json(ConfigSchema));
}
