/** A short text takes far more memory than its bytes in the body, so `max_bytes_in_flight` does not bound it. */
import { unavailable } from "./refusal.ts";

const MAX_TEXTS_IN_FLIGHT = 800_000;
// Ordinary requests are never counted, so that the few huge ones cannot shut them out.
const ORDINARY_TEXTS = 5000;

let inFlight = 0;

/** Call as a request's texts are gathered, so that it is refused before most of the work. */
export function admitTexts(count: number): void {
  if (count > ORDINARY_TEXTS && inFlight >= MAX_TEXTS_IN_FLIGHT)
    throw unavailable("overloaded", "too many large requests are in flight");
}

/** Takes from this worker's budget. The result gives it back, however often it is called. */
export function reserveTexts(count: number): (() => void) | undefined {
  if (count <= ORDINARY_TEXTS) return undefined;
  inFlight += count;
  let held = count;
  return () => {
    inFlight -= held;
    held = 0;
  };
}
