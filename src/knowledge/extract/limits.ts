import type { Refusal } from "../../core/refusal.ts";
import { unreadableDocument } from "../errors.ts";

export const MIB = 1024 * 1024;
export const MAX_DOCUMENT_BYTES = 64 * MIB;
/** Of the XML in a DOCX file. */
export const MAX_UNPACKED_BYTES = 128 * MIB;
export const MAX_TEXT_CHARS = 100_000_000;
export const MAX_PASSAGES = 250_000;
export const MAX_PARSER_BYTES = 2048 * MIB;
export const MAX_PARSE_MS = 120_000;

export function overLimit(cause: string): Refusal {
  return unreadableDocument(`${cause}; split it into smaller files`, 413);
}

export function oversized(): Refusal {
  return overLimit(`is larger than ${MAX_DOCUMENT_BYTES / MIB} MiB`);
}
