/** What embeddings are blind to. It runs on a stored question that the embedder has already found close. */
import {
  changedRoles,
  isRotation,
  mirrorsThree,
  oneEditApart,
  type Slot,
  slotsOf,
  tradeSlots,
  tradeTargets,
} from "./second-test-order.ts";
import { keyOf, type Term, termsOf } from "./second-test-terms.ts";
import * as english from "./second-test-words.ts";

/** Past this an embedder may have stopped reading, and one changed word no longer moves a vector. */
const MAX_CHARS = 1000;

// Measured by `bun run eval cache`.
const REWORDED_MIN_WORDS = 9;
const REWORDED_MIN_CHANGE = 0.13;
/** Each shared term past these pays for one specific word that the other question lacks. */
const SHARED_BEFORE_NEW_TOPICS = 2;

const CODE = /```|[{};]$|\n[ \t]+\S/m;
const CLAUSE_BREAK = /[,.?!] +\w/;
/** Not a flag's or a unit's: "-R", "5 Mb". */
const INITIAL_CAPITAL = /(?<![\p{L}\d_-]|\d )\p{Lu}(?=\p{Ll})|^\p{Lu}/gu;
const OUTER_PUNCTUATION = /^[¿¡]| ?(?:[.?。？！]|(?<!\d)!)$/g;

const GENERAL = new Set(english.GENERAL.map(keyOf));
const OPPOSITES = english.OPPOSITES.map((sides) => sides.map((side) => side.map(keyOf)));

interface Question {
  text: string;
  terms: Term[];
  words: Set<string>;
  keys: Set<string>;
  /** The terms that are not filler. */
  gist: Term[];
  slots: Map<string, Slot>;
}

/** Whether the answer to one question may be served for the other. Symmetric. */
export function mayShareAnswer(asked: string, stored: string): boolean {
  if (asked.length > MAX_CHARS || stored.length > MAX_CHARS || CODE.test(asked) || CODE.test(stored)) {
    return asked.trim() === stored.trim();
  }
  if (wording(asked) === wording(stored)) return true;
  const [a, b] = [read(asked), read(stored)];
  if (!mayBeParaphrased(a) || !mayBeParaphrased(b)) return false;
  if (differ(openingOf(a), openingOf(b)) || differ(personOf(a), personOf(b))) return false;
  if (asksWhether(a) !== asksWhether(b) || tradeSlots(a.slots, b.slots)) return false;
  return sameGist(a, b) || (isReworded(a, b) && keepsFacts(a, b));
}

function wording(text: string): string {
  return text
    .normalize("NFC")
    .trim()
    .replace(/\s+/g, " ")
    .replace(OUTER_PUNCTUATION, "")
    .replace(INITIAL_CAPITAL, (capital) => capital.toLowerCase());
}

function read(text: string): Question {
  const terms = termsOf(text);
  return {
    text,
    terms,
    words: new Set(terms.map(({ word }) => word)),
    keys: new Set(terms.map(({ key }) => key)),
    gist: terms.filter(({ kind }) => kind !== "filler"),
    slots: slotsOf(terms),
  };
}

function mayBeParaphrased({ words, gist }: Question): boolean {
  return gist.length > 0 && !words.isDisjointFrom(english.ENGLISH) && words.isDisjointFrom(english.ABOUT_WORDING);
}

function differ(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && a !== b;
}

/** In a statement, "when" and "which" only join clauses. */
function openingOf({ text, terms }: Question): string | undefined {
  return firstOf(english.OPENINGS, text.includes("?") ? terms : terms.slice(0, 1));
}

/** "Do I need a visa?" is not "I need a visa". */
function asksWhether({ terms }: Question): boolean {
  return english.OPENINGS.get(terms[0]!.word) === "do";
}

function personOf({ terms }: Question): string | undefined {
  return firstOf(english.PERSONS, terms);
}

function firstOf(classes: Map<string, string>, terms: Term[]): string | undefined {
  return classes.get(terms.find(({ word }) => classes.has(word))?.word ?? "");
}

function keysOf(terms: Term[]): string[] {
  return terms.map(({ key }) => key);
}

/** Only grammar, courtesy, listed synonyms and the order of two clauses differ. */
function sameGist(a: Question, b: Question): boolean {
  if (changedRoles(a.slots, b.slots).length > 0) return false;
  const [first, second] = [keysOf(a.gist), keysOf(b.gist)];
  if (first.join("\n") === second.join("\n")) return true;
  return CLAUSE_BREAK.test(a.text) !== CLAUSE_BREAK.test(b.text) && isRotation(first, second) && sameLiterals(a, b);
}

/**
 * Whether the sentence was built anew. Where it was not, the few words that changed are the point, and the many that
 * stayed have fooled the embedder. Where it was, the embedder had to judge by meaning.
 */
function isReworded(a: Question, b: Question): boolean {
  if (![a, b].every(isLongEnglish)) return false;
  if (oneEditApart(keysOf(a.gist), keysOf(b.gist))) return false;
  const changed = a.words.symmetricDifference(b.words).difference(english.ARTICLES).size;
  return changed > REWORDED_MIN_CHANGE * (a.words.size + b.words.size);
}

/** One English word may be another language's too. */
function isLongEnglish({ terms, words }: Question): boolean {
  return terms.length >= REWORDED_MIN_WORDS && words.intersection(english.ENGLISH).size > 1;
}

function keepsFacts(a: Question, b: Question): boolean {
  const [onlyA, onlyB] = [missingFrom(b, a), missingFrom(a, b)];
  if (!sameLiterals(a, b) || [...onlyA, ...onlyB].some(({ kind }) => kind === "name")) return false;
  if (changedRoles(a.slots, b.slots).some((roles) => roles.includes("to") && roles.includes("from"))) return false;
  if (opposes(a, b) || opposes(b, a) || negatesByPrefix(onlyA, b) || negatesByPrefix(onlyB, a)) return false;
  if (mirrorsThree(a.gist, b.gist) || tradeTargets(a.terms, b.terms)) return false;
  const [topicsA, topicsB] = [onlyA.filter(isSpecific), onlyB.filter(isSpecific)];
  const shared = new Set(keysOf(a.gist)).intersection(new Set(keysOf(b.gist))).size;
  if (topicsA.length + topicsB.length > Math.max(0, shared - SHARED_BEFORE_NEW_TOPICS)) return false;
  // One thing put for another: "ibuprofen" and "paracetamol".
  if (topicsA.some(mayBeName) && topicsB.some(mayBeName)) return false;
  return !topicsA.some((x) => topicsB.some((y) => sameSlot(a.slots.get(x.key)!, b.slots.get(y.key)!)));
}

function sameSlot(a: Slot, b: Slot): boolean {
  return a.before === b.before && a.after === b.after;
}

function mayBeName({ word }: Term): boolean {
  return !english.SUFFIX.test(word);
}

function isSpecific({ key }: Term): boolean {
  return !GENERAL.has(key);
}

function missingFrom(other: Question, { gist }: Question): Term[] {
  return gist.filter(({ key }) => !other.keys.has(key));
}

function sameLiterals(a: Question, b: Question): boolean {
  const [first, second] = [a, b].map(({ gist }) => keysOf(gist.filter(({ kind }) => kind === "literal")).join("\n"));
  return first === second;
}

function opposes(a: Question, b: Question): boolean {
  const alone = (side: string[], here: Question, there: Question): boolean =>
    side.some((key) => here.keys.has(key)) && !side.some((key) => there.keys.has(key));
  return OPPOSITES.some(([one, other]) => alone(one!, a, b) && alone(other!, b, a));
}

function negatesByPrefix(terms: Term[], other: Question): boolean {
  return terms.some(({ word }) => {
    const root = word.replace(english.PREFIX, "");
    if (root === word || root.length < 3) return false;
    const key = keyOf(root);
    return other.keys.has(key) || other.gist.some((term) => hasRoot(term, key));
  });
}

function hasRoot({ word }: Term, key: string): boolean {
  return english.PREFIX.test(word) && keyOf(word.replace(english.PREFIX, "")) === key;
}
