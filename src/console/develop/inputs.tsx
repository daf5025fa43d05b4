import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { parse, stringify } from "yaml";
import { Field, Select } from "../ui/controls.tsx";
import { setFields, valueAt } from "./edit.ts";
import { type PartProps, useForm, useProblem } from "./form-context.ts";
import { choicesOf, recordValueOf, type Schema } from "./schema.ts";

/** How a value is typed. `read` may throw. */
interface Notation {
  show(value: unknown): string;
  read(text: string): unknown;
  isLong?: boolean;
}

// An empty input removes the key, so empty text is typed as two quotes.
const TEXT: Notation = { show: (value) => String(value) || '""', read: (text) => (text === '""' ? "" : text) };
// What is not a number stays text: a `${VAR}` reference, or a mistake for the gateway to name.
const NUMBER: Notation = { show: String, read: (text) => (Number.isFinite(Number(text)) ? Number(text) : text) };
const LINES: Notation = {
  show: (value) => [value].flat().join("\n"),
  read: (text) => text.split("\n").filter(Boolean),
  isLong: true,
};
const YAML: Notation = { show: (value) => stringify(value), read: (text) => parse(text), isLong: true };

function notationOf(schema: Schema, value: unknown): Notation {
  if (schema.type === "integer" || schema.type === "number") return NUMBER;
  if (schema.items?.type === "string") return LINES;
  if (schema.type !== "string") return YAML;
  return { ...TEXT, isLong: schema["x-template"] || String(value).includes("\n") };
}

/** Whether one control can hold the value. */
export function isSimple(schema: Schema): boolean {
  const inner = schema.items ?? recordValueOf(schema);
  if (schema.items) return !inner?.properties && !inner?.anyOf;
  return !schema.properties && !schema["x-tag"] && !inner?.type;
}

/** Descriptions mark code with backticks. */
export function Description({ text = "" }: { text?: string }): JSX.Element {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

interface ControlProps {
  schema: Schema;
  value: unknown;
  onChange(value: unknown): void;
}

function Typed({ schema, value, onChange }: ControlProps): JSX.Element {
  // While it has the focus it shows what was typed, such as "0.", not what that was read as.
  const [typing, setTyping] = useState<{ text: string; isLong?: boolean; error?: string }>();
  const { show, read, isLong } = notationOf(schema, value);
  function onInput({ currentTarget: { value: text } }: { currentTarget: { value: string } }): void {
    try {
      onChange(text === "" ? undefined : read(text));
      setTyping({ text, isLong: typing?.isLong || isLong });
    } catch {
      setTyping({ text, isLong, error: "This is not valid YAML or JSON, so the last valid value is kept." });
    }
  }
  const fallback = schema["x-credential"] ? "${VARIABLE} or secret://…" : "";
  const props = {
    value: typing?.text ?? (value === undefined ? "" : show(value)),
    placeholder: schema.default === undefined ? fallback : show(schema.default),
    spellcheck: false,
    autocomplete: "off",
    onInput,
    onBlur: () => typing?.error || setTyping(undefined),
  };
  return (
    <>
      {typing?.isLong || isLong ? <textarea class="mono" rows={4} {...props} /> : <input {...props} />}
      {typing?.error && <span class="field-error">{typing.error}</span>}
    </>
  );
}

function Chosen({ schema, value, onChange }: ControlProps): JSX.Element {
  const known: unknown[] = schema.type === "boolean" ? [true, false] : choicesOf(schema);
  const choices = value === undefined || known.includes(value) ? known : [...known, value];
  const unset = { value: "", label: schema.default === undefined ? "Not set" : `Default (${schema.default})` };
  return (
    <Select
      value={String(value ?? "")}
      options={[unset, ...choices.map(String)]}
      onChange={(text) => onChange(choices.find((choice) => String(choice) === text))}
    />
  );
}

function Ticked({ schema, value, onChange }: ControlProps): JSX.Element {
  const ticked = [value ?? schema.default ?? []].flat();
  function toggle(choice: string): void {
    const next = ticked.includes(choice) ? ticked.filter((other) => other !== choice) : [...ticked, choice];
    onChange(next.length > 0 ? next : undefined);
  }
  return (
    <div class="row develop-ticks">
      {choicesOf(schema.items).map((choice) => (
        <label key={choice}>
          <input type="checkbox" checked={ticked.includes(choice)} onChange={() => toggle(choice)} /> {choice}
        </label>
      ))}
    </div>
  );
}

export interface InputProps extends PartProps {
  label: string;
  /** Further keys of the same map to set with this one. */
  along?(value: unknown): Record<string, unknown>;
}

export function Input({ schema, path, label, along }: InputProps): JSX.Element {
  const { config, change } = useForm();
  const error = useProblem(path, Infinity);
  const value = valueAt(config, path);
  const onChange = (next: unknown): void =>
    change(path, (text) => setFields(text, path.slice(0, -1), { [path.at(-1)!]: next, ...along?.(next) }));
  const hint = schema.description && <Description text={schema.description} />;
  if (schema.items?.enum) {
    return (
      <div class="field develop-wide" role="group" aria-label={label}>
        <span class="field-label">{label}</span>
        <Ticked schema={schema} value={value} onChange={onChange} />
        {error && <p class="field-error">{error}</p>}
        {hint && <p class="field-hint">{hint}</p>}
      </div>
    );
  }
  const Control = schema.type === "boolean" || choicesOf(schema).length > 0 ? Chosen : Typed;
  return (
    <div class={notationOf(schema, value).isLong && Control === Typed ? "develop-wide" : undefined}>
      <Field label={schema.items?.type === "string" ? `${label}, one a line` : label} hint={hint} error={error}>
        <Control schema={schema} value={value} onChange={onChange} />
      </Field>
    </div>
  );
}
