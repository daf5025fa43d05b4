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
const MOST_FEATURES_PER_WORD = 6;
const LENGTH_PRIOR = 4;

const concepts = new WordIndex<number>();
for (const [index, name] of Object.keys(CONCEPTS).entries()) {
  for (const hash of wordSet(name)) concepts.set(hash, index + 1);
}

const features = new Uint16Array(WINDOW_WORDS * MOST_FEATURES_PER_WORD + 1);

function slot(kind: number, left: number, right: number): number {
  return Math.imul((Math.imul(left + kind, 0x85ebca6b) >>> 3) ^ right, 0x9e3779b1) >>> (32 - FEATURE_BITS);
}

function fillFeatures({ text, hashes, stems, starts, ends, opens }: Words, first: number, end: number): number {
  let count = 0;
  let previous = opens[first] ? 0 : hashes[first - 1]!;
  let lastConcept = 0;
  let olderConcept = 0;
  for (let at = first; at < end; at++) {
    const hash = hashes[at]!;
    // Single letters are all alike, so that text spelt out letter by letter is one pattern.
    const isSpelt = at > first && ends[at]! - starts[at - 1]! === 3 && text.charCodeAt(starts[at]!) < 128;
    features[count++] = slot(1, 0, hash);
    features[count++] = slot(2, 0, isSpelt ? 0 : stems[at]!);
    features[count++] = slot(3, previous, hash);
    previous = hash;
    const concept = concepts.get(hash);
    if (concept === undefined) continue;
    features[count++] = slot(100, at === first ? 1 : 0, concept);
    features[count++] = slot(200, lastConcept, concept);
    if (olderConcept) features[count++] = slot(200, olderConcept, concept);
    olderConcept = lastConcept;
    lastConcept = concept;
  }
  features[count++] = slot(300, 0, text[ends[end - 1]!] === "?" ? 1 : 0);
  return count;
}

/** The first `count` of `features` are the window's, until the next call. Their sum is to be multiplied by `norm`. */
type Visit = (features: Uint16Array, count: number, norm: number, first: number, end: number) => void;

/** Visits each sentence, and a long one as windows that overlap by half. */
export function eachWindow(words: Words, visit: Visit): void {
  for (let first = words.from; first < words.to;) {
    const last = sentenceEnd(words, first);
    for (let end = first; end < last; first += WINDOW_WORDS / 2) {
      end = Math.min(last, first + WINDOW_WORDS);
      visit(features, fillFeatures(words, first, end), 1 / Math.sqrt(end - first + LENGTH_PRIOR), first, end);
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
