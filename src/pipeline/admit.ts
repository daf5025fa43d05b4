import type { Awaitable } from "../core/deployment.ts";
import type { Exchange, ModelRequest } from "../core/exchange.ts";
import { bodyTooLarge, invalidRequest } from "../core/refusal.ts";
import { isMultipart, readJsonRequest, readMultipartRequest } from "../dialects/read-request.ts";
import type { Route } from "./route.ts";

const JSON_ONLY = ["json"];

/** Settles who is calling, and only then spends work on their body. */
export function receive(
  exchange: Exchange,
  route: Route,
  body: string | Uint8Array,
  size: number,
): Awaitable<ModelRequest> {
  exchange.caller = route.callers.identify(exchange.headers);
  if (size > route.maxBodySize) throw bodyTooLarge(route.maxBodySize);
  exchange.received = body;
  const isJson = typeof body === "string" || !isMultipart(exchange.headers);
  if (!(exchange.dialect.takes ?? JSON_ONLY).includes(isJson ? "json" : "multipart")) {
    throw invalidRequest(
      "unsupported_media_type",
      `this endpoint takes ${isJson ? "multipart/form-data" : "JSON"}`,
      415,
    );
  }
  return isJson ? readJsonRequest(body) : readMultipartRequest(body, exchange.headers["content-type"] ?? "");
}

/** Settles what the caller asks for, and whether they may. */
export function admit(exchange: Exchange, route: Route, request: ModelRequest): void {
  const { model, models, stream } = request.body;
  const need = exchange.dialect.model;
  exchange.request = request;
  exchange.stream = stream === true;
  exchange.model = (model as string | null | undefined) || (need === "defaulted" && route.models.defaultModel) || "";
  if (exchange.model === "" && need !== "optional") throw invalidRequest("invalid_body", "`model` is required");
  route.models.admit(exchange.model, exchange.caller);
  // Routers such as OpenRouter fall back to these.
  if (Array.isArray(models)) for (const other of models) route.models.admit(String(other), exchange.caller);
  route.guardrails.admit(exchange);
}
