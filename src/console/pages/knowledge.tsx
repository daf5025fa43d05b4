import "./knowledge/knowledge.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BaseView } from "../../knowledge/ingest/views.ts";
import type { Projects } from "../../server/admin/status-views.ts";
import { api, path } from "../api.ts";
import { linkTo, useLoad, useRoute } from "../hooks.ts";
import { Button, Field, Select } from "../ui/controls.tsx";
import { Badge, Empty, ErrorNotice, Page } from "../ui/display.tsx";
import { counted } from "../format.ts";
import { Base } from "./knowledge/base.tsx";
import { CreateDialog } from "./knowledge/create.tsx";

const POLL_MS = 2000;

function show(query: Record<string, string>): void {
  location.hash = linkTo("knowledge", query);
}

function BaseLink({ base, isCurrent }: { base: BaseView; isCurrent: boolean }): JSX.Element {
  return (
    <a href={linkTo("knowledge", { project: base.project, kb: base.name })} aria-current={isCurrent || undefined}>
      <strong>{base.name}</strong>
      <span class="row small muted">
        {counted(base.documents, "document")}
        {(base.pending > 0 || base.reindex) && <Badge tone="info">Indexing</Badge>}
        {base.failed > 0 && <Badge tone="bad">{base.failed} failed</Badge>}
      </span>
    </a>
  );
}

function Project({ project, names }: { project: string; names: Projects }): JSX.Element {
  const { query } = useRoute();
  const [isCreating, setCreating] = useState(false);
  const list = useLoad<{ knowledge_bases: BaseView[] }>(
    (signal) => api(path`/admin/projects/${project}/knowledge-bases`, { signal }),
    [project],
    POLL_MS,
  );
  const bases = list.data?.knowledge_bases;
  // Until the list has caught up with a new base, showing another would send its files to the wrong place.
  const current = bases?.find(({ name }) => name === (query.get("kb") ?? name));
  const projects = [...new Set([...names.projects, project])];
  return (
    <Page
      title="Knowledge bases"
      lead="The documents that a project’s answers are grounded in."
      actions={
        <div class="row kb-project">
          <Field label="Project">
            <Select value={project} options={projects} onChange={(chosen) => show({ project: chosen })} />
          </Field>
          <Button kind="primary" onClick={() => setCreating(true)}>
            New knowledge base
          </Button>
        </div>
      }
    >
      <ErrorNotice error={list.error} />
      {bases?.length === 0 && (
        <div class="card">
          <Empty title="This project has no knowledge bases">
            Create one, add documents to it, and choose it in a RAG policy.
          </Empty>
        </div>
      )}
      {bases && bases.length > 0 && (
        <div class="kb-layout">
          <nav class="card kb-list" aria-label="Knowledge bases">
            {bases.map((base) => (
              <BaseLink key={base.name} base={base} isCurrent={base === current} />
            ))}
          </nav>
          {!current && <Empty title="Choose a knowledge base" />}
          {current && (
            <Base
              key={current.name}
              base={current}
              onChange={list.reload}
              onDeleted={() => {
                show({ project });
                list.reload();
              }}
            />
          )}
        </div>
      )}
      {isCreating && (
        <CreateDialog
          project={project}
          names={names}
          onClose={() => setCreating(false)}
          onCreated={(kb) => {
            setCreating(false);
            show({ project, kb });
            list.reload();
          }}
        />
      )}
    </Page>
  );
}

export function KnowledgePage(): JSX.Element {
  const { query } = useRoute();
  const { data: names, error } = useLoad((signal) => api<Projects>("/admin/projects", { signal }), []);
  const project = query.get("project") ?? names?.projects[0];
  if (names && project) return <Project key={project} project={project} names={names} />;
  return (
    <Page title="Knowledge bases">
      <ErrorNotice error={error} />
    </Page>
  );
}
