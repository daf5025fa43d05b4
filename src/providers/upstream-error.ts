import { isObject, type Json } from "../core/json.ts";
import { Refusal } from "../core/refusal.ts";
import type { ProviderCall, ProviderConfig } from "./provider.ts";

const MAX_MESSAGE_CHARS = 600;
const LABEL = /^[A-Za-z][A-Za-z_.]{0,63}$/;
// Any quotation of PROBE + STRIDE - 1 characters holds a whole probe.
const PROBE = 10;
const STRIDE = 3;
// Addresses and numbers say much in fewer characters than a probe has.
const WORD = /\w[\w@.+-]{3,}\w/g;
// Each probe is a pass over the request, so a longer one is taken to be quoted rather than hold up the worker.
const MAX_SEARCHED_CHARS = 4 * 1024 * 1024;
const CREDENTIAL_EDGE = 8;
const URL_TOKEN = /[^/?&=]{16,}/g;

/** The key, and any part of the URL's path or query that is long enough to be one. */
export function credentialsOf({ api_key, base_url = "" }: ProviderConfig): string[] {
  const url = URL.parse(base_url);
  const tokens = (url && (url.pathname + url.search).match(URL_TOKEN)) ?? [];
  return api_key ? [api_key, ...tokens] : tokens;
}

/** A provider's failure, with its status. Its message helps the caller, and is kept unless it quotes the request. */
export function upstreamError(
  status: number,
  body: Json,
  call: ProviderCall,
  secrets: string[],
  retryAfter?: string | null,
): Refusal {
  const details = isObject(body) ? (isObject(body.error) ? body.error : body) : {};
  const texts = call.exchange.view().segments.map((segment) => segment.text);
  const label = (value: Json, otherwise: string): string =>
    typeof value === "string" && LABEL.test(value) && ![...secrets, ...texts].some((text) => text.includes(value))
      ? value
      : otherwise;
  const given = details.message ?? details.error;
  const message = typeof given === "string" ? withoutCredentials(given.slice(0, MAX_MESSAGE_CHARS), secrets) : "";
  return new Refusal(
    status,
    label(details.type, "upstream_error"),
    label(details.code, `upstream_${status}`),
    message === "" || quotes(message, texts) ? `the provider answered with an error (status ${status})` : message,
    retryAfter && /^[\w ,:]{1,40}$/.test(retryAfter) ? { "retry-after": retryAfter } : {},
  );
}

/** Providers quote a key whole, by its first or last characters, or with stars in the middle. */
function withoutCredentials(message: string, secrets: string[]): string {
  const edges = secrets.flatMap((secret) => [secret.slice(0, CREDENTIAL_EDGE), secret.slice(-CREDENTIAL_EDGE)]);
  const whole = secrets.reduce((text, secret) => text.replaceAll(secret, "[redacted]"), message);
  return whole.replace(/\S+/g, (word) =>
    word.includes("***") || edges.some((edge) => word.includes(edge)) ? "[redacted]" : word,
  );
}

function quotes(message: string, texts: string[]): boolean {
  const probes: string[] = message.match(/(?<=["'`])[^"'`\s]{4,}(?=["'`])/g) ?? [];
  probes.push(...(message.match(WORD) ?? []).filter((word) => /[\d@]/.test(word)));
  for (let start = 0; start + PROBE <= message.length; start += STRIDE)
    probes.push(message.slice(start, start + PROBE));
  const request = texts.join("\n");
  if (request.length > MAX_SEARCHED_CHARS) return true;
  return (
    probes.some((probe) => request.includes(probe)) || texts.some((text) => text.length > 3 && message.includes(text))
  );
}
