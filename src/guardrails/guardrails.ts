import type { BuildContext } from "../core/deployment.ts";
import type { Exchange } from "../core/exchange.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { TextView } from "../core/text.ts";
import type { GuardrailsConfig } from "./config.ts";
import { Adapter } from "./external/adapter.ts";
import { runAdapters, settleUnreadable } from "./external/runner.ts";
import type { GuardPhase } from "./verdict.ts";

const OPT_IN_HEADER = "x-sluice-guardrails";
const STREAM_REFUSED =
  "external output guardrail cannot inspect a stream; send `stream: false`, or set `guardrails.streaming` to `hold` or `window`";

type ByPhase = Record<GuardPhase, Adapter[]>;

function byPhase(adapters: Adapter[]): ByPhase {
  const covering = (phase: GuardPhase): Adapter[] => adapters.filter((adapter) => adapter.covers(phase));
  return { input: covering("input"), output: covering("output"), query: covering("query") };
}

/** All of a route's guardrails. */
export class Guardrails {
  readonly #adapters: Adapter[];
  readonly #defaults: ByPhase;

  constructor(config: GuardrailsConfig, context: BuildContext) {
    this.#adapters = config.external.map((entry) => new Adapter(entry, context));
    this.#defaults = byPhase(this.#adapters.filter((adapter) => adapter.config.default_on));
  }

  /** Refuses, before any other work, a request whose guardrails cannot be honoured. */
  admit(exchange: Exchange): void {
    const { output } = this.adaptersFor(exchange);
    if (exchange.stream && output.some((adapter) => adapter.posture === "closed")) this.passStream(exchange);
  }

  /** Settles a stream that no output adapter will see. */
  passStream(exchange: Exchange): void {
    settleUnreadable(this.adaptersFor(exchange).output, "output", exchange, STREAM_REFUSED);
  }

  inspects(phase: GuardPhase, exchange: Exchange): boolean {
    return this.adaptersFor(exchange)[phase].length > 0;
  }

  /** Throws the refusal if the text may not pass. */
  inspect(view: TextView, phase: GuardPhase, exchange: Exchange): Promise<void> {
    return runAdapters(this.adaptersFor(exchange)[phase], view, phase, exchange);
  }

  /** A caller can switch entries on, never off. */
  adaptersFor(exchange: Exchange): ByPhase {
    const header = exchange.headers[OPT_IN_HEADER];
    if (!header) return this.#defaults;
    const names = header.split(",").map((name) => name.trim());
    if (!names.every((name) => name === "" || this.#adapters.some((adapter) => adapter.name === name))) {
      throw invalidRequest("unknown_guardrail", `${OPT_IN_HEADER} names a guardrail that this route does not have`);
    }
    return byPhase(this.#adapters.filter((adapter) => adapter.config.default_on || names.includes(adapter.name)));
  }
}
