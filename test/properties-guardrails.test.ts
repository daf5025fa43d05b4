import { describe, expect } from "bun:test";
import { Placeholders } from "../src/core/placeholders.ts";
import { viewOfText } from "../src/core/text.ts";
import { piecesOf } from "../src/guardrails/external/pieces.ts";
import { asMasks, editsOfRewrite, editsOfSpans, writeEdits } from "../src/guardrails/external/rewrite.ts";
import { joined } from "../src/guardrails/external/wire.ts";
import { checkWindows } from "../src/guardrails/streams/windows.ts";
import { property } from "./support/generate.ts";

const segmentOf = (text) => viewOfText("user", text).segments[0];
const textsOf = (segments) => segments.map(({ text }) => text);
const PROSE = ["ferry ", "gate. ", "é ", "東京 ", "🙂 ", "\n", "SECRET "];

describe("vendor pieces", () => {
  property("fit the cap, cover every character, overlap, and part no surrogate pair", (random) => {
    const tokens = random.pick([undefined, ["🙂"], ["\u0001"], ["a"]]);
    const segments = random.list(5, () => segmentOf(random.text(400, tokens)));
    const cap = { size: 200 + random.below(300), unit: random.pick(["chars", "bytes"]) };
    const pieces = piecesOf(segments, cap);
    for (const text of pieces.map(joined)) {
      expect(cap.unit === "chars" ? text.length : Buffer.byteLength(JSON.stringify(text))).toBeLessThanOrEqual(
        cap.size,
      );
      expect(text.isWellFormed()).toBe(true);
    }
    for (const segment of segments) {
      let covered = 0;
      for (const { start, text } of pieces.flat().filter((slice) => slice.segment === segment)) {
        expect(start).toBeLessThan(Math.max(1, covered));
        expect(segment.text.startsWith(text, start)).toBe(true);
        covered = start + text.length;
      }
      expect(covered).toBe(segment.text.length);
    }
  });

  const masked = (text) => text.replaceAll("SECRET", "<K>");
  const split = (random) => {
    const segments = random.list(4, () => segmentOf(random.text(150, PROSE)));
    return {
      segments,
      expected: textsOf(segments).map(masked),
      pieces: piecesOf(segments, { size: 200, unit: "chars" }),
    };
  };

  property("spans found piece by piece mask what the whole text would", (random) => {
    const { segments, expected, pieces } = split(random);
    const spansIn = (text) =>
      [...text.matchAll(/SECRET/g)].map(({ index }) => ({ type: "k", start: index, end: index + 6 }));
    const found = pieces.flatMap((piece) => editsOfSpans(piece, spansIn(joined(piece))));
    expect(writeEdits(asMasks(found, () => "<K>"))).toBeUndefined();
    expect(textsOf(segments)).toEqual(expected);
  });

  property("rewrites made piece by piece give what the whole text would", (random) => {
    const { segments, expected, pieces } = split(random);
    const edits = pieces.flatMap((piece) => editsOfRewrite(piece, masked(joined(piece))));
    expect(writeEdits(edits)).toBeUndefined();
    expect(textsOf(segments)).toEqual(expected);
  });
});

property("windows release the whole text, and none of a phrase that a check refuses", async (random) => {
  const sizes = { window: 16 + random.below(80), overlap: 16 + random.below(40) };
  const before = random.text(80);
  const phrase = random.pick(["", "BAD IDEA. NO"]);
  const whole = before + phrase + random.text(80);
  const channel = { kind: "content", group: 0 };
  const batches = [
    ...random.cut(whole, 15).map((text) => [{ kind: "text", channel, text }]),
    [{ kind: "close", channel }],
  ];
  const check = async ([{ text }]) => {
    if (text.includes("BAD IDEA. NO")) throw new Error("refused");
  };
  let released = "";
  const outcome = await (async () => {
    for await (const parts of checkWindows(batches, sizes, check)) released += textsOf(parts).join("");
  })().catch((error) => error.message);
  expect(outcome).toBe(phrase ? "refused" : undefined);
  if (phrase) expect(before).toStartWith(released);
  else expect(released).toBe(whole);
});

describe("placeholders", () => {
  const NEAR_MISSES = ["<", ">", "<KEY_", "<KEY_1>", "<KEY_99>", "KEY_2", " ", "a", "🙂"];

  property("restoring undoes masking, whole or cut anywhere", (random) => {
    const parts = random.list(6, () => ({ around: random.text(4, NEAR_MISSES), value: `v${random.text(4)}` }));
    const original = `a${parts.map(({ around, value }) => around + value).join("")}`;
    const placeholders = new Placeholders([segmentOf(original)]);
    const masked = `a${parts.map(({ around, value }) => around + placeholders.mask("key", value, true)).join("")}`;
    expect(placeholders.restore(masked)).toBe(original);
    const filter = placeholders.restoreFilter();
    expect(random.cut(masked, 5).map(filter.push).join("") + filter.flush()).toBe(original);
  });

  property("a JSON answer stays JSON, whatever a value holds", (random) => {
    const placeholders = new Placeholders([]);
    const [value, other] = [`${random.text(5)}\n`, random.object()];
    const answer = JSON.stringify({ other, said: placeholders.mask("key", value, true) }, null, random.below(2));
    const filter = placeholders.restoreFilter();
    expect(JSON.parse(random.cut(answer, 5).map(filter.push).join("") + filter.flush())).toEqual({
      other,
      said: value,
    });
  });
});
