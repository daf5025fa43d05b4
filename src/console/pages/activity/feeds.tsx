import type { JSX } from "preact";
import type { Decision } from "../../../telemetry/decisions.ts";
import type { TraceSummary } from "../../../telemetry/traces.ts";
import { api } from "../../api.ts";
import { linkTo, useLoad } from "../../hooks.ts";
import { Badge, Card, type Column, Empty, ErrorNotice, Table, type Tone } from "../../ui/display.tsx";
import { formatMs } from "../../waterfall.tsx";
import { clock } from "../../format.ts";

const ROWS = 50;

const OUTCOMES: Record<Decision["outcome"], [Tone, string]> = {
  deny: ["bad", "Blocked"],
  flag: ["warn", "Flagged"],
  rewrite: ["info", "Rewritten"],
  drop: ["info", "Dropped"],
  degraded: ["warn", "Degraded"],
  unavailable: ["warn", "Unscanned"],
};

interface FeedProps {
  pollMs: number | undefined;
}

export function StatusBadge({ status, code }: Pick<TraceSummary, "status" | "code">): JSX.Element {
  // A stream can fail after its 200.
  const tone = status >= 500 ? "bad" : status >= 400 || code ? "warn" : "good";
  return <Badge tone={tone}>{status}</Badge>;
}

const TRACE_LINK: Column<{ request_id: string }> = {
  title: "",
  end: true,
  cell: ({ request_id: request }) => (
    <a href={linkTo("activity", { request })} aria-label={`Trace of ${request}`}>
      Trace
    </a>
  ),
};

export const DECISION_COLUMNS: Column<Decision>[] = [
  { title: "Outcome", cell: ({ outcome }) => <Badge tone={OUTCOMES[outcome][0]}>{OUTCOMES[outcome][1]}</Badge> },
  {
    title: "Guardrail and reason",
    cell: ({ guardrail, event, origin, reason, categories = [] }) => (
      <>
        {guardrail}{" "}
        <span class="small muted">
          · {event.split(".").at(-1)} · {origin}
        </span>
        <p class="small muted">
          {[reason, ...categories.filter((category) => !reason.includes(category))].join(" · ")}
        </p>
      </>
    ),
  },
];

function keyOf({ occurred_at: _at, findings: _findings, ...shown }: Decision): string {
  return JSON.stringify(shown);
}

/** A check that also screens the retrieval query reaches the same decision twice. */
export function distinct(decisions: Decision[]): Decision[] {
  return [...new Map(decisions.map((decision) => [keyOf(decision), decision])).values()];
}

function Time({ at }: { at: string }): JSX.Element {
  return (
    <time class="muted" dateTime={at} title={new Date(at).toLocaleString()}>
      {clock(at)}
    </time>
  );
}

export function Decisions({ pollMs }: FeedProps): JSX.Element {
  const { data, error } = useLoad<{ decisions: Decision[] }>(
    (signal) => api(`/admin/decisions?limit=${ROWS}`, { signal }),
    [],
    pollMs,
  );
  const columns: Column<Decision>[] = [
    { title: "Time", cell: ({ occurred_at }) => <Time at={occurred_at} /> },
    ...DECISION_COLUMNS,
    TRACE_LINK,
  ];
  return (
    <Card title="Decisions" lead="Where a guardrail stepped in, newest first.">
      <ErrorNotice error={error} />
      {data?.decisions.length === 0 && <Empty title="No decisions yet">Blocks, masks and flags appear here.</Empty>}
      {data && data.decisions.length > 0 && (
        <div class="activity-feed">
          <Table label="Decisions" columns={columns} rows={distinct(data.decisions)} rowKey={keyOf} />
        </div>
      )}
    </Card>
  );
}

const REQUEST_COLUMNS: Column<TraceSummary>[] = [
  { title: "Time", cell: ({ ended_at }) => <Time at={ended_at} /> },
  { title: "Status", cell: ({ status, code }) => <StatusBadge status={status} code={code} /> },
  {
    title: "Route",
    cell: ({ origin, project, endpoint, code }) => (
      <>
        {origin ?? "No origin"}
        <p class="small muted">{[endpoint, project, code].filter(Boolean).join(" · ")}</p>
      </>
    ),
  },
  { title: "Took", end: true, cell: ({ duration_ms }) => formatMs(duration_ms) },
  TRACE_LINK,
];

export function Requests({ pollMs }: FeedProps): JSX.Element {
  const { data, error } = useLoad<{ traces: TraceSummary[] }>(
    (signal) => api(`/admin/traces?limit=${ROWS}`, { signal }),
    [],
    pollMs,
  );
  return (
    <Card title="Latest traces" lead="One for each request, newest first.">
      <ErrorNotice error={error} />
      {data?.traces.length === 0 && (
        <Empty title="No requests yet">
          Send one from your application or the <a href={linkTo("playground")}>playground</a>.
        </Empty>
      )}
      {data && data.traces.length > 0 && (
        <div class="activity-feed">
          <Table label="Latest traces" columns={REQUEST_COLUMNS} rows={data.traces} rowKey={(row) => row.request_id} />
        </div>
      )}
    </Card>
  );
}
