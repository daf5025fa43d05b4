import { type Deadline, setDeadline } from "./deadlines.ts";

export type CancelReason = "timeout" | "client_left" | "superseded";

// A signal costs more to make and collect than the rest of a call's bookkeeping.
const spares: AbortController[] = [];
const MAX_SPARES = 256;

/**
 * A node in a request's tree of work: cancelling it cancels all below. It does the job of `AbortSignal.any` and
 * `AbortSignal.timeout`, but can drop its timer early, and makes a signal only when asked for one.
 */
export class Cancellation {
  reason: CancelReason | undefined;
  #controller: AbortController | undefined;
  #lent: AbortController | undefined;
  #deadline: Deadline | undefined;
  #parent: Cancellation | undefined;
  #firstChild: Cancellation | undefined;
  #previous: Cancellation | undefined;
  #next: Cancellation | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.reason) this.#controller.abort();
    return this.#controller.signal;
  }

  /** For `fetch`. After `release` the signal serves another call, so by then the body must be read or cancelled. */
  lendSignal(): AbortSignal {
    if (this.reason) return this.signal;
    return (this.#lent ??= spares.pop() ?? new AbortController()).signal;
  }

  /** Call `release` or `cancel` on the child when its work is over. `now` spares a second look at the clock. */
  child(timeoutMs?: number, now?: number): Cancellation {
    const child = new Cancellation();
    if (this.reason) {
      child.reason = this.reason;
      return child;
    }
    child.#parent = this;
    child.#next = this.#firstChild;
    if (child.#next) child.#next.#previous = child;
    this.#firstChild = child;
    if (timeoutMs !== undefined) child.#deadline = setDeadline(child, timeoutMs, now ?? performance.now());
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
    this.#detach();
    this.#lent?.abort();
    this.#controller?.abort();
    while (this.#firstChild) this.#firstChild.cancel(reason);
  }

  release(): void {
    if (this.#lent && !this.reason && spares.length < MAX_SPARES) spares.push(this.#lent);
    this.#lent = undefined;
    this.#detach();
  }

  #detach(): void {
    this.#deadline?.clear();
    if (!this.#parent) return;
    if (this.#previous) this.#previous.#next = this.#next;
    else this.#parent.#firstChild = this.#next;
    if (this.#next) this.#next.#previous = this.#previous;
    this.#parent = this.#previous = this.#next = undefined;
  }
}
