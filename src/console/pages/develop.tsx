import "../develop/develop.css";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Problem } from "../../config/problems.ts";
import { api, ApiError } from "../api.ts";
import { problemsOf, proposeDraft, proposeRollback, readConfig } from "../develop/config-api.ts";
import type { Proposal, Saved } from "../develop/config-api.ts";
import { draftOf, rebase, useDraft } from "../develop/draft.ts";
import { type Path, valueAt, valueOf } from "../develop/edit.ts";
import { FormContext, isWithin } from "../develop/form-context.ts";
import { History } from "../develop/history.tsx";
import { OriginForm } from "../develop/origin.tsx";
import { ProblemList, Review } from "../develop/review.tsx";
import type { Schema } from "../develop/schema.ts";
import { useAction, useLoad } from "../hooks.ts";
import { Button, Select } from "../ui/controls.tsx";
import { Badge, Card, Empty, ErrorNotice, Notice, Page } from "../ui/display.tsx";

function parsed(text: string): { config?: unknown; syntaxError?: Error } {
  try {
    return { config: valueOf(text) };
  } catch (error) {
    return { syntaxError: error as Error };
  }
}

function isStale(error: unknown): boolean {
  return error instanceof ApiError && error.code === "stale_version";
}

function Editor({ schema, saved }: { schema: Schema; saved: Saved }): JSX.Element {
  const [draft, setDraft] = useDraft(saved);
  const { base, text } = draft;
  const { config, syntaxError } = useMemo(() => parsed(text), [text]);
  const [view, setView] = useState("Form");
  const [chosen, setChosen] = useState("");
  const [problems, setProblems] = useState<Problem[]>([]);
  const [proposal, setProposal] = useState<Proposal>();
  const [deployed, setDeployed] = useState<number>();
  const origins = Object.keys(valueAt(config, ["origins"]) ?? {});
  const origin = origins.includes(chosen) ? chosen : origins[0];
  const isChanged = text !== base.text;

  const task = useAction(async (work: () => Promise<void>) => {
    setProblems([]);
    await work();
  });
  const save = (): Promise<void> =>
    task.run(() =>
      proposeDraft(base, text).then(setProposal, (error: unknown) => {
        const found = problemsOf(error);
        if (!found) throw error;
        setProblems(found);
        const [section, faulty] = found[0]?.path ?? [];
        if (section === "origins") setChosen(String(faulty));
        scrollTo(0, 0);
      }),
    );
  const discard = (): Promise<void> => task.run(async () => setDraft(draftOf(await readConfig())));
  const catchUp = (): Promise<void> => task.run(async () => setDraft(rebase(draft, await readConfig())));
  const rollBack = (version: number): Promise<void> => task.run(() => proposeRollback(version).then(setProposal));

  async function deploy(): Promise<void> {
    const { version } = await proposal!.commit();
    setDraft(draftOf(await readConfig()));
    setDeployed(version);
    setProposal(undefined);
  }

  function change(touched: Path, edit: (text: string) => string): void {
    setDraft({ base, text: edit(text) });
    setProblems(problems.filter(({ path }) => !isWithin(path, touched)));
  }

  return (
    <>
      <div class="heading develop-bar">
        <div class="row">
          {origin && view === "Form" && (
            <Select aria-label="Origin" value={origin} options={origins} onChange={setChosen} />
          )}
          <div class="develop-views" role="group" aria-label="View">
            {["Form", "YAML"].map((name) => (
              <Button key={name} aria-pressed={name === view} onClick={() => setView(name)}>
                {name}
              </Button>
            ))}
          </div>
        </div>
        <div class="row">
          <span role="status">
            {isChanged && <Badge tone="warn">Unsaved changes</Badge>}
            {!isChanged && deployed === base.version && <Badge tone="good">Version {deployed} deployed</Badge>}
          </span>
          <Button disabled={!isChanged} onClick={discard}>
            Discard
          </Button>
          <Button kind="primary" disabled={!isChanged} onClick={save}>
            Save and deploy
          </Button>
        </div>
      </div>
      {isStale(task.error) ? (
        <Notice tone="warn">
          <div class="heading">
            The config has changed since version {base.version}, which you edited. Nothing was saved.
            <Button onClick={catchUp}>Apply my changes to the newest version</Button>
          </div>
        </Notice>
      ) : (
        <ErrorNotice error={task.error} />
      )}
      {problems.length > 0 && (
        <Notice tone="bad">
          <strong>Nothing was saved.</strong>
          <ProblemList problems={problems} />
        </Notice>
      )}
      <div class="develop-columns">
        <div class="stack" key={origin === undefined || view === "YAML" ? "" : `${origin} ${base.version}`}>
          {view === "YAML" ? (
            <Card title="Configuration" lead="The whole file. A value that reads [redacted] keeps its secret.">
              <textarea
                class="mono develop-yaml"
                aria-label="Configuration as YAML"
                spellcheck={false}
                value={text}
                onInput={(event) => setDraft({ base, text: event.currentTarget.value })}
              />
              <ErrorNotice error={syntaxError} />
            </Card>
          ) : origin === undefined ? (
            <div class="card">
              <Empty title={syntaxError ? "The YAML is not valid" : "No origins yet"}>
                {syntaxError?.message ?? "Add one under origins in the YAML view."}
              </Empty>
            </div>
          ) : (
            <FormContext.Provider value={{ config, problems, change }}>
              <OriginForm schema={schema} origin={origin} />
            </FormContext.Provider>
          )}
        </div>
        <History seen={base.version} isLocked={isChanged} onRollBack={rollBack} />
      </div>
      {proposal && <Review proposal={proposal} onDeploy={deploy} onClose={() => setProposal(undefined)} />}
    </>
  );
}

export function DevelopPage(): JSX.Element {
  const { data, error } = useLoad(() => Promise.all([api<Schema>("/admin/config/schema"), readConfig()]), []);
  return (
    <Page title="Develop" lead="Choose what happens to an origin's requests, and in which order.">
      <ErrorNotice error={error} />
      {data && <Editor schema={data[0]} saved={data[1]} />}
    </Page>
  );
}
