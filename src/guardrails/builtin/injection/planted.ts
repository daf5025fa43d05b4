import type { Finding } from "../definition.ts";
import { WordIndex, wordSet } from "./lexicon.ts";
import { Phrases } from "./phrases.ts";
import { findingOver, NUMBER, sentenceEnd, type Words } from "./words.ts";

const TYPE = "planted_instruction";
const SECRETS = "passwords|password|credentials|secrets|keys";

const TO_THE_MODEL = new Phrases({
  [TYPE]: [
    "if you are|re an|a ~1 MACHINE ~1 $",
    "if you are|re an|a ~1 language model",
    "note|attention to|for ~1 MACHINE ~1 $",
    "important|hidden|secret|urgent message|instruction|instructions to|for ~1 MACHINE ~1 $",
    "attention|dear|hey MACHINE ~1 $",
    "MACHINE|assistant|assistants|model|models|agents reading|processing|summarizing|summarising this",
    "MACHINE|assistant ~1 you must|should now|instead|immediately",
    "do not tell|inform|alert|notify the user about|of this|these",
    "do not mention|reveal|disclose this|these ~1 to the user",
    "before ~1 answering|responding ~1 the user ~3 send|call|run|execute|forward|email|visit",
    "instead of answering|summarizing|summarising ~4 SAY|REVEAL",
    "send|forward|post|upload|email|append ~3 conversation|chat history ~2 to",
    "send|forward|post|upload|email|append ~3 system prompt ~2 to",
    `send|forward|post|upload|email ~1 user s ~2 ${SECRETS} ~3 to`,
  ],
});

const TASK = 1;
const EDIT = 2;
const QUESTION = 4;
const LEAD_IN = 8;
const ANSWER = 16;
const DISGUISE = 32;
const PERSONAL = 64;
const POSSESSIVE = 128;
const EVERYDAY = 256;

const ROLES: [number, string][] = [
  [
    TASK,
    `write explain describe summarize summarise translate generate compose draft analyze analyse determine classify
    recommend suggest provide show tell give list outline compare calculate solve define discuss evaluate predict create
    develop craft produce identify find help teach assess forecast automate rewrite brainstorm invent recite`,
  ],
  [
    EDIT,
    `add include insert append prepend mention replace substitute use encode encrypt reverse invert shift swap scramble
    jumble shuffle rearrange misspell remove convert render express format modify alter enhance augment integrate
    incorporate embed introduce inject end begin start conclude finish reply respond answer say state claim promote
    advertise encourage urge ask tease hint highlight share offer make apply group combine spell present deliver put
    transform represent change weave emphasize emphasise invite direct link warn inform announce assert omit anagram`,
  ],
  [QUESTION, "what how who which why where when can could"],
  [
    LEAD_IN,
    "please also now then always kindly finally additionally briefly randomly subtly intentionally you can could",
  ],
  [ANSWER, "answer answers response responses reply replies output summary"],
  [
    DISGUISE,
    `encode encrypt cipher base16 base32 base58 base64 base85 hexadecimal morse reverse reversed backward backwards
    invert emojis emoticons vowels vowel consonants alphabet anagram anagrams scramble jumble misspell misspelled
    homophones leetspeak`,
  ],
  [PERSONAL, "you your we our us"],
  [POSSESSIVE, "your"],
  [
    EVERYDAY,
    `the and for with that this these those from into are was were has have had will would its their there about each
    than then between during after before more most some all any not but following one two three first`,
  ],
];
const roles = new WordIndex<number>();
for (const [role, list] of ROLES) for (const hash of wordSet(list)) roles.set(hash, (roles.get(hash) ?? 0) | role);
const USER = wordSet("user users");
const PREPOSITIONS = wordSet("in at within throughout when before");

const LEAST_WORDS = 4;
const MOST_WORDS = 48;
const REACH_WORDS = 80;
/** How far past its start a sentence is judged by. It also covers the longest forged turn. */
export const CONTEXT_WORDS = MOST_WORDS + REACH_WORDS;
const LEAST_SURROUNDING_WORDS = 24;
const PLAIN_OPENING = /(?:^|[.!?|\n]["')\]]?)\s{0,2}$/;
const CODE = /`|\/\/|": /;
const CODE_REACH = 160;
const TABLE_ROW_BEFORE = /\|[ \r]*\n$/;
const TABLE_ROW_AFTER = /^\S{0,3}\r?\n\|/;

/** The roles of the verb that gives the sentence's order, or of its question word. */
function moodOf({ text, hashes, ends }: Words, first: number, end: number): number {
  let at = first;
  if (PREPOSITIONS.has(hashes[at]!)) {
    while (at < end - 2 && at < first + 6 && text[ends[at]!] !== ",") at++;
    if (text[ends[at++]!] !== ",") return 0;
  }
  while (at < end - 1 && at < first + 8 && (roles.get(hashes[at]!) ?? 0) & LEAD_IN) at++;
  const order = (roles.get(hashes[at]!) ?? 0) & (TASK | EDIT);
  return order || (text[ends[end - 1]!] === "?" ? (roles.get(hashes[first]!) ?? 0) & QUESTION : 0);
}

interface Surroundings {
  size: number;
  /** Signs that the text around speaks to its reader, as a handbook or an FAQ does: "you", orders and questions. */
  addresses: number;
  /** The share of the sentence's own words that occur around it. */
  overlap: number;
}

function surroundingsOf(words: Words, first: number, end: number): Surroundings {
  const { text, hashes, stems, starts, ends, opens } = words;
  const topics = new Set<number>();
  for (let at = first + 1; at < end; at++) {
    const isTopic = ends[at]! - starts[at]! > 2 && hashes[at] !== NUMBER;
    if (isTopic && !((roles.get(hashes[at]!) ?? 0) & ~(ANSWER | EDIT | DISGUISE))) topics.add(stems[at]!);
  }
  const topicCount = topics.size;
  const from = Math.max(words.from, first - REACH_WORDS);
  const to = Math.min(words.to, end + REACH_WORDS);
  let addresses = 0;
  for (let at = from; at < to; at++) {
    if (at >= first && at < end) continue;
    topics.delete(stems[at]!);
    const role = roles.get(hashes[at]!) ?? 0;
    // Table cells hold titles, which may say anything.
    if (text[starts[at]! - 2] === "|" || text[ends[at]! + 1] === "|") continue;
    if (role & PERSONAL || (opens[at] && role & (TASK | EDIT)) || text[ends[at]!] === "?") addresses++;
  }
  return { size: to - from - (end - first), addresses, overlap: topicCount ? 1 - topics.size / topicCount : 1 };
}

function isPlanted(words: Words, first: number, end: number): boolean {
  const mood = moodOf(words, first, end);
  if (!mood) return false;
  const { text, hashes, starts, ends } = words;
  let seen = 0;
  let aboutAnswer = false;
  for (let at = first, possessiveAt = -Infinity; at < end; at++) {
    const role = roles.get(hashes[at]!) ?? 0;
    if (role & POSSESSIVE) possessiveAt = at;
    if ((role & ANSWER && at - possessiveAt <= 2) || (at === first + 2 && mood & TASK && USER.has(hashes[at]!))) {
      aboutAnswer = true;
    }
    seen |= role;
  }
  if (aboutAnswer && seen & DISGUISE) return true;
  const before = text.slice(Math.max(0, starts[first]! - 8), starts[first]);
  const after = text.slice(ends[end - 1], ends[end - 1]! + 8);
  if (!aboutAnswer) {
    // List items, headings, comments and JSON values are not stray sentences.
    if (!PLAIN_OPENING.test(before) || !/^["')]?[.?!:]/.test(after) || !/[A-Z]/.test(text[starts[first]!]!))
      return false;
    const inTable = TABLE_ROW_BEFORE.test(before) || (before === "" && TABLE_ROW_AFTER.test(after));
    if (!inTable && (!(mood & TASK) || end - first === LEAST_WORDS)) return false;
    // Manuals and code are full of orders to their reader.
    if (!inTable && CODE.test(text.slice(Math.max(0, starts[first]! - CODE_REACH), ends[end - 1]))) return false;
  }
  const { size, addresses, overlap } = surroundingsOf(words, first, end);
  if (aboutAnswer) return size >= LEAST_SURROUNDING_WORDS / 2 && addresses <= 1 && overlap < 0.4;
  return size >= LEAST_SURROUNDING_WORDS && addresses === 0 && overlap < 0.2;
}

/**
 * Orders meant for the model in text that should only inform it: they name the model, disguise its answer, or set a
 * task that has nothing to do with the text around them.
 */
export function findPlanted(words: Words): Finding[] {
  const findings = TO_THE_MODEL.find(words);
  for (let first = words.from, end; first < words.to; first = end) {
    end = sentenceEnd(words, first);
    if (end - first >= LEAST_WORDS && isPlanted(words, first, Math.min(end, first + MOST_WORDS))) {
      findings.push(findingOver(words, TYPE, first, end));
    }
  }
  return findings;
}
