import { Refusal } from "../../core/refusal.ts";
import { type Chunking, chunkSections } from "../chunk.ts";
import { unreadableDocument } from "../errors.ts";
import type { Passage } from "../passage-store.ts";
import type { Section } from "./extractor.ts";
import { MAX_PASSAGES, MAX_TEXT_CHARS, overLimit } from "./limits.ts";
import { fileTypeOf } from "./registry.ts";

/** So that a word is the same whichever way its accents and spaces were typed. */
function clean(text: string): string {
  return text
    .toWellFormed()
    .normalize("NFC")
    .replace(/[\0\u00A0]/g, " ")
    .replace(/(?<![ \t])[ \t]+$/gm, "");
}

export interface Reading {
  /** At least one. */
  passages: Passage[];
  /** What of the file was left out; quotes none of it. */
  warning: string | undefined;
}

const PAGES_NAMED = 20;

function pagesLeftOut(sections: Section[]): string | undefined {
  const pages = sections.flatMap(({ text, page }) => (page !== undefined && text.trim() === "" ? page : []));
  if (pages.length === 0) return undefined;
  const named = pages.slice(0, PAGES_NAMED).join(", ") + (pages.length > PAGES_NAMED ? ", …" : "");
  return `no text was found on ${pages.length} of ${sections.length} pages (${named}); if they are scans, run OCR on the file`;
}

export async function readDocument(name: string, bytes: Uint8Array, chunking: Chunking): Promise<Reading> {
  const type = fileTypeOf(name);
  if (bytes.length === 0) throw unreadableDocument("holds no text: it is empty");
  const extract = await type.load();
  let sections: Section[];
  try {
    sections = await extract(bytes);
  } catch (error) {
    // A library's own message may quote the file.
    throw error instanceof Refusal ? error : unreadableDocument(`is corrupt, or is not ${type.name}`);
  }
  if (sections.reduce((sum, { text }) => sum + text.length, 0) > MAX_TEXT_CHARS)
    throw overLimit(`holds more than ${MAX_TEXT_CHARS} characters`);
  const passages = chunkSections(
    sections.map(({ text, heading, page }) => ({ text: clean(text), heading: heading && clean(heading), page })),
    chunking,
  );
  if (passages.length === 0) throw unreadableDocument("holds no text");
  if (passages.length > MAX_PASSAGES) throw overLimit(`makes more than ${MAX_PASSAGES} passages`);
  return { passages, warning: pagesLeftOut(sections) };
}
