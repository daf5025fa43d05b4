import type { Step } from "../core/exchange.ts";
import { Ring } from "./ring.ts";

const TRACES_KEPT = 5000;

export interface Trace {
  request_id: string;
  origin: string | undefined;
  project: string | undefined;
  endpoint: string;
  status: number;
  code: string | undefined;
  duration_ms: number;
  steps: Step[];
}

export interface TraceSummary extends Omit<Trace, "steps"> {
  ended_at: string;
}

interface Kept {
  trace: Trace;
  /** Unix milliseconds. */
  at: number;
}

// A trace stays in the worker that made it: look-ups are rare, and requests are not.
const traces = new Ring<Kept>(TRACES_KEPT);

export function recordTrace(trace: Trace): void {
  traces.push({ trace, at: Date.now() });
}

export function findTrace(requestId: string): Trace | undefined {
  return traces.newestFirst().find(({ trace }) => trace.request_id === requestId)?.trace;
}

/** Newest first. */
export function tracesSince(time: number): Kept[] {
  return traces.newestFirst().filter(({ at }) => at >= time);
}

export function recentTraces(limit: number): TraceSummary[] {
  const newest = traces.newestFirst().slice(0, limit);
  return newest.map(({ trace: { steps: _steps, ...summary }, at }) => ({
    ...summary,
    ended_at: new Date(at).toISOString(),
  }));
}
