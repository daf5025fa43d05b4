export type FailureCause = "timeout" | "cancelled" | "private_address" | "dns" | "transport" | "oversize";

/** Names why a call failed and nothing else: the runtime's own errors quote URLs, which can hold credentials. */
export class OutboundFailure extends Error {
  constructor(readonly reason: FailureCause) {
    super(`outbound call failed: ${reason}`);
  }
}
