/** The OpenAI wire format, for every provider that speaks it. */
import { isUtf8 } from "node:buffer";
import { isObject, type Json, parseOrUndefined } from "../core/json.ts";
import { serialiseJson } from "../core/literals.ts";
import { invalidRequest, type Refusal, upstreamFailure } from "../core/refusal.ts";
import type { ServerEvent } from "../core/reply.ts";
import { DONE } from "../dialects/choice-deltas.ts";
import { readEvents } from "../dialects/sse.ts";
import { usageIn } from "../dialects/usage.ts";
import { discard, readBytes, readText } from "../outbound/body.ts";
import { outbound } from "../outbound/client.ts";
import type { Provider, ProviderCall, ProviderConfig } from "./provider.ts";
import { credentialsOf, upstreamError } from "./upstream-error.ts";

const MAX_ERROR_BYTES = 64 * 1024;
const MAX_MODEL_CHARS = 2048;
// After `[DONE]`: long enough for the body to end, which keeps the connection for reuse, and no longer.
const LINGER_MS = 100;
const EVENT_STREAM = /^text\/event-stream/i;
const TEXTUAL = /^(text\/|application\/([\w.-]+\+)?(json|xml|x-ndjson|json-seq|javascript)\b)/i;
const decoder = new TextDecoder();

export function speakOpenAi(
  config: ProviderConfig,
  headers: Record<string, string>,
  urlOf: (call: ProviderCall) => string,
): Provider {
  const jsonHeaders = { ...headers, "content-type": "application/json" };
  const credentials = credentialsOf(config);
  return async (call) => {
    const { files } = call.request;
    const response = await outbound.send({
      url: urlOf(call),
      headers: files ? headers : jsonHeaders,
      body: encodeRequest(call),
      allowPrivate: config.allow_private_base_url,
      cancellation: call.cancellation,
    });
    const { status } = response;
    if (!response.ok) {
      throw upstreamError(
        status,
        await readErrorBody(response),
        call,
        credentials,
        response.headers.get("retry-after"),
      );
    }
    const contentType = response.headers.get("content-type") ?? "application/json";
    if (EVENT_STREAM.test(contentType)) return { kind: "stream", events: relayEvents(response, call, credentials) };
    if (!TEXTUAL.test(contentType)) return { kind: "binary", status, contentType, chunks: response.body ?? [] };
    // A transcript can come in any encoding; JSON to a JSON request is UTF-8 by definition.
    const bytes = files && (await readBytes(response, call.maxAnswerBytes));
    if (bytes && !isUtf8(bytes)) return { kind: "binary", status, contentType, chunks: [bytes] };
    const body = bytes ? decoder.decode(bytes) : await readText(response, call.maxAnswerBytes);
    throwIfError(body, call, credentials);
    call.exchange.usage = usageIn(body);
    return { kind: "text", status, contentType, body };
  };
}

/** Escaping makes any name one segment of a path, except a name of dots, which would lead elsewhere. */
export function checkModelInPath(model: string): void {
  if (/^\.*$/.test(model) || model.length > MAX_MODEL_CHARS || !model.isWellFormed()) {
    throw invalidRequest("invalid_body", "`model` must name one of the provider's models");
  }
}

/** The body of an answer that is not 2xx. Throws for a redirect. */
export async function readErrorBody(response: Response): Promise<Json> {
  if (response.status >= 400) return parseOrUndefined(await readText(response, MAX_ERROR_BYTES).catch(() => ""));
  discard(response);
  throw upstreamFailure("upstream_redirect", "the provider answered with a redirect, which is not followed");
}

export function streamInterrupted(): Refusal {
  return upstreamFailure("stream_interrupted", "the provider's stream ended before the answer did");
}

function encodeRequest({ request, model }: ProviderCall): string | Uint8Array | Blob | FormData {
  const keepsModel = model === (request.body.model ?? "");
  const body = keepsModel ? request.body : { ...request.body, model };
  if (!request.files) return (keepsModel && request.original) || serialiseJson(body, request.literals);
  const form = new FormData();
  for (const [field, value] of Object.entries(body))
    for (const item of [value].flat()) form.append(field, String(item));
  for (const [field, file] of request.files) form.append(field, file);
  return form;
}

/** Providers report some failures under a 200, in a body or in an event. */
function throwIfError(json: string, call: ProviderCall, credentials: string[]): void {
  if (!json.includes('"error"')) return;
  const parsed = parseOrUndefined(json);
  if (!isObject(parsed)) return;
  const source = parsed.type === "response.failed" && isObject(parsed.response) ? parsed.response : parsed;
  if (source.error || source.type === "error") throw upstreamError(502, source, call, credentials);
}

async function* relayEvents(
  response: Response,
  call: ProviderCall,
  credentials: string[],
): AsyncGenerator<ServerEvent[]> {
  const { exchange } = call;
  const { dialect } = exchange;
  const completes =
    dialect.stream?.completion(call.request.body) ?? ((event): boolean => dialect.endsStream?.(event.data) ?? true);
  let isWhole = false;
  let lingering: Timer | undefined;
  try {
    for await (const events of readEvents(response.body ?? [], call.maxAnswerBytes)) {
      if (lingering) continue;
      for (const [index, event] of events.entries()) {
        try {
          if (event.event === "error") throw upstreamError(502, parseOrUndefined(event.data), call, credentials);
          throwIfError(event.data, call, credentials);
        } catch (error) {
          if (index > 0) yield events.slice(0, index);
          throw error;
        }
        isWhole = completes(event) || isWhole;
        exchange.usage = usageIn(event.data) ?? exchange.usage;
      }
      yield events;
      if (events.at(-1)?.data === DONE) lingering = setTimeout(() => call.cancellation.cancel("superseded"), LINGER_MS);
    }
  } catch (error) {
    if (!lingering) throw error;
  } finally {
    clearTimeout(lingering);
  }
  if (!isWhole) throw streamInterrupted();
}
