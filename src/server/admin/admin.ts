import { type AnyElysia, Elysia } from "elysia";
import type { ProxyConfig } from "../../../schemas/proxy.ts";
import { Refusal } from "../../core/refusal.ts";
import { errorResponse, listen, type Listener } from "../listener.ts";
import { isCrossOrigin, SAFETY_HEADERS } from "./browser-safety.ts";
import { consoleRoutes } from "./console-routes.ts";
import { schemaRoutes } from "./schema-routes.ts";
import { adminToken, bearsToken } from "./token.ts";

export interface AdminRoutes {
  /** Health and metrics. */
  open: AnyElysia[];
  /** Everything else. */
  guarded: AnyElysia[];
}

export function startAdmin(proxy: ProxyConfig, routes: AdminRoutes): Listener {
  const token = adminToken(proxy);
  const open = [...routes.open, consoleRoutes()];
  const openPaths = new Set(open.flatMap((plugin) => plugin.routes.map((route) => route.path)));
  const app = new Elysia()
    .onError({ as: "global" }, ({ error, code }) => errorResponse(error, code))
    // Before routing and parsing, so that a route cannot be added without it.
    .onRequest(({ request, server, set }) => {
      Object.assign(set.headers, SAFETY_HEADERS);
      if (isCrossOrigin(request)) {
        throw new Refusal(403, "authentication_error", "cross_origin", "the admin port refuses cross-origin requests");
      }
      const isOpen = /^(GET|HEAD)$/.test(request.method) && openPaths.has(new URL(request.url).pathname);
      if (isOpen) return;
      if (!bearsToken(request, token)) {
        throw new Refusal(
          401,
          "authentication_error",
          "invalid_admin_token",
          "the admin token is missing or not valid",
        );
      }
      // Indexing a large document can take minutes.
      server?.timeout(request, 0);
    })
    .use([...open, schemaRoutes(), ...routes.guarded]);
  return listen(app, proxy.admin.bind_address, proxy.admin.port, proxy.admin.tls);
}
