import type { Refusal } from "../core/refusal.ts";
import { log } from "../telemetry/log.ts";
import { requests } from "../telemetry/request-record.ts";

/** Logs and counts a request that no worker will record. The path is the caller's text, so it is left out. */
export function recordUnserved(refusal: Refusal, requestId: string, status: number = refusal.status): void {
  requests.of("", "none", status).inc();
  log.info({ request_id: requestId, status, code: refusal.code }, "request");
}

export function refuse(refusal: Refusal, requestId: string): Response {
  recordUnserved(refusal, requestId);
  return refusal.toResponse(requestId);
}
