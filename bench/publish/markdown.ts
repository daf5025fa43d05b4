import { rounded } from "../report.ts";

export function number(value: number | undefined): string {
  return value === undefined ? "" : rounded(value).toLocaleString("en-US", { maximumSignificantDigits: 9 });
}

/** Columns after the first `textColumns` are set to the right. */
export function table(headings: string[], rows: string[][], textColumns: number = headings.length): string {
  const rule = headings.map((_, at) => (at < textColumns ? "---" : "---:"));
  return [headings, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
