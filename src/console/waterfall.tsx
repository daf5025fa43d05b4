import "./waterfall.css";
import type { JSX } from "preact";
import type { Step } from "../core/exchange.ts";
import { Badge, type Tone } from "./ui/display.tsx";

const TONES: [Tone, RegExp][] = [
  ["good", /^(allow|ok|hit|retrieved|decorated|expanded)$/],
  ["warn", /^(mask|rewrite|drop|flag|degraded|fail_open|unavailable)$/],
  ["bad", /^(block|deny|error|fail_closed|conflict)$/],
];

export function toneOf(outcome: string): Tone {
  return TONES.find(([, outcomes]) => outcomes.test(outcome))?.[0] ?? "neutral";
}

export function formatMs(ms: number): string {
  return ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(ms >= 100 ? 0 : ms >= 1 ? 1 : 2)} ms`;
}

const endOf = (step: Step): number => step.start_ms + step.duration_ms;
const lastEnd = (steps: readonly Step[]): number =>
  Math.max(0, ...steps.map((step) => Math.max(endOf(step), lastEnd(step.steps ?? []))));

/** Runs of steps that overlap in time. */
function concurrentRuns(steps: readonly Step[]): Step[][] {
  const runs: Step[][] = [];
  for (const step of steps) {
    const run = runs.at(-1);
    // The allowance is for times that were rounded.
    if (run && step.start_ms < lastEnd(run) - 0.005) run.push(step);
    else runs.push([step]);
  }
  return runs;
}

/** Round times, from zero, that span `totalMs` in at most five intervals. */
function ticksOver(totalMs: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(totalMs / 5));
  const interval = unit * ([1, 2, 5].find((factor) => unit * factor * 5 >= totalMs) ?? 10);
  return Array.from({ length: Math.floor(totalMs / interval) + 1 }, (_, index) => +(index * interval).toPrecision(3));
}

function kindOf({ name, type }: Step, isOnAnswer: boolean): string {
  if (type === "guardrail.output" || (isOnAnswer && type !== "provider" && !type.startsWith("guardrail.")))
    return "on the answer";
  if (type.startsWith("guardrail.")) return "external";
  return type === name ? "" : type.replaceAll("_", " ");
}

interface RowsProps {
  steps: readonly Step[];
  isNested?: boolean;
  /** A time as a share of the track. */
  scale(ms: number): string;
}

function Rows({ steps, isNested, scale }: RowsProps): JSX.Element {
  const answering = steps.findIndex(({ type, outcome }) => type === "provider" || outcome === "hit");
  const row = (step: Step, index: number): JSX.Element => {
    const isProvider = step.type === "provider";
    const tone = isProvider && step.outcome !== "ok" ? "bad" : toneOf(step.outcome);
    return (
      <div key={index} role="rowgroup">
        <div class={isNested ? "waterfall-row nested" : "waterfall-row"} role="row">
          <span class="waterfall-name" role="rowheader" title={`${step.name} (${step.type})`}>
            {step.name} <small class="muted">{kindOf(step, answering >= 0 && steps.indexOf(step) > answering)}</small>
          </span>
          <span role="cell" title={step.outcome}>
            <Badge tone={tone}>{step.outcome.replaceAll("_", " ")}</Badge>
          </span>
          <span class="waterfall-track" role="cell" aria-label={`starts at ${formatMs(step.start_ms)}`}>
            <span
              class={`waterfall-bar ${isProvider && tone === "good" ? "info" : tone}`}
              style={{ left: scale(step.start_ms), width: scale(step.duration_ms) }}
            />
          </span>
          <span class="waterfall-time" role="cell">
            {formatMs(step.duration_ms)}
          </span>
        </div>
        {step.steps && <Rows steps={step.steps} isNested scale={scale} />}
      </div>
    );
  };
  return (
    <>
      {concurrentRuns(steps).map((run, index) => (
        <div key={index} class={run.length > 1 ? "waterfall-together" : undefined}>
          {run.map(row)}
        </div>
      ))}
    </>
  );
}

/** A trace's steps on one time axis. Those that ran at once share a band. */
export function Waterfall({ steps }: { steps: readonly Step[] }): JSX.Element {
  if (steps.length === 0) return <p class="muted">The request ended before any step ran.</p>;
  const totalMs = Math.max(lastEnd(steps), 0.01);
  const scale = (ms: number): string => `${(100 * ms) / totalMs}%`;
  return (
    <div class="waterfall" role="table" aria-label="Steps">
      <div class="waterfall-row waterfall-axis" role="row">
        <span role="columnheader">Step</span>
        <span role="columnheader">Outcome</span>
        <span class="waterfall-track" role="columnheader" aria-label="Start">
          {ticksOver(totalMs).map((ms) => (
            <span key={ms} style={{ left: scale(ms) }}>
              {ms && `${ms} ms`}
            </span>
          ))}
        </span>
        <span class="waterfall-time" role="columnheader">
          Time
        </span>
      </div>
      <Rows steps={steps} scale={scale} />
    </div>
  );
}
