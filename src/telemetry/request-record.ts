import type { Exchange } from "../core/exchange.ts";
import type { Refusal } from "../core/refusal.ts";
import { writeWholeLine } from "./log.ts";
import { counter, secondsHistogram } from "./metrics.ts";
import type { RequestLine } from "./request-line.ts";
import { spanExport } from "./spans.ts";
import { recordTrace } from "./traces.ts";

export const requests = counter("ai_requests_total", "Requests answered.", ["origin", "endpoint", "status"]);
const duration = secondsHistogram("ai_request_duration_seconds", "Time to the end of the answer.", ["origin"]);
const added = secondsHistogram("ai_added_latency_seconds", "Time to the start of the answer, less the provider's.", [
  "origin",
]);
const tokens = counter("ai_tokens_total", "Tokens that providers reported.", ["origin", "provider", "kind"]);
const wasted = counter("ai_wasted_tokens_total", "Tokens paid for and not delivered.", ["origin", "provider", "kind"]);

// A model's name is the caller's text until a provider has accepted it.
const MODEL_NAME = /^[\w.:/@-]{1,200}$/;
const DELAY_MS = 5;

export interface Ending {
  exchange: Exchange;
  /** What the client saw; a stream can fail after its 200. */
  status: number;
  refusal: Refusal | undefined;
  durationMs: number;
  addedMs: number;
}

let backlog: Ending[] = [];

export function toMicrosecond(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}

/** The last step of every request. The work is put off, so that it never delays an answer; in a batch it also costs less. */
export function recordRequest(ending: Ending): void {
  if (backlog.push(ending) === 1) setTimeout(catchUp, DELAY_MS);
}

/** Call before reading what the records write. */
export function catchUp(): void {
  const batch = backlog;
  backlog = [];
  const [clock, now] = [performance.now(), Date.now()];
  for (const ending of batch) {
    const { exchange, status, refusal, durationMs } = ending;
    const { id, dialect, steps, background } = exchange;
    const caller = exchange.caller as Exchange["caller"] | undefined;
    const startedAt = now - (clock - exchange.startedAt);
    count(ending, caller?.origin ?? "");
    const trace = {
      request_id: id,
      origin: caller?.origin ?? "",
      project: caller?.project,
      endpoint: dialect.name,
      status,
      code: refusal?.code,
      duration_ms: toMicrosecond(durationMs),
      steps,
    };
    recordTrace(trace, now, background !== undefined);
    if (background) void Promise.all(background).then(() => publish(ending, startedAt, Date.now()));
    else publish(ending, startedAt, now);
  }
}

function count({ exchange, status, refusal, durationMs, addedMs }: Ending, origin: string): void {
  const { usage, provider } = exchange;
  requests.of(origin, exchange.dialect.name, status).inc();
  duration.of(origin).observe(durationMs / 1000);
  added.of(origin).observe(addedMs / 1000);
  if (!usage || !provider) return;
  tokens.of(origin, provider, "input").inc(usage.input);
  tokens.of(origin, provider, "output").inc(usage.output);
  if (refusal?.type === "guardrail_violation" || exchange.logFields.intervened) {
    wasted.of(origin, provider, "validation_failed").inc(usage.input + usage.output);
  }
}

function publish({ exchange, status, refusal, durationMs }: Ending, startedAt: number, time: number): void {
  const caller = exchange.caller as Exchange["caller"] | undefined;
  const { usage, upstreamModel, logFields } = exchange;
  const line: RequestLine = {
    level: "info",
    time,
    request_id: exchange.id,
    origin: caller?.origin,
    project: caller?.project,
    key_name: caller?.keyName,
    endpoint: exchange.dialect.name,
    model: upstreamModel && MODEL_NAME.test(upstreamModel) ? upstreamModel : undefined,
    provider: exchange.provider,
    stream: exchange.stream,
    status,
    code: refusal?.code,
    duration_ms: toMicrosecond(durationMs),
    input_tokens: usage?.input,
    output_tokens: usage?.output,
    guardrails: logFields.guardrails,
    cache: logFields.cache,
    idempotency: logFields.idempotency,
    intervened: logFields.intervened,
    playground: logFields.playground,
    msg: "request",
  };
  writeWholeLine(line);
  spanExport?.record({
    line,
    steps: exchange.steps,
    startedAt,
    traceparent: exchange.headers.traceparent,
    hasFailed: (refusal?.status ?? status) >= 500,
  });
}
