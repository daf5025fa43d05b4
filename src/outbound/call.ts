import type { Cancellation } from "../core/cancellation.ts";
import { Outbox } from "../core/outbox.ts";
import { failureOf, OutboundFailure } from "./failure.ts";

export interface OutboundRequest {
  url: string;
  method?: string;
  /** Names are lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array | Blob | FormData | undefined;
  allowPrivate: boolean;
  /** Carries the deadline, which must cover reading the body too. */
  cancellation: Cancellation;
}

/** The checked addresses of one host, the one that last worked first. */
export interface Pin {
  addresses: string[];
  isPublic: boolean;
  session: Bun.FetchSession;
  refreshAt: number;
}

export interface Target {
  url: URL;
  host: string;
  isName: boolean;
  isPrivate: boolean;
  path: string;
}

const CONNECT_ERRORS = new Set([
  "ConnectionRefused",
  "FailedToOpenSocket",
  "ECONNREFUSED",
  "ENETUNREACH",
  "EHOSTUNREACH",
]);

// Each `fetch` wakes Bun's HTTP thread. Sent together, the calls of one turn of the event loop wake it less often.
const departures = new Outbox<Call>((calls) => {
  for (const call of calls) call.start();
});

export function callPinned(request: OutboundRequest, target: Target, pin: Pin): Promise<Response> {
  if (!pin.isPublic && !request.allowPrivate) throw new OutboundFailure("private_address");
  const call = new Call(request, target, pin);
  departures.send(call);
  return call.outcome.promise;
}

/** Tries a host's addresses in turn. */
class Call {
  readonly outcome: PromiseWithResolvers<Response> = Promise.withResolvers();
  readonly #addresses: string[];
  #tried = 0;

  constructor(
    private readonly request: OutboundRequest,
    private readonly target: Target,
    private readonly pin: Pin,
  ) {
    this.#addresses = pin.addresses;
  }

  start(): void {
    try {
      this.#fetchAt(this.#addresses[this.#tried] ?? "").then(this.outcome.resolve, (error) => this.#fail(error));
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    const { cancellation } = this.request;
    const addresses = this.#addresses;
    // Only a refused connection proves that nothing was sent.
    const mayGoOn = ++this.#tried < addresses.length && CONNECT_ERRORS.has((error as { code: string }).code);
    // An address that swallows packets shows only as a timeout, so the next call starts at another.
    if (mayGoOn || cancellation.reason === "timeout")
      this.pin.addresses = [...addresses.slice(this.#tried), ...addresses.slice(0, this.#tried)];
    if (mayGoOn) this.start();
    else this.outcome.reject(failureOf(error, cancellation));
  }

  #fetchAt(address: string): Promise<Response> {
    const { request } = this;
    const { url, isName, path } = this.target;
    const literal = address.includes(":") ? `[${address}]` : address;
    return fetch(isName ? `${url.protocol}//${literal}${url.port && `:${url.port}`}${path}` : request.url, {
      method: request.method ?? "POST",
      headers: isName ? { ...request.headers, host: url.host } : request.headers,
      body: request.body,
      signal: request.cancellation.lendSignal(),
      redirect: "manual",
      session: this.pin.session,
      // Bun's own five-minute limit would cut off a model that thinks in silence.
      timeout: false,
    } as BunFetchRequestInit);
  }
}
