/** A short text takes far more memory than its bytes in the body, so `max_bytes_in_flight` does not bound it. */
import { unavailable } from "./refusal.ts";

const MAX_TEXTS_IN_FLIGHT = 1_000_000;
// Ordinary requests are never counted, so that the few huge ones cannot shut them out.
const ORDINARY_TEXTS = 5000;

let inFlight = 0;

/** Takes from this worker's budget, or throws a 503. The result gives it back, however often it is called. */
export function reserveTexts(count: number): (() => void) | undefined {
  if (count <= ORDINARY_TEXTS) return undefined;
  if (inFlight + count > MAX_TEXTS_IN_FLIGHT) throw unavailable("overloaded", "too many large requests are in flight");
  inFlight += count;
  let held = count;
  return () => {
    inFlight -= held;
    held = 0;
  };
}
