import type { Exchange } from "../core/exchange.ts";
import { type DecisionDetails, recordDecision } from "../telemetry/decisions.ts";
import { counter } from "../telemetry/metrics.ts";

/** `query` is input that is about to leave for an embedding provider. */
export type GuardPhase = "input" | "output" | "query";

export type VerdictOutcome = "allow" | "block" | "rewrite" | "fail_closed" | "fail_open" | "degraded" | "unavailable";

export interface VerdictRecord {
  guardrail: string;
  provider: string;
  phase: GuardPhase;
  outcome: VerdictOutcome;
  latency_ms: number;
  categories: string[];
  /** Why there was no verdict. */
  cause?: string | undefined;
}

const MAX_LOGGED_VERDICTS = 64;

const verdicts = counter("ai_external_guardrail_verdicts_total", "Verdicts of external guardrails.", [
  "provider",
  "phase",
  "outcome",
]);
const blocks = counter("ai_guardrail_blocks_total", "Requests and answers refused.", ["origin", "guardrail", "phase"]);

const DECISIONS: Partial<Record<VerdictOutcome, DecisionDetails["outcome"]>> = {
  block: "deny",
  fail_closed: "deny",
  rewrite: "rewrite",
  degraded: "degraded",
  unavailable: "unavailable",
};

/** Adds a guardrail's fields to the request's log line. */
export function logVerdict(exchange: Exchange, record: object): void {
  const logged = exchange.logFields.guardrails;
  if (!logged) exchange.logFields.guardrails = [record];
  else if (logged.length < MAX_LOGGED_VERDICTS) logged.push(record);
}

export function recordGuardDecision(
  exchange: Exchange,
  phase: GuardPhase,
  details: Omit<DecisionDetails, "event">,
): void {
  if (details.outcome === "deny") blocks.of(exchange.caller.origin, details.guardrail, phase).inc();
  recordDecision(exchange, { event: phase === "output" ? "ai.guardrail.output" : "ai.guardrail.input", ...details });
}

/** Counts, logs and records an external verdict. One that is not `enforced` is a flag, whatever it says. */
export function recordVerdict(exchange: Exchange, record: VerdictRecord, reason: string, enforced: boolean): void {
  const { guardrail, provider, phase, categories } = record;
  verdicts.of(provider, phase, record.outcome).inc();
  logVerdict(exchange, record);
  const outcome = DECISIONS[record.outcome];
  if (!outcome) return;
  const isFlag = !enforced && (outcome === "deny" || outcome === "rewrite");
  recordGuardDecision(exchange, phase, { outcome: isFlag ? "flag" : outcome, guardrail, reason, categories });
}
