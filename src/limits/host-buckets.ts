import { MAX_DEBT, MINUTE, type Shortfall, shortfallOf } from "./bucket.ts";

// A slot holds its key's id, then the instant at which each of its buckets is full.
const REQUESTS = 1;
const TOKENS = 2;
const SLOT_CELLS = 4;
const MAX_PROBES = 64;

const clock = (): bigint => BigInt(Date.now()) * 1_000_000n;

function debtAt(fullAt: bigint, now: bigint): number {
  const debt = fullAt > now ? Number(fullAt - now) : 0;
  // No charge leads this far ahead, so the system clock was set back.
  return debt > MAX_DEBT + MINUTE ? 0 : debt;
}

/** One key's buckets in memory that all workers share. Each change is one compare-and-swap, so nothing is ever held. */
export class HostBuckets {
  readonly #id: bigint;
  #slot = 0;

  constructor(
    private readonly cells: BigInt64Array,
    name: string,
  ) {
    this.#id = BigInt.asIntN(64, Bun.hash.wyhash(name)) || 1n;
  }

  /** Takes from both buckets, or from neither. */
  take(request: number, tokens: number): Shortfall | undefined {
    const now = clock();
    const slot = this.#locate(now);
    const tokenWait = this.#waitFor(slot + TOKENS, tokens, now);
    if (tokenWait > 0) return shortfallOf(this.#waitFor(slot + REQUESTS, request, now), tokenWait);
    const requestWait = this.#add(slot + REQUESTS, request, now, MINUTE);
    if (requestWait > 0) return shortfallOf(requestWait, 0);
    const shortfall = shortfallOf(0, this.#add(slot + TOKENS, tokens, now, MINUTE));
    // Another worker took the tokens in between.
    if (shortfall) this.#add(slot + REQUESTS, -request, now, Infinity);
    return shortfall;
  }

  /** Takes whether or not there is enough. A negative amount is given back. */
  charge(request: number, tokens: number): void {
    const now = clock();
    const slot = this.#locate(now);
    this.#add(slot + REQUESTS, request, now, Infinity);
    this.#add(slot + TOKENS, tokens, now, Infinity);
  }

  #waitFor(cell: number, amount: number, now: bigint): number {
    return amount && debtAt(Atomics.load(this.cells, cell), now) + amount - MINUTE;
  }

  /** Returns the wait, and changes nothing, if the debt would pass `ceiling`. */
  #add(cell: number, amount: number, now: bigint, ceiling: number): number {
    if (amount === 0) return 0;
    for (;;) {
      const fullAt = Atomics.load(this.cells, cell);
      const debt = debtAt(fullAt, now) + amount;
      if (debt > ceiling) {
        // Another worker may have read a later millisecond, which makes its charge look larger from this one.
        const later = clock();
        if (later <= now) return debt - ceiling;
        now = later;
      } else if (Atomics.compareExchange(this.cells, cell, fullAt, now + BigInt(Math.min(debt, MAX_DEBT))) === fullAt) {
        return 0;
      }
    }
  }

  /** Slots are never freed. In a crowded table, a key takes over one whose buckets are full, which loses no count. */
  #locate(now: bigint): number {
    const { cells } = this;
    while (Atomics.load(cells, this.#slot) !== this.#id) {
      const home = Number(BigInt.asUintN(32, this.#id)) * SLOT_CELLS;
      const slots = Array.from({ length: MAX_PROBES }, (_, probe) => (home + probe * SLOT_CELLS) % cells.length);
      const own = slots.find((slot) => [0n, this.#id].includes(Atomics.compareExchange(cells, slot, 0n, this.#id)));
      const isIdle = (slot: number): boolean =>
        [REQUESTS, TOKENS].every((bucket) => Atomics.load(cells, slot + bucket) <= now);
      const slot = own ?? slots.find(isIdle);
      // With none to take, sharing a neighbour's buckets errs on the strict side.
      if (slot === undefined) return home % cells.length;
      if (own === undefined) Atomics.store(cells, slot, this.#id);
      this.#slot = slot;
    }
    return this.#slot;
  }
}
