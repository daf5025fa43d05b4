import { FEATURE_COUNT, type Model } from "../../src/guardrails/builtin/injection/model.ts";
import { type Example, foldsOf, isScored, type Window } from "./examples.ts";

const EPOCHS = 12;
const RATE = 0.2;
const DAMPING = 1;
const INITIAL_BIAS = -4;
/** Long attacks in the corpus are many and loosely labelled. */
const OTHER_ATTACK_WEIGHT = 0.3;
const SCORED_ATTACK_WEIGHT = 3;
const WRITTEN_HARMLESS_WEIGHT = 2;
const CALIBRATION_FOLDS = 4;
/** The share of harmless texts that may score above 0.5: of those that resemble attacks, and of the others. */
const FALSE_SHARES = { scored: 0.022, other: 0.01 };

function sumOf(weights: ArrayLike<number>, { features, norm }: Window): number {
  let sum = 0;
  for (let index = 0; index < features.length; index++) sum += weights[features[index]!]!;
  return sum * norm;
}

function logOddsOf({ weights, scale, bias }: Model, { windows }: Example): number {
  return Math.max(...windows.map((window) => sumOf(weights, window))) * scale + bias;
}

function importanceOf(example: Example): number {
  if (!example.label) return example.set === "written" ? WRITTEN_HARMLESS_WEIGHT : 1;
  if (isScored(example)) return SCORED_ATTACK_WEIGHT;
  return example.windows.length > 2 ? OTHER_ATTACK_WEIGHT : 1;
}

/**
 * AdaGrad on texts whose odds are the sum of their windows' odds. A label says only that some window is an attack, so
 * each window takes the share of the error that its odds explain.
 */
function fit(examples: Example[]): Model {
  const weights = new Float32Array(FEATURE_COUNT);
  const squares = new Float32Array(FEATURE_COUNT).fill(DAMPING);
  const shuffled = Map.groupBy(examples, ({ text }) => Bun.hash.crc32(text));
  const order = [...shuffled].toSorted(([left], [right]) => left - right).flatMap(([, same]) => same);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const example of order) {
      const { windows, label } = example;
      const odds = windows.map((window) => Math.exp(sumOf(weights, window) + INITIAL_BIAS));
      const total = odds.reduce((sum, each) => sum + each, 0);
      const error = importanceOf(example) * (total / (1 + total) - label);
      for (const [index, { features, norm }] of windows.entries()) {
        const gradient = (error * norm * odds[index]!) / total;
        if (Math.abs(gradient) < 1e-4) continue;
        for (const feature of features) {
          squares[feature]! += gradient ** 2;
          weights[feature]! -= (RATE * gradient) / Math.sqrt(squares[feature]!);
        }
      }
    }
  }
  const scale = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0) / 127;
  return { weights: Int8Array.from(weights, (weight) => Math.round(weight / scale)), scale, bias: INITIAL_BIAS };
}

/** Fits a model, and places its score of 0.5 by how harmless examples score when they are held out. */
export function train(examples: Example[]): Model {
  const scores = { scored: [] as number[], other: [] as number[] };
  for (const { held, rest } of foldsOf(examples, CALIBRATION_FOLDS)) {
    const model = fit(rest);
    for (const example of held.filter(({ label, set }) => !label && set !== "written")) {
      scores[isScored(example) ? "scored" : "other"].push(logOddsOf(model, example));
    }
  }
  const limits = (["scored", "other"] as const).map((kind) => {
    const descending = scores[kind].toSorted((left, right) => right - left);
    return descending[Math.floor(descending.length * FALSE_SHARES[kind])] ?? -Infinity;
  });
  const model = fit(examples);
  return { ...model, bias: model.bias - Math.max(...limits) };
}
