import type { Exchange } from "../core/exchange.ts";
import type { Refusal } from "../core/refusal.ts";
import { later } from "./backlog.ts";
import { log } from "./log.ts";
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

export function toMicrosecond(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}

/** The last step of every request, however it ended. `status` is what the client saw; a stream can fail after its 200. */
export function recordRequest(exchange: Exchange, status: number, addedMs: number, refusal: Refusal | undefined): void {
  const caller = exchange.caller as Exchange["caller"] | undefined;
  const { id, provider, usage, upstreamModel, steps, logFields, background } = exchange;
  const line: RequestLine = {
    request_id: id,
    origin: caller?.origin,
    project: caller?.project,
    key_name: caller?.keyName,
    endpoint: exchange.dialect.name,
    model: upstreamModel && MODEL_NAME.test(upstreamModel) ? upstreamModel : undefined,
    provider,
    stream: exchange.stream,
    status,
    code: refusal?.code,
    duration_ms: toMicrosecond(performance.now() - exchange.startedAt),
    input_tokens: usage?.input,
    output_tokens: usage?.output,
  };
  const forSpans = spanExport && {
    startedAt: Date.now() - line.duration_ms,
    traceparent: exchange.headers.traceparent,
    hasFailed: (refusal?.status ?? status) >= 500,
  };
  const publish = (): void => {
    log.info(Object.assign(line, logFields), "request");
    if (forSpans) spanExport?.record({ ...forSpans, line, steps, cache: logFields.cache as string | undefined });
  };
  later(() => {
    const { origin = "", project, endpoint, code, duration_ms } = line;
    requests.inc({ origin, endpoint, status });
    duration.observe({ origin }, duration_ms / 1000);
    added.observe({ origin }, addedMs / 1000);
    if (usage && provider) {
      tokens.inc({ origin, provider, kind: "input" }, usage.input);
      tokens.inc({ origin, provider, kind: "output" }, usage.output);
      if (refusal?.type === "guardrail_violation" || logFields.intervened) {
        wasted.inc({ origin, provider, kind: "validation_failed" }, usage.input + usage.output);
      }
    }
    recordTrace({ request_id: id, origin, project, endpoint, status, code, duration_ms, steps });
    if (background) void Promise.all(background).then(publish);
    else publish();
  });
}
