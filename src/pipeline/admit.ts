import type { Exchange } from "../core/exchange.ts";
import { bodyTooLarge, invalidRequest } from "../core/refusal.ts";
import { readJsonRequest } from "../dialects/read-request.ts";
import type { Route } from "./route.ts";

/** Settles who is calling, what they ask for, and whether they may. */
export function admit(exchange: Exchange, route: Route, body: string | Uint8Array, size: number): void {
  exchange.caller = route.callers.identify(exchange.headers);
  if (size > route.maxBodySize) throw bodyTooLarge(route.maxBodySize);
  if (typeof body !== "string") throw invalidRequest("unsupported_media_type", "this endpoint takes JSON", 415);
  exchange.request = readJsonRequest(body);
  const { model, stream } = exchange.request.body;
  exchange.stream = stream === true;
  exchange.model = (model as string | null | undefined) || route.models.defaultModel || "";
  if (exchange.model === "") throw invalidRequest("invalid_body", "`model` is required");
  route.models.admit(exchange.model, exchange.caller);
  route.guardrails.admit(exchange);
}
