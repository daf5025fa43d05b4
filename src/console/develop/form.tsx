/** Forms drawn from the config's JSON Schema. They know no policy, guardrail or vendor by name, RAG aside. */
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Select } from "../ui/controls.tsx";
import { Badge, Notice } from "../ui/display.tsx";
import { addEntry, arrange, setFields, valueAt } from "./edit.ts";
import { isWithin, type PartProps, useForm, useProblem } from "./form-context.ts";
import { Description, Input, type InputProps, isSimple } from "./inputs.tsx";
import { RAG_INPUTS } from "./rag-inputs.tsx";
import { isRequired, kindsOf, recordValueOf, titleOf, variantOf } from "./schema.ts";

function ProblemAt({ path }: Pick<PartProps, "path">): JSX.Element | null {
  const problem = useProblem(path);
  return problem ? <Notice tone="bad">{problem}</Notice> : null;
}

/** The settings of one map, but for the keys in `omit`. */
export function Fields({ schema, path, omit = [] }: PartProps & { omit?: string[] }): JSX.Element {
  const { kind, variant } = variantOf(schema, valueAt(useForm().config, path));
  if (!variant) return <Notice tone="warn">This gateway does not know “{kind}”. Correct it in the YAML view.</Notice>;
  const keys = Object.keys(variant.properties ?? {}).filter((key) => key !== schema["x-tag"] && !omit.includes(key));
  const rank = (key: string): number => (key === "name" ? 0 : isRequired(variant, key) ? 1 : 2);
  return (
    <div class="develop-fields">
      {keys
        .sort((left, right) => rank(left) - rank(right))
        .map((key) => {
          const View = (kind === "rag" && RAG_INPUTS[key]) || Setting;
          const label = titleOf(key) + (isRequired(variant, key) ? " (required)" : "");
          return <View key={key} schema={variant.properties![key]!} path={[...path, key]} label={label} />;
        })}
    </div>
  );
}

function Setting({ schema, path, label }: InputProps): JSX.Element {
  if (isSimple(schema)) return <Input schema={schema} path={path} label={label} />;
  const View = schema.items ? Entries : schema.patternProperties ? NamedValues : Fields;
  return (
    <fieldset class="develop-wide stack">
      <legend class="field-label">{label}</legend>
      {schema.description && (
        <p class="field-hint">
          <Description text={schema.description} />
        </p>
      )}
      <View schema={schema} path={path} />
      {!schema.items && <ProblemAt path={path} />}
    </fieldset>
  );
}

function NamedValues({ schema, path }: PartProps): JSX.Element {
  const { config, change } = useForm();
  const [newName, setNewName] = useState("");
  // A name whose value was cleared is not in the draft, but keeps its input.
  const [touched, setTouched] = useState<string[]>([]);
  const valueSchema = recordValueOf(schema)!;
  const names = [...new Set([...touched, ...Object.keys(valueAt(config, path) ?? {})])];
  function add(): void {
    setTouched([...names, newName.trim()]);
    setNewName("");
  }
  function remove(name: string): void {
    setTouched(names.filter((other) => other !== name));
    change(path, (text) => setFields(text, path, { [name]: undefined }));
  }
  return (
    <>
      {names.map((name) => (
        <div key={name} class="develop-named" onFocusIn={() => setTouched(names)}>
          <Setting schema={valueSchema} path={[...path, name]} label={name} />
          <Button kind="quiet" aria-label={`Remove ${name}`} onClick={() => remove(name)}>
            ✕
          </Button>
        </div>
      ))}
      <div class="row">
        <input
          aria-label={`New name in ${path.at(-1)}`}
          placeholder="Name"
          value={newName}
          onInput={(event) => setNewName(event.currentTarget.value)}
        />
        <Button disabled={!newName.trim()} onClick={add}>
          Add
        </Button>
      </div>
    </>
  );
}

/** The plain settings of an entry, on one line. */
function digestOf(entry: unknown, omit: unknown[]): string {
  return Object.entries(entry ?? {})
    .filter(([key, value]) => !omit.includes(key) && typeof value !== "object")
    .map(([key, value]) => `${key}: ${value}`)
    .join(" · ");
}

/** A list of maps, with add, remove and reorder. */
export function Entries({ schema, path, noun = "entry" }: PartProps & { noun?: string }): JSX.Element {
  const { config, problems, change } = useForm();
  const item = schema.items!;
  const tag = item["x-tag"];
  const kinds = [{ value: "", label: "Choose a kind…" }, ...kindsOf(item)];
  const entries = [valueAt(config, path) ?? []].flat();
  const [open, setOpen] = useState<number[]>([]);
  const [newKind, setNewKind] = useState("");
  const root = useRef<HTMLDivElement>(null);
  const focusNext = useRef<string | undefined>(undefined);

  useLayoutEffect(() => {
    if (focusNext.current) root.current?.querySelector<HTMLElement>(`:scope > ${focusNext.current}`)?.focus();
    focusNext.current = undefined;
  });
  const faulty = [...entries.keys()].filter((at) => problems.some((found) => isWithin(found.path, [...path, at])));
  useLayoutEffect(() => setOpen((last) => [...last, ...faulty]), [faulty.join()]);

  function rearrange(order: number[], focus: string): void {
    change(path, (text) => arrange(text, path, order));
    setOpen(open.map((from) => order.indexOf(from)));
    focusNext.current = focus;
  }
  function move(from: number, step: 1 | -1): void {
    const to = from + step;
    if (!(to in entries)) return;
    const order = [...entries.keys()].with(from, to).with(to, from);
    rearrange(order, `ol > :nth-child(${to + 1}) > header [data-step="${step}"]`);
  }
  function remove(index: number): void {
    rearrange([...entries.keys()].toSpliced(index, 1), ".row > :first-child");
  }
  function add(): void {
    change(path, (text) => addEntry(text, path, tag ? { [tag]: newKind } : {}));
    setOpen([entries.length]);
    setNewKind("");
    focusNext.current = "ol > :last-child > header > button";
  }

  return (
    <div class="stack develop-entries" ref={root}>
      <ol>
        {entries.map((entry, index) => {
          const { kind } = variantOf(item, entry);
          const given = valueAt(entry, ["name"]);
          const name = String(given ?? (kind ? titleOf(kind) : `${titleOf(noun)} ${index + 1}`));
          const isOpen = open.includes(index);
          const toggle = (): void => setOpen(isOpen ? open.filter((other) => other !== index) : [...open, index]);
          return (
            <li key={index}>
              <header>
                <button type="button" class="develop-toggle" aria-expanded={isOpen} onClick={toggle}>
                  <span class="develop-position" aria-hidden>
                    {index + 1}
                  </span>
                  <strong>{name}</strong>
                  {given !== undefined && kind && <Badge>{kind}</Badge>}
                  {faulty.includes(index) && <Badge tone="bad">Needs a fix</Badge>}
                  <span class="muted small">{digestOf(entry, [tag, "name"])}</span>
                </button>
                {([-1, 1] as const).map((step) => (
                  <Button
                    key={step}
                    kind="quiet"
                    data-step={step}
                    aria-label={`Move ${name} ${step < 0 ? "up" : "down"}`}
                    aria-disabled={!(index + step in entries)}
                    onClick={() => move(index, step)}
                  >
                    {step < 0 ? "↑" : "↓"}
                  </Button>
                ))}
                <Button kind="quiet" aria-label={`Remove ${name}`} onClick={() => remove(index)}>
                  ✕
                </Button>
              </header>
              {isOpen && (
                <div class="stack develop-entry" key={kind}>
                  <ProblemAt path={[...path, index]} />
                  <Fields schema={item} path={[...path, index]} />
                </div>
              )}
            </li>
          );
        })}
      </ol>
      <ProblemAt path={path} />
      <div class="row">
        {tag && <Select aria-label={`Kind of ${noun}`} value={newKind} options={kinds} onChange={setNewKind} />}
        <Button disabled={Boolean(tag) && !newKind} onClick={add}>
          Add {noun}
        </Button>
        {entries.length === 0 && <span class="muted small">None yet.</span>}
      </div>
    </div>
  );
}
