import type { ProxyConfig } from "../../schemas/proxy.ts";
import { bodyTooLarge, unavailable } from "../core/refusal.ts";

// Below this, a body is read in one call and charged by its declared length.
const SMALL_BODY_BYTES = 128 * 1024;

// Up to this, a body crosses to a worker more cheaply as text. Bytes are moved, and can be sent on without encoding.
const TEXT_BODY_BYTES = 16 * 1024;

/** Bounds what the front holds: the count of requests, and the bytes of their bodies. */
export class Capacity {
  requests: number = 0;
  bytes: number = 0;

  constructor(private readonly limits: Pick<ProxyConfig, "max_in_flight" | "max_bytes_in_flight">) {}

  /** Throws a 503 when full. */
  enter(): Ticket {
    if (this.requests >= this.limits.max_in_flight) throw unavailable("overloaded", "too many requests are in flight");
    this.requests++;
    return new Ticket(this);
  }

  /** `held` is what the same request has been charged so far: alone, a request always fits. */
  charge(size: number, held: number): void {
    if (this.bytes > held && this.bytes + size > this.limits.max_bytes_in_flight) {
      throw unavailable("overloaded", "too many request bytes are in flight");
    }
    this.bytes += size;
  }
}

/** One request's share of the capacity. */
export class Ticket {
  size: number = 0;

  constructor(private readonly capacity: Capacity) {}

  /** A large body is charged as it arrives, so that a declared length reserves nothing. */
  readBody(
    request: Request,
    declared: string | undefined,
    limit: number,
    asBytes: boolean,
  ): Promise<string | Uint8Array> {
    const length = Number(declared);
    if (length > limit) throw bodyTooLarge(limit);
    if (!(length <= SMALL_BODY_BYTES)) return this.#readCounting(request, limit);
    this.#charge(length);
    return asBytes || length > TEXT_BODY_BYTES ? request.bytes() : request.text();
  }

  readonly release = (): void => {
    this.capacity.requests--;
    this.capacity.bytes -= this.size;
  };

  async #readCounting(request: Request, limit: number): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    for await (const chunk of request.body ?? []) {
      if (this.size + chunk.length > limit) throw bodyTooLarge(limit);
      this.#charge(chunk.length);
      chunks.push(chunk);
    }
    return Bun.concatArrayBuffers(chunks, Infinity, true);
  }

  #charge(size: number): void {
    this.capacity.charge(size, this.size);
    this.size += size;
  }
}
