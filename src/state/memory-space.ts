import { LRUCache } from "lru-cache";
import { LEASE_MS, MAX_PAUSE_MS, type Taken } from "./claim-store.ts";

/** What the runtime spends on an entry beside its text. */
const OVERHEAD_BYTES = 128;

interface Held {
  holder: string;
  note: string;
  lapsesAt: number;
  ended?: PromiseWithResolvers<void>;
}

/** Deletes the keys that match, where `*` is any text, and counts them. */
export function removeMatching<Value extends string | object>(
  entries: LRUCache<string, Value>,
  pattern: string,
): number {
  entries.purgeStale();
  if (!pattern.includes("*")) return Number(entries.delete(pattern));
  const glob = new Bun.Glob(pattern);
  return [...entries.keys()].filter((key) => glob.match(key) && entries.delete(key)).length;
}

/** One space of a store with claims, in the state actor's memory. */
export class MemorySpace {
  readonly #claims = new Map<string, Held>();
  #removedAt = -Infinity;
  // The bound can change with the config, so `settle` applies it.
  readonly #values = new LRUCache<string, string>({
    maxSize: Number.MAX_SAFE_INTEGER,
    ttl: 1,
    sizeCalculation: (value, key): number => Buffer.byteLength(value) + key.length + OVERHEAD_BYTES,
  });

  get bytes(): number {
    return this.#values.calculatedSize;
  }

  get(key: string): string | undefined {
    return this.#values.get(key);
  }

  take(key: string, holder: string, note: string): Taken {
    const value = this.#values.get(key);
    if (value !== undefined) return { kind: "found", value };
    const held = this.#claimOn(key);
    if (held) return { kind: "busy", holder: held.holder, note: held.note };
    this.#claims.set(key, { holder, note, lapsesAt: performance.now() + LEASE_MS });
    return { kind: "claimed" };
  }

  renew(key: string, holder: string): void {
    const held = this.#claims.get(key);
    if (held?.holder === holder) held.lapsesAt = performance.now() + LEASE_MS;
  }

  settle(key: string, holder: string, value: string | undefined, ttlMs: number, maxBytes: number, ageMs: number): void {
    const held = this.#claimOn(key);
    if (held && held.holder !== holder) return;
    const isFresh = performance.now() - ageMs >= this.#removedAt;
    if (value !== undefined && isFresh && Buffer.byteLength(value) + key.length + OVERHEAD_BYTES <= maxBytes) {
      this.#values.set(key, value, { ttl: ttlMs });
      while (this.bytes > maxBytes) this.#values.pop();
    }
    this.#claims.delete(key);
    held?.ended?.resolve();
  }

  async pause(key: string): Promise<void> {
    const held = this.#claimOn(key);
    if (held) await Promise.race([(held.ended ??= Promise.withResolvers()).promise, Bun.sleep(MAX_PAUSE_MS)]);
  }

  remove(pattern: string): number {
    this.#removedAt = performance.now();
    return removeMatching(this.#values, pattern);
  }

  /** Frees what has expired or lapsed. */
  sweep(): void {
    this.#values.purgeStale();
    for (const key of this.#claims.keys()) this.#claimOn(key);
  }

  #claimOn(key: string): Held | undefined {
    const held = this.#claims.get(key);
    if (!held || held.lapsesAt > performance.now()) return held;
    this.#claims.delete(key);
    return undefined;
  }
}
