import Papa from "papaparse";
import { unreadableDocument } from "../errors.ts";
import type { Section } from "./extractor.ts";
import { titleOf } from "./outline.ts";
import { decodeText } from "./text.ts";

const DELIMITERS = ["\t", ";", ",", "|"];
const EXCEL_HINT = /^sep=(.)\n/;
const SAMPLE_ROWS = 50;

function parse(text: string, delimiter: string, preview: number = 0): Papa.ParseResult<string[]> {
  return Papa.parse<string[]>(text, { delimiter, newline: "\n", preview });
}

function filled(row: string[]): string[] {
  return row.map((cell) => cell.trim()).filter(Boolean);
}

/**
 * The one that splits the largest share of rows into equally many cells. Papa's own guess is misled by a title above the header,
 * and by decimal commas.
 */
function delimiterOf(text: string): string | undefined {
  const ranked = DELIMITERS.map((delimiter) => {
    const rows = parse(text.slice(0, 100_000), delimiter, SAMPLE_ROWS).data.filter((row) => filled(row).length > 0);
    const split = rows.filter((row) => row.length > 1);
    const alike = Math.max(0, ...[...Map.groupBy(split, (row) => row.length).values()].map(({ length }) => length));
    return { delimiter, score: split.length * 2 > rows.length ? alike / rows.length : 0 };
  }).sort((left, right) => right.score - left.score);
  return ranked.find(({ score }) => score > 0)?.delimiter;
}

/** The first row that fills more than half as many cells as is usual. A column of row labels often has no name. */
function headerIn(rows: string[][]): number {
  const widths = rows.map((row) => 1 + filled(row.slice(1)).length);
  const usual = widths.toSorted((left, right) => left - right)[widths.length >> 1] ?? 0;
  return widths.findIndex((width) => width * 2 > usual);
}

/** A section for each row, as `column: value` lines. What stands above the header is a section of its own. */
export function extractCsv(bytes: Uint8Array): Section[] {
  const whole = decodeText(bytes);
  const text = whole.replace(EXCEL_HINT, "");
  const { data, errors } = parse(text, EXCEL_HINT.exec(whole)?.[1] ?? delimiterOf(text) ?? ",");
  if (errors[0]) throw unreadableDocument(`has an unclosed or misplaced quote in row ${(errors[0].row ?? 0) + 1}`);
  const rows = data.filter((row) => filled(row).length > 0);
  const headerAt = headerIn(rows.slice(0, SAMPLE_ROWS));
  const columns = rows[headerAt]?.map(titleOf) ?? [];
  const line = (cell: string, at: number): string =>
    cell.trim() && [columns[at], cell.trim()].filter(Boolean).join(": ");
  const records = rows.slice(headerAt + 1).map((row) => ({ text: row.map(line).filter(Boolean).join("\n") }));
  const above = rows.slice(0, records.length > 0 ? headerAt : undefined);
  return [{ text: above.map((row) => filled(row).join(" ")).join("\n") }, ...records];
}
