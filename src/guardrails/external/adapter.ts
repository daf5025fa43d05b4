import type { Cancellation } from "../../core/cancellation.ts";
import type { BuildContext } from "../../core/deployment.ts";
import type { Exchange } from "../../core/exchange.ts";
import { guardrailViolation, type Refusal } from "../../core/refusal.ts";
import type { Segment, TextView } from "../../core/text.ts";
import { noteVendorFailure } from "../../telemetry/outcomes.ts";
import { toMicrosecond } from "../../telemetry/request-record.ts";
import { placeholderFor } from "../placeholder.ts";
import { type GuardPhase, recordVerdict, type VerdictOutcome } from "../verdict.ts";
import { Breaker } from "./breaker.ts";
import { safeCategories } from "./categories.ts";
import { VendorClient } from "./client.ts";
import { type Posture, postureOf } from "./config.ts";
import { Memory } from "./memory.ts";
import { type Piece, piecesOf } from "./pieces.ts";
import { vendors } from "./registry.ts";
import { asMasks, writeEdits } from "./rewrite.ts";
import { type Survey, survey } from "./survey.ts";
import type { AdapterConfig, Cap, Subject, Vendor } from "./vendor.ts";
import { joined } from "./wire.ts";

const UNAVAILABLE_MESSAGE = "external guardrail unavailable; fail-closed";
const REWRITE_MESSAGE = "external guardrail rewrote content";
const UNAPPLIED_MESSAGE = "external guardrail rewrote content, and the rewrite could not be applied";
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
  readonly masks: boolean;
  /** Its input check runs beside the model call. */
  readonly overlaps: boolean;
  readonly #vendor: Vendor;
  readonly #client: VendorClient;
  readonly #breaker: Breaker;
  readonly #memory: Memory | undefined;
  readonly #cap: Cap | undefined;
  /** Text up to this long goes in one call whose verdict is final, with no need of pieces. */
  readonly #plainChars: number;

  constructor(
    readonly config: AdapterConfig,
    private readonly context: BuildContext,
  ) {
    this.name = config.name;
    this.enforcing = config.mode !== "logging_only";
    const posture = postureOf(config);
    this.posture = posture === "closed" && !this.enforcing ? "open" : posture;
    this.masks = this.enforcing && config.action === "mask";
    this.overlaps = this.enforcing && config.overlap === true;
    const vendor = (this.#vendor = vendors[config.provider] as Vendor);
    this.#client = new VendorClient(vendor, config, context);
    const key = Bun.SHA256.hash(JSON.stringify([context.origin, config]), "base64");
    this.#breaker = context.resources.use(`guardrail-breaker:${key}`, () => new Breaker());
    const { remember_secs: seconds, max_input_chars: size } = config;
    this.#memory = seconds ? context.resources.use(`guardrail-memory:${key}`, () => new Memory(seconds)) : undefined;
    this.#cap = size ? { size, unit: vendor.cap?.unit ?? "chars" } : vendor.cap;
    const needsPieces = this.#memory || vendor.rewrites || vendor.screensLastTurn || this.#cap?.unit === "bytes";
    this.#plainChars = needsPieces ? 0 : (this.#cap?.size ?? Infinity);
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

  /** Writes any rewrite into the view. Returns the refusal, if there is one; a cancelled check has no outcome. */
  async check(
    view: TextView,
    phase: GuardPhase,
    exchange: Exchange,
    parent: Cancellation,
  ): Promise<Refusal | undefined> {
    const roles = phase === "output" ? undefined : this.config.roles;
    const segments = roles ? view.segments.filter((segment) => roles.includes(segment.role)) : view.segments;
    const text = joined(segments);
    if (text === "") return undefined;
    const parentStep = phase === "query" ? exchange.steps.at(-1) : undefined;
    const step = exchange.beginStep(this.name, `guardrail.${phase}`, parentStep);
    const model = phase === "output" ? (exchange.upstreamModel ?? exchange.model) : exchange.model;
    const subject: Subject = { text, turns: segments, model, phase: phase === "output" ? phase : "input", exchange };
    const now = exchange.startedAt + step.start_ms;
    const cancellation = parent.child(this.config.timeout_ms, now);
    const deadline = now + this.config.timeout_ms;
    let finding: Finding;
    if (text.length > this.#plainChars)
      finding = await this.#checkPieces(segments, subject, phase, cancellation, deadline);
    else if (!this.#breaker.admits()) finding = this.#failure("circuit_open");
    else {
      const answer = await this.#client.ask(subject, cancellation, deadline);
      const failed = typeof answer === "string";
      this.#breaker.record(failed ? answer : undefined, text.length);
      finding = failed ? this.#failure(answer) : this.#verdict(answer.allowed, answer.categories, text);
    }
    cancellation.release();
    if (finding.cause === "cancelled") {
      exchange.endStep(step, "cancelled");
      return undefined;
    }
    exchange.endStep(step, finding.outcome);
    return this.#settle(finding, phase, exchange, step.duration_ms);
  }

  async #checkPieces(
    all: Segment[],
    subject: Subject,
    phase: GuardPhase,
    cancellation: Cancellation,
    deadline: number,
  ): Promise<Finding> {
    const unseen = this.#memory?.unseen(all, this.#memoryScope(subject));
    const pieces = this.#piecesOf(unseen?.flatMap(([, segments]) => segments) ?? all);
    if (pieces.length === 0) return this.#verdict(true, undefined, "");
    if (!this.#breaker.admits()) return this.#failure("circuit_open");
    const result = await survey(
      pieces,
      (turns) => this.#client.ask({ ...subject, turns, text: joined(turns) }, cancellation, deadline),
      cancellation,
    );
    this.#breaker.record(result.blocked ? undefined : result.failure, subject.text.length);
    const verdict = this.#verdict(!result.blocked, result.categories, subject.text);
    if (result.blocked) return verdict;
    const changed = new Set(result.rewrites.concat(result.findings).map((edit) => edit.slice.segment));
    const isRewritten = changed.size > 0 || result.untraceable;
    const cause = isRewritten && this.enforcing ? this.#write(result, phase, subject.exchange) : undefined;
    if (cause) return { ...verdict, outcome: "block", message: UNAPPLIED_MESSAGE, cause };
    if (result.failure) return this.#failure(result.failure);
    if (unseen && !result.untraceable) this.#memory?.remember(unseen, changed);
    return isRewritten ? { ...verdict, outcome: "rewrite", message: REWRITE_MESSAGE } : verdict;
  }

  #piecesOf(segments: Segment[]): Piece[] {
    if (!this.#vendor.screensLastTurn) return piecesOf(segments, this.#cap);
    const sides = Map.groupBy(segments, (segment) => segment.role === "assistant");
    return [...sides.values()].flatMap((side) => piecesOf(side, this.#cap));
  }

  #memoryScope(subject: Subject): string {
    const { exchange, phase, model } = subject;
    const { project, keyName } = exchange.caller;
    const circumstances = this.#vendor.circumstances?.(this.config, subject, this.context);
    return JSON.stringify([project ?? [keyName], phase, model, circumstances]);
  }

  /** Returns why the vendor's changes could not be made, if they could not. */
  #write({ untraceable, rewrites, findings }: Survey, phase: GuardPhase, exchange: Exchange): string | undefined {
    if (this.overlaps && phase === "input") return "rewrite_under_overlap";
    if (untraceable) return "rewrite_unwritable";
    const restore = this.config.restore === true;
    const masks = asMasks(findings, (type, value, segment) =>
      placeholderFor({ type, value, segment, phase, restore }, exchange),
    );
    return writeEdits(rewrites.concat(masks));
  }

  #verdict(allowed: boolean, categories: unknown, text: string): Finding {
    const { blockMessage: message, vocabulary } = this.#vendor;
    return { outcome: allowed ? "allow" : "block", message, categories: safeCategories(categories, text, vocabulary) };
  }

  #failure(cause: string): Finding {
    const isVendors = cause !== "cancelled" && cause !== "circuit_open";
    if (isVendors) noteVendorFailure(this.context.origin, this.name, cause, this.#breaker.isOpen);
    return { outcome: FAILURE_OUTCOMES[this.posture], message: UNAVAILABLE_MESSAGE, cause };
  }

  #settle(finding: Finding, phase: GuardPhase, exchange: Exchange, latencyMs: number): Refusal | undefined {
    const { outcome, message, categories = [], cause } = finding;
    const guardrail = this.name;
    const provider = this.#vendor.label ?? this.config.provider;
    const record = { guardrail, provider, phase, outcome, latency_ms: toMicrosecond(latencyMs), categories, cause };
    const reason = cause && outcome !== "block" ? `content was not scanned: ${cause}` : message;
    recordVerdict(exchange, record, reason, this.enforcing);
    const refuses = this.enforcing && (outcome === "block" || outcome === "fail_closed");
    return refuses ? guardrailViolation(this.name, message) : undefined;
  }
}
