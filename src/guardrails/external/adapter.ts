import type { Cancellation } from "../../core/cancellation.ts";
import type { BuildContext } from "../../core/deployment.ts";
import type { Exchange } from "../../core/exchange.ts";
import { parseOrUndefined } from "../../core/json.ts";
import { guardrailViolation, type Refusal } from "../../core/refusal.ts";
import type { TextView } from "../../core/text.ts";
import { discard, readText } from "../../outbound/body.ts";
import { failureOf, outbound } from "../../outbound/client.ts";
import { toMicrosecond } from "../../telemetry/request-record.ts";
import { type GuardPhase, recordVerdict, type VerdictOutcome } from "../verdict.ts";
import { safeCategories } from "./categories.ts";
import { type Posture, postureOf } from "./config.ts";
import { vendors } from "./registry.ts";
import type { AdapterConfig, Subject, Vendor, Verdict } from "./vendor.ts";

const MAX_REPLY_BYTES = 64 * 1024;
const UNAVAILABLE_MESSAGE = "external guardrail unavailable; fail-closed";
const FAILURE_OUTCOMES: Record<Posture, VerdictOutcome> = {
  closed: "fail_closed",
  open: "fail_open",
  degraded: "degraded",
};

interface Finding {
  outcome: VerdictOutcome;
  message: string;
  categories?: string[];
  cause?: string;
}

/** One entry of `guardrails.external`, ready to run. */
export class Adapter {
  readonly name: string;
  readonly enforcing: boolean;
  /** `logging_only` never blocks, so it is never closed. */
  readonly posture: Posture;
  /** Set to mask: it runs before the others, and holds a stream. */
  readonly masks: boolean = false;
  readonly #vendor: Vendor;

  constructor(
    readonly config: AdapterConfig,
    private readonly context: BuildContext,
  ) {
    this.name = config.name;
    this.enforcing = config.mode !== "logging_only";
    const posture = postureOf(config);
    this.posture = posture === "closed" && !this.enforcing ? "open" : posture;
    this.#vendor = vendors[config.provider] as Vendor;
  }

  covers(phase: GuardPhase): boolean {
    if (phase === "output") return this.config.mode !== "pre_call";
    return this.config.mode !== "post_call" && (phase === "input" || this.enforcing);
  }

  /** Settles content that cannot be read. Returns the refusal, if the posture calls for one. */
  unreadable(phase: GuardPhase, exchange: Exchange, message: string): Refusal | undefined {
    const outcome = this.posture === "closed" ? "fail_closed" : "unavailable";
    return this.#settle({ outcome, message, cause: "content_unavailable" }, phase, exchange, 0);
  }

  /** Never rejects. Returns the refusal, if there is one; a cancelled check has no outcome. */
  async check(
    view: TextView,
    phase: GuardPhase,
    exchange: Exchange,
    parent: Cancellation,
  ): Promise<Refusal | undefined> {
    const roles = phase === "output" ? undefined : this.config.roles;
    const segments = roles ? view.segments.filter((segment) => roles.includes(segment.role)) : view.segments;
    const text = segments.map((segment) => segment.text).join("\n");
    if (text === "") return undefined;
    const parentStep = phase === "query" ? exchange.steps.at(-1) : undefined;
    const step = exchange.beginStep(this.name, `guardrail.${phase}`, parentStep);
    const model = phase === "output" ? (exchange.upstreamModel ?? exchange.model) : exchange.model;
    const reply = await this.#ask({ text, model, phase: phase === "output" ? phase : "input", exchange }, parent);
    if (reply === "cancelled") {
      exchange.endStep(step, reply);
      return undefined;
    }
    const finding: Finding =
      typeof reply === "string"
        ? { outcome: FAILURE_OUTCOMES[this.posture], message: UNAVAILABLE_MESSAGE, cause: reply }
        : {
            outcome: reply.allowed ? "allow" : "block",
            message: this.#vendor.blockMessage,
            categories: safeCategories(reply.categories, text),
          };
    exchange.endStep(step, finding.outcome);
    return this.#settle(finding, phase, exchange, step.duration_ms);
  }

  /** The verdict, or the cause of there being none. */
  async #ask(subject: Subject, parent: Cancellation): Promise<Verdict | string> {
    const cancellation = parent.child(this.config.timeout_ms);
    try {
      const { url, headers, json } = this.#vendor.request(this.config, subject, this.context);
      const response = await outbound.send({
        url,
        headers: { "content-type": "application/json", ...headers },
        body: JSON.stringify(json),
        allowPrivate: this.config.allow_private_url,
        cancellation,
      });
      if (!response.ok) {
        discard(response);
        return `http_${response.status}`;
      }
      const reply = parseOrUndefined(await readText(response, MAX_REPLY_BYTES));
      return reply === undefined ? "malformed_json" : (this.#vendor.verdict(reply, this.config) ?? "no_verdict");
    } catch (error) {
      return failureOf(error, cancellation).reason;
    } finally {
      cancellation.release();
    }
  }

  #settle(finding: Finding, phase: GuardPhase, exchange: Exchange, latencyMs: number): Refusal | undefined {
    const { outcome, message, categories = [], cause } = finding;
    const { name: guardrail, provider } = this.config;
    const record = { guardrail, provider, phase, outcome, latency_ms: toMicrosecond(latencyMs), categories, cause };
    recordVerdict(exchange, record, cause ? `content was not scanned: ${cause}` : message, this.enforcing);
    const refuses = this.enforcing && (outcome === "block" || outcome === "fail_closed");
    return refuses ? guardrailViolation(this.name, message) : undefined;
  }
}
