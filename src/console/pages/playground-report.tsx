import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { CapturedPassage } from "../../core/exchange.ts";
import type { PlaygroundReport } from "../../pipeline/playground-report.ts";
import { Button } from "../ui/controls.tsx";
import { Badge, Card, Notice, type Tone } from "../ui/display.tsx";
import { formatMs, toneOf } from "../waterfall.tsx";

type Of<Field extends keyof PlaygroundReport> = Pick<PlaygroundReport, Field>;
type Whole = { report: PlaygroundReport };

const PLACEHOLDER = /(<[A-Z][A-Z\d_]*_\d+>)/;

const asJson = (value: unknown): string => JSON.stringify(value, null, 2);

/** Text, with its placeholders picked out. */
function Marked({ text }: { text: string }): JSX.Element {
  return <>{text.split(PLACEHOLDER).map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}</>;
}

function Figure(props: { label: string; note: string; tone?: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <div>
      <dt class="muted small">{props.label}</dt>
      <dd>
        <strong class={props.tone}>{props.children}</strong> <span class="muted small">{props.note}</span>
      </dd>
    </div>
  );
}

function cacheFigure({ cache, error }: PlaygroundReport): [value: string, note: string] {
  if (!cache) return ["None", error ? "not reached" : "on this route"];
  if (cache.result === "hit") return ["Hit", `${cache.match} match`];
  return cache.result === "miss" ? ["Miss", "no stored answer"] : ["Bypassed", ""];
}

export function Summary({ report }: Whole): JSX.Element {
  const { status, error, usage, cache } = report;
  const [cacheValue, cacheNote] = cacheFigure(report);
  const result = error ? (error.type === "guardrail_violation" ? "Blocked" : "Failed") : "Answered";
  return (
    <dl class="card playground-summary">
      <Figure label="Result" tone={error ? "bad" : "good"} note={`HTTP ${status}`}>
        {result}
      </Figure>
      <Figure label="Time" note={report.model_request ? `${formatMs(report.added_ms)} outside the model` : ""}>
        {formatMs(report.duration_ms)}
      </Figure>
      <Figure label="Cache" tone={cache?.result === "hit" ? "good" : undefined} note={cacheNote}>
        {cacheValue}
      </Figure>
      <Figure label="Tokens" note={usage ? `${usage.input} in, ${usage.output} out` : ""}>
        {usage ? usage.input + usage.output : "–"}
      </Figure>
    </dl>
  );
}

export function Answer({ report: { answer, error } }: Whole): JSX.Element {
  const content = (answer as { choices?: { message?: { content?: unknown } }[] } | null)?.choices?.[0]?.message
    ?.content;
  return (
    <Card title={error ? "Refusal" : "Answer"}>
      {error ? (
        <Notice tone="bad">
          <strong>{error.code}</strong>
          <p>{error.message}</p>
        </Notice>
      ) : typeof content === "string" ? (
        <p class="playground-text">
          <Marked text={content} />
        </p>
      ) : (
        <pre>{asJson(answer)}</pre>
      )}
    </Card>
  );
}

export function Masks({ masks }: Of<"masks">): JSX.Element | null {
  if (masks.length === 0) return null;
  return (
    <Card title="Masked">
      <ul class="playground-list">
        {masks.map(({ type, placeholder, restorable }) => (
          <li key={placeholder} class="playground-line">
            <mark>{placeholder}</mark>
            <span>{type.replaceAll("_", " ")}</span>
            <span class="muted small">{restorable ? "restored in the answer" : "stays masked"}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Decisions({ decisions }: Of<"decisions">): JSX.Element | null {
  if (decisions.length === 0) return null;
  return (
    <Card title="Guardrail decisions">
      <ul class="playground-list">
        {decisions.map(({ guardrail, outcome, reason }, index) => (
          <li key={index}>
            <div class="playground-line">
              <strong>{guardrail}</strong>
              <Badge tone={toneOf(outcome)}>{outcome}</Badge>
            </div>
            <p class="muted small">{reason}</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

const WITHHELD: Record<CapturedPassage["status"], string> = {
  used: "Not shown: the request ended before every check had seen it.",
  dropped: "A guardrail removed it, so the model never saw it.",
  over_limit: "It lies past max_context_chars.",
};

export function Passages({ passages }: Of<"passages">): JSX.Element {
  return (
    <Card title="Passages">
      {passages.length === 0 && <p class="muted">None was retrieved.</p>}
      <ol class="playground-list playground-passages">
        {passages.map(({ knowledge_base, document, page, score, status, text }, index) => (
          <li key={index} class={status}>
            <div class="playground-line">
              <strong title={`${knowledge_base}: ${document}`}>
                {document}
                {page !== undefined && `, page ${page}`}
              </strong>
              {status !== "used" && <Badge tone="warn">{status.replace("_", " ")}</Badge>}
              <span class="playground-score small" title="Score">
                <span style={{ backgroundSize: `${Math.max(0, score) * 100}%` }} />
                {score.toFixed(2)}
              </span>
            </div>
            <p class={text === undefined ? "muted small" : "small"}>
              <Marked text={text?.replace(/\n{2,}/g, "\n") ?? WITHHELD[status]} />
            </p>
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function ModelRequest({ report: { model_request: sent, cache } }: Whole): JSX.Element {
  const [isJson, setJson] = useState(false);
  const title = "Request to the model";
  if (!sent) {
    const why = cache?.result === "hit" ? "The cache answered, so no" : "No";
    return (
      <Card title={title}>
        <p class="muted">{why} model was called.</p>
      </Card>
    );
  }
  const messages = sent.body.messages as { role: string; content?: unknown }[];
  const toggle = (
    <Button kind="quiet" onClick={() => setJson(!isJson)}>
      {isJson ? "Show messages" : "Show JSON"}
    </Button>
  );
  return (
    <Card title={title} actions={toggle}>
      {isJson ? (
        <pre>
          <Marked text={asJson(sent.body)} />
        </pre>
      ) : (
        <ol class="playground-list">
          {messages.map(({ role, content }, index) => (
            <li key={index}>
              <pre>
                <span class="playground-role">{role}</span>
                <Marked text={typeof content === "string" ? content : asJson(content ?? null)} />
              </pre>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}
