import type { Exchange } from "../../core/exchange.ts";
import { within } from "../../core/within.ts";
import { counter } from "../../telemetry/metrics.ts";

const TIMEOUTS_BEFORE_REST = 3;
const REST_MS = 1000;

const errors = counter("cache_errors_total", "Cache steps that failed or took too long.", ["origin", "part"]);

/** Turns the failure of something that the cache depends on into a quick, counted miss. */
export class Patience {
  #timeouts = 0;
  #restsUntil = 0;

  constructor(
    private readonly labels: { origin: string; part: "store" | "embedder" },
    private readonly timeoutMs: number,
  ) {}

  /** Undefined on failure. After a run of timeouts, nothing is tried for a moment. */
  async attempt<Value extends object>(
    exchange: Exchange,
    work: () => Promise<Value>,
    extraMs: number = 0,
  ): Promise<Value | undefined> {
    let value: Value | undefined;
    try {
      if (this.#restsUntil === 0 || this.#restsUntil < performance.now()) {
        value = await within(this.timeoutMs + extraMs, work());
        this.#timeouts = value ? 0 : this.#timeouts + 1;
        this.#restsUntil = this.#timeouts >= TIMEOUTS_BEFORE_REST ? performance.now() + REST_MS : 0;
      }
    } catch {
      // Counted below. The error itself may quote the request.
    }
    if (!value && !exchange.cancellation.reason) this.countFailure();
    return value;
  }

  readonly countFailure = (): void => errors.of(this.labels.origin, this.labels.part).inc();
}
