import { isObject, type Json, parseOrUndefined, type Reviver } from "../../core/json.ts";
import { unreadableDocument } from "../errors.ts";
import type { Section } from "./extractor.ts";
import { titleOf } from "./outline.ts";
import { decodeText } from "./text.ts";

const BODY_FIELDS = ["text", "content", "body"];

// A double would round a long id, and turn version 1.10 into 1.1.
const numbersAsWritten: Reviver = (_key, value, context) => (typeof value === "number" ? context?.source : value);

function linesOf(value: Json, label: string = ""): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => linesOf(item, label));
  if (isObject(value))
    return Object.entries(value).flatMap(([key, item]) => linesOf(item, label ? `${label}.${key}` : key));
  if (value === null || value === "") return [];
  return [label ? `${label}: ${value}` : `${value}`];
}

function sectionOf(record: Json): Section {
  if (!isObject(record)) return { text: linesOf(record).join("\n") };
  const field = BODY_FIELDS.find((name) => typeof record[name] === "string") ?? "text";
  const { [field]: body = null, ...rest } = record;
  const heading = typeof record.title === "string" ? titleOf(record.title) : undefined;
  return { text: [...linesOf(rest), ...linesOf(body)].join("\n"), heading: heading || undefined };
}

/** A section for each line: its fields as `name: value`, then its body. `title` is its heading. */
export function extractJsonl(bytes: Uint8Array): Section[] {
  return decodeText(bytes)
    .split("\n")
    .flatMap((line, at) => {
      if (line.trim() === "") return [];
      const record = parseOrUndefined(line, numbersAsWritten);
      if (record === undefined)
        throw unreadableDocument(`is not valid JSON on line ${at + 1}; each line must hold one whole value`);
      return [sectionOf(record)];
    });
}
