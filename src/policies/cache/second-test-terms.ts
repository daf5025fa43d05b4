/** Reads a question into the terms that the second test compares. */
import { stemOf } from "../../knowledge/keywords.ts";
import * as english from "./second-test-words.ts";

/** A `literal` must be in both questions as often and in the same order, a `name` in both, a `filler` in neither. */
export type Kind = "literal" | "name" | "topic" | "filler";

export interface Term {
  /** In lower case. */
  word: string;
  /** What it has in common with its inflections and synonyms. */
  key: string;
  kind: Kind;
}

const TOKEN =
  /[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*(?:(?:[.@']|(?<=\d),(?=\d))[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*)*|\.\d+|\S/gu;
const PUNCTUATION = /^[.,;:?!¿¡。、'"`()[\]–—…-]$/;
const SENTENCE_END = /^[.?!]$/;
const PLAIN_WORD = /^[\p{L}\p{M}']+$/u;
const IDENTIFIER = /^[\p{L}_]/u;
const CAPITAL = /\p{Lu}/u;
/** Marks that are part of a number or a formula: "-5", "5!", "(1 + 2)". */
const BESIDE_NUMBER = /[-–(](?= ?\.?\d)|(?<=\d)[!)'"]/g;
const MARK_NAMES: Record<string, string> = { "-": "−", "–": "−", "(": "⟨", ")": "⟩", "!": "‼", "'": "′", '"': "″" };
const CONTRACTION =
  /\b(?:can't|cannot|cant|won't|(?:do|does|did|is|are|was|were|has|have|could|would|should)nt)\b|n't\b|'(?:s|re|m|ve|ll|d)\b/gi;

function expand(contraction: string): string {
  const word = contraction.toLowerCase();
  if (word.startsWith("can")) return "can not";
  if (word === "won't") return "will not";
  if (word.endsWith("t")) return `${word.replace(/n'?t$/, "")} not`;
  return word === "'ll" ? " will" : "";
}

function byStem(groups: string[][]): Map<string, string> {
  return new Map(groups.flatMap((group) => group.map((word) => [stemOf(word), stemOf(group[0]!)] as const)));
}

const MEANINGS = byStem([...english.SYNONYMS, ...english.DECISIVE]);
const DECISIVE = byStem(english.DECISIVE);
const FRAMING = new Set(english.FRAMING.map(keyOf));

export function keyOf(word: string): string {
  const stem = stemOf(word);
  return MEANINGS.get(stem) ?? stem;
}

/** Words, numbers and marks, as typed. */
export function tokensOf(text: string): string[] {
  const plain = text
    .normalize("NFC")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(CONTRACTION, expand)
    .replace(BESIDE_NUMBER, (mark) => MARK_NAMES[mark]!);
  return plain.match(TOKEN) ?? [];
}

export function isPunctuation(token: string): boolean {
  return PUNCTUATION.test(token);
}

export function termsOf(tokens: string[]): Term[] {
  const terms: Term[] = [];
  for (const [at, token] of tokens.entries()) {
    if (!isPunctuation(token)) terms.push(termOf(token, tokens[at - 1] ?? "."));
  }
  return terms;
}

function termOf(token: string, previous: string): Term {
  const word = token.toLowerCase();
  if (!PLAIN_WORD.test(token)) return { word, key: token, kind: IDENTIFIER.test(token) ? "name" : "literal" };
  if (english.NEGATIONS.has(word)) return { word, key: "not", kind: "literal" };
  const number = english.NUMBERS.indexOf(word);
  if (number >= 0 && word !== "one") return { word, key: String(number), kind: "literal" };
  const capitalised = CAPITAL.test(SENTENCE_END.test(previous) ? token.slice(1) : token) && token !== "I";
  const key = keyOf(word);
  if (english.FILLER.has(word) || english.QUESTIONS.has(word)) {
    return { word, key: word, kind: capitalised && token === token.toUpperCase() ? "name" : "filler" };
  }
  if (capitalised || DECISIVE.has(key) || /^\d/.test(previous)) return { word, key, kind: "name" };
  return { word, key, kind: FRAMING.has(key) ? "filler" : "topic" };
}
