export type CancelReason = "timeout" | "client_left" | "superseded";

/**
 * A node in a request's tree of work: cancelling it cancels all below. It does the job of `AbortSignal.any` and
 * `AbortSignal.timeout`, but can drop its timer early, and makes a signal only when asked for one.
 */
export class Cancellation {
  reason: CancelReason | undefined;
  #controller: AbortController | undefined;
  #children: Set<Cancellation> | undefined;
  #parent: Cancellation | undefined;
  #timer: Timer | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.reason) this.#controller.abort();
    return this.#controller.signal;
  }

  /** Call `release` or `cancel` on the child when its work is over. */
  child(timeoutMs?: number): Cancellation {
    const child = new Cancellation();
    if (this.reason) {
      child.reason = this.reason;
      return child;
    }
    child.#parent = this;
    (this.#children ??= new Set()).add(child);
    if (timeoutMs !== undefined) child.#timer = setTimeout(expire, timeoutMs, child);
    return child;
  }

  /** Stops waiting, by rejecting, at cancellation. For work that takes no signal, or that others share. */
  waitFor<Value>(work: Promise<Value>): Promise<Value> {
    const { signal } = this;
    const { promise, resolve, reject } = Promise.withResolvers<Value>();
    work.then(resolve, reject);
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener("abort", reject, { once: true });
    return promise.finally(() => signal.removeEventListener("abort", reject));
  }

  cancel(reason: CancelReason): void {
    if (this.reason) return;
    this.reason = reason;
    this.release();
    this.#controller?.abort();
    if (this.#children) for (const child of this.#children) child.cancel(reason);
  }

  release(): void {
    clearTimeout(this.#timer);
    if (this.#parent) this.#parent.#children?.delete(this);
  }
}

function expire(cancellation: Cancellation): void {
  cancellation.cancel("timeout");
}
