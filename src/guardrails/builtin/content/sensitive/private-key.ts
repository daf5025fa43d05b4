/** PEM and PGP private keys: whole, cut short, indented, on one line, or with their line breaks written as `\n`. */
import { endOf, textBefore } from "./reading.ts";
import type { Found } from "./types.ts";

const OPENING = "-----BEGIN ";
const LABEL = "[A-Z\\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----";
const HEADER = new RegExp(OPENING + LABEL, "y");
const UNFINISHED_HEADER = /-----BEGIN [A-Z\d -]{0,46}$/;
// Quotes join the lines of a key in source code, but JSON's own must stay where they are.
const gapOf = (quote: string): string => `(?:[\\s>#*+,']|${quote}|\\\\{1,4}[nr]){0,48}`;
const grammarOf = (gap: string): Record<"line" | "ending", RegExp> => ({
  line: new RegExp(
    `${gap}(?:(?:Proc-Type|DEK-Info): [\\w,-]{1,80}|(?:Version|Comment): [^\\n\\\\"]{1,80}|[A-Za-z\\d+/=]{16}[A-Za-z\\d+/=]*)`,
    "y",
  ),
  ending: new RegExp(`(?:${gap}[A-Za-z\\d+/=.…]{1,15}(?![A-Za-z\\d+/=])){0,3}${gap}-----END ${LABEL}`, "y"),
});
const IN_JSON = grammarOf(gapOf('\\\\"'));
const IN_TEXT = grammarOf(gapOf('"'));
const CUT_LINE = /(?:\r?\n|\\{1,4}n)[A-Za-z\d+/=]{1,15}(?![A-Za-z\d+/= ])/y;
// More than an ending can take: four gaps, three short lines and the footer.
const ENDING_CHARS = 1100;
const PROSE = /(?:[^ ]* ){0,8}?[A-Za-z]{1,15} [A-Za-z]{1,15} [A-Za-z]{1,15} [A-Za-z]{1,15} /y;

interface Block {
  start: number;
  end: number;
  hasBody: boolean;
  isClosed: boolean;
}

function blocksOf(text: string, json: boolean): Block[] {
  const { line, ending } = json ? IN_JSON : IN_TEXT;
  const blocks: Block[] = [];
  for (let start = text.indexOf(OPENING); start >= 0;) {
    const body = endOf(HEADER, text, start);
    let end = Math.max(body, start + 1);
    if (body > 0) {
      for (let next = end; next > 0; next = endOf(line, text, end)) end = next;
      const closed = endOf(ending, text, end);
      const hasBody = end > body || (closed > 0 && /[A-Za-z\d]{4}[^-]*-----END/.test(text.slice(body, closed)));
      end = closed > 0 ? closed : Math.max(end, hasBody ? endOf(CUT_LINE, text, end) : -1);
      blocks.push({ start, end, hasBody, isClosed: closed > 0 });
    }
    // The next header may share this footer's dashes.
    start = text.indexOf(OPENING, Math.max(start + 1, end - 5));
  }
  return blocks;
}

export function findPrivateKeys(text: string, json: boolean, found: Found[]): void {
  for (const { start, end, hasBody } of blocksOf(text, json))
    if (hasBody) found.push({ type: "private_key", start, end });
}

/** The start of a key that the text ends in, or may. */
export function openPrivateKey(text: string, json: boolean): number | undefined {
  if (!text.includes(OPENING)) return undefined;
  const isOpen = ({ end, isClosed }: Block): boolean =>
    !isClosed && text.length - end < ENDING_CHARS && !goesOnAsProse(text, end);
  const tail = textBefore(text, text.length, 64);
  const header = UNFINISHED_HEADER.exec(tail);
  return blocksOf(text, json).find(isOpen)?.start ?? (header ? text.length - tail.length + header.index : undefined);
}

function goesOnAsProse(text: string, end: number): boolean {
  return endOf(PROSE, text, end) > 0 && !/(?:Version|Comment|Type|Info):/.test(text.slice(end, PROSE.lastIndex));
}
