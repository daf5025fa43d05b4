/** What every store's keyword search shares, so that a score and a threshold mean the same on each. */

/** Reached by a passage that holds about a fifth of the question's words, weighted by rarity. */
export const DEFAULT_KEYWORD_THRESHOLD = 0.2;
const MAX_QUERY_TERMS = 64;
const MAX_QUERY_CHARS = 16_384;

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
// A small knowledge base has too few passages to show that these are common.
const FUNCTION_WORDS = new Set(
  `a about am an and any are as at be been but by can could did do does for from get had has have how i if in is it its
  many may me much my of on or our please s should so t tell than that the their them there these they this to us was we
  were what when where which who whom whose why will with would you your`.split(/\s+/),
);

let segmenter: Intl.Segmenter | undefined;

/** Lower-case words of letters and digits, in any script; not stemmed. */
export function wordsOf(text: string): string[] {
  const words: string[] = text.normalize("NFKC").toLowerCase().match(WORD) ?? [];
  if (!UNSPACED_SCRIPT.test(text)) return words;
  const splitter = (segmenter ??= new Intl.Segmenter("en", { granularity: "word" }));
  return words.flatMap((word) => Array.from(splitter.segment(word), ({ segment }) => segment));
}

/** The distinct words to search for. Of a long message, those at both ends, since a question stands at one of them. */
export function queryTerms(query: string): string[] {
  const half = MAX_QUERY_CHARS / 2;
  const ends = query.length > MAX_QUERY_CHARS ? `${query.slice(0, half)} ${query.slice(-half)}` : query;
  const terms = [...new Set(wordsOf(ends))].filter((word) => !FUNCTION_WORDS.has(word));
  return terms.toSpliced(MAX_QUERY_TERMS / 2, Math.max(0, terms.length - MAX_QUERY_TERMS));
}

/** The weight of a term that `matches` of `passages` hold. One that none holds counts as the rarest that could exist. */
export function termWeight(matches: number, passages: number): number {
  const count = Math.max(matches, 1);
  return Math.log(1 + (Math.max(passages, count) - count + 0.5) / (count + 0.5));
}

/** From 0 to 1, in BM25's order. `queryWeight` sums `termWeight` over all of the query's terms, matched or not. */
export function keywordScore(bm25: number, queryWeight: number): number {
  return Math.tanh(bm25 / queryWeight);
}
