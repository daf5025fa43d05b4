import { expect } from "bun:test";
import Papa from "papaparse";
import { chunkSections } from "../src/knowledge/chunk.ts";
import { extractCsv } from "../src/knowledge/extract/csv.ts";
import { extractMarkdown } from "../src/knowledge/extract/markdown.ts";
import { property } from "./support/generate.ts";

const saved = (text, { pick }) => {
  const marked = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  return pick([Buffer.from(text), Buffer.from(marked), Buffer.from(marked, "utf16le")]);
};

property("passages fit, lose nothing, keep their order and at most double the text", (random) => {
  // Every character is different, so that each passage can be placed.
  let next = 0x20000;
  const text = random
    .text(600, random.pick([["x"], ["x", "x", "x", " ", "\n", "\n\n", "\t"]]))
    .replaceAll("x", () => String.fromCodePoint(next++));
  const chunking = { chunk_size: 20 + random.below(200), chunk_overlap: random.below(200) };
  const passages = chunkSections([{ text }], chunking).map((passage) => passage.text);
  for (const passage of passages) {
    expect(passage.length).toBeLessThanOrEqual(chunking.chunk_size);
    expect(passage.isWellFormed() && text.includes(passage)).toBe(true);
  }
  const letters = (whole) => [...new Set(whole.replace(/\s/g, ""))].join("");
  expect(letters(passages.join(""))).toBe(letters(text));
  expect(passages.join("").length).toBeLessThanOrEqual(2 * text.length);
});

property("Markdown keeps every character, under the headings that stand above it", (random) => {
  const BODIES = [
    "plain",
    "```\n# code\n```",
    "> # quoted",
    "    # indented",
    "- item\n  # nested",
    "a\u2028# b",
    "---",
  ];
  const titles = [];
  const expected = [];
  let text = "";
  for (const level of [1, ...random.list(6, () => 1 + random.below(4))]) {
    const title = `Title ${expected.length}`;
    titles.length = level - 1;
    titles.push(title);
    const heading =
      level < 3 && random.below(2) ? `${title}\n${"=-"[level - 1].repeat(3)}` : `${"#".repeat(level)} ${title}`;
    const section = `${heading}\n\n${random.pick(BODIES)}\n\n`;
    expected.push({ text: section, heading: titles.filter(Boolean).join(" > ") });
    text += section;
  }
  expect(extractMarkdown(saved(text, random))).toEqual(expected);
});

property("a table gives its cells under their columns, whatever its delimiter and quoting", (random) => {
  const columns = ["name", "note", ...random.list(3, (at) => `column ${at}`)];
  const cell = () => `a${random.text(3, ["b", " ", ",", ";", "|", '"', "\n", "é", "1,5"])}z`;
  const rows = [columns.map(cell), ...random.list(6, () => columns.map(cell))];
  const style = { delimiter: random.pick([",", ";", "\t", "|"]), quotes: random.below(2) === 0, newline: "\n" };
  const sections = extractCsv(saved(Papa.unparse([columns, ...rows], style), random));
  expect(sections.map(({ text }) => text).filter(Boolean)).toEqual(
    rows.map((row) => row.map((value, at) => `${columns[at]}: ${value}`).join("\n")),
  );
});
