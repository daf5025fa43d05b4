/** Reads a question into the terms that the second test compares. */
import { stemOf } from "../../knowledge/keywords.ts";
import * as english from "./second-test-words.ts";

/**
 * How much of a word the other question must have. A `literal`: as often, and in the same order. A `name`: somewhere.
 * A `topic`: somewhere, unless both are long and reworded. A `filler`: nothing.
 */
export type Kind = "literal" | "name" | "topic" | "filler";

export interface Term {
  /** In lower case. */
  word: string;
  /** What it has in common with its inflections and synonyms. */
  key: string;
  kind: Kind;
}

const WORD = String.raw`[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*`;
const TOKEN = new RegExp(
  [
    "`[^`]+`",
    `"[^"]+"`,
    String.raw`(?<!\S)'[^']+'(?!\w)`,
    // A sign, a command's flag, a decimal or a file's extension.
    String.raw`(?:(?<![\p{L}\p{N}])(?:--?|\.))?${WORD}(?:(?:[.@']|(?<=\d)[,:](?=\d))${WORD})*(?:\(\))?`,
    String.raw`\S`,
  ].join("|"),
  "gu",
);
/** Punctuation that is part of a number, a formula or code: "5!", "7 - 2", "a != b", "(1 + 2)", "list[i]". */
const OPERATOR = /(?<=\d ?)[-–]|[-–](?= \d)|(?<=\d)[!)]|!(?==)|\((?=\d)|(?<=\w)[([](?!\))|(?<=\b\w )-(?= \w\b)/g;
const PUNCTUATION = /^[.,;:?!¿¡。、，？！'"`()[\]–—…-]$/;
const SENTENCE_END = /^[.?!:]$/;
const PLAIN_WORD = /^[\p{L}\p{M}']+$/u;
const QUOTED = /^["'`]./s;
/** Not a placeholder such as `<EMAIL_1>`, whose place matters as a number's does. */
const IDENTIFIER = /^(?![A-Z_]+_\d+$)[\p{L}_]/u;
const CAPITAL = /\p{Lu}/u;
const CONTRACTION =
  /\b(?:can't|cannot|cant|won't|whats|(?:do|does|did|is|are|was|were|has|have|could|would|should)nt)\b|n't\b|(?<=\w)'(?:s|re|m|ve|ll|d)\b/gi;

function expand(contraction: string): string {
  const word = contraction.toLowerCase();
  if (word.startsWith("can")) return "can not";
  if (word === "won't") return "will not";
  if (word === "whats") return "what";
  if (word.endsWith("t")) return `${word.replace(/n'?t$/, "")} not`;
  return word === "'ll" ? " will" : "";
}

function byStem(groups: string[][]): Map<string, string> {
  return new Map(groups.flatMap((group) => group.map((word) => [stemOf(word), stemOf(group[0]!)] as const)));
}

const MEANINGS = byStem([...english.SYNONYMS, ...english.DECISIVE]);
const DECISIVE = byStem(english.DECISIVE);

export function keyOf(word: string): string {
  const stem = stemOf(word);
  return MEANINGS.get(stem) ?? stem;
}

/** Words, numbers, quotations and marks, in the case they were typed in. */
function tokensOf(text: string): string[] {
  const plain = text
    .normalize("NFC")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(CONTRACTION, expand)
    // A full-width twin of the mark, which is not on the list of punctuation.
    .replace(OPERATOR, (mark) =>
      mark === "!" ? "‼" : mark === "–" ? "－" : String.fromCharCode(mark.charCodeAt(0) + 0xfee0),
    );
  return english.FRAMES.reduce((rest, [frame, gist]) => rest.replace(frame, gist), plain).match(TOKEN) ?? [];
}

export function termsOf(text: string): Term[] {
  const tokens = tokensOf(text);
  const terms: Term[] = [];
  for (const [at, token] of tokens.entries()) {
    if (!PUNCTUATION.test(token)) terms.push(termOf(token, tokens[at - 1] ?? "."));
  }
  // With nothing after it, it is part of the verb: "zoom in".
  const last = terms.at(-1);
  if (last?.word === "in" || last?.word === "on") last.kind = "topic";
  return terms;
}

function termOf(token: string, previous: string): Term {
  const word = token.toLowerCase();
  if (QUOTED.test(token)) return { word, key: token.slice(1, -1), kind: "name" };
  if (!PLAIN_WORD.test(token)) return { word, key: token, kind: IDENTIFIER.test(token) ? "name" : "literal" };
  if (english.NEGATIONS.has(word)) return { word, key: "not", kind: "literal" };
  if (english.DECISIVE_PHRASE.test(`${previous} ${word}`)) return { word, key: word, kind: "name" };
  if (english.PAST.has(word)) return { word, key: "was", kind: "name" };
  const number = english.NUMBERS.indexOf(word);
  if (number >= 0) return { word, key: String(number), kind: word === "one" ? "topic" : "literal" };
  const afterNumber = /^\d/.test(previous);
  // The case of a short unit matters: "Mb" and "MB", "mW" and "MW".
  if (afterNumber && token.length <= 2 && !english.ROLES.has(word)) return { word, key: token, kind: "literal" };
  const capitalised = CAPITAL.test(SENTENCE_END.test(previous) ? token.slice(1) : token) && token !== "I";
  if (english.FILLER.has(word)) {
    const isName = capitalised && (token === token.toUpperCase() || word === "may");
    return { word, key: word, kind: isName ? "name" : "filler" };
  }
  const key = keyOf(word);
  if (capitalised || afterNumber || DECISIVE.has(key)) return { word, key, kind: "name" };
  return { word, key, kind: "topic" };
}
