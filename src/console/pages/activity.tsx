import "./activity/activity.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Activity } from "../../telemetry/history.ts";
import { api } from "../api.ts";
import { useLoad, useRoute } from "../hooks.ts";
import { Button, Select } from "../ui/controls.tsx";
import { ErrorNotice, Page } from "../ui/display.tsx";
import { Charts } from "./activity/charts.tsx";
import { Decisions, Requests } from "./activity/feeds.tsx";
import { Health } from "./activity/health.tsx";
import { LookUp, TraceDialog } from "./activity/trace.tsx";

const POLL_MS = 2000;
const WINDOWS = [
  { value: "", label: "Up to an hour" },
  { value: "120", label: "Last 2 minutes" },
  { value: "300", label: "Last 5 minutes" },
  { value: "900", label: "Last 15 minutes" },
  { value: "3600", label: "Last hour" },
];

export function ActivityPage(): JSX.Element {
  const requestId = useRoute().query.get("request");
  const [seconds, setSeconds] = useState("");
  const [isPaused, setPaused] = useState(false);
  const pollMs = isPaused ? undefined : POLL_MS;
  const { data, error } = useLoad<Activity>(
    (signal) => api(`/admin/activity${seconds && `?window_secs=${seconds}`}`, { signal }),
    [seconds],
    pollMs,
  );
  return (
    <Page
      title="Activity"
      lead="What this host has served, without any prompt or answer."
      actions={
        <>
          <LookUp />
          <Select aria-label="Period" value={seconds} options={WINDOWS} onChange={setSeconds} />
          <Button onClick={() => setPaused(!isPaused)}>{isPaused ? "Resume" : "Pause"}</Button>
        </>
      }
    >
      <ErrorNotice error={error} />
      <div class="activity-charts">{data && <Charts activity={data} />}</div>
      <div class="activity-pair">
        <Decisions pollMs={pollMs} />
        <Requests pollMs={pollMs} />
      </div>
      <Health />
      {requestId && <TraceDialog requestId={requestId} />}
    </Page>
  );
}
