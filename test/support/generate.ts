import { test } from "bun:test";
import { seeded } from "./random.ts";

// PROPERTY_SCALE=100 runs a hundred times as many cases.
const SCALE = Number(process.env.PROPERTY_SCALE ?? 1);

const AWKWARD = [
  ...`ferry gate 7 é 東京 🙂 ß " \\ \\n \\u0041 / : , { } [ ] < > $& #`.split(" "),
  ...[" ", " ", " ", ". ", "\n", "\n\n", "\t", "\u2028", "\u0001"],
];

function generator(seed) {
  const random = seeded(seed);
  const { below, pick } = random;
  const list = (most, make) => Array.from({ length: below(most + 1) }, (_, at) => make(at));
  const text = (most, tokens = AWKWARD) => list(most, () => pick(tokens)).join("");
  const object = (depth = 3) => Object.fromEntries(list(4, () => [text(3), json(depth - 1)]));
  const leaves = [() => text(6), () => below(2000) - 1000, () => random.next() * 1e-5, () => pick([true, false, null])];
  const json = (depth) =>
    pick(depth > 0 ? [...leaves, () => object(depth), () => list(4, () => json(depth - 1))] : leaves)();
  return { ...random, list, text, object };
}

/** A test that runs `check` on `cases` seeds, and names the seed that fails. */
export function property(name, check: (random: ReturnType<typeof generator>) => unknown, cases = 300) {
  test(name, async () => {
    for (let seed = 1; seed <= cases * SCALE; seed++) {
      try {
        await check(generator(seed));
      } catch (error) {
        console.error(`"${name}" fails with seed ${seed}`);
        throw error;
      }
    }
  });
}

/** The same JSON, with some of the characters in its strings written as `\uXXXX`. */
export function withEscapes(json, { below }) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const respell = (piece) => (below(3) > 0 ? piece : JSON.parse(`"${piece}"`).replace(/[^]/g, escaped));
  return json.replace(/"((?:[^"\\]|\\.)*)"/gs, (_, inner) => `"${inner.replace(/\\u.{4}|\\.|./gsu, respell)}"`);
}
