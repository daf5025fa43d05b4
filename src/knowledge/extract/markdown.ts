import type { Section } from "./extractor.ts";
import { decodeText } from "./text.ts";

const HEADING = /^ {0,3}(#{1,6})[ \t](.*)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const MAX_TITLE_CHARS = 200;

/** A section for each heading, which stays in its text. A heading with nothing under it joins the next. */
export function extractMarkdown(bytes: Uint8Array): Section[] {
  const sections: Section[] = [];
  const titles: string[] = [];
  let lines: string[] = [];
  let hasBody = false;
  let fence: string | undefined;
  const endSection = (): void => {
    sections.push({ text: lines.join("\n"), heading: titles.filter(Boolean).join(" > ") || undefined });
    [lines, hasBody] = [[], false];
  };
  for (const line of decodeText(bytes).split("\n")) {
    const marker = FENCE.exec(line)?.[1];
    if (!fence) fence = marker;
    else if (marker?.startsWith(fence) && line.trim() === marker) fence = undefined;
    const [, level, title] = (fence ? null : HEADING.exec(line)) ?? [];
    if (level && title !== undefined) {
      if (hasBody) endSection();
      titles.length = level.length - 1;
      titles.push(title.slice(0, MAX_TITLE_CHARS).toWellFormed().trim().replace(/ +#+$/, ""));
    } else hasBody ||= line.trim() !== "";
    lines.push(line);
  }
  endSection();
  return sections;
}
