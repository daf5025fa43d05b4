import { extname } from "node:path";
import { unreadableDocument } from "../errors.ts";
import type { Extractor } from "./extractor.ts";

interface FileType {
  name: string;
  /** In lower case. */
  extensions: string[];
  /** Its reader cannot run away, so a small file needs no process of its own. */
  isPlain?: boolean;
  load(): Promise<Extractor>;
}

const TYPES: FileType[] = [
  {
    name: "Markdown",
    extensions: [".md", ".markdown", ".mdx"],
    isPlain: true,
    load: async () => (await import("./markdown.ts")).extractMarkdown,
  },
  {
    name: "text",
    extensions: [".txt", ".text", ".rst", ""],
    isPlain: true,
    load: async () => (await import("./text.ts")).extractText,
  },
  { name: "HTML", extensions: [".html", ".htm"], load: async () => (await import("./html.ts")).extractHtml },
  { name: "PDF", extensions: [".pdf"], load: async () => (await import("./pdf.ts")).extractPdf },
  { name: "DOCX", extensions: [".docx"], load: async () => (await import("./docx.ts")).extractDocx },
  { name: "CSV", extensions: [".csv", ".tsv"], load: async () => (await import("./csv.ts")).extractCsv },
  { name: "JSONL", extensions: [".jsonl", ".ndjson"], load: async () => (await import("./jsonl.ts")).extractJsonl },
];

export function findFileType(documentName: string): FileType | undefined {
  const extension = extname(documentName).toLowerCase();
  return TYPES.find(({ extensions }) => extensions.includes(extension));
}

export function fileTypeOf(documentName: string): FileType {
  const type = findFileType(documentName);
  if (type) return type;
  const known = TYPES.flatMap(({ extensions }) => extensions).filter(Boolean);
  throw unreadableDocument(`is of a type that cannot be read; the types are ${known.join(", ")}`, 415);
}
