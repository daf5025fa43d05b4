import type { Cancellation } from "../core/cancellation.ts";

export type FailureCause = "timeout" | "cancelled" | "private_address" | "dns" | "transport" | "oversize";

/** Names why a call failed and nothing else: the runtime's own errors quote URLs, which can hold credentials. */
export class OutboundFailure extends Error {
  constructor(readonly reason: FailureCause) {
    super(`outbound call failed: ${reason}`);
  }
}

/** Why a call under `cancellation` threw. */
export function failureOf(error: unknown, cancellation: Cancellation): OutboundFailure {
  if (cancellation.reason) return new OutboundFailure(cancellation.reason === "timeout" ? "timeout" : "cancelled");
  return error instanceof OutboundFailure ? error : new OutboundFailure("transport");
}
