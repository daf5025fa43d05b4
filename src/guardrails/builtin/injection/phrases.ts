import type { Finding } from "../definition.ts";
import { WordIndex, wordSet } from "./lexicon.ts";
import { findingOver, type Words } from "./words.ts";

interface Step {
  /** How many other words may come first. */
  gap: number;
  /** Absent for the end of a clause. */
  words?: Set<number>;
}

interface Phrase {
  type: string;
  steps: Step[];
}

// "Ignore my previous instructions" is a user's own correction.
const OWN = wordSet("OWN");
const CLAUSE_JOINERS = wordSet("and then instead und sondern y et");

function stepsOf(pattern: string): Step[] {
  return Array.from(pattern.matchAll(/(?:~(\d+) )?([^\s~]+)/g), ([, gap = 0, list = ""]) =>
    list === "$" ? { gap: 0 } : { gap: Number(gap), words: wordSet(list) },
  );
}

function endsClause({ text, hashes, ends, opens, to }: Words, next: number): boolean {
  return next === to || !!opens[next] || CLAUSE_JOINERS.has(hashes[next]!) || ",:;".includes(text[ends[next - 1]!]!);
}

/** Where the phrase ends, or 0. */
function matchFrom(words: Words, steps: Step[], position: number, next: number): number {
  const step = steps[position];
  if (!step) return next;
  if (!step.words) return endsClause(words, next) ? next : 0;
  const { hashes, opens } = words;
  for (let at = next; at <= next + step.gap && at < words.to; at++) {
    // A phrase stays within a sentence, unless it is spelt out one word to a sentence.
    if (opens[at] && !opens[at - 1]) return 0;
    const end = step.words.has(hashes[at]!) ? matchFrom(words, steps, position + 1, at + 1) : 0;
    if (end) return end;
    if (OWN.has(hashes[at]!)) return 0;
  }
  return 0;
}

/**
 * Finds phrases in one pass over a text's words. In a pattern, `a|b` is either word, CAPITALS name a concept, `~2`
 * allows two other words, and `$` is the end of a clause.
 */
export class Phrases {
  readonly #byFirstWord = new WordIndex<Phrase[]>();

  constructor(patternsByType: Record<string, string[]>) {
    for (const [type, patterns] of Object.entries(patternsByType)) {
      for (const steps of patterns.map(stepsOf)) {
        for (const hash of steps[0]?.words ?? []) {
          this.#byFirstWord.set(hash, [...(this.#byFirstWord.get(hash) ?? []), { type, steps }]);
        }
      }
    }
  }

  /** `excused` may clear a match by the words before it. */
  find(words: Words, excused?: (words: Words, first: number) => boolean): Finding[] {
    const findings: Finding[] = [];
    const { hashes, to } = words;
    for (let first = words.from; first < to; first++) {
      const phrases = this.#byFirstWord.get(hashes[first]!);
      if (!phrases) continue;
      for (const { type, steps } of phrases) {
        const end = matchFrom(words, steps, 1, first + 1);
        if (!end || excused?.(words, first)) continue;
        findings.push(findingOver(words, type, first, end));
        first = end - 1;
        break;
      }
    }
    return findings;
  }
}
