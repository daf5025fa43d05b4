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

// A trace stays in the worker that made it: look-ups are rare, and requests are not.
const traces = new Ring<Trace>(TRACES_KEPT);

export function recordTrace(trace: Trace): void {
  traces.push(trace);
}

export function findTrace(requestId: string): Trace | undefined {
  return traces.newestFirst().find((trace) => trace.request_id === requestId);
}
