import type { Cancellation } from "./cancellation.ts";
import type { Dialect } from "./dialect.ts";
import type { JsonObject } from "./json.ts";
import type { Literals } from "./literals.ts";
import type { Placeholders } from "./placeholders.ts";
import { Refusal } from "./refusal.ts";
import type { Reply, TextReply, Usage } from "./reply.ts";
import type { Segment, TextView } from "./text.ts";
import { reserveTexts } from "./text-budget.ts";

export interface Caller {
  /** The origin's name in the config, not the Host header. */
  readonly origin: string;
  readonly project: string | undefined;
  /** Unique within the origin; undefined where there is no authentication. */
  readonly keyName: string | undefined;
  readonly allowedModels: ReadonlySet<string> | undefined;
}

export interface ModelRequest {
  /** For a multipart request, its text fields. */
  readonly body: JsonObject;
  /** The caller's own JSON, for as long as it says exactly what `body` does. */
  original: string | Uint8Array | undefined;
  /** Present on a large JSON request. */
  readonly literals?: Literals | undefined;
  /** Present on a multipart request. */
  readonly files?: [field: string, file: File][];
}

/** Retrieved text, kept apart from the caller's own until the request is serialised. */
export interface Grounding {
  /** All that `inject` will add: the passages, and any template text around them. */
  segments(): Segment[];
  /** Called once, after inspection and the cache. */
  inject(body: JsonObject): void;
}

export interface CapturedPassage {
  knowledge_base: string;
  document: string;
  page?: number | undefined;
  score: number;
  /** `dropped` by a guardrail; `over_limit` when it starts past `max_context_chars`. */
  status: "used" | "dropped" | "over_limit";
  /** As the inspections left it. Absent unless it passed them all, since it might hold what one would mask. */
  text?: string | undefined;
}

/** What an operator's own request may show them, beyond its trace. */
export interface Capture {
  /** One for each retrieval, read when the request is over. */
  passages: (() => CapturedPassage[])[];
}

export interface Step {
  name: string;
  type: string;
  outcome: string;
  start_ms: number;
  duration_ms: number;
  steps?: Step[];
}

/** What features add to a request's log line. */
export interface LogFields {
  guardrails?: object[] | undefined;
  cache?: string | undefined;
  idempotency?: string | undefined;
  intervened?: true | undefined;
  playground?: true | undefined;
}

// A long stream is checked in many windows, and traces are kept in memory.
const MAX_STEPS = 128;

/** One request on its way through a worker. What it records holds no content. */
export class Exchange {
  readonly startedAt: number = performance.now();
  readonly steps: Step[] = [];
  readonly logFields: LogFields = {};
  readonly responseHeaders: Record<string, string> = {};
  readonly groundings: Grounding[] = [];
  /** `#{var.NAME}`. Read on use, so that a value reflects masks applied since it was set. */
  variables: Map<string, () => string> | undefined;
  /** The operator's own words that templates put into the request. A value masked there is never restored. */
  operatorText: Set<string> | undefined;
  placeholders: Placeholders | undefined;
  /** Fields added to a JSON answer, or to a stream's first event, after it has been checked and kept. */
  answerExtras: (() => JsonObject) | undefined;
  /** Each gets the whole answer once it has passed every output check, with masks still in place. */
  keepers: ((answer: TextReply) => void)[] | undefined;
  /** Sees the provider's answer before any check does. A stored answer does not pass it. */
  meter: ((reply: Reply) => Reply) | undefined;
  /** Checks that do not delay the answer. The log line waits for them; they must not reject. */
  background: Promise<unknown>[] | undefined;
  /** Input checks that run beside the model call. Nothing is delivered until they pass. */
  clearance: Promise<unknown> | undefined;
  /** Set for a playground request alone. */
  capture: Capture | undefined;

  // Set on admission, before any stage runs.
  caller!: Caller;
  /** The body as it arrived, whatever has been done to `request` since. Bytes for a multipart request. */
  received!: string | Uint8Array;
  request!: ModelRequest;
  model: string = "";
  stream: boolean = false;

  // Set by the provider call.
  provider: string | undefined;
  upstreamModel: string | undefined;
  usage: Usage | undefined;

  #view: TextView | undefined;
  #releaseTexts: (() => void) | undefined;
  #finishers: (() => void)[] | undefined;
  #isFinished = false;

  constructor(
    readonly id: string,
    readonly dialect: Dialect,
    /** Names are lower case. */
    readonly headers: Record<string, string | undefined>,
    readonly cancellation: Cancellation,
  ) {}

  /** Every piece of text that will reach the model. */
  view(): TextView {
    const own = this.ownView();
    if (this.groundings.length === 0) return own;
    const segments = own.segments.concat(this.groundings.flatMap((grounding) => grounding.segments()));
    return { segments, unreadable: own.unreadable, changed: own.changed };
  }

  /** The body's text, without what was retrieved. */
  ownView(): TextView {
    if (this.#view) return this.#view;
    this.#releaseTexts?.();
    const view = this.dialect.requestView(this.request.body);
    this.#releaseTexts = reserveTexts(view.segments.length);
    if (this.#releaseTexts) this.onFinish(this.#releaseTexts);
    const { files } = this.request;
    return (this.#view = files ? Object.assign(view, { unreadable: true }) : view);
  }

  /** The body, for a change to its structure. */
  editBody(): JsonObject {
    this.request.original = undefined;
    this.#view = undefined;
    return this.request.body;
  }

  /** The request as the provider is to receive it. */
  finalRequest(): ModelRequest {
    if (this.#view?.changed) this.request.original = undefined;
    if (this.groundings.length === 0) return this.request;
    for (const grounding of this.groundings.splice(0)) grounding.inject(this.editBody());
    return this.request;
  }

  beginStep(name: string, type: string, parent?: Step): Step {
    const step = { name, type, outcome: "cancelled", start_ms: performance.now() - this.startedAt, duration_ms: 0 };
    const steps = parent ? (parent.steps ??= []) : this.steps;
    if (steps.length < MAX_STEPS) steps.push(step);
    return step;
  }

  endStep(step: Step, outcome: string): void {
    step.outcome = outcome;
    step.duration_ms = performance.now() - this.startedAt - step.start_ms;
  }

  failStep(step: Step, error: unknown): void {
    this.endStep(step, error instanceof Refusal && error.status < 499 ? "block" : "error");
  }

  /** Runs once, however the request ends; for a stream, when the stream does. */
  onFinish(finisher: () => void): void {
    // A check that runs beside a stage can end the request before the stage does.
    if (this.#isFinished) finisher();
    else (this.#finishers ??= []).push(finisher);
  }

  finish(): void {
    this.#isFinished = true;
    if (this.#finishers) for (const finisher of this.#finishers.splice(0)) finisher();
  }
}
