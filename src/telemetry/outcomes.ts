/** How this thread's recent calls to providers and vendors ended, read from its traces when someone asks. */
import type { Step } from "../core/exchange.ts";
import { type Trace, tracesSince } from "./traces.ts";

export const HEALTH_WINDOW_SECS = 300;

export interface CallOutcomes {
  kind: "provider" | "guardrail";
  origin: string;
  name: string;
  calls: number;
  failures: number;
  last_at: number;
  last_failed: boolean;
  /** Of the latest failure. */
  cause?: string | undefined;
  circuit_open?: boolean | undefined;
}

const NO_VERDICT = new Set(["fail_closed", "fail_open", "degraded"]);
const NOT_THE_CALLERS = new Set([401, 403, 408, 429]);

const vendorFailures = new Map<string, Pick<CallOutcomes, "cause" | "circuit_open">>();

/** A trace says that a check failed; this keeps why. */
export function noteVendorFailure(origin: string, name: string, cause: string, isCircuitOpen: boolean): void {
  vendorFailures.set(JSON.stringify(["guardrail", origin, name]), { cause, circuit_open: isCircuitOpen });
}

/** A provider that turns down what the caller sent is working. One that turns down Sluice's key is not. */
function isProviderFault(outcome: string, { code, status }: Trace): boolean {
  return outcome !== "ok" && (outcome !== code || status >= 500 || NOT_THE_CALLERS.has(status));
}

function everyStep(steps: Step[]): Step[] {
  return steps.flatMap((step) => [step, ...everyStep(step.steps ?? [])]);
}

export function recentOutcomes(): CallOutcomes[] {
  const found = new Map<string, CallOutcomes>();
  for (const { trace, at } of tracesSince(Date.now() - HEALTH_WINDOW_SECS * 1000)) {
    const { origin = "" } = trace;
    for (const { name, type, outcome } of everyStep(trace.steps).reverse()) {
      const kind = type.split(".")[0];
      if (kind !== "provider" && kind !== "guardrail") continue;
      if (outcome === "cancelled" || outcome === "client_closed_request") continue;
      const failed = kind === "provider" ? isProviderFault(outcome, trace) : NO_VERDICT.has(outcome);
      const key = JSON.stringify([kind, origin, name]);
      const entry = found.get(key) ?? { kind, origin, name, calls: 0, failures: 0, last_at: at, last_failed: failed };
      found.set(key, entry);
      entry.calls++;
      if (failed && entry.failures++ === 0) Object.assign(entry, vendorFailures.get(key) ?? { cause: outcome });
    }
  }
  return [...found.values()];
}
