import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BaseView } from "../../../knowledge/ingest/views.ts";
import type { RetrievedPassage } from "../../../knowledge/retrieve.ts";
import { api, path } from "../../api.ts";
import { useAction } from "../../hooks.ts";
import { Button } from "../../ui/controls.tsx";
import { Badge, Card, Empty, ErrorNotice } from "../../ui/display.tsx";

export function Search({ base }: { base: BaseView }): JSX.Element {
  const [passages, setPassages] = useState<RetrievedPassage[]>();
  const search = useAction(async (form: HTMLFormElement) => {
    const json = { query: new FormData(form).get("query"), knowledge_base: base.name };
    const url = path`/admin/projects/${base.project}/search`;
    setPassages(undefined);
    setPassages((await api<{ passages: RetrievedPassage[] }>(url, { method: "POST", json })).passages);
  });
  return (
    <Card title="Try a search" lead="What a RAG policy with default settings would find.">
      <form
        class="row kb-search"
        onSubmit={(event) => {
          event.preventDefault();
          if (!search.isBusy) void search.run(event.currentTarget);
        }}
      >
        <input name="query" type="search" required aria-label="Question" placeholder="Ask what a user would ask" />
        <Button type="submit" aria-disabled={search.isBusy}>
          Search
        </Button>
      </form>
      <ErrorNotice error={search.error} />
      {passages?.length === 0 && <Empty title="No passage matches">Try words that the documents use.</Empty>}
      {passages && passages.length > 0 && (
        <ol class="kb-passages" aria-label="Passages">
          {passages.map(({ document, heading, page, score, text }, index) => (
            <li key={index}>
              <div class="row">
                <Badge tone="info">Score {score.toFixed(2)}</Badge>
                <strong>{document}</strong>
                <span class="muted">{[heading, page && `page ${page}`].filter(Boolean).join(" · ")}</span>
              </div>
              <p>{text}</p>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}
