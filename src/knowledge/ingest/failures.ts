import { Refusal } from "../../core/refusal.ts";
import { retrievalUnavailable } from "../errors.ts";

/** An outage, as opposed to something wrong with the request or the file: trying again may succeed. */
export function isTransient(error: unknown): boolean {
  return !(error instanceof Refusal && error.status < 500);
}

/** A store's own errors may quote data, so they are shown to nobody. */
export function refusalFor(error: unknown): Refusal {
  return error instanceof Refusal ? error : retrievalUnavailable("the store failed");
}
