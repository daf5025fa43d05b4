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

/** A trace's values in a row. Rows are written over in place, so that keeping one leaves no work for the collector. */
type Row = unknown[];

// A trace stays in the worker that made it: look-ups are rare, and requests are not.
const rows = new Ring<Row>(TRACES_KEPT);

/** `isOpen` while a step may still end: the steps themselves are then kept, not a copy. */
export function recordTrace(trace: Trace, at: number, isOpen: boolean): void {
  const row = rows.oldest() ?? [];
  row[0] = trace.request_id;
  row[1] = at;
  row[2] = trace.origin;
  row[3] = trace.project;
  row[4] = trace.endpoint;
  row[5] = trace.status;
  row[6] = trace.code;
  row[7] = trace.duration_ms;
  row[8] = isOpen ? trace.steps : undefined;
  if (!isOpen) writeSteps(trace.steps, row, 9);
  rows.push(row);
}

function writeSteps(steps: Step[], row: Row, start: number): number {
  let next = start;
  row[next++] = steps.length;
  for (const step of steps) {
    row[next++] = step.name;
    row[next++] = step.type;
    row[next++] = step.outcome;
    row[next++] = step.start_ms;
    row[next++] = step.duration_ms;
    if (step.steps) next = writeSteps(step.steps, row, next);
    else row[next++] = 0;
  }
  return next;
}

function readRow(row: Row): Kept {
  const [request_id, at, origin, project, endpoint, status, code, duration_ms, open] = row;
  const steps = open ?? readSteps(row.values().drop(9));
  return { at, trace: { request_id, origin, project, endpoint, status, code, duration_ms, steps } } as Kept;
}

function readSteps(values: Iterator<unknown>): Step[] {
  const next = <Value>(): Value => values.next().value as Value;
  return Array.from({ length: next<number>() }, () => {
    const step: Step = { name: next(), type: next(), outcome: next(), start_ms: next(), duration_ms: next() };
    const steps = readSteps(values);
    return steps.length > 0 ? { ...step, steps } : step;
  });
}

export function findTrace(requestId: string): Trace | undefined {
  const row = rows.newestFirst().find(([id]) => id === requestId);
  return row && readRow(row).trace;
}

/** Newest first. */
export function tracesSince(time: number): Kept[] {
  return rows
    .newestFirst()
    .filter(([, at]) => (at as number) >= time)
    .map(readRow);
}

export function recentTraces(limit: number): TraceSummary[] {
  const newest = rows.newestFirst().slice(0, limit).map(readRow);
  return newest.map(({ trace: { steps: _steps, ...summary }, at }) => ({
    ...summary,
    ended_at: new Date(at).toISOString(),
  }));
}
