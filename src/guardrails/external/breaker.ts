const FAILURES_TO_OPEN = 5;
const PROBE_EVERY_MS = 5000;
// A caller can make a healthy vendor slow by sending it much, and must not be able to switch it off for others.
const ORDINARY_CHARS = 32_000;
// A 4xx or a plain 500 is an answer, and can be one to what the caller sent.
const SIGNS_OF_OUTAGE = new Set(["timeout", "transport", "dns", "http_502", "http_503", "http_504"]);

/** Stops calling a vendor that is down, but for a probe now and then. */
export class Breaker {
  #failures = 0;
  #probeAt = 0;

  constructor(private readonly now: () => number = () => performance.now()) {}

  get isOpen(): boolean {
    return this.#failures >= FAILURES_TO_OPEN;
  }

  admits(): boolean {
    if (!this.isOpen) return true;
    if (this.now() < this.#probeAt) return false;
    this.#probeAt = this.now() + PROBE_EVERY_MS;
    return true;
  }

  /** `cause` is undefined for a check that got its verdict. */
  record(cause: string | undefined, chars: number): void {
    if (cause === undefined) this.#failures = 0;
    else if (SIGNS_OF_OUTAGE.has(cause) && chars <= ORDINARY_CHARS && ++this.#failures === FAILURES_TO_OPEN) {
      this.#probeAt = this.now() + PROBE_EVERY_MS;
    }
  }
}
