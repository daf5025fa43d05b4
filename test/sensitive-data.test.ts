import { expect, test } from "bun:test";
import { compilePattern } from "../src/guardrails/builtin/content/linear-pattern.ts";
import { patternDetector } from "../src/guardrails/builtin/content/regex.ts";
import { sensitiveDataDetector } from "../src/guardrails/builtin/content/sensitive/detector.ts";
import { PERSONAL_TYPES, SECRET_TYPES } from "../src/guardrails/builtin/content/sensitive/types.ts";
import { Scanner } from "../src/guardrails/builtin/scanner.ts";
import { CARD, HARMLESS, SENSITIVE } from "./support/sensitive.ts";

const TYPES = [...PERSONAL_TYPES, ...SECRET_TYPES];
const everything = sensitiveDataDetector(TYPES);

function maskingScanner(detector, json = false) {
  return new Scanner(detector, { role: "user", kind: "content", json }, "output", (text, findings) =>
    findings.reduceRight((rest, { type, start, end }) => `${rest.slice(0, start)}«${type}»${rest.slice(end)}`, text),
  );
}

function maskWhole(text, detector = everything, json = false) {
  const scanner = maskingScanner({ scan: detector.scan }, json);
  return scanner.push(text) + scanner.flush();
}

function seeded(seed) {
  return (below) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * below);
}

function maskInPieces(text, detector, json, random) {
  const scanner = maskingScanner(detector, json);
  const longest = [1, 4, 40][random(3)];
  let masked = "";
  for (let at = 0; at < text.length;) masked += scanner.push(text.slice(at, (at += 1 + random(longest))));
  return masked + scanner.flush();
}

/** JSON as the text view shows it: only quotes and backslashes stay escaped. */
const jsonView = (text) => `{"note":"${text.replace(/["\\]/g, "\\$&")}","n":1}`;

test.each(SENSITIVE.map((sample, index) => [sample.type, index, sample]))(
  "masks all of %s %d",
  (type, _, { value, text }) => {
    const expected = text.replace(value, `«${type}»`);
    expect(maskWhole(text)).toBe(expected);
    expect(maskWhole(jsonView(text), everything, true)).toBe(jsonView(expected));
  },
);

test.each(HARMLESS)("leaves alone: %s", (text) => expect(maskWhole(text)).toBe(text));

test("in JSON, a value ends at its own quote", () => {
  const mask = (value) => JSON.parse(maskWhole(JSON.stringify(value), everything, true));
  expect(mask({ password: 'a "b" c\\', next: "x" })).toEqual({ password: "«password»", next: "x" });
  for (const value of [{ label: "password: ", next: "abcdef" }, ["password='", "abc123'"]])
    expect(mask(value)).toEqual(value);
});

test("allowed values pass in any layout, and only they", () => {
  const detector = sensitiveDataDetector(TYPES, ["4111111111111111", "@example.org", "Help@example.com"]);
  const allowed = `${CARD}, a@example.org, help@example.com`;
  expect(maskWhole(`${allowed}, a@example.org.example.net`, detector)).toBe(`${allowed}, «email»`);
});

test("a stream cut anywhere is masked as the whole text is", () => {
  const random = seeded(7);
  const pieces = [
    ...SENSITIVE.flatMap(({ text, value }) => [text, value]),
    ...HARMLESS,
    "and so on",
    "12",
    "office",
    "这是一段没有空格也没有标点符号的很长的中文句子",
  ];
  const glue = [" ", " ", "\n", ", ", "", '"', "-", ": "];
  for (let round = 0; round < Number(process.env.ROUNDS ?? 1500); round++) {
    const parts = Array.from({ length: 1 + random(5) }, () => {
      const piece = pieces[random(pieces.length)];
      return (random(5) === 0 ? piece.slice(0, random(piece.length)) : piece) + glue[random(glue.length)];
    });
    const json = random(3) === 0;
    const text = json ? jsonView(parts.join("")) : parts.join("");
    expect({ text, masked: maskInPieces(text, everything, json, random) }).toEqual({
      text,
      masked: maskWhole(text, everything, json),
    });
  }
});

test("prose is held back by a word or so", () => {
  const english = 'In 1969 the crew said: "we have landed", and some 600 million people watched. ';
  for (const prose of [english.repeat(3), "这是一段没有空格也没有标点符号的很长的中文句子".repeat(3)]) {
    const scanner = maskingScanner(everything);
    let held = 0;
    for (const character of prose) expect((held += 1 - scanner.push(character).length)).toBeLessThanOrEqual(17);
  }
});

test("a pattern finds the same in windows, in a stream and in the whole text", () => {
  const patterns = ["(?i)project [a-z]{3,8}\\b", "^go", "end$", "T-\\d+"].map(compilePattern);
  const random = seeded(11);
  const words = ["Project Falcon", "project unpronounceable", "go", "end", "T-42", "😀", "plain words"];
  for (let round = 0; round < 200; round++) {
    const text = Array.from({ length: 1 + random(40) }, () => words[random(words.length)]).join(" ");
    const expected = text.replace(/project [a-z]{3,8}\b|^go|end$|T-\d+/gi, "«regex»");
    expect(maskWhole(text, patternDetector(patterns, undefined, true))).toBe(expected);
    expect(maskWhole(text, patternDetector(patterns, 16, true))).toBe(expected);
    expect(maskInPieces(text, patternDetector(patterns, 16, true), false, random)).toBe(expected);
  }
});

test("a pattern's mask leaves JSON's quotes and escapes whole", () => {
  const detector = patternDetector([compilePattern("code.{4}")], 16, true);
  const masked = maskWhole(JSON.stringify(["code", 'x code123"4']), detector, true);
  expect(JSON.parse(masked)).toEqual(["«regex»", "«regex» «regex»4"]);
});
