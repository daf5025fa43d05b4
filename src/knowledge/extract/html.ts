import { Parser } from "htmlparser2";
import type { Section } from "./extractor.ts";
import { Outline } from "./outline.ts";
import { decodeText } from "./text.ts";

const UNSEEN = /^(script|style|template|noscript|svg|nav|iframe|xml)$/;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const PARAGRAPH = /^(p|pre|blockquote|table|ul|ol|dl|section|article|header|footer|aside|main|figure|hr|title)$/;
const LINE = /^(br|div|li|tr|dt|dd|caption|figcaption|summary|address|option|legend)$/;
const CELL = /^t[dh]$/;
const HEADING = /^h[1-6]$/;

/** The text that a reader sees, by heading. A table row is one line, with ` | ` between its cells. */
export function sectionsOfHtml(html: string): Section[] {
  const outline = new Outline();
  let text = "";
  // What must stand between the text so far and the next.
  let gap = "";
  const depth = { unseen: 0, pre: 0, cell: 0, heading: 0 };
  const widenGap = (wanted: string): void => {
    if (gap !== "\n\n" && (wanted !== " " || gap === "")) gap = wanted;
  };
  const take = (): string => {
    const taken = text && `${text}\n\n`;
    [text, gap] = ["", ""];
    return taken;
  };
  const cross = (tag: string, step: 1 | -1): void => {
    if (tag === "pre") depth.pre += step;
    if (CELL.test(tag)) {
      depth.cell += step;
      if (step === -1 && !gap.includes("\n")) gap = gap.includes("|") ? `${gap}| ` : " | ";
    } else if (PARAGRAPH.test(tag)) widenGap(depth.cell > 0 ? " " : "\n\n");
    else if (LINE.test(tag)) widenGap(depth.cell > 0 && tag !== "tr" ? " " : "\n");
  };
  new Parser({
    onopentag(tag, { hidden, style = "" }): void {
      if (depth.unseen > 0 || UNSEEN.test(tag) || hidden !== undefined || HIDING_STYLE.test(style)) depth.unseen++;
      else if (!HEADING.test(tag)) cross(tag, 1);
      else if (depth.heading++ === 0) outline.body(take());
    },
    onclosetag(tag): void {
      if (depth.unseen > 0) depth.unseen--;
      else if (!HEADING.test(tag)) cross(tag, -1);
      else if (--depth.heading === 0) outline.heading(Number(tag[1]), text, take());
    },
    ontext(piece): void {
      if (depth.unseen > 0) return;
      const words = depth.pre > 0 ? piece : piece.replace(/\s+/g, " ").trim();
      if (depth.pre === 0 && /^\s/.test(piece)) widenGap(" ");
      if (words === "") return;
      text += (text && gap) + words;
      gap = depth.pre === 0 && /\s/.test(piece.slice(-1)) ? " " : "";
    },
  }).end(html);
  outline.body(take());
  return outline.end();
}

export function extractHtml(bytes: Uint8Array): Section[] {
  return sectionsOfHtml(decodeText(bytes));
}
