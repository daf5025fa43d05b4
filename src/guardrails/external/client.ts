import { setTimeout as sleep } from "node:timers/promises";
import type { Cancellation } from "../../core/cancellation.ts";
import type { BuildContext } from "../../core/deployment.ts";
import { parseOrUndefined } from "../../core/json.ts";
import { serialiseJson } from "../../core/literals.ts";
import { discard, readText } from "../../outbound/body.ts";
import type { OutboundRequest } from "../../outbound/call.ts";
import { outbound } from "../../outbound/client.ts";
import { failureOf } from "../../outbound/failure.ts";
import type { AdapterConfig, Authorizer, Subject, Vendor, Verdict } from "./vendor.ts";

const MAX_REPLY_BYTES = 64 * 1024;
const MAX_RETRIES = 2;
const FIRST_WAIT_MS = 40;
const LONGEST_POLL_WAIT_MS = 500;

/** A verdict, or the cause of there being none. */
export type Answer = Verdict | string;

/** How long to wait before another attempt; Infinity if there is no point in one. */
function retryWait({ status, headers }: Response, retries: number): number {
  if (retries === MAX_RETRIES || (status !== 429 && status < 500)) return Infinity;
  const asked = headers.get("retry-after") ?? "";
  const askedMs = Number(asked) * 1000 || Date.parse(asked) - Date.now();
  return askedMs > 0 ? askedMs : FIRST_WAIT_MS * 2 ** retries * (0.5 + Math.random());
}

/** Asks one vendor about one subject, with retries and polling. */
export class VendorClient {
  readonly #authorize: Authorizer | undefined;

  constructor(
    private readonly vendor: Vendor,
    private readonly config: AdapterConfig,
    private readonly context: BuildContext,
  ) {
    this.#authorize = vendor.authorizer?.(config, context);
  }

  /** Never rejects. `cancellation` times out at `deadline`, which is by `performance.now()`. */
  async ask(subject: Subject, cancellation: Cancellation, deadline: number): Promise<Answer> {
    const { vendor, config } = this;
    try {
      const { url, headers: own, json } = vendor.request(config, subject, this.context);
      const body = serialiseJson(json, subject.exchange.request.literals, subject);
      let headers: Record<string, string> | undefined = { "content-type": "application/json", ...own };
      if (this.#authorize) {
        headers = await cancellation.waitFor(this.#authorize({ url, headers, body }).catch(() => undefined));
        if (!headers) return "credentials";
      }
      const limit = Math.max(MAX_REPLY_BYTES, vendor.replyGrowth ? vendor.replyGrowth * new Blob([body]).size : 0);
      let request: OutboundRequest = { url, headers, body, allowPrivate: config.allow_private_url, cancellation };
      for (let retries = 0, polls = 0; ;) {
        const response = await outbound.send(request);
        let waitMs: number;
        if (response.ok) {
          const reply = parseOrUndefined(await readText(response, limit));
          if (reply === undefined) return "malformed_json";
          if (response.status !== 202 || !vendor.pollUrl) return vendor.verdict(reply, config, subject) ?? "no_verdict";
          const next = polls === 0 ? vendor.pollUrl(reply, url) : request.url;
          if (next === undefined) return "no_verdict";
          request = { ...request, url: next, method: "GET", body: undefined };
          waitMs = Math.min(LONGEST_POLL_WAIT_MS, FIRST_WAIT_MS * 2 ** polls++);
        } else {
          discard(response);
          waitMs = retryWait(response, retries++);
          if (performance.now() + waitMs >= deadline) return `http_${response.status}`;
        }
        await sleep(waitMs, undefined, { signal: cancellation.signal });
      }
    } catch (error) {
      return failureOf(error, cancellation).reason;
    }
  }
}
