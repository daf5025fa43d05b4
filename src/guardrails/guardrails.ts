import type { Awaitable, BuildContext } from "../core/deployment.ts";
import type { Exchange } from "../core/exchange.ts";
import type { PolicyRun } from "../core/policy.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { TextView } from "../core/text.ts";
import { BuiltinCheck } from "./builtin/check.ts";
import type { BuiltinConfig } from "./builtin/definition.ts";
import { builtinOf } from "./builtin/registry.ts";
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

/** All of a route's guardrails. Local checks and masks go first, so that no vendor receives what they mask. */
export class Guardrails {
  /** Input checks under `policies` are not listed: they run as stages, in the operator's order. */
  readonly checks: Record<GuardPhase, BuiltinCheck[]> = { input: [], output: [], query: [] };
  readonly #adapters: Adapter[];
  readonly #defaults: ByPhase;

  constructor(
    readonly config: GuardrailsConfig,
    private readonly context: BuildContext,
  ) {
    this.#adapters = config.external.map((entry) => new Adapter(entry, context));
    this.#defaults = byPhase(this.#adapters.filter((adapter) => adapter.config.default_on));
  }

  async enlistPolicy(config: BuiltinConfig): Promise<PolicyRun> {
    const check = await BuiltinCheck.create(config, this.context, this.checks.query);
    this.#screenWith(check);
    if (builtinOf(config).policySides.includes("output")) this.checks.output.push(check);
    return (exchange) => check.inspect(exchange.view(), "input", exchange);
  }

  /** Call after the policies, which run first. */
  async enlistLists(): Promise<void> {
    for (const side of ["input", "output"] as const) {
      for (const config of this.config[side])
        this.checks[side].push(await BuiltinCheck.create(config, this.context, this.checks.query));
    }
    for (const check of this.checks.input) this.#screenWith(check);
  }

  /** Refuses, before any other work, a request whose guardrails cannot be honoured. */
  admit(exchange: Exchange): void {
    const { output } = this.adaptersFor(exchange);
    const isUnseen = exchange.stream && !this.inspectsStreams(exchange);
    if (isUnseen && output.some((adapter) => adapter.posture === "closed")) this.passStream(exchange);
    if (this.config.stored_history === "refuse" && exchange.dialect.usesStoredHistory?.(exchange.request.body)) {
      throw invalidRequest("stored_history_refused", "this route checks all text, so send the whole conversation");
    }
  }

  inspectsStreams(exchange: Exchange): boolean {
    return this.config.streaming !== "reject" && exchange.dialect.stream !== undefined;
  }

  /** Settles a stream that no output adapter will see. */
  passStream(exchange: Exchange): void {
    settleUnreadable(this.adaptersFor(exchange).output, "output", exchange, STREAM_REFUSED);
  }

  inspects(phase: GuardPhase, exchange: Exchange): boolean {
    return this.checks[phase].length > 0 || this.adaptersFor(exchange)[phase].length > 0;
  }

  /** Throws the refusal if the text may not pass. `view` is asked again after a check that may have dropped a passage. */
  inspect(
    view: () => TextView,
    phase: GuardPhase,
    exchange: Exchange,
    adapters: Adapter[] = this.adaptersFor(exchange)[phase],
  ): Awaitable<void> {
    const checks = this.checks[phase];
    if (checks.length > 0) return runAll(checks, adapters, view, phase, exchange);
    return adapters.length > 0 ? runAdapters(adapters, view(), phase, exchange) : undefined;
  }

  /** Clears and masks text that is about to leave for an embedding provider. */
  async screen(view: TextView, exchange: Exchange): Promise<void> {
    for (const check of this.checks.query) await check.reservePlaceholders(exchange.ownView(), exchange);
    await this.inspect(() => view, "query", exchange);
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

  /** A rule about the whole request cannot be judged on its question alone. */
  #screenWith(check: BuiltinCheck): void {
    if (check.enforcing && !check.judgesWhole) this.checks.query.push(check);
  }
}

async function runAll(
  checks: BuiltinCheck[],
  adapters: Adapter[],
  view: () => TextView,
  phase: GuardPhase,
  exchange: Exchange,
): Promise<void> {
  // A rule about the whole answer judges it as the caller will get it, so after any vendor's rewrite.
  const runsLast = (check: BuiltinCheck): boolean => phase === "output" && check.judgesWhole;
  for (const check of checks) if (!runsLast(check)) await runCheck(check, view(), phase, exchange);
  if (adapters.length > 0) await runAdapters(adapters, view(), phase, exchange);
  for (const check of checks) if (runsLast(check)) await runCheck(check, view(), phase, exchange);
}

async function runCheck(check: BuiltinCheck, view: TextView, phase: GuardPhase, exchange: Exchange): Promise<void> {
  const step = exchange.beginStep(check.name, check.type, phase === "query" ? exchange.steps.at(-1) : undefined);
  try {
    exchange.endStep(step, await check.inspect(view, phase, exchange));
  } catch (error) {
    exchange.failStep(step, error);
    throw error;
  }
}
