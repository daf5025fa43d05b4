import { lookup } from "node:dns/promises";
import { LRUCache } from "lru-cache";
import type { Cancellation } from "../core/cancellation.ts";
import { hostOf, isAddress, isPrivateHost, isPublicAddress } from "./addresses.ts";
import { OutboundFailure } from "./failure.ts";

export interface OutboundRequest {
  url: string;
  method?: string;
  /** Names are lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array | FormData | undefined;
  allowPrivate: boolean;
  /** Carries the deadline, which must cover reading the body too. */
  cancellation: Cancellation;
}

export interface OutboundOptions {
  resolve?: (host: string) => Promise<string[]>;
  refreshMs?: number;
  tls?: Bun.TLSOptions;
}

/** The checked addresses of one host, the one that last worked first. */
interface Pin {
  addresses: string[];
  isPublic: boolean;
  session: Bun.FetchSession;
  refreshAt: number;
}

interface Target {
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

async function resolveWithSystem(host: string): Promise<string[]> {
  return (await lookup(host, { all: true, order: "ipv4first" })).map((entry) => entry.address);
}

/** Why a call under `cancellation` threw. */
export function failureOf(error: unknown, cancellation: Cancellation): OutboundFailure {
  if (cancellation.reason) return new OutboundFailure(cancellation.reason === "timeout" ? "timeout" : "cancelled");
  return error instanceof OutboundFailure ? error : new OutboundFailure("transport");
}

/**
 * The one way out. It connects only to addresses that it has checked, follows no redirect, and ignores proxy
 * variables, since a proxy would resolve the name again. Every response body must be read or cancelled.
 */
export class OutboundClient {
  readonly #targets = new LRUCache<string, Target>({ max: 4096 });
  readonly #pins = new LRUCache<string, Pin>({ max: 4096 });
  readonly #lookups = new Map<string, Promise<Pin>>();

  constructor(private readonly options: OutboundOptions = {}) {}

  /** Rejects only with an OutboundFailure. */
  send(request: OutboundRequest): Promise<Response> {
    const { cancellation } = request;
    try {
      const target = this.#targets.peek(request.url) ?? this.#parse(request.url);
      if (target.isPrivate && !request.allowPrivate) throw new OutboundFailure("private_address");
      const pin = this.#currentPin(target);
      if (pin) return sendPinned(request, target, pin, pin.addresses, 0);
      return cancellation
        .waitFor(this.#lookUp(target))
        .then((found) => sendPinned(request, target, found, found.addresses, 0))
        .catch((error: unknown) => Promise.reject(failureOf(error, cancellation)));
    } catch (error) {
      return Promise.reject(failureOf(error, cancellation));
    }
  }

  #parse(text: string): Target {
    const url = new URL(text);
    if (url.protocol !== "http:" && url.protocol !== "https:") throw new OutboundFailure("transport");
    const host = hostOf(url);
    const target = {
      url,
      host,
      isName: !isAddress(host),
      isPrivate: isPrivateHost(host),
      path: url.pathname + url.search,
    };
    this.#targets.set(text, target);
    return target;
  }

  #currentPin(target: Target): Pin | undefined {
    const pin = this.#pins.peek(target.host);
    if (pin && target.isName && performance.now() > pin.refreshAt) {
      pin.refreshAt = performance.now() + this.#refreshMs;
      // A failed refresh keeps the addresses that were checked before.
      this.#lookUp(target).catch(() => {});
    }
    return pin;
  }

  get #refreshMs(): number {
    return this.options.refreshMs ?? 30_000;
  }

  #lookUp(target: Target): Promise<Pin> {
    let pending = this.#lookups.get(target.host);
    if (!pending) {
      pending = this.#pin(target).finally(() => this.#lookups.delete(target.host));
      this.#lookups.set(target.host, pending);
    }
    return pending;
  }

  async #pin({ host, isName }: Target): Promise<Pin> {
    const addresses = isName ? await (this.options.resolve ?? resolveWithSystem)(host).catch(() => []) : [host];
    if (addresses.length === 0) throw new OutboundFailure("dns");
    const tls = isName ? { ...this.options.tls, serverName: host } : this.options.tls;
    const pin = {
      addresses,
      isPublic: addresses.every(isPublicAddress),
      session: this.#pins.get(host)?.session ?? new Bun.FetchSession({ tls, proxy: false }),
      refreshAt: performance.now() + this.#refreshMs,
    };
    this.#pins.set(host, pin);
    return pin;
  }
}

/** Tries `addresses` from `index` on. */
function sendPinned(
  request: OutboundRequest,
  target: Target,
  pin: Pin,
  addresses: string[],
  index: number,
): Promise<Response> {
  if (!pin.isPublic && !request.allowPrivate) throw new OutboundFailure("private_address");
  if (index > 0) pin.addresses = rotate(addresses, index);
  return fetchAt(addresses[index] ?? "", target, pin.session, request).catch((error: { code: string }) => {
    // An address that swallows packets shows only as a timeout, so the next call starts at another.
    if (request.cancellation.reason === "timeout") pin.addresses = rotate(addresses, index + 1);
    // Only a refused connection proves that nothing was sent.
    if (index + 1 === addresses.length || !CONNECT_ERRORS.has(error.code)) throw failureOf(error, request.cancellation);
    return sendPinned(request, target, pin, addresses, index + 1);
  });
}

function rotate(addresses: string[], first: number): string[] {
  return [...addresses.slice(first), ...addresses.slice(0, first)];
}

function fetchAt(
  address: string,
  target: Target,
  session: Bun.FetchSession,
  request: OutboundRequest,
): Promise<Response> {
  const { url, isName } = target;
  const literal = address.includes(":") ? `[${address}]` : address;
  return fetch(isName ? `${url.protocol}//${literal}${url.port && `:${url.port}`}${target.path}` : request.url, {
    method: request.method ?? "POST",
    headers: isName ? { ...request.headers, host: url.host } : request.headers,
    body: request.body,
    signal: request.cancellation.lendSignal(),
    redirect: "manual",
    session,
    // Bun's own five-minute limit would cut off a model that thinks in silence.
    timeout: false,
  } as BunFetchRequestInit);
}

export const outbound: OutboundClient = new OutboundClient();
