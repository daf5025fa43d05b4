import { type AnyElysia, Elysia } from "elysia";
import type { ProxyConfig } from "../../../schemas/proxy.ts";
import { Refusal } from "../../core/refusal.ts";
import { errorResponse, listen, type Listener } from "../listener.ts";
import { adminToken, bearsToken } from "./token.ts";

export interface AdminRoutes {
  /** Health, metrics and static assets. */
  open: AnyElysia[];
  /** Everything else. */
  guarded: AnyElysia[];
}

export function startAdmin(proxy: ProxyConfig, routes: AdminRoutes): Listener {
  const token = adminToken(proxy);
  const openPaths = new Set(routes.open.flatMap((plugin) => plugin.routes.map((route) => route.path)));
  const app = new Elysia()
    .onError({ as: "global" }, ({ error, code }) => errorResponse(error, code))
    // Before routing and parsing, so that a route cannot be added without it.
    .onRequest(({ request, server }) => {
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
    .use([...routes.open, ...routes.guarded]);
  return listen(app, proxy.admin.bind_address, proxy.admin.port);
}
