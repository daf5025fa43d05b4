import { unavailable } from "../core/refusal.ts";

/** Up to this size there is always room, so verdicts and ordinary answers outlast a flood. */
export const SMALL_BODY_BYTES = 128 * 1024;

let heldBytes = 0;
let mostBytes = Infinity;

export function limitHoldings(bytes: number): void {
  mostBytes = bytes;
}

/** One answer's share of the memory that this thread may fill with answers that are still arriving. */
export class Holding implements Disposable {
  size: number = 0;
  #charged = 0;

  /** False if there is no room. Alone, an answer always fits. */
  tryAdd(bytes: number): boolean {
    this.size += bytes;
    if (this.size <= SMALL_BODY_BYTES) return true;
    heldBytes += this.size - this.#charged;
    this.#charged = this.size;
    return heldBytes <= Math.max(mostBytes, this.size);
  }

  add(bytes: number): void {
    if (!this.tryAdd(bytes)) throw unavailable("overloaded", "too many bytes are in flight");
  }

  [Symbol.dispose](): void {
    heldBytes -= this.#charged;
    this.#charged = 0;
  }
}
