/** Turns what vendors say of a piece's text into changes to the segments that it came from. */
import { diffArrays } from "diff/lib/diff/array.js";
import type { Segment } from "../../core/text.ts";
import type { Piece, Slice } from "./pieces.ts";
import type { Span } from "./vendor.ts";

// Comparing word by word costs the square of this.
const MAX_CHANGED_WORDS = 500;

/** Replaces part of `slice.base`. */
export interface Edit {
  slice: Slice;
  start: number;
  end: number;
  text: string;
}

/** Adapters that run at once all edit the same text, so each one's edits are merged with those already written. */
const written = new WeakMap<Segment, { base: string; edits: Edit[]; text: string }>();

/** Each slice's share of a rewrite of the joined text, if that can be told. */
function shares(piece: Piece, text: string): string[] | undefined {
  const texts = piece.map((slice) => slice.text);
  let [first, last, rest] = [0, texts.length - 1, text];
  while (first < last && rest.startsWith(`${texts[first]}\n`)) rest = rest.slice((texts[first++] as string).length + 1);
  while (first < last && rest.endsWith(`\n${texts[last]}`)) rest = rest.slice(0, -(texts[last--] as string).length - 1);
  if (first === last) return texts.with(first, rest);
  const lines = rest.split("\n");
  let used = 0;
  for (let index = first; index <= last; index++) {
    texts[index] = lines.slice(used, (used += (texts[index] as string).split("\n").length)).join("\n");
  }
  return used === lines.length ? texts : undefined;
}

/** The one edit, as narrow as can be, that makes `next` of the text `old` at `offset`. */
function difference(slice: Slice, offset: number, old: string, next: string): Edit {
  const shared = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shared && old[head] === next[head]) head++;
  while (head + tail < shared && old[old.length - 1 - tail] === next[next.length - 1 - tail]) tail++;
  return { slice, start: offset + head, end: offset + old.length - tail, text: next.slice(head, next.length - tail) };
}

/** Overlapping slices agree on a change that both hold only if neither lumps it with another. */
function wordDifferences(slice: Slice, offset: number, old: string, next: string): Edit[] {
  const words = (text: string): string[] => text.match(/\S+\s*|\s+/g) ?? [];
  const isCut = slice.text.length < slice.base.length;
  const changes = isCut && diffArrays(words(old), words(next), { maxEditLength: MAX_CHANGED_WORDS });
  if (!changes) return [difference(slice, offset, old, next)];
  const edits: Edit[] = [];
  let [before, after] = ["", ""];
  for (const { value, added, removed } of [...changes, { value: [], added: false, removed: false }]) {
    const text = value.join("");
    if (added) after += text;
    else if (removed) before += text;
    else {
      const [olds, nexts] = [words(before), words(after)];
      const pairs = olds.length === nexts.length ? olds.map((word, at) => [word, nexts[at]]) : [[before, after]];
      for (const [from = "", to = ""] of pairs) {
        edits.push(difference(slice, offset, from, to));
        offset += from.length;
      }
      offset += text.length;
      [before, after] = ["", ""];
    }
  }
  return edits;
}

function differences(slice: Slice, next: string): Edit[] {
  if (next === slice.text) return [];
  const [oldLines, newLines] = [slice.text.split("\n"), next.split("\n")];
  if (oldLines.length !== newLines.length) return wordDifferences(slice, slice.start, slice.text, next);
  const edits: Edit[] = [];
  let offset = slice.start;
  for (const [index, line] of oldLines.entries()) {
    if (line !== newLines[index]) edits.push(...wordDifferences(slice, offset, line, newLines[index] as string));
    offset += line.length + 1;
  }
  return edits;
}

/** Undefined when the rewrite cannot be traced to the piece's slices. */
export function editsOfRewrite(piece: Piece, rewritten: string | string[]): Edit[] | undefined {
  const texts = typeof rewritten === "string" ? shares(piece, rewritten) : rewritten;
  if (texts?.length !== piece.length) return undefined;
  return piece.flatMap((slice, index) => differences(slice, texts[index] as string));
}

/** An edit for each slice that a span touches. Its `text` is the span's type, until `asMasks` replaces it. */
export function editsOfSpans(piece: Piece, spans: Span[]): Edit[] {
  const edits: Edit[] = [];
  let [first, firstOffset] = [0, 0];
  for (const span of spans.toSorted(byPlace)) {
    let offset = firstOffset;
    for (let index = first; index < piece.length && offset < span.end; index++) {
      const slice = piece[index] as Slice;
      const [start, end] = [Math.max(0, span.start - offset), Math.min(slice.text.length, span.end - offset)];
      if (start < end) edits.push({ slice, start: slice.start + start, end: slice.start + end, text: span.type });
      offset += slice.text.length + 1;
      if (offset <= span.start) [first, firstOffset] = [index + 1, offset];
    }
  }
  return edits;
}

/** Joins findings that overlap, and gives each its placeholder. */
export function asMasks(found: Edit[], placeholder: (type: string, value: string, segment: Segment) => string): Edit[] {
  const masks: Edit[] = [];
  for (const edits of Map.groupBy(found, (edit) => edit.slice.segment).values()) {
    let last: Edit | undefined;
    for (const edit of edits.sort(byPlace)) {
      if (last && edit.start < last.end) last.end = Math.max(last.end, edit.end);
      else masks.push((last = edit));
    }
  }
  for (const mask of masks) {
    mask.text = placeholder(mask.text, mask.slice.base.slice(mask.start, mask.end), mask.slice.segment);
  }
  return masks;
}

function byPlace(left: Omit<Span, "type">, right: Omit<Span, "type">): number {
  return left.start - right.start || right.end - left.end;
}

/** Undefined if two edits of one place differ. */
function applied(base: string, edits: Edit[]): string | undefined {
  let text = "";
  let last: Edit | undefined;
  for (const edit of edits.sort(byPlace)) {
    if (last && edit.start === last.start && edit.end === last.end && edit.text === last.text) continue;
    if (last && (edit.start < last.end || edit.start === last.start)) return undefined;
    text += base.slice(last?.end ?? 0, edit.start) + edit.text;
    last = edit;
  }
  return text + base.slice(last?.end ?? 0);
}

/** Returns why the edits could not all be written, if they could not. The request must then be blocked. */
export function writeEdits(all: Edit[]): "rewrite_conflict" | "rewrite_unwritable" | undefined {
  for (const [segment, own] of Map.groupBy(all, (edit) => edit.slice.segment)) {
    const { base } = (own[0] as Edit).slice;
    const earlier = written.get(segment);
    const edits = earlier?.base === base ? earlier.edits.concat(own) : own;
    let text = applied(base, edits);
    if (text === undefined) return "rewrite_conflict";
    // A word that runs across two content parts is a segment too, and has changed if either part has.
    if (segment.text !== base && segment.text !== earlier?.text) {
      text = segment.text;
      for (const { start, end, text: next } of own)
        if (start < end) text = text.replace(base.slice(start, end), () => next);
    }
    if (!segment.write(text)) return "rewrite_unwritable";
    written.set(segment, { base, edits, text });
  }
  return undefined;
}
