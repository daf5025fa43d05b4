import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { DocumentView } from "../../../knowledge/ingest/views.ts";
import { api, path } from "../../api.ts";
import { useAction, useLoad } from "../../hooks.ts";
import { Button } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Badge, Card, type Column, ErrorNotice, Table } from "../../ui/display.tsx";
import { fileSize } from "../../format.ts";
import { Upload } from "./upload.tsx";

const ROWS_SHOWN = 100;
const FILTER_FROM = 10;
const STAGES = { queued: "Queued", reading: "Reading", embedding: "Embedding", storing: "Storing" };
const URGENCY = { failed: 0, pending: 1, removing: 2, ready: 3 };

function State({ document: { status, progress, error } }: { document: DocumentView }): JSX.Element {
  if (status === "ready") return <Badge tone="good">Ready</Badge>;
  if (status === "failed") return <Badge tone="bad">Failed</Badge>;
  if (status === "removing") return <Badge>Removing</Badge>;
  if (error) return <Badge tone="warn">Retrying</Badge>;
  return (
    <span class="kb-progress">
      <Badge tone="info">{STAGES[progress?.stage ?? "queued"]}</Badge>
      {progress?.total ? <progress aria-label="Passages done" value={progress.done ?? 0} max={progress.total} /> : null}
    </span>
  );
}

function Name({ document: { name, error, warning, hash } }: { document: DocumentView }): JSX.Element {
  return (
    <>
      {name}
      {warning && <p class="small muted">{warning}</p>}
      {error && (
        <p class="field-error">
          {error}
          {hash && " (the last version still serves)"}
        </p>
      )}
    </>
  );
}

function RemoveDialog({ url, name, onClose }: { url: string; name: string; onClose(): void }): JSX.Element {
  const remove = useAction(() => api(url + path`/documents/${name}`, { method: "DELETE" }).then(onClose));
  return (
    <Dialog
      title={`Remove ${name}?`}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button kind="danger" disabled={remove.isBusy} onClick={() => remove.run()}>
            Remove document
          </Button>
        </>
      }
    >
      <p>Answers will no longer be grounded in it, and the stored file is deleted.</p>
      <ErrorNotice error={remove.error} />
    </Dialog>
  );
}

export function Documents({ url, onChange }: { url: string; onChange(): void }): JSX.Element {
  const [filter, setFilter] = useState("");
  const [removing, setRemoving] = useState<string>();
  const [isIndexing, setIndexing] = useState(false);
  const list = useLoad<{ documents: DocumentView[] }>(
    (signal) => api(`${url}/documents`, { signal }),
    [url],
    isIndexing ? 400 : 3000,
  );
  const all = list.data?.documents ?? [];
  const hasPending = all.some(({ status }) => status === "pending");
  useEffect(() => {
    if (isIndexing && !hasPending) onChange();
    setIndexing(hasPending);
  }, [hasPending]);
  const changed = (): void => {
    list.reload();
    onChange();
  };
  const rows = all
    .filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()))
    .sort((left, right) => URGENCY[left.status] - URGENCY[right.status] || left.name.localeCompare(right.name));
  const columns: Column<DocumentView>[] = [
    { title: "Document", cell: (document) => <Name document={document} /> },
    { title: "Status", cell: (document) => <State document={document} /> },
    { title: "Passages", end: true, cell: ({ hash, passages }) => (hash ? passages.toLocaleString("en") : "–") },
    { title: "Size", end: true, cell: ({ hash, bytes }) => (hash ? fileSize(bytes) : "–") },
    {
      title: "",
      end: true,
      cell: ({ name }) => (
        <Button kind="quiet" aria-label={`Remove ${name}`} onClick={() => setRemoving(name)}>
          Remove
        </Button>
      ),
    },
  ];
  const finder = (all.length > FILTER_FROM || filter) && (
    <input
      type="search"
      aria-label="Filter documents"
      placeholder="Filter by name"
      onInput={(event) => setFilter(event.currentTarget.value)}
    />
  );
  return (
    <Card title="Documents" actions={finder}>
      <Upload url={url} onAccepted={changed} />
      <ErrorNotice error={list.error} />
      {all.length > 0 && (
        <div class="kb-documents">
          <Table label="Documents" columns={columns} rows={rows.slice(0, ROWS_SHOWN)} rowKey={({ name }) => name} />
        </div>
      )}
      {(rows.length > ROWS_SHOWN || filter) && (
        <p class="small muted">
          Showing {Math.min(rows.length, ROWS_SHOWN)} of {all.length.toLocaleString("en")}.
        </p>
      )}
      {removing !== undefined && (
        <RemoveDialog
          url={url}
          name={removing}
          onClose={() => {
            setRemoving(undefined);
            changed();
          }}
        />
      )}
    </Card>
  );
}
