const ID_DIGITS = 32;
const entropy = new Uint8Array(1024);
let digits = "";
let used = 0;

/** Random digits are drawn in bulk, since a call for each id costs several times as much. */
export function newRequestId(): string {
  if (used === digits.length) {
    digits = crypto.getRandomValues(entropy).toHex();
    used = 0;
  }
  return digits.slice(used, (used += ID_DIGITS));
}

/** An answer that Sluice gives in place of the model's. Every field is safe to show to the caller and to log. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly type: string,
    readonly code: string,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }

  envelope(requestId: string): { error: Record<string, string> } {
    return { error: { type: this.type, code: this.code, message: this.message, request_id: requestId } };
  }

  /** Elysia calls this with no argument when a route throws a Refusal. */
  toResponse(requestId: string = newRequestId()): Response {
    return Response.json(this.envelope(requestId), {
      status: this.status,
      headers: { ...this.headers, "x-request-id": requestId },
    });
  }

  /** Ends an open stream. OpenAI clients raise on `error`; the other fields make it a valid Responses event. */
  toStreamEvent(requestId: string): string {
    const data = { type: "error", code: this.code, message: this.message, ...this.envelope(requestId) };
    return `event: error\ndata: ${JSON.stringify(data)}\n\n`;
  }
}

export function invalidRequest(code: string, message: string, status: number = 400): Refusal {
  return new Refusal(status, "invalid_request_error", code, message);
}

export function bodyTooLarge(limit: number): Refusal {
  return invalidRequest("body_too_large", `the request body is larger than max_body_size (${limit} bytes)`, 413);
}

export function guardrailViolation(name: string, message: string, status: number = 400): Refusal {
  return new Refusal(status, "guardrail_violation", name, message);
}

export function upstreamFailure(code: string, message: string, status: number = 502): Refusal {
  return new Refusal(status, "upstream_error", code, message);
}

export function unavailable(code: string, message: string): Refusal {
  return new Refusal(503, "server_error", code, message, { "retry-after": "1" });
}

export function internalError(): Refusal {
  return new Refusal(500, "server_error", "internal_error", "the gateway failed to handle the request");
}

/** Logged with nginx's status for it; no client is left to read it. */
export function clientLeft(): Refusal {
  return new Refusal(499, "client_error", "client_closed_request", "the client closed the connection");
}
