import { extname } from "node:path";
import { unreadableDocument } from "../errors.ts";
import type { Extractor } from "./extractor.ts";

const markdown = async (): Promise<Extractor> => (await import("./markdown.ts")).extractMarkdown;
const text = async (): Promise<Extractor> => (await import("./text.ts")).extractText;

/** By lower-case extension. Each loads its code on first use. */
const EXTRACTORS = new Map<string, () => Promise<Extractor>>([
  [".md", markdown],
  [".markdown", markdown],
  [".txt", text],
  ["", text],
]);

export function extractorFor(documentName: string): Promise<Extractor> {
  const load = EXTRACTORS.get(extname(documentName).toLowerCase());
  if (load) return load();
  const known = [...EXTRACTORS.keys()].filter(Boolean).join(", ");
  throw unreadableDocument(`is of a type that cannot be read; the types are ${known}`, 415);
}
