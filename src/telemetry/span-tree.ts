/** A finished request as spans, named by OpenTelemetry's HTTP and GenAI conventions. They hold what the log line does. */
import {
  type Attributes,
  defaultTextMapGetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import type { Step } from "../core/exchange.ts";
import type { RequestLine } from "./request-line.ts";

export interface FinishedRequest {
  line: RequestLine;
  steps: Step[];
  /** Milliseconds since 1970. */
  startedAt: number;
  traceparent: string | undefined;
  /** Ended by a fault, even if after a 200. A refusal for cause is the gateway doing its job. */
  hasFailed: boolean;
}

type Providers = readonly { name: string; provider_type: string }[];

const OPERATIONS: Record<string, string> = { responses: "chat", completions: "text_completion" };
const PROVIDER_NAMES: Record<string, string> = { azure_openai: "azure.ai.openai", bedrock: "aws.bedrock" };
const FAILED_OUTCOMES = new Set(["error", "unavailable", "fail_closed"]);

const propagator = new W3CTraceContextPropagator();

export function countSpans(steps: Step[] = []): number {
  return steps.reduce((count, step) => count + 1 + countSpans(step.steps), 0);
}

/** Takes the sampling decision. `tracestate` is left behind, as it is the caller's free text. */
export function startRootSpan(tracer: Tracer, { line, startedAt, traceparent }: FinishedRequest): Span {
  const parent = propagator.extract(ROOT_CONTEXT, { traceparent }, defaultTextMapGetter);
  return tracer.startSpan(`sluice ${line.endpoint}`, { kind: SpanKind.SERVER, startTime: startedAt }, parent);
}

/** Adds a span for each step under `root`, and ends them all. */
export function endSpans(tracer: Tracer, root: Span, request: FinishedRequest, providers: Providers): void {
  const { line, startedAt } = request;

  function addSteps(parent: Span, steps: Step[] = []): void {
    const context = trace.setSpan(ROOT_CONTEXT, parent);
    for (const step of steps) {
      const isCall = step.type === "provider";
      const startTime = startedAt + step.start_ms;
      const kind = isCall ? SpanKind.CLIENT : SpanKind.INTERNAL;
      const span = tracer.startSpan(`${step.type} ${step.name}`, { kind, startTime }, context);
      span.setAttributes({
        "sluice.step.name": step.name,
        "sluice.step.type": step.type,
        "sluice.step.outcome": step.outcome,
      });
      if (isCall) describeCall(span, step, line, providers);
      else if (FAILED_OUTCOMES.has(step.outcome)) fail(span, step.outcome);
      addSteps(span, step.steps);
      // The step of a streamed call ends when the stream begins, and that of an abandoned one never does.
      const lastsToTheEnd = (isCall && step.outcome === "ok" && line.stream) || step.duration_ms === 0;
      span.end(lastsToTheEnd ? Math.max(startTime, startedAt + line.duration_ms) : startTime + step.duration_ms);
    }
  }

  root.setAttributes(requestAttributes(request));
  if (request.hasFailed) fail(root, line.code ?? String(line.status));
  addSteps(root, request.steps);
  root.end(startedAt + line.duration_ms);
}

function requestAttributes({ line }: FinishedRequest): Attributes {
  return {
    "http.request.method": line.endpoint === "models" ? "GET" : "POST",
    "http.response.status_code": line.status,
    "sluice.request_id": line.request_id,
    "sluice.origin": line.origin,
    "sluice.project": line.project,
    "sluice.key_name": line.key_name,
    "sluice.endpoint": line.endpoint,
    "sluice.code": line.code,
    "sluice.cache": line.cache,
  };
}

/** Only the call that answered has a model and tokens: until then, a model's name is the caller's text. */
function describeCall(span: Span, step: Step, line: RequestLine, providers: Providers): void {
  const operation = OPERATIONS[line.endpoint] ?? line.endpoint;
  const type = providers.find(({ name }) => name === step.name)?.provider_type ?? step.name;
  const hasAnswered = step.outcome === "ok";
  span.updateName(hasAnswered && line.model ? `${operation} ${line.model}` : operation);
  span.setAttributes({
    "gen_ai.operation.name": operation,
    "gen_ai.provider.name": PROVIDER_NAMES[type] ?? type,
    "gen_ai.request.stream": line.stream,
  });
  if (!hasAnswered) return fail(span, step.outcome);
  span.setAttributes({
    "gen_ai.request.model": line.model,
    "gen_ai.usage.input_tokens": line.input_tokens,
    "gen_ai.usage.output_tokens": line.output_tokens,
  });
}

function fail(span: Span, type: string): void {
  span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute("error.type", type);
}
