import type { JSX } from "preact";
import type { HostList } from "../../../config/home.ts";
import type { Dependency, Status } from "../../../server/admin/status-views.ts";
import { api } from "../../api.ts";
import { useLoad } from "../../hooks.ts";
import { Badge, Card, type Column, ErrorNotice, Table, type Tone } from "../../ui/display.tsx";
import { formatMs } from "../../waterfall.tsx";
import { counted } from "../../format.ts";

type Host = HostList["hosts"][number];

const POLL_MS = 5000;
const KINDS = { provider: "Provider", guardrail: "Guardrail", embedder: "Embedder", store: "Store", redis: "Redis" };
/** The worst first, which is also the order of the table. */
const STATES: Record<Dependency["state"] | Host["state"], [Tone, string]> = {
  down: ["bad", "Down"],
  refused: ["bad", "Refused"],
  silent: ["bad", "Silent"],
  degraded: ["warn", "Degraded"],
  behind: ["warn", "Behind"],
  ok: ["good", "Healthy"],
  current: ["good", "Current"],
  idle: ["neutral", "Idle"],
  disabled: ["neutral", "Disabled"],
};
const ORDER = Object.keys(STATES);

const STATE_COLUMN: Column<Dependency | Host> = {
  title: "State",
  cell: ({ state }) => <Badge tone={STATES[state][0]}>{STATES[state][1]}</Badge>,
};

function evidenceOf({ state, calls, failures, cause, circuit_open, latency_ms }: Dependency): string {
  if (state === "disabled") return "";
  if (calls === 0) return "No recent calls";
  if (calls === undefined) {
    if (latency_ms !== undefined) return `Answered in ${formatMs(latency_ms)}`;
    return cause ?? (state === "idle" ? "Nothing stored yet" : "Its folder can be read and written");
  }
  const tally = failures ? `${failures} of ${counted(calls, "call")} failed` : `${counted(calls, "call")}, no failures`;
  return [tally, cause, circuit_open && "circuit open"].filter(Boolean).join(" · ");
}

const DEPENDENCY_COLUMNS: Column<Dependency>[] = [
  STATE_COLUMN,
  {
    title: "Name",
    cell: ({ name, kind, type, origin }) => (
      <>
        {name}
        <p class="small muted">{[KINDS[kind], type, origin].filter(Boolean).join(" · ")}</p>
      </>
    ),
  },
  { title: "Evidence", cell: (dependency) => <span class="muted">{evidenceOf(dependency)}</span> },
];

const HOST_COLUMNS: Column<Host>[] = [
  STATE_COLUMN,
  {
    title: "Host",
    cell: ({ name, is_self, pid, started_at, refusal }) => (
      <>
        {name} {is_self && <span class="muted">(this one)</span>}
        <p class="small muted">
          Process {pid}, since {new Date(started_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
        </p>
        {refusal?.problems.slice(0, 3).map(({ message }, index) => (
          <p key={index} class="field-error">
            {message}
          </p>
        ))}
      </>
    ),
  },
  { title: "Config", end: true, cell: ({ version }) => `Version ${version}` },
];

export function Health(): JSX.Element {
  const status = useLoad((signal) => api<Status>("/admin/status", { signal }), [], POLL_MS);
  const fleet = useLoad((signal) => api<HostList>("/admin/hosts", { signal }), [], POLL_MS);
  const rows = status.data?.dependencies.toSorted(
    (left, right) => ORDER.indexOf(left.state) - ORDER.indexOf(right.state),
  );
  return (
    <div class="activity-pair">
      <Card title="Health" lead="Vendors are judged by the last five minutes’ calls; stores are probed.">
        <ErrorNotice error={status.error} />
        {rows && <Table label="Health" columns={DEPENDENCY_COLUMNS} rows={rows} />}
      </Card>
      <Card title="Hosts" lead="Every gateway that shares this configuration.">
        <ErrorNotice error={fleet.error} />
        {fleet.data && <Table label="Hosts" columns={HOST_COLUMNS} rows={fleet.data.hosts} />}
      </Card>
    </div>
  );
}
