/** An operator's own request, taken through a real route and reported in full. No data-port request comes here. */
import type { Cancellation } from "../core/cancellation.ts";
import type { Dialect } from "../core/dialect.ts";
import { type CapturedPassage, Exchange } from "../core/exchange.ts";
import { parseOrUndefined } from "../core/json.ts";
import { bodyTooLarge, type Refusal, upstreamFailure } from "../core/refusal.ts";
import type { TextReply } from "../core/reply.ts";
import { readJsonRequest } from "../dialects/read-request.ts";
import { dialects } from "../dialects/registry.ts";
import { recentDecisions } from "../telemetry/decisions.ts";
import { recordRequest, toMicrosecond } from "../telemetry/request-record.ts";
import { admit } from "./admit.ts";
import type { Deployment } from "./deployment.ts";
import type { PlaygroundCall, PlaygroundReport } from "./playground-report.ts";
import type { Route } from "./route.ts";
import { run } from "./run.ts";
import { asRefusal } from "./serve.ts";
import { Timing } from "./timing.ts";

const chat = dialects.get("/v1/chat/completions") as Dialect;

/** Throws only for an origin or a key that does not exist. What the route refuses is part of the report. */
export async function runPlayground(
  call: PlaygroundCall,
  deployment: Deployment,
  cancellation: Cancellation,
): Promise<PlaygroundReport> {
  const route = deployment.routeFor(call.origin);
  const exchange = new Exchange(call.id, chat, call.headers, cancellation);
  exchange.caller = route.callers.assume(call.keyName, call.project);
  exchange.capture = { passages: [] };
  exchange.logFields.playground = true;
  const timing = new Timing(exchange.startedAt);
  let reply: TextReply | undefined;
  let refusal: Refusal | undefined;
  deployment.retain();
  try {
    reply = await answer(call.body, exchange, route, timing);
  } catch (error) {
    refusal = asRefusal(error, exchange);
  }
  timing.lap("answer");
  const elapsedMs = performance.now() - exchange.startedAt;
  const { status } = reply ?? (refusal as Refusal);
  exchange.finish();
  recordRequest({ exchange, status, refusal, durationMs: elapsedMs, addedMs: timing.addedMs });
  deployment.release();
  // A caller would not wait for `logging_only` checks, but their verdicts belong in the report.
  await Promise.all(exchange.background ?? []);

  const { id, caller, responseHeaders } = exchange;
  const cache = responseHeaders["x-sluice-cache"];
  return {
    request_id: id,
    origin: caller.origin,
    project: caller.project,
    key_name: caller.keyName,
    status,
    answer: reply && (parseOrUndefined(reply.body) ?? reply.body),
    error: refusal?.envelope(id).error,
    duration_ms: toMicrosecond(elapsedMs),
    added_ms: toMicrosecond(timing.addedMs),
    usage: exchange.usage,
    steps: exchange.steps,
    passages: passagesOf(exchange, exchange.provider !== undefined || cache !== undefined),
    masks: exchange.placeholders?.list() ?? [],
    model_request: modelRequestOf(exchange, route),
    decisions: recentDecisions()
      .filter((decision) => decision.request_id === id)
      .toReversed(),
    cache: cache ? { result: cache, match: responseHeaders["x-sluice-cache-match"] } : null,
  };
}

/** A key's limits are left out: trying a route must not spend its callers' allowance. */
async function answer(body: string, exchange: Exchange, route: Route, timing: Timing): Promise<TextReply> {
  if (Buffer.byteLength(body) > route.maxBodySize) throw bodyTooLarge(route.maxBodySize);
  exchange.received = body;
  admit(exchange, route, await readJsonRequest(body));
  timing.lap("admit");
  const reply = await run(exchange, route, timing);
  if (reply.kind === "text") return reply;
  throw upstreamFailure("unexpected_answer", "the provider did not answer with one whole text");
}

/** Until a request reaches the cache or a provider, a mask may still be to come. */
function passagesOf({ capture }: Exchange, isMasked: boolean): CapturedPassage[] {
  const passages = capture?.passages.flatMap((read) => read()) ?? [];
  return isMasked ? passages : passages.map((passage) => ({ ...passage, text: undefined }));
}

function modelRequestOf({ provider, request, model }: Exchange, { config }: Route): PlaygroundReport["model_request"] {
  const called = config.action.providers.find(({ name }) => name === provider);
  if (!called) return null;
  const upstreamModel = Object.hasOwn(called.model_map, model) ? called.model_map[model] : model;
  return { provider: called.name, body: { ...request.body, model: upstreamModel } };
}
