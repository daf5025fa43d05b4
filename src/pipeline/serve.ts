import type { Cancellation } from "../core/cancellation.ts";
import type { Dialect } from "../core/dialect.ts";
import { Exchange } from "../core/exchange.ts";
import { clientLeft, internalError, Refusal } from "../core/refusal.ts";
import type { Reply } from "../core/reply.ts";
import { dialects } from "../dialects/registry.ts";
import { formatEvents } from "../dialects/sse.ts";
import { describeError, log } from "../telemetry/log.ts";
import { recordRequest } from "../telemetry/request-record.ts";
import { admit, receive } from "./admit.ts";
import type { Deployment } from "./deployment.ts";
import { listModels, modelList } from "./model-list.ts";
import { run } from "./run.ts";
import { Timing } from "./timing.ts";

export interface IncomingRequest {
  requestId: string;
  path: string;
  headers: Record<string, string | undefined>;
  /** Bytes if it is large, or multipart. */
  body: string | Uint8Array;
  size: number;
}

/** An answer's status and headers, in the flat form that crosses threads cheaply. */
export interface Head {
  status: number;
  contentType: string;
  serverTiming: string;
  /** JSON; most answers have none. */
  otherHeaders: string | undefined;
}

/** The client, as a worker sees it. */
export interface Responder {
  reply(head: Head, body: string): void;
  begin(head: Head): void;
  /** Returns a promise when the client has fallen behind. */
  write(chunk: string | Uint8Array): Promise<void> | undefined;
  /** `broken` drops the connection: bytes have no other way to report an error. */
  end(broken: boolean): void;
}

export function asRefusal(error: unknown, exchange: Exchange): Refusal {
  if (exchange.cancellation.reason === "client_left") return clientLeft();
  if (error instanceof Refusal) return error;
  log.error({ request_id: exchange.id, ...describeError(error) }, "request failed");
  return internalError();
}

function headOf(status: number, contentType: string, { responseHeaders }: Exchange, timing: Timing): Head {
  const otherHeaders = Object.keys(responseHeaders).length > 0 ? JSON.stringify(responseHeaders) : undefined;
  return { status, contentType, serverTiming: timing.header, otherHeaders };
}

/** One request from arrival to its record. Never rejects. */
export async function serve(
  incoming: IncomingRequest,
  deployment: Deployment,
  responder: Responder,
  cancellation: Cancellation,
): Promise<void> {
  const dialect: Dialect = dialects.get(incoming.path) ?? modelList;
  const exchange = new Exchange(incoming.requestId, dialect, incoming.headers, cancellation);
  const timing = new Timing(exchange.startedAt);
  let reply: Reply | undefined;
  let refusal: Refusal | undefined;
  deployment.retain();
  try {
    const route = deployment.routeFor(incoming.headers.host);
    if (dialect === modelList) reply = listModels(exchange, route, incoming.path);
    else {
      const request = receive(exchange, route, incoming.body, incoming.size);
      admit(exchange, route, request instanceof Promise ? await request : request);
      const counting = route.limit?.(exchange);
      if (counting) await counting;
      timing.lap("admit");
      reply = await run(exchange, route, timing);
    }
  } catch (error) {
    refusal = asRefusal(error, exchange);
  }
  timing.lap("answer");
  if (!reply) {
    const { status, headers } = refusal as Refusal;
    const body = JSON.stringify(refusal?.envelope(exchange.id));
    Object.assign(exchange.responseHeaders, headers);
    responder.reply(headOf(status, "application/json", exchange, timing), body);
  } else if (reply.kind === "text") {
    responder.reply(headOf(reply.status, reply.contentType, exchange, timing), reply.body);
  } else refusal = await relay(reply, exchange, responder, timing);

  exchange.finish();
  const status = reply ? (reply.kind === "stream" ? 200 : reply.status) : (refusal as Refusal).status;
  const durationMs = (reply && reply.kind !== "text" ? performance.now() : timing.mark) - exchange.startedAt;
  recordRequest({ exchange, status, refusal, durationMs, addedMs: timing.addedMs });
  deployment.release();
}

/** Returns the refusal that cut the body short, if one did. */
async function relay(
  reply: Exclude<Reply, { kind: "text" }>,
  exchange: Exchange,
  responder: Responder,
  timing: Timing,
): Promise<Refusal | undefined> {
  try {
    if (reply.kind === "stream") {
      exchange.responseHeaders["cache-control"] = "no-cache";
      responder.begin(headOf(200, "text/event-stream", exchange, timing));
      for await (const events of reply.events) await responder.write(formatEvents(events));
    } else {
      responder.begin(headOf(reply.status, reply.contentType, exchange, timing));
      for await (const chunk of reply.chunks) await responder.write(chunk);
    }
    responder.end(false);
    return undefined;
  } catch (error) {
    const refusal = asRefusal(error, exchange);
    if (reply.kind === "stream") responder.write(refusal.toStreamEvent(exchange.id))?.catch(() => {});
    responder.end(reply.kind === "binary");
    return refusal;
  }
}
