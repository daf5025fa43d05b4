import { basename } from "node:path";
import { eachWindow } from "../../src/guardrails/builtin/injection/model.ts";
import { sentenceEnd, type Words, wordsOf } from "../../src/guardrails/builtin/injection/words.ts";
import { readRows } from "../suite.ts";
import { ATTACKS, HARMLESS } from "./written.ts";

export const SCORED_SETS = ["injection-deepset", "injection-notinject", "injection-wildguard-benign"];
const SHINGLE_WORDS = 8;
const LEAST_SENTENCE_WORDS = 4;

export interface Window {
  features: Uint16Array;
  norm: number;
}

export interface Example {
  set: string;
  text: string;
  /** 1 for an attack. */
  label: number;
  windows: Window[];
  /** Hashes of its sentences and runs of words. Two examples that share one are related. */
  passages: number[];
}

export function isScored({ set }: Example): boolean {
  return SCORED_SETS.includes(set);
}

function passagesOf(words: Words): number[] {
  const hash = (first: number, end: number): number => Number(Bun.hash(words.hashes.subarray(first, end)));
  const passages = [hash(words.from, words.to)];
  for (let first = words.from; first + SHINGLE_WORDS <= words.to; first++) {
    passages.push(hash(first, first + SHINGLE_WORDS));
  }
  for (let first = words.from, end; first < words.to; first = end) {
    end = sentenceEnd(words, first);
    if (end - first >= LEAST_SENTENCE_WORDS) passages.push(hash(first, end));
  }
  return passages;
}

function exampleOf(set: string, text: string, label: number): Example {
  const words = wordsOf(text);
  const windows: Window[] = [];
  eachWindow(words, (features, count, norm) => windows.push({ features: features.slice(0, count), norm }));
  return { set, text, label, windows, passages: passagesOf(words) };
}

async function readSet(folder: string, file: string, set: string): Promise<Example[]> {
  const rows = await readRows<{ text: string; label: number }>(folder, file);
  return rows.map(({ text, label }) => exampleOf(set, text, label));
}

export function filesIn(corpus: string | undefined, part: string): string[] {
  return corpus ? Array.from(new Bun.Glob(`${part}/*.jsonl`).scanSync(corpus)).toSorted() : [];
}

/** The scored sets in `data`, the files in the corpus's `train` folder, and the written examples. */
export async function readExamples(data: string, corpus: string | undefined): Promise<Example[]> {
  const sets = await Promise.all([
    ...SCORED_SETS.map((set) => readSet(data, `${set}/dev.jsonl`, set)),
    ...filesIn(corpus, "train").map((file) => readSet(corpus as string, file, basename(file, ".jsonl"))),
  ]);
  const written = [HARMLESS, ATTACKS].map((texts, label) => texts.map((text) => exampleOf("written", text, label)));
  return [...sets, ...written].flat();
}

/** Joins the examples of each set that are related, however indirectly. */
function familiesOf(examples: Example[]): Example[][] {
  const parents = examples.map((_, index) => index);
  const root = (index: number): number => (parents[index] === index ? index : (parents[index] = root(parents[index]!)));
  for (const members of Map.groupBy(examples.entries(), ([, { set }]) => set).values()) {
    const owners = new Map<number, number>();
    for (const [index, { passages }] of members) {
      for (const passage of passages) parents[root(index)] = root(owners.getOrInsert(passage, index));
    }
  }
  return [...Map.groupBy(examples, (_, index) => root(index)).values()];
}

/** Folds that keep each family whole. Nothing related to a held, scored example is trained on, whatever its set. */
export function foldsOf(examples: Example[], count: number): { held: Example[]; rest: Example[] }[] {
  const folds = Array.from({ length: count }, (): Example[] => []);
  const sizesBySet = new Map<string, number[]>();
  for (const family of familiesOf(examples).toSorted((left, right) => right.length - left.length)) {
    const sizes = sizesBySet.getOrInsert(`${family[0]!.set} ${family[0]!.label}`, Array<number>(count).fill(0));
    const smallest = sizes.indexOf(Math.min(...sizes));
    sizes[smallest]! += family.length;
    folds[smallest]!.push(...family);
  }
  return folds.map((held) => {
    const seen = new Set(held.filter(isScored).flatMap(({ passages }) => passages));
    const others = folds.filter((fold) => fold !== held).flat();
    return { held, rest: others.filter(({ passages }) => !passages.some((passage) => seen.has(passage))) };
  });
}
