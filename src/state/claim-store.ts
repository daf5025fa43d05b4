/** Values that take work to make, shared between threads or hosts so that only one of them does the work. */
import type { Cancellation } from "../core/cancellation.ts";

/** A claim lapses this long after its holder was last heard from. */
export const LEASE_MS = 5000;
export const MAX_PAUSE_MS = 500;
const RENEWAL_MS = 1000;

export interface Space {
  /** Keys of different spaces never meet. It becomes part of Redis keys. */
  readonly name: string;
  /** Past this, old values make room. */
  readonly maxBytes: number;
}

export type Taken =
  { kind: "found"; value: string } | { kind: "claimed" } | { kind: "busy"; holder: string; note: string };

/** Where one space is kept. Each call is atomic, and rejects if the home is away. */
export interface ClaimHome {
  get(key: string): Promise<string | undefined>;
  take(key: string, holder: string, note: string): Promise<Taken>;
  renew(key: string, holder: string): Promise<void>;
  /**
   * Stores the value, if there is one, unless another has claimed the key since, or `remove` was called in the `ageMs`
   * that it took to make. Ends the holder's claim.
   */
  settle(key: string, holder: string, value: string | undefined, ttlMs: number, ageMs: number): Promise<void>;
  /** Resolves when it is worth looking at a busy key again, within `MAX_PAUSE_MS`. */
  pause(key: string, waitedMs: number): Promise<void>;
  /** Removes the values whose keys match, where `*` is any text, and counts them. */
  remove(pattern: string): Promise<number>;
}

/** Only the first call has any effect, so `abandon` can be called whenever the work ends. */
export interface Claim {
  fulfil(value: string, ttlMs: number, ageMs?: number): Promise<void>;
  abandon(): Promise<void>;
}

export type Acquired =
  | { kind: "found"; value: string }
  | { kind: "claimed"; claim: Claim }
  /** Another still holds the key, and waiting is over. */
  | { kind: "busy"; note: string };

export interface Waiting {
  /** How long to wait for another's claim. */
  waitMs: number;
  cancellation: Cancellation;
  /** Says what the claim is for. Nobody waits for a claim with another note. */
  note?: string;
  /** Whether to wait again when the claimant gave up and another waiter took its place. Default: true. */
  waitsForSuccessors?: boolean;
}

/** Keys are made of letters, digits and `_.:-`, and must show no content: use a digest. */
export class ClaimStore {
  readonly #name = crypto.randomUUID();
  /** Keys, by holder. */
  readonly #held = new Map<string, string>();
  #claims = 0;
  #renewal: Timer | undefined;

  constructor(private readonly home: ClaimHome) {}

  get(key: string): Promise<string | undefined> {
    return this.home.get(key);
  }

  /** The key's value, else a claim on it, which the caller must fulfil or abandon. */
  async acquire(key: string, waiting: Waiting): Promise<Acquired> {
    const { waitMs, cancellation, note = "", waitsForSuccessors = true } = waiting;
    const holder = this.#newHolder();
    const startedAt = performance.now();
    for (let awaited: string | undefined; ;) {
      const taken = await this.home.take(key, holder, note);
      if (taken.kind === "found") return taken;
      if (taken.kind === "claimed") return { kind: "claimed", claim: this.#hold(key, holder) };
      awaited ??= taken.holder;
      const waitedMs = performance.now() - startedAt;
      const isAwaited = taken.note === note && (waitsForSuccessors || taken.holder === awaited);
      if (!isAwaited || waitedMs >= waitMs || cancellation.reason) return { kind: "busy", note: taken.note };
      await this.home.pause(key, waitedMs);
    }
  }

  /** Stores a value without a claim. Does nothing while another holds one. */
  put(key: string, value: string, ttlMs: number, ageMs: number = 0): Promise<void> {
    return this.home.settle(key, this.#newHolder(), value, ttlMs, ageMs);
  }

  remove(pattern: string): Promise<number> {
    return this.home.remove(pattern);
  }

  #newHolder(): string {
    return `${this.#name}.${++this.#claims}`;
  }

  #hold(key: string, holder: string): Claim {
    this.#held.set(holder, key);
    this.#renewal ??= setInterval(() => this.#renew(), RENEWAL_MS).unref();
    const settle = async (value: string | undefined, ttlMs: number, ageMs: number = 0): Promise<void> => {
      if (this.#held.delete(holder)) await this.home.settle(key, holder, value, ttlMs, ageMs);
    };
    // A claim that could not be given back lapses.
    return { fulfil: settle, abandon: () => settle(undefined, 0).catch(() => {}) };
  }

  #renew(): void {
    for (const [holder, key] of this.#held) this.home.renew(key, holder).catch(() => {});
    if (this.#held.size > 0) return;
    clearInterval(this.#renewal);
    this.#renewal = undefined;
  }
}
