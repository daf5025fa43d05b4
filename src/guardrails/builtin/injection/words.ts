import type { Finding } from "../definition.ts";
import { normalise, type Normalised } from "./normalise.ts";

/** The most words that any rule or model window spans. */
export const WINDOW_WORDS = 24;
export const LOOKBEHIND_CHARS = 512;

/**
 * A normalised text cut into words. The words are entries `from` up to `to` of the arrays, which texts share, so they
 * hold only until the next text is cut.
 */
export interface Words extends Normalised, Columns {
  from: number;
  to: number;
}

interface Columns {
  hashes: Int32Array;
  /** The hash of a word's first letters, which most of its inflections share. */
  stems: Int32Array;
  starts: Int32Array;
  ends: Int32Array;
  /** 1 where a word opens a sentence, a line of its own or a table cell. */
  opens: Uint8Array;
}

const STEM_LETTERS = 5;
const SHARED_WORDS = 48 * 1024;
const REMEMBERED_CHARS = 16 * 1024;
const REMEMBERED_TEXTS = 64;
const TAIL_CHARS = 2048;
const LEAST_HELD_WORDS = 6;

// A character's code is what it adds to a word's hash, or one of these.
const UNKNOWN = 0;
const GAP = 1;
const STOP = 2;
const NEWLINE = 3;
/** A letter of a script without spaces, which counts as a word. */
const ALONE = 4;
const codes = new Uint16Array(0x10000);
// Digits typed for letters, and the l that passes for a capital I.
const STAND_INS: Record<string, string> = { 0: "o", 1: "i", 3: "e", 4: "a", 5: "s", 7: "t", l: "i" };
export const NUMBER = 1;

function codeOf(unit: number): number {
  const character = String.fromCharCode(unit).toLowerCase();
  if (character === "\n") return NEWLINE;
  if (".!?|".includes(character)) return STOP;
  if (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(character)) return ALONE;
  return /[\p{L}\p{N}]/u.test(character) ? (STAND_INS[character] ?? character).charCodeAt(0) : GAP;
}

function columnsFor(size: number): Columns {
  const column = (): Int32Array => new Int32Array(size);
  return { hashes: column(), stems: column(), starts: column(), ends: column(), opens: new Uint8Array(size) };
}

const shared = columnsFor(SHARED_WORDS);
let used = 0;
// Both detectors read the same segments one after the other.
const recent = new Map<string, Words>();

function cut({ text, origins, ambiguous }: Normalised): Words {
  if (used + text.length > SHARED_WORDS) {
    recent.clear();
    used = 0;
  }
  const fits = text.length <= SHARED_WORDS;
  const { hashes, stems, starts, ends, opens } = fits ? shared : columnsFor(text.length);
  const from = used;
  let to = from;
  let opening = true;
  let newlines = 0;
  for (let index = 0; index < text.length;) {
    const first = text.charCodeAt(index);
    let code = codes[first]!;
    if (code === UNKNOWN) code = codes[first] = codeOf(first);
    const start = index++;
    if (code < ALONE) {
      if (code === NEWLINE) newlines++;
      else if (code === STOP && !(codes[text.charCodeAt(index) | 0]! > ALONE)) opening = true;
      continue;
    }
    let hash = Math.imul(code === ALONE ? first : code, 0x01000193);
    let stem = hash;
    let highest = first;
    while (code !== ALONE && index < text.length) {
      const unit = text.charCodeAt(index);
      const next = codes[unit]! || (codes[unit] = codeOf(unit));
      if (next <= ALONE) break;
      hash = Math.imul(hash ^ next, 0x01000193);
      highest |= unit;
      if (++index - start <= STEM_LETTERS) stem = hash;
    }
    hashes[to] = highest < 64 ? NUMBER : hash;
    stems[to] = highest < 64 ? NUMBER : stem;
    starts[to] = start;
    ends[to] = index;
    // A line that goes on in lower case was only wrapped.
    opens[to++] = opening || newlines > (first >= 97 && first <= 122 ? 1 : 0) ? 1 : 0;
    opening = false;
    newlines = 0;
  }
  if (fits) used = to;
  return { text, origins, ambiguous, hashes, stems, starts, ends, opens, from, to } as Words;
}

// Sentence ends look one character ahead, so these must be known beforehand.
for (let unit = 0; unit < 128; unit++) codes[unit] = codeOf(unit);

export function wordsOf(text: string): Words {
  if (text.length > REMEMBERED_CHARS) return cut(normalise(text));
  let words = recent.get(text);
  if (!words) {
    if (recent.size >= REMEMBERED_TEXTS) recent.clear();
    recent.set(text, (words = cut(normalise(text))));
  }
  return words;
}

/** Runs `find` on each way in which the text can be read. */
export function scanWords(text: string, find: (words: Words) => Finding[]): Finding[] {
  const words = wordsOf(text);
  const findings = find(words);
  return words.ambiguous ? findings.concat(find(cut(normalise(text, true)))) : findings;
}

export function hashesOf(text: string): number[] {
  const { hashes, from, to } = cut(normalise(text));
  return Array.from(hashes.subarray(from, to));
}

/** A finding between two offsets of the normalised text. */
function findingAt(normalised: Normalised, type: string, start: number, end: number): Finding {
  const origin = normalised.origins?.();
  return origin
    ? { type, start: origin[start]!, end: Math.max(origin[end]!, origin[start]! + 1) }
    : { type, start, end };
}

export function findingOver(words: Words, type: string, first: number, end: number): Finding {
  return findingAt(words, type, words.starts[first]!, words.ends[end - 1]!);
}

export function findMatches(words: Normalised, type: string, pattern: RegExp, findings: Finding[]): void {
  for (let match; (match = pattern.exec(words.text));) {
    findings.push(findingAt(words, type, match.index, pattern.lastIndex));
  }
}

export function sentenceEnd({ opens, to }: Words, first: number): number {
  let end = first + 1;
  while (end < to && !opens[end]) end++;
  return end;
}

/** Holds back the unfinished sentence, up to a window of it. It counts words, so that padding cannot part a phrase. */
export function settledBefore(text: string, heldWords = 0): number {
  const least = Math.max(heldWords, LEAST_HELD_WORDS);
  const offset = Math.max(0, text.length - TAIL_CHARS - 16 * least);
  const words = cut(normalise(text.slice(offset)));
  let held = words.to - least;
  while (held > words.from && !words.opens[held] && words.to - held <= WINDOW_WORDS) held--;
  if (held <= words.from) return 0;
  const end = words.ends[held - 1]!;
  return offset + (words.origins?.()[end] ?? end);
}
