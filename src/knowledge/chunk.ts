import type { Index } from "./catalogue.ts";
import type { Section } from "./extract/extractor.ts";
import type { Passage } from "./passage-store.ts";

export type Chunking = Pick<Index, "chunk_size" | "chunk_overlap">;

/** Four passages and their separators fit the default `max_context_chars`. */
export const DEFAULT_CHUNK_SIZE = 1000;

// Best first: paragraph, sentence, line, word.
const BREAKS = [/\n[ \t]*\n/g, /[.!?]\s|[。！？]/g, /\n/g, /\s/g];
const CHARACTERS = new Intl.Segmenter("en", { granularity: "grapheme" });

/** Passages of at most `chunk_size` characters, each cut at the best break in its second half. */
export function chunkSections(sections: readonly Section[], chunking: Chunking): Passage[] {
  return sections.flatMap((section) => split(section.text.trim(), chunking).map((text) => ({ ...section, text })));
}

function split(text: string, { chunk_size, chunk_overlap }: Chunking): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start > chunk_size) {
    const from = start + Math.ceil(chunk_size / 2);
    const limit = start + chunk_size;
    const end = breakIn(text, from, limit, -1) ?? characterEdge(text, start, limit);
    pieces.push(text.slice(start, end));
    // Repeating at most half of a passage keeps the total within twice the text.
    start = breakIn(text, end - Math.min(chunk_overlap, (end - start) >> 1), end - 2, 0) ?? end;
  }
  return [...pieces, text.slice(start)].map((piece) => piece.trim()).filter(Boolean);
}

/** The position after the first (0) or last (-1) break of the best kind in the range. */
function breakIn(text: string, from: number, to: number, which: 0 | -1): number | undefined {
  const range = text.slice(from, to);
  for (const pattern of BREAKS) {
    const match = [...range.matchAll(pattern)].at(which);
    if (match) return from + match.index + match[0].length;
  }
  return undefined;
}

/** The last place up to `limit` that parts no letter from its accent and no emoji from its modifier. */
function characterEdge(text: string, start: number, limit: number): number {
  const edge = CHARACTERS.segment(text.slice(start, limit + 2)).containing(limit - start)?.index;
  if (edge) return start + edge;
  // One character fills the passage, so only its code points can be kept whole.
  return (text.codePointAt(limit - 1) ?? 0) > 0xffff ? limit - 1 : limit;
}
