import { lookup } from "node:dns/promises";
import { LRUCache } from "lru-cache";
import { hostOf, isAddress, isPrivateHost, isPublicAddress } from "./addresses.ts";
import { callPinned, type OutboundRequest, type Pin, type Target } from "./call.ts";
import { failureOf, OutboundFailure } from "./failure.ts";

export interface OutboundOptions {
  resolve?: (host: string) => Promise<string[]>;
  refreshMs?: number;
  tls?: Bun.TLSOptions;
}

async function resolveWithSystem(host: string): Promise<string[]> {
  return (await lookup(host, { all: true, order: "ipv4first" })).map((entry) => entry.address);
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
      if (pin) return callPinned(request, target, pin);
      return cancellation
        .waitFor(this.#lookUp(target))
        .then((found) => callPinned(request, target, found))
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

export const outbound: OutboundClient = new OutboundClient();
