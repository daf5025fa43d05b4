import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { BuildContext } from "../../core/deployment.ts";
import type { Exchange } from "../../core/exchange.ts";
import { JsonPlace } from "../../core/json-place.ts";
import { clientLeft, guardrailViolation, type Refusal } from "../../core/refusal.ts";
import type { Segment, TextFilter, TextView } from "../../core/text.ts";
import type { DecisionDetails } from "../../telemetry/decisions.ts";
import { counter } from "../../telemetry/metrics.ts";
import { placeholderFor } from "../placeholder.ts";
import { maskRepeats, UNMASKABLE_REPEAT } from "../repeats.ts";
import { type GuardPhase, logVerdict, recordGuardDecision } from "../verdict.ts";
import { scanSegment } from "./clean-passages.ts";
import type { BuiltinConfig, Finding, Judging, Scanning, Source } from "./definition.ts";
import { builtinOf } from "./registry.ts";
import { mergeFindings, Scanner } from "./scanner.ts";

// About a millisecond of scanning, after which a worker's other requests get a turn.
const SLICE_CHARS = 32 * 1024;
const SEGMENT_COST_CHARS = 64;
const MAX_RECORDED_FINDINGS = 32;
const UNREADABLE_MESSAGE = "the guardrail cannot read this content; send it as text, or change its `failure_posture`";

const verdicts = counter("ai_builtin_guardrail_verdicts_total", "What built-in guardrails did, other than allow.", [
  "type",
  "phase",
  "outcome",
]);

type Outcome = "block" | "flag" | "mask" | "drop" | "fail_closed" | "unavailable";
type Recorded = NonNullable<DecisionDetails["findings"]>;

const DECISIONS: Record<Outcome, DecisionDetails["outcome"]> = {
  block: "deny",
  fail_closed: "deny",
  flag: "flag",
  mask: "rewrite",
  drop: "drop",
  unavailable: "unavailable",
};

/** What one check has found in one view or stream. */
interface Run {
  exchange: Exchange;
  phase: GuardPhase;
  found: Recorded;
  /** Follows the content of an answer that is being masked. */
  place?: JsonPlace | undefined;
}

/** One built-in guardrail, ready to run on a view or a stream. */
export class BuiltinCheck {
  readonly name: string;
  readonly type: string;

  private constructor(
    private readonly config: BuiltinConfig,
    private readonly rule: Scanning | Judging,
    /** The route's enforcing input checks. */
    private readonly peers: readonly BuiltinCheck[],
  ) {
    this.name = config.name ?? config.type;
    this.type = config.type;
  }

  static async create(
    config: BuiltinConfig,
    context: BuildContext,
    peers: readonly BuiltinCheck[],
  ): Promise<BuiltinCheck> {
    return new BuiltinCheck(config, await builtinOf(config).create(config, context), peers);
  }

  get enforcing(): boolean {
    return this.rule.action !== "flag";
  }

  get judgesWhole(): boolean {
    return "judge" in this.rule;
  }

  get canStream(): boolean {
    return "detector" in this.rule && this.rule.detector.settled !== undefined;
  }

  /** Returns the outcome for the trace, or throws the refusal. */
  async inspect(view: TextView, phase: GuardPhase, exchange: Exchange): Promise<string> {
    const run: Run = { exchange, phase, found: [] };
    if (view.unreadable) this.#settleUnreadable(run);
    const { rule } = this;
    const segments = this.#inScope(view, phase);
    if ("judge" in rule) return this.#judge(rule, view, segments, run);
    let sinceYield = 0;
    for (const segment of segments) {
      const { text } = segment;
      const before = run.found.length;
      run.place = this.#placeIn(segment, phase);
      const cleared =
        text.length > SLICE_CHARS && this.canStream
          ? await this.#scanInSlices(rule, segment, run)
          : this.#act(text, scanSegment(rule.detector, segment, phase === "output" ? phase : "input"), 0, segment, run);
      if (rule.action === "drop" && run.found.length > before) segment.drop?.();
      else if (cleared !== text && !segment.write(cleared)) throw this.#refuse("block", run);
      sinceYield += text.length + SEGMENT_COST_CHARS;
      if (sinceYield > SLICE_CHARS) sinceYield = await this.#pause(exchange);
    }
    if (rule.action === "mask" && phase !== "output" && exchange.placeholders) {
      if (!(await maskRepeats(segments, exchange))) throw this.#refuse("block", run, UNMASKABLE_REPEAT);
    }
    if (run.found.length === 0) return "allow";
    this.#record(rule.action, run);
    return rule.action;
  }

  /** Numbers the placeholders of a whole conversation, so that masking its last question first does not change them. */
  async reservePlaceholders(view: TextView, exchange: Exchange): Promise<void> {
    const { rule } = this;
    if (rule.action !== "mask") return;
    const run: Run = { exchange, phase: "query", found: [] };
    for (const segment of this.#inScope(view, "query")) await this.#scanInSlices(rule, segment, run);
  }

  /** The check on one text of a stream. It throws the refusal before it lets any of a finding through. */
  filter(source: Source, exchange: Exchange): TextFilter {
    const run: Run = { exchange, phase: "output", found: [], place: this.#placeIn(source, "output") };
    exchange.onFinish(() => void (run.found.length > 0 && this.#record(this.rule.action, run)));
    const scanner = this.#scanner(this.rule as Scanning, source, run);
    if (this.enforcing) return scanner;
    return { push: (text) => (scanner.push(text), text), flush: () => (scanner.flush(), "") };
  }

  #placeIn({ kind, json }: Source, phase: GuardPhase): JsonPlace | undefined {
    return phase === "output" && kind === "content" && !json && this.rule.action === "mask"
      ? new JsonPlace()
      : undefined;
  }

  #drops(segment: Segment): boolean {
    const { rule } = this;
    if (rule.action !== "drop" || this.config.roles?.includes(segment.role) === false) return false;
    return rule.detector.scan(segment.text, segment, "input").length > 0;
  }

  #inScope({ segments }: TextView, phase: GuardPhase): Segment[] {
    const roles = phase === "output" ? undefined : this.config.roles;
    return roles ? segments.filter((segment) => roles.includes(segment.role)) : segments;
  }

  #scanner({ detector }: Scanning, source: Source, run: Run): Scanner {
    const side = run.phase === "output" ? "output" : "input";
    return new Scanner(detector, source, side, (text, findings, offset) =>
      this.#act(text, findings, offset, source, run),
    );
  }

  async #scanInSlices(rule: Scanning, segment: Segment, run: Run): Promise<string> {
    const { text } = segment;
    const scanner = this.#scanner(rule, segment, run);
    let cleared = "";
    for (let start = 0; start < text.length; start += SLICE_CHARS) {
      if (start > 0) await this.#pause(run.exchange);
      cleared += scanner.push(text.slice(start, start + SLICE_CHARS));
    }
    return cleared + scanner.flush();
  }

  async #pause(exchange: Exchange): Promise<0> {
    await yieldToOthers();
    if (exchange.cancellation.reason) throw clientLeft();
    return 0;
  }

  /** Notes the findings, then blocks or returns the text as it may go on. */
  #act(text: string, findings: Finding[], offset: number, source: Source & Pick<Segment, "drop">, run: Run): string {
    if (findings.length === 0) {
      run.place?.read(text);
      return text;
    }
    const { action, restore = false } = this.rule as Scanning;
    // A passage that a later check will drop never reaches the model, so it is no reason to refuse the request.
    if (action === "block" && source.drop && this.peers.some((peer) => peer.#drops(source as Segment))) return text;
    const merged = mergeFindings(findings);
    // At least one is always noted, so that the caller can tell that this text had a finding.
    for (const { type, start, end } of merged.slice(0, Math.max(1, MAX_RECORDED_FINDINGS - run.found.length))) {
      run.found.push({ type, role: source.role, start: offset + start, end: offset + end });
    }
    if (action === "block" || (action === "drop" && !source.drop)) throw this.#refuse("block", run);
    if (action !== "mask") return text;
    let masked = "";
    let position = 0;
    for (const { type, start, end } of merged) {
      const value = text.slice(start, end);
      const kept = text.slice(position, start);
      const placeholder = placeholderFor({ type, value, segment: source, phase: run.phase, restore }, run.exchange);
      run.place?.read(kept);
      // A masked number in a structured answer has to become a string.
      masked += kept + (run.place?.isBare && /^\d+$/.test(value) ? `"${placeholder}"` : placeholder);
      position = end;
    }
    run.place?.read(text.slice(position));
    return masked + text.slice(position);
  }

  #judge(rule: Judging, view: TextView, segments: Segment[], run: Run): string {
    const texts =
      run.phase === "output" ? payloadsOf(view, run.exchange) : [segments.map(({ text }) => text).join("\n")];
    const reason = rule.judge(texts);
    if (reason === undefined) return "allow";
    if (rule.action === "block") throw this.#refuse("block", run, reason);
    this.#record("flag", run, reason);
    return "flag";
  }

  #settleUnreadable(run: Run): void {
    const posture = this.config.failure_posture;
    if (posture === "closed" && this.enforcing) throw this.#refuse("fail_closed", run, UNREADABLE_MESSAGE);
    this.#record("unavailable", run, "content was not scanned: content_unavailable");
  }

  #refuse(outcome: Outcome, run: Run, reason?: string): Refusal {
    return guardrailViolation(this.name, this.#record(outcome, run, reason));
  }

  #record(outcome: Outcome, { exchange, phase, found }: Run, given?: string): string {
    const findings = found.splice(0).slice(0, MAX_RECORDED_FINDINGS);
    const categories = [...new Set(findings.map((finding) => finding.type))];
    const reason =
      given ?? `guardrail found ${categories.join(", ")} in the ${phase === "output" ? "answer" : "request"}`;
    verdicts.of(this.type, phase, outcome).inc();
    logVerdict(exchange, { guardrail: this.name, provider: "builtin", phase, outcome, categories });
    recordGuardDecision(exchange, phase, {
      outcome: DECISIONS[outcome],
      guardrail: this.name,
      reason,
      categories,
      findings,
    });
    return reason;
  }
}

/** Each choice's content as the caller will receive it. */
function payloadsOf(view: TextView, exchange: Exchange): (string | undefined)[] {
  return (view.payloads ?? [view.segments]).map((segments) => {
    const texts = segments.filter((segment) => segment.kind === "content").map((segment) => segment.text);
    if (texts.length === 0) return undefined;
    return exchange.placeholders?.restore(texts.join("")) ?? texts.join("");
  });
}
