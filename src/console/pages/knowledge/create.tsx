import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BaseView } from "../../../knowledge/ingest/views.ts";
import type { Projects } from "../../../server/admin/status-views.ts";
import { api, path } from "../../api.ts";
import { useAction } from "../../hooks.ts";
import { Button, Field, Select } from "../../ui/controls.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/display.tsx";

export interface CreateProps {
  project: string;
  names: Projects;
  onCreated(name: string): void;
  onClose(): void;
}

/** A field left empty takes the gateway's default. */
function settingsIn(form: HTMLFormElement): Record<string, string | number> {
  const filled = [...form.querySelectorAll("input")].filter((input) => input.value.trim() !== "");
  return Object.fromEntries(
    filled.map((input) => [input.name, input.type === "number" ? input.valueAsNumber : input.value.trim()]),
  );
}

export function CreateDialog({ project, names, onCreated, onClose }: CreateProps): JSX.Element {
  const [embedder, setEmbedder] = useState("");
  const [store, setStore] = useState("default");
  const create = useAction(async (form: HTMLFormElement) => {
    const { name, ...settings } = settingsIn(form);
    const list = path`/admin/projects/${project}/knowledge-bases`;
    // The same call changes a base that exists, and would reindex it.
    const { knowledge_bases } = await api<{ knowledge_bases: BaseView[] }>(list);
    if (knowledge_bases.some((base) => base.name === name)) throw new Error(`“${name}” already exists.`);
    const json = { ...settings, vector_db: store, embedding_provider: embedder || undefined };
    onCreated((await api<BaseView>(list + path`/${name as string}`, { method: "PUT", json })).name);
  });
  const embedders = [{ value: "", label: "None: search by keyword" }, ...names.embedding_providers];
  return (
    <Dialog
      title="New knowledge base"
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button kind="primary" type="submit" form="kb-create" disabled={create.isBusy}>
            Create
          </Button>
        </>
      }
    >
      <form
        id="kb-create"
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          void create.run(event.currentTarget);
        }}
      >
        <Field label="Name">
          <input name="name" required pattern=".*[^\s.].*" autocomplete="off" placeholder="handbook" />
        </Field>
        <Field label="Embedder" hint="An entry of embedding_providers also finds passages by their meaning.">
          <Select value={embedder} options={embedders} onChange={setEmbedder} />
        </Field>
        {embedder && (
          <div class="kb-pair">
            <Field label="Model">
              <input name="embedding_model" placeholder="text-embedding-3-small" />
            </Field>
            <Field label="Dimension">
              <input name="embedding_dimension" type="number" min={1} placeholder="1536" />
            </Field>
          </div>
        )}
        <div class="kb-pair">
          <Field label="Store">
            <Select value={store} options={names.vector_dbs} onChange={setStore} />
          </Field>
          <Field label="Collection">
            <input name="collection" placeholder="default" />
          </Field>
          <Field label="Passage size" hint="In characters.">
            <input name="chunk_size" type="number" min={32} placeholder="1000" />
          </Field>
          <Field label="Overlap">
            <input name="chunk_overlap" type="number" min={0} placeholder="A tenth of the size" />
          </Field>
        </div>
        <ErrorNotice error={create.error} />
      </form>
    </Dialog>
  );
}
