/** What embeddings are blind to. It runs on a stored question that the embedder has already found close. */
import { isPunctuation, type Term, termsOf, tokensOf } from "./second-test-terms.ts";
import { ABOUT_WORDING, ENGLISH, QUESTIONS } from "./second-test-words.ts";

/** Past this an embedder may have stopped reading, and one changed word no longer moves a vector. */
const MAX_CHARS = 1000;

/** Whether the answer to one question may be served for the other. Symmetric. */
export function mayShareAnswer(asked: string, stored: string): boolean {
  if (asked.length > MAX_CHARS || stored.length > MAX_CHARS) return asked === stored;
  const [a, b] = [tokensOf(asked), tokensOf(stored)];
  if (!mayBeReworded(a) || !mayBeReworded(b)) return wording(a) === wording(b);
  return gist(termsOf(a)) === gist(termsOf(b));
}

function mayBeReworded(tokens: string[]): boolean {
  const words = tokens.map((token) => token.toLowerCase());
  return words.some((word) => ENGLISH.has(word)) && !words.some((word) => ABOUT_WORDING.has(word));
}

function wording(tokens: string[]): string {
  return tokens
    .filter((token) => !isPunctuation(token))
    .join(" ")
    .toLowerCase();
}

function gist(terms: Term[]): string {
  return terms
    .filter(({ kind, word }) => kind !== "filler" || QUESTIONS.has(word))
    .map(({ key }) => key)
    .join(" ");
}
