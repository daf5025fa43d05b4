import MarkdownIt from "markdown-it";
import type { Section } from "./extractor.ts";
import { Outline } from "./outline.ts";
import { decodeText } from "./text.ts";

const FRONT_MATTER = /^---\n[\w-]+:.*?\n---\n/s;

// Passages keep their Markdown, so only the block structure is parsed.
const parser = new MarkdownIt({ html: true });
parser.core.ruler.enableOnly(["block"]);

export function extractMarkdown(bytes: Uint8Array): Section[] {
  const whole = decodeText(bytes);
  // Its closing line would make a heading of it.
  const frontMatter = FRONT_MATTER.exec(whole)?.[0] ?? "";
  const text = whole.slice(frontMatter.length);
  const lines = text.split(/(?<=\n)/);
  const tokens = parser.parse(text, {});
  const outline = new Outline();
  outline.body(frontMatter);
  let done = 0;
  for (const [at, { type, tag, level, map }] of tokens.entries()) {
    if (type !== "heading_open" || level > 0 || !map) continue;
    outline.body(lines.slice(done, map[0]).join(""));
    outline.heading(Number(tag[1]), tokens[at + 1]?.content ?? "", lines.slice(...map).join(""));
    done = map[1];
  }
  outline.body(lines.slice(done).join(""));
  return outline.end();
}
