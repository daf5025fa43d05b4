import { setTimeout as sleep } from "node:timers/promises";
import type { Cancellation } from "../core/cancellation.ts";
import { clientLeft, type Refusal } from "../core/refusal.ts";
import { counter } from "../telemetry/metrics.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
const CAUSES = new Map([
  ["upstream_timeout", "timeout"],
  ["upstream_unreachable", "transport"],
  ["stream_interrupted", "transport"],
  ["bedrock_guardrail_unusable", "guardrail_reference"],
  ["aws_credentials_unavailable", "credentials"],
]);

export const failovers = counter("ai_failovers_total", "Failed provider calls that were tried again.", [
  "origin",
  "from",
  "to",
  "cause",
]);

/** Why another attempt may do better. Undefined for the caller's own errors and for verdicts, which are final. */
export function causeToRetry({ status, code }: Refusal): string | undefined {
  if (status === 429) return "rate_limit";
  if (status === 408) return "timeout";
  if (status < 500 || code === "answer_too_large") return undefined;
  return CAUSES.get(code) ?? "server_error";
}

/** The wait before the same provider is asked again; undefined when it wants a longer one than a caller should bear. */
export function pauseBeforeRetry({ headers }: Refusal, retriesSoFar: number): number | undefined {
  const retryAfter = headers["retry-after"] ?? "0";
  const askedMs = Number.isNaN(Number(retryAfter)) ? Date.parse(retryAfter) - Date.now() : Number(retryAfter) * 1000;
  if (askedMs > LONGEST_PAUSE_MS) return undefined;
  const backoffMs = Math.min(FIRST_PAUSE_MS * 2 ** retriesSoFar, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
  return Math.max(askedMs || 0, backoffMs);
}

export async function pause(milliseconds: number, { signal }: Cancellation): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => Promise.reject(clientLeft()));
}

/** Waits for a body's first piece, so that one that fails before it can still be replaced. */
export async function onceBegun<Item>(items: AsyncGenerator<Item>): Promise<AsyncGenerator<Item>> {
  const first = await items.next();
  return (async function* (): AsyncGenerator<Item> {
    if (!first.done) yield first.value;
    yield* items;
  })();
}
