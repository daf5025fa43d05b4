/** What every store's keyword search shares, so that a score and a threshold mean the same on each. */
import { stem } from "porter2";
import { FUNCTION_WORDS } from "./function-words.ts";
import { memoiseByToken } from "./token-memo.ts";

/** Measured, as are the constants of `weighQuery`, by `bun run eval retrieval`. */
export const DEFAULT_KEYWORD_THRESHOLD = 0.5;
const SMALL_BASE_PASSAGES = 30;
const MAX_QUERY_TERMS = 64;
const MAX_QUERY_CHARS = 16_384;

// BM25's k1 and b.
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

let segmenter: Intl.Segmenter | undefined;

/** Lower-case words of letters and digits, in any script; not stemmed. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize("NFKC").toLowerCase();
  const words: string[] = plain.match(WORD) ?? [];
  if (!UNSPACED_SCRIPT.test(plain)) return words;
  const splitter = (segmenter ??= new Intl.Segmenter("en", { granularity: "word" }));
  const split: string[] = [];
  for (const word of words) {
    if (!UNSPACED_SCRIPT.test(word)) split.push(word);
    else for (const { segment } of splitter.segment(word)) split.push(segment);
  }
  return split;
}

const ACCENTS = /(?<=[a-z])\p{M}+/gu;
const NOT_ASCII = /[^ -~]/;

/** The form that a word shares with its inflections: Latin letters without accents, English endings removed. */
export function stemOf(word: string): string {
  return stem(NOT_ASCII.test(word) ? word.normalize("NFD").replace(ACCENTS, "").replaceAll("ß", "ss") : word);
}

/** The stems that a text is found by, repeats included. */
export const indexTerms: (text: string) => string[] = memoiseByToken((token) =>
  wordsOf(token)
    .filter((word) => !FUNCTION_WORDS.has(word))
    .map(stemOf),
);

/** The distinct stems to search for. Of a long message, those at both ends, since a question stands at one of them. */
export function queryTerms(query: string): string[] {
  const half = MAX_QUERY_CHARS / 2;
  const ends = query.length > MAX_QUERY_CHARS ? `${query.slice(0, half)} ${query.slice(-half)}` : query;
  const terms = [...new Set(indexTerms(ends))];
  return terms.toSpliced(MAX_QUERY_TERMS / 2, Math.max(0, terms.length - MAX_QUERY_TERMS));
}

/** The weight of a term that `matches` of `passages` hold. One that none holds counts as the rarest that could exist. */
export function termWeight(matches: number, passages: number): number {
  const count = Math.max(matches, 1);
  return Math.log(1 + (Math.max(passages, count) - count + 0.5) / (count + 0.5));
}

/** BM25 is the sum, over the query's terms, of `termWeight` times this. A length is the count of `indexTerms` plus one. */
export function termPresence(count: number, relativeLength: number): number {
  return (count * (SATURATION + 1)) / (count + SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relativeLength));
}

/**
 * What a passage's BM25 is measured against. `matches` has, for each of the query's terms, the passages that hold it.
 *
 * It is about what chance reaches: a little over one rare word, rising with the number of passages and, slowly, with
 * the length of the query, so that small talk does not drown a question. A short query needs only all of its words.
 *
 * Words that no passage holds count against a query. They count little in a small knowledge base, which lacks most
 * words on any topic, and less with each word that it does hold: one may be chance, but several seldom are.
 */
export function weighQuery(matches: readonly number[], passages: number): number {
  const known = matches.filter((count) => count > 0);
  if (known.length === 0) return Infinity;
  const knownTerms = known.reduce((sum, count) => sum + termWeight(count, passages), 0);
  const unknown = ((matches.length - known.length) * passages) / (passages + SMALL_BASE_PASSAGES);
  const allTerms = knownTerms * (1 + unknown / known.length ** 2);
  const rarest = termWeight(1, passages);
  const forSize = termWeight(1, Math.max(passages, 5)) ** 0.28;
  const forLength = (allTerms / rarest) ** 0.15;
  // A passage that holds a query's only word matches it, even if it is several times longer than the rest.
  const forShortQuery = (matches.length === 1 ? 0.7 : 1.4) * allTerms;
  return Math.min(1.4 * rarest * forSize * forLength, forShortQuery);
}

/** From 0 to 1, in BM25's order. `queryWeight` is from `weighQuery`. */
export function keywordScore(bm25: number, queryWeight: number): number {
  return Math.tanh(bm25 / queryWeight);
}
