import type { AnyElysia } from "elysia";
import type { TlsConfig } from "../../schemas/proxy.ts";
import { internalError, invalidRequest, newRequestId, Refusal } from "../core/refusal.ts";
import { describeError, log } from "../telemetry/log.ts";

// Longer than the 60 s after which common load balancers drop an idle connection themselves.
export const IDLE_SECONDS = 75;

export interface Listener {
  url: string;
  port: number;
  /** With 0, the request's connection is never dropped for its silence. */
  setIdleLimit(request: Request, seconds: number): void;
  /** Stops accepting. Resolves when open requests have ended, or at once with `force`. */
  stop(force: boolean): Promise<void>;
}

export { newRequestId };

/** Elysia's own errors quote the request, so every error is answered in the envelope with words of ours. */
export function errorResponse(error: unknown, code: string | number): Response {
  let refusal: Refusal;
  if (error instanceof Refusal) refusal = error;
  else if (code === "NOT_FOUND") refusal = invalidRequest("unknown_endpoint", "there is no such endpoint", 404);
  else if (code === "PARSE" || code === "VALIDATION")
    refusal = invalidRequest("invalid_body", "the request is not valid");
  else {
    log.error(describeError(error), "request failed");
    refusal = internalError();
  }
  return refusal.toResponse(newRequestId());
}

export function listen(app: AnyElysia, hostname: string, port: number, tls?: TlsConfig): Listener {
  app.listen({
    hostname,
    port,
    tls: tls && { cert: Bun.file(tls.cert_file), key: Bun.file(tls.key_file) },
    // Elysia's default would let a second gateway share the port without a word.
    reusePort: false,
    development: false,
    idleTimeout: IDLE_SECONDS,
    // Sizes are refused by Sluice, in the error envelope.
    maxRequestBodySize: Number.MAX_SAFE_INTEGER,
  });
  const server = app.server as Bun.Server<unknown>;
  return {
    url: server.url.origin,
    port: server.port as number,
    setIdleLimit: (request, seconds) => server.timeout(request, seconds),
    stop: (force) => server.stop(force),
  };
}
