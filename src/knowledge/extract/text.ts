import { unreadableDocument } from "../errors.ts";
import type { Section } from "./extractor.ts";

const NOT_UTF8 = "is not UTF-8 text; save it as UTF-8";

/** Without a byte order mark, and with `\n` for every line break. */
export function decodeText(bytes: Uint8Array): string {
  // UTF-16 and binary files can be valid UTF-8 by accident.
  if (bytes.includes(0)) throw unreadableDocument(NOT_UTF8);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw unreadableDocument(NOT_UTF8);
  }
}

export function extractText(bytes: Uint8Array): Section[] {
  return [{ text: decodeText(bytes) }];
}
