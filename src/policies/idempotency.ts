import type { BuildContext } from "../core/deployment.ts";
import type { Exchange } from "../core/exchange.ts";
import type { PolicyResult, PolicyRun } from "../core/policy.ts";
import { clientLeft, Refusal } from "../core/refusal.ts";
import type { TextReply } from "../core/reply.ts";
import type { Claim } from "../state/claim-store.ts";
import { openClaimStore } from "../state/open.ts";
import { counter } from "../telemetry/metrics.ts";
import type { IdempotencyConfig } from "./idempotency-config.ts";

const FORMAT = 1;
const MAX_WAIT_MS = 600_000;
const BOUNDARY = /boundary="?([^";]+)/i;

const results = counter("ai_idempotency_total", "Requests that carried an idempotency key.", ["origin", "result"]);
const unstored = counter("ai_idempotency_store_failures_total", "Answers that could not be stored.", ["origin"]);

interface Entry {
  bodyDigest: string;
  reply: TextReply;
  /** What its placeholders stand for, since a change of guardrails would number them otherwise. */
  masks?: Record<string, string>;
}

const digest = (text: string): string => Bun.SHA256.hash(text, "base64url");

function bodyDigestOf({ received, request, headers }: Exchange, prefix: string = ""): string {
  const hash = new Bun.SHA256().update(prefix);
  if (typeof received === "string" || !request.files) return hash.update(received).digest("base64url");
  // A client draws a new boundary each time that it sends the same form.
  const boundary = `--${BOUNDARY.exec(headers["content-type"] ?? "")?.[1]}`;
  const form = Buffer.from(received.buffer, received.byteOffset, received.byteLength);
  for (let start = 0; start < form.length;) {
    const next = form.indexOf(boundary, start);
    const end = next < 0 ? form.length : next;
    hash.update(`${end - start}:`).update(form.subarray(start, end));
    start = end + boundary.length;
  }
  return hash.digest("base64url");
}

/** Salted with a digest of the body that is never stored, so that a value cannot be guessed from its fingerprint. */
function fingerprinter(exchange: Exchange): (value: string) => string {
  const salt = bodyDigestOf(exchange, "masks");
  return (value) => digest(salt + value);
}

function mark(exchange: Exchange, result: string): string {
  results.of(exchange.caller.origin, result).inc();
  exchange.responseHeaders["x-sluice-idempotency"] = result;
  exchange.logFields.idempotency = result;
  return result;
}

function conflict(exchange: Exchange): Refusal {
  mark(exchange, "conflict");
  const message = "this idempotency key belongs to a request with another body; send a new key with a new request";
  // OpenAI's clients would otherwise retry a 409.
  return new Refusal(409, "invalid_request_error", "idempotency_conflict", message, { "x-should-retry": "false" });
}

function inProgress(exchange: Exchange): Refusal {
  mark(exchange, "in_progress");
  const message = "the first request with this idempotency key is still running";
  return new Refusal(409, "invalid_request_error", "idempotency_in_progress", message, { "retry-after": "1" });
}

/** The first stage of the cache phase. */
export async function createIdempotency(config: IdempotencyConfig, context: BuildContext): Promise<PolicyRun> {
  const header = config.header_name.toLowerCase();
  const name = `idempotency.v${FORMAT}.${digest(context.origin.toLowerCase())}`;
  const store = await openClaimStore(context, { name, maxBytes: config.max_bytes });

  function keepAnswer(exchange: Exchange, claim: Claim, bodyDigest: string): void {
    (exchange.keepers ??= []).push((reply) => {
      const masks = exchange.placeholders?.fingerprints(fingerprinter(exchange)) ?? {};
      claim
        .fulfil(JSON.stringify({ bodyDigest, reply, masks } satisfies Entry), config.ttl_secs * 1000)
        .catch(() => unstored.of(context.origin).inc());
    });
    exchange.onFinish(() => void claim.abandon());
  }

  async function replayOrClaim(exchange: Exchange, callersKey: string): Promise<PolicyResult> {
    const { caller, dialect, cancellation } = exchange;
    const key = digest(JSON.stringify([caller.project, caller.keyName, dialect.path, callersKey]));
    const bodyDigest = bodyDigestOf(exchange);
    const acquired = await store.acquire(key, { waitMs: MAX_WAIT_MS, cancellation, note: bodyDigest }).catch(() => {});
    if (acquired?.kind === "claimed") keepAnswer(exchange, acquired.claim, bodyDigest);
    if (cancellation.reason) throw clientLeft();
    if (!acquired) return mark(exchange, "unavailable");
    if (acquired.kind === "claimed") return mark(exchange, "miss");
    if (acquired.kind === "busy") throw acquired.note === bodyDigest ? inProgress(exchange) : conflict(exchange);
    const entry: Entry = JSON.parse(acquired.value);
    if (entry.bodyDigest !== bodyDigest) throw conflict(exchange);
    if (entry.masks) exchange.placeholders?.renumber(entry.masks, fingerprinter(exchange));
    return { outcome: mark(exchange, "hit"), reply: entry.reply };
  }

  return (exchange) => {
    const callersKey = exchange.headers[header];
    return callersKey ? replayOrClaim(exchange, callersKey) : "skip";
  };
}
