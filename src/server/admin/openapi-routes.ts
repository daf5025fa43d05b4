import { type AnyElysia, Elysia } from "elysia";

export function openApiRoutes(): AnyElysia {
  return new Elysia().get("/admin/openapi.json", async () =>
    Response.json((await import("./openapi/document.ts")).openApiDocument()),
  );
}
