import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { OriginSummary } from "../../pipeline/playground-report.ts";
import { Button, Field, Select } from "../ui/controls.tsx";
import { Card, Empty } from "../ui/display.tsx";

export interface Ask {
  origin: string;
  key_name?: string | undefined;
  project?: string | undefined;
  model?: string | undefined;
  prompt: string;
  cache: boolean;
}

interface ComposerProps {
  origins: OriginSummary[];
  isBusy: boolean;
  onSend(ask: Ask): unknown;
}

interface Choices {
  origin?: string;
  keyName?: string;
  project?: string;
  model?: string;
}

function Suggesting(props: {
  name: string;
  value: string;
  options: string[];
  disabled?: boolean;
  onInput(value: string): void;
}): JSX.Element {
  const { name, options, onInput, ...rest } = props;
  return (
    <>
      <input {...rest} list={name} spellcheck={false} onInput={(event) => onInput(event.currentTarget.value)} />
      <datalist id={name}>
        {options.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </>
  );
}

export function Composer({ origins, isBusy, onSend }: ComposerProps): JSX.Element {
  const [chosen, choose] = useState<Choices>({});
  const [prompt, setPrompt] = useState("");
  const [cache, setCache] = useState(true);
  const origin = origins.find(({ name }) => name === chosen.origin) ?? origins[0];
  if (!origin) return <Empty title="The configuration has no origin" />;
  const key = origin.keys.find(({ name }) => name === chosen.keyName);
  const project = (key ? key.project : (chosen.project ?? origin.project ?? origin.projects[0])) ?? "";
  const { models } = key ?? origin;
  const model = chosen.model ?? models.find((name) => name === origin.default_model) ?? models[0] ?? "";

  const submit = (event: Event): void => {
    event.preventDefault();
    if (isBusy) return;
    const caller = key ? { key_name: key.name } : { project: project.trim() || undefined };
    onSend({ origin: origin.name, ...caller, model: model.trim() || undefined, prompt, cache });
  };
  const sendOnShortcut = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    (event.currentTarget as HTMLFormElement).requestSubmit();
  };

  return (
    <Card title="Request">
      <form class="playground-form" onSubmit={submit} onKeyDown={sendOnShortcut}>
        <Field label="Origin">
          <Select
            value={origin.name}
            options={origins.map(({ name }) => name)}
            onChange={(name) => choose({ origin: name })}
          />
        </Field>
        <Field label="Key">
          <Select
            value={key?.name ?? ""}
            options={[{ value: "", label: "None" }, ...origin.keys.map(({ name }) => name)]}
            disabled={origin.keys.length === 0}
            onChange={(keyName) => choose({ ...chosen, keyName })}
          />
        </Field>
        <Field label="Project">
          <Suggesting
            name="playground-projects"
            value={project}
            options={origin.projects}
            disabled={key !== undefined}
            onInput={(value) => choose({ ...chosen, project: value })}
          />
        </Field>
        <Field label="Model">
          <Suggesting
            name="playground-models"
            value={model}
            options={models}
            onInput={(value) => choose({ ...chosen, model: value })}
          />
        </Field>
        <Field label="Prompt">
          <textarea
            rows={3}
            placeholder="Ask what a caller would"
            required
            value={prompt}
            onInput={(event) => setPrompt(event.currentTarget.value)}
          />
        </Field>
        <div class="row">
          <label class="row small">
            <input type="checkbox" checked={cache} onChange={(event) => setCache(event.currentTarget.checked)} />
            Use the cache
          </label>
          <kbd class="muted small">Ctrl+Enter</kbd>
          <Button kind="primary" type="submit" aria-disabled={isBusy}>
            Send
          </Button>
        </div>
      </form>
    </Card>
  );
}
