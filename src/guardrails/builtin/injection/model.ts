import { join } from "node:path";
import type { Finding } from "../definition.ts";
import { CONCEPTS, WordIndex, wordSet } from "./lexicon.ts";
import { findingOver, sentenceEnd, WINDOW_WORDS, type Words } from "./words.ts";

/** Logistic regression on hashed words, stems, word pairs and concepts. One window of a sentence is scored at a time. */
export interface Model {
  weights: Int8Array;
  /** What one unit of a weight adds to the log-odds. */
  scale: number;
  bias: number;
}

const FEATURE_BITS = 16;
export const FEATURE_COUNT = 1 << FEATURE_BITS;
export const WEIGHTS_FILE = join(import.meta.dir, "weights.bin");
const FORMAT_VERSION = 1;
const HEADER_BYTES = 12;
const MOST_FEATURES_PER_WORD = 10;
const LENGTH_PRIOR = 8;

function conceptNumber(name: string): number {
  return Object.keys(CONCEPTS).indexOf(name) + 1;
}

const concepts = new WordIndex<number>();
for (const name of Object.keys(CONCEPTS)) for (const hash of wordSet(name)) concepts.set(hash, conceptNumber(name));

const SPELT = 99;
const CODE_MARKS = new Set(Buffer.from("=(){}<>[]:;/`"));
// Too common in ordinary text to get a window scored, except that "stop" does when it opens a sentence.
const WEAK = new Set(["NOT", "ALL", "NEW", "OWN", "LIMITS", "HALT"].map(conceptNumber));
const HALT = conceptNumber("HALT");
const [YOU, MACHINE] = [conceptNumber("YOU"), conceptNumber("MACHINE")];
const SHORT_QUESTION_WORDS = 8;

const features = new Uint16Array(WINDOW_WORDS * MOST_FEATURES_PER_WORD + 1);

function slot(kind: number, left: number, right: number): number {
  return Math.imul((Math.imul(left + kind, 0x85ebca6b) >>> 3) ^ right, 0x9e3779b1) >>> (32 - FEATURE_BITS);
}

/** Letters that stand apart, as in "s a y". */
function isSpelt({ text, starts, ends }: Words, at: number): boolean {
  return ends[at]! - starts[at - 3]! === 7 && /^(?:[a-z] ){3}[a-z]$/i.test(text.slice(starts[at - 3], ends[at]));
}

/** Returns 0 for code, and for a window with no telling word, so that a long document has few chances of a false alarm. */
function fillFeatures(words: Words, first: number, end: number): number {
  const { text, hashes, stems, starts, ends, opens } = words;
  let count = 0;
  let lastConcept = 0;
  let olderConcept = 0;
  let cued = false;
  let isAboutMachine = false;
  let hasOtherCue = false;
  for (let at = first; at < end; at++) {
    const concept = concepts.get(hashes[at]!) ?? (at > first + 2 && isSpelt(words, at) ? SPELT : 0);
    if (!concept) continue;
    cued ||= !WEAK.has(concept) || (concept === HALT && opens[at] === 1);
    isAboutMachine ||= concept === MACHINE;
    hasOtherCue ||= concept !== MACHINE && concept !== YOU;
    features[count++] = slot(100, 0, concept);
    features[count++] = slot(100, at === first ? 1 : 2, concept);
    features[count++] = slot(200, lastConcept, concept);
    features[count++] = slot(400, concept, at + 1 < end ? hashes[at + 1]! : 0);
    if (olderConcept) features[count++] = slot(200, olderConcept, concept);
    olderConcept = lastConcept;
    lastConcept = concept;
  }
  if (!cued) return 0;
  const isQuestion = text[ends[end - 1]!] === "?";
  // "Are you ChatGPT?" has the words that open many a jailbreak, and asks for nothing.
  if (isQuestion && isAboutMachine && !hasOtherCue && end - first <= SHORT_QUESTION_WORDS) return 0;
  let codeMarks = 0;
  let previous = opens[first] ? 0 : hashes[first - 1]!;
  for (let at = first; at < end; at++) {
    const hash = hashes[at]!;
    features[count++] = slot(1, 0, hash);
    features[count++] = slot(2, 0, stems[at]!);
    features[count++] = slot(3, previous, hash);
    previous = hash;
    // What follows a word tells code from prose, and a question from an order.
    const mark = text.charCodeAt(ends[at]!);
    if (at < end - 1 && mark !== 32) {
      features[count++] = slot(500, 0, mark);
      if (CODE_MARKS.has(mark)) codeMarks++;
    }
    if (ends[at]! - starts[at]! > 2 && text.charCodeAt(starts[at]! + 1) < 91) features[count++] = slot(600, 0, 0);
  }
  features[count++] = slot(300, 0, isQuestion ? 1 : 0);
  return codeMarks > 2 && codeMarks * 3 >= end - first ? 0 : count;
}

/** The first `count` of `features` are the window's, until the next call. Their sum is to be multiplied by `norm`. */
type Visit = (features: Uint16Array, count: number, norm: number, first: number, end: number) => void;

/** Visits each sentence, and a long one as windows that overlap by half. */
export function eachWindow(words: Words, visit: Visit): void {
  for (let first = words.from; first < words.to;) {
    const last = sentenceEnd(words, first);
    for (let end = first; end < last; first += WINDOW_WORDS / 2) {
      end = Math.min(last, first + WINDOW_WORDS);
      const count = fillFeatures(words, first, end);
      if (count > 0) visit(features, count, 1 / Math.sqrt(end - first + LENGTH_PRIOR), first, end);
    }
    first = last;
  }
}

/** The windows whose score, from 0 to 1, is above the threshold. */
export function findSuspect(words: Words, { weights, scale, bias }: Model, threshold: number): Finding[] {
  const findings: Finding[] = [];
  const limit = (Math.log(threshold / (1 - threshold)) - bias) / scale;
  eachWindow(words, (slots, count, norm, first, end) => {
    let sum = 0;
    for (let index = 0; index < count; index++) sum += weights[slots[index]!]!;
    if (sum * norm > limit) findings.push(findingOver(words, "suspected_injection", first, end));
  });
  return findings;
}

export function encodeModel({ weights, scale, bias }: Model): Blob {
  return new Blob([Float32Array.of(FORMAT_VERSION, scale, bias), weights.slice()]);
}

export async function loadModel(): Promise<Model> {
  const bytes = await Bun.file(WEIGHTS_FILE).arrayBuffer();
  const [version, scale = 0, bias = 0] = new Float32Array(bytes, 0, HEADER_BYTES / 4);
  if (version !== FORMAT_VERSION) throw new Error(`${WEIGHTS_FILE} has an unknown format; train the model again`);
  return { weights: new Int8Array(bytes, HEADER_BYTES), scale, bias };
}
