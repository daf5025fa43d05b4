import { unreadableDocument } from "../errors.ts";
import type { Section } from "./extractor.ts";

const NOT_UNICODE = "is not UTF-8 text, nor UTF-16 with a byte order mark; save it as UTF-8";
const ENCODING_BY_MARK: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/** Without a byte order mark, and with `\n` for every line break. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = ENCODING_BY_MARK[bytes.subarray(0, 2).toHex()] ?? "utf-8";
  let text: string;
  try {
    text = new TextDecoder(encoding as Bun.Encoding, { fatal: true }).decode(bytes);
  } catch {
    throw unreadableDocument(NOT_UNICODE);
  }
  // Unmarked UTF-16 and binary files can be valid UTF-8 by accident.
  if (text.includes("\0"))
    throw unreadableDocument("holds NUL bytes, as binary files and unmarked UTF-16 do; save it as UTF-8 text");
  return text.replace(/\r\n?/g, "\n");
}

export function extractText(bytes: Uint8Array): Section[] {
  return [{ text: decodeText(bytes) }];
}
