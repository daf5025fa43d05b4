import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BaseView, DeletionView } from "../../../knowledge/ingest/views.ts";
import { api, path } from "../../api.ts";
import { useAction, useLoad } from "../../hooks.ts";
import { Button } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Card, ErrorNotice, Notice } from "../../ui/display.tsx";
import { counted } from "../../format.ts";
import { Documents } from "./documents.tsx";
import { Search } from "./search.tsx";

interface DeleteProps {
  base: BaseView;
  url: string;
  onDeleted(): void;
  onClose(): void;
}

function DeleteDialog({ base, url, onDeleted, onClose }: DeleteProps): JSX.Element {
  const trial = useLoad((signal) => api<DeletionView>(`${url}?dry_run=true`, { method: "DELETE", signal }), [url]);
  const remove = useAction(() => api(url, { method: "DELETE" }).then(onDeleted));
  const broken = trial.data?.affected_policies;
  return (
    <Dialog
      title={`Delete ${base.name}?`}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button kind="danger" disabled={!broken || remove.isBusy} onClick={() => remove.run()}>
            Delete knowledge base
          </Button>
        </>
      }
    >
      <p>This removes {counted(base.documents, "document")} for good.</p>
      {broken?.length === 0 && <p class="muted">No policy in force will refuse requests without it.</p>}
      {broken && broken.length > 0 && (
        <Notice tone="warn">
          These policies will refuse requests with ERR-268 until you change them:
          <ul>
            {broken.map(({ origin, policy }, index) => (
              <li key={index}>
                <strong>{policy}</strong> on {origin}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <ErrorNotice error={trial.error ?? remove.error} />
    </Dialog>
  );
}

function factsOf(base: BaseView): [string, string][] {
  const { embedding_provider: provider, embedding_model: model, embedding_dimension: dimension } = base;
  return [
    ["Embedder", provider ? `${provider} · ${model} · ${dimension}` : "None: search by keyword"],
    ["Store", `${base.vector_db}`],
    ["Collection", `${base.collection}`],
    ["Passage size", `${base.chunk_size}, overlap ${base.chunk_overlap}`],
    ["Passages", base.passages.toLocaleString("en")],
  ];
}

export interface BaseProps {
  base: BaseView;
  onChange(): void;
  onDeleted(): void;
}

export function Base({ base, onChange, onDeleted }: BaseProps): JSX.Element {
  const url = path`/admin/projects/${base.project}/knowledge-bases/${base.name}`;
  const [isDeleting, setDeleting] = useState(false);
  const [wasReindexed, setReindexed] = useState(false);
  const reindexing = useAction(async (method: "POST" | "DELETE") => {
    setReindexed(false);
    await api(`${url}/reindex?wait=false`, { method });
    setReindexed(method === "POST");
    onChange();
  });
  const { reindex } = base;
  return (
    <div class="stack">
      <Card
        title={base.name}
        actions={
          <>
            {reindex && <Button onClick={() => reindexing.run("DELETE")}>Cancel reindex</Button>}
            {(!reindex || reindex.error) && <Button onClick={() => reindexing.run("POST")}>Reindex</Button>}
            <Button onClick={() => setDeleting(true)}>Delete</Button>
          </>
        }
      >
        <dl class="kb-facts">
          {factsOf(base).map(([term, value]) => (
            <div key={term}>
              <dt class="small muted">{term}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        {reindex && (
          <Notice tone={reindex.error ? "bad" : "info"}>
            Reindexed {reindex.done} of {counted(reindex.total, "document")}; the old index serves meanwhile.{" "}
            {reindex.error}
          </Notice>
        )}
        {wasReindexed && !reindex && <Notice tone="good">The index was built again.</Notice>}
        <ErrorNotice error={reindexing.error} />
      </Card>
      <Documents url={url} onChange={onChange} />
      <Search base={base} />
      {isDeleting && <DeleteDialog base={base} url={url} onDeleted={onDeleted} onClose={() => setDeleting(false)} />}
    </div>
  );
}
