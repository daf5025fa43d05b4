import type { ProxyConfig } from "../../schemas/proxy.ts";
import { bodyTooLarge, invalidRequest, type Refusal, unavailable } from "../core/refusal.ts";

// Below this, a body is read in one call and charged by its declared length.
const SMALL_BODY_BYTES = 128 * 1024;

// Up to this, a body crosses to a worker more cheaply as text. Bytes are moved, and can be sent on without encoding.
const TEXT_BODY_BYTES = 16 * 1024;

// An upload that brings less than this in this time gives up its place when another request needs it.
const PROGRESS_BYTES = 64 * 1024;
const PROGRESS_MS = 5000;

const overloaded = (what: string): Refusal => unavailable("overloaded", `too many ${what} are in flight`);

interface Holder {
  refuse(refusal: Refusal): void;
}

/** Bounds what the front holds: the count of requests, and the bytes of their bodies and of large unread answers. */
export class Capacity {
  requests: number = 0;
  bytes: number = 0;
  /** Bodies still arriving, each with the time of its last progress, oldest first. */
  readonly uploads: Map<Ticket, number> = new Map();

  constructor(private readonly limits: Pick<ProxyConfig, "max_in_flight" | "max_bytes_in_flight">) {}

  /** Throws a 503 when full. */
  enter(holder: Holder): Ticket {
    if (this.requests >= this.limits.max_in_flight && !this.#evictStalled()) throw overloaded("requests");
    this.requests++;
    return new Ticket(this, holder);
  }

  /** `held` is what the same request has been charged so far: alone, a request always fits. */
  charge(size: number, held: number): void {
    while (this.bytes > held && this.bytes + size > this.limits.max_bytes_in_flight) {
      if (!this.#evictStalled()) throw overloaded("bytes");
    }
    this.bytes += size;
  }

  refund(size: number): void {
    this.bytes -= size;
  }

  #evictStalled(): boolean {
    const [oldest] = this.uploads;
    if (!oldest || performance.now() - oldest[1] < PROGRESS_MS) return false;
    oldest[0].evict();
    return true;
  }
}

/** One request's share of the capacity. */
export class Ticket {
  size: number = 0;
  #chunks: Uint8Array[] | undefined;
  #isReleased = false;

  constructor(
    private readonly capacity: Capacity,
    private readonly holder: Holder,
  ) {}

  /** A large body is charged as it arrives, so that a declared length reserves nothing. Call `endUpload` after. */
  readBody(
    request: Request,
    declared: string | undefined,
    limit: number,
    asBytes: boolean,
  ): Promise<string | Uint8Array> {
    const length = Number(declared);
    if (length > limit) throw bodyTooLarge(limit);
    this.capacity.uploads.set(this, performance.now());
    if (!(length <= SMALL_BODY_BYTES)) return this.#readCounting(request, limit);
    this.#charge(length);
    return asBytes || length > TEXT_BODY_BYTES ? request.bytes() : request.text();
  }

  /** False if the upload was evicted, and so has had its answer. */
  endUpload(): boolean {
    return this.capacity.uploads.delete(this);
  }

  evict(): void {
    this.release();
    this.holder.refuse(invalidRequest("upload_too_slow", "the body came too slowly while the gateway was full", 408));
  }

  release(): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    this.#chunks = undefined;
    this.capacity.uploads.delete(this);
    this.capacity.requests--;
    this.capacity.refund(this.size);
  }

  #markProgress(): void {
    this.capacity.uploads.delete(this);
    this.capacity.uploads.set(this, performance.now());
  }

  async #readCounting(request: Request, limit: number): Promise<Uint8Array> {
    this.#chunks = [];
    let markedSize = 0;
    for await (const chunk of request.body ?? []) {
      if (this.#isReleased) break;
      if (this.size + chunk.length > limit) throw bodyTooLarge(limit);
      if (this.size + chunk.length - markedSize >= PROGRESS_BYTES) {
        markedSize = this.size + chunk.length;
        this.#markProgress();
      }
      this.#charge(chunk.length);
      this.#chunks?.push(chunk);
    }
    return Bun.concatArrayBuffers(this.#chunks?.splice(0) ?? [], Infinity, true);
  }

  #charge(size: number): void {
    this.capacity.charge(size, this.size);
    // Making room may have evicted this very upload.
    if (this.#isReleased) this.capacity.refund(size);
    else this.size += size;
  }
}
