import type { Exchange } from "../core/exchange.ts";
import { Ring } from "./ring.ts";

export const DECISIONS_KEPT = 2000;

export interface DecisionDetails {
  /** Such as `ai.guardrail.input`. */
  event: string;
  outcome: "deny" | "flag" | "rewrite" | "drop" | "degraded" | "unavailable";
  guardrail: string;
  /** In Sluice's words or the operator's, never the inspected text. */
  reason: string;
  categories?: string[] | undefined;
  findings?: { type: string; role: string; start: number; end: number }[] | undefined;
}

export interface Decision extends DecisionDetails {
  request_id: string;
  origin: string;
  project: string | undefined;
  occurred_at: string;
}

const decisions = new Ring<Decision>(DECISIONS_KEPT);

/** For all but a plain allow, which would crowd out the records that an operator looks for. */
export function recordDecision(exchange: Exchange, details: DecisionDetails): void {
  const { origin, project } = exchange.caller;
  decisions.push({ ...details, request_id: exchange.id, origin, project, occurred_at: new Date().toISOString() });
}

export function recentDecisions(): Decision[] {
  return decisions.newestFirst();
}
