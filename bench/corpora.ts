/** Generated passages, questions and vectors. Each is a function of its number, so any process can make it again. */
import type { Random } from "./inputs.ts";

export const DIMENSION = 384;
const VOCABULARY = 30_000;
const TOPICS = 256;
const TOPIC_WEIGHTS = [1, 0.6, 0.4];
const NOISE = 0.8;

/** A Lehmer generator: a vector takes hundreds of draws, too many for a hash each. */
function drawsFor(name: string): Random {
  let state = (Bun.hash.xxHash32(name) % 2_147_483_646) + 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

function unit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
  return vector.map((value) => value / length);
}

const direction = (random: Random): Float32Array => unit(new Float32Array(DIMENSION).map(() => random() - 0.5));
const topics = new Map<number, Float32Array>();

/** Overlapping clusters: three of 256 topics, unequally weighted, and noise in every dimension. */
export function vectorFor(name: string): Float32Array {
  const random = drawsFor(name);
  const vector = direction(random).map((value) => value * NOISE);
  for (const weight of TOPIC_WEIGHTS) {
    const topic = topics.getOrInsertComputed(Math.floor(random() * TOPICS), (at) => direction(drawsFor(`topic ${at}`)));
    for (let at = 0; at < DIMENSION; at++) vector[at] = (vector[at] as number) + weight * (topic[at] as number);
  }
  return unit(vector);
}

/** Its words follow Zipf's law. */
export function passageText(number: number, words: number): string {
  const random = drawsFor(`text ${number}`);
  return Array.from({ length: words }, () => `w${Math.floor(VOCABULARY ** random())}x`).join(" ");
}

/** Eight words of a passage, the commonest included. */
export function questionAbout(number: number): string {
  return `What about ${passageText(number, 8)}?`;
}
