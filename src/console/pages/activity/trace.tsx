import type { JSX } from "preact";
import type { Decision } from "../../../telemetry/decisions.ts";
import type { Trace } from "../../../telemetry/traces.ts";
import { api, path } from "../../api.ts";
import { linkTo, useLoad } from "../../hooks.ts";
import { Button } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice, Table } from "../../ui/display.tsx";
import { formatMs, Waterfall } from "../../waterfall.tsx";
import { DECISION_COLUMNS, distinct, StatusBadge } from "./feeds.tsx";

export function LookUp(): JSX.Element {
  return (
    <form
      class="row activity-look-up"
      role="search"
      onSubmit={(event) => {
        event.preventDefault();
        const request = (new FormData(event.currentTarget).get("request") as string).trim();
        if (request) location.hash = linkTo("activity", { request });
      }}
    >
      <input name="request" required aria-label="Request ID" placeholder="Request ID" autocomplete="off" />
      <Button type="submit">Look up</Button>
    </form>
  );
}

function close(): void {
  location.hash = linkTo("activity");
}

export function TraceDialog({ requestId }: { requestId: string }): JSX.Element {
  const { data: trace, error } = useLoad<Trace>(
    (signal) => api(path`/admin/traces/${requestId}`, { signal }),
    [requestId],
  );
  // Decisions are rarer than traces, so they can outlive theirs.
  const { data: { decisions = [] } = {} } = useLoad<{ decisions: Decision[] }>(
    (signal) => api(path`/admin/decisions?request_id=${requestId}`, { signal }),
    [requestId],
  );
  return (
    <Dialog title="Trace" wide onClose={close} actions={<Button onClick={close}>Close</Button>}>
      <div class="row activity-trace">
        {trace && <StatusBadge status={trace.status} code={trace.code} />}
        <code>{requestId}</code>
        {trace && (
          <span class="muted">
            {[trace.origin, trace.project, trace.endpoint, trace.code, formatMs(trace.duration_ms)]
              .filter(Boolean)
              .join(" · ")}
          </span>
        )}
      </div>
      <ErrorNotice error={error} />
      {trace && <Waterfall steps={trace.steps} />}
      {decisions.length > 0 && (
        <Table label="Decisions of this request" columns={DECISION_COLUMNS} rows={distinct(decisions).toReversed()} />
      )}
    </Dialog>
  );
}
