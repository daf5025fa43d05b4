import { expect, test } from "bun:test";
import { zipSync } from "fflate";
import { join } from "node:path";
import { chunkSections, DEFAULT_CHUNK_SIZE } from "../src/knowledge/chunk.ts";
import { readDocument } from "../src/knowledge/extract/read.ts";
import { Parsers } from "../src/knowledge/ingest/parsers.ts";
import { buildDocx } from "./support/docx.ts";
import { buildPdf } from "./support/pdf.ts";
import { allowSlowTests } from "./support/suite.ts";

allowSlowTests();
const CHUNKING = { chunk_size: DEFAULT_CHUNK_SIZE, chunk_overlap: 100 };
const read = async (name, content) => (await readDocument(name, Buffer.from(content), CHUNKING)).passages;
const texts = async (name, content) => (await read(name, content)).map(({ text }) => text);

test("Markdown is split at headings of both kinds, but not in code or front matter", async () => {
  const markdown = "---\ntitle: T\n---\n# One\n\nTwo\n---\n```\n# code\n```\n## Three ##\nend\n";
  expect(await read("a.md", markdown)).toEqual([
    { text: "---\ntitle: T\n---" },
    { text: "# One\n\nTwo\n---\n```\n# code\n```", heading: "One > Two" },
    { text: "## Three ##\nend", heading: "One > Three" },
  ]);
});

test("HTML gives what a reader sees", async () => {
  const html = `<script>x()</script><nav>Menu</nav><h1>Caf&eacute; <b>rules</b></h1><p>Be <i>kin</i>d.<br>Always.
    <p hidden>no<p style="display: none">no</p><h2>Prices</h2>
    <table><tr><th>Tea</th> <td></td><td><p>3</p></td><tr><td>Pie<td>4</table><pre>a\n  b</pre>`;
  expect(await read("a.HTM", html)).toEqual([
    { text: "Café rules\n\nBe kind.\nAlways.", heading: "Café rules" },
    { text: "Prices\n\nTea | | 3\nPie | 4\n\na\n  b", heading: "Café rules > Prices" },
  ]);
});

test("PDF keeps pages, DOCX headings, and JSONL titles", async () => {
  expect(await read("a.pdf", buildPdf(["Café (one)\nmore", "", "three"]))).toEqual([
    { text: "Café (one)\nmore", page: 1 },
    { text: "three", page: 3 },
  ]);
  expect(await read("a.docx", buildDocx(["# Leave", "## Sick", "Call <us> & rest."]))).toEqual([
    { text: "Leave\n\nSick\n\nCall <us> & rest.", heading: "Leave > Sick" },
  ]);
  expect(await read("a.jsonl", '{"text":"Body","title":"T","n":{"k":[1]}}\n\n"plain"\n')).toEqual([
    { text: "title: T\nn.k: 1\nBody", heading: "T" },
    { text: "plain" },
  ]);
});

test("JSONL keeps numbers as they are written", async () => {
  expect(await read("a.jsonl", '{"order":1234567890123456789,"versions":[1.10,2],"text":"Sent"}')).toEqual([
    { text: "order: 1234567890123456789\nversions: 1.10\nversions: 2\nSent" },
  ]);
});

test.each([
  ["commas", 'item,price\nCafé,"1,5"\nTea,"2,5"\n'],
  ["semicolons and decimal commas", "item;price\nCafé;1,5\n;\nTea;2,5"],
  ["a mark, a hint and CRLF", "\uFEFFsep=;\r\nitem;price\r\nCafé;1,5\r\nTea;2,5\r\n"],
  ["tabs in UTF-16", Buffer.from("\uFEFFitem\tprice\r\nCafé\t1,5\r\nTea\t2,5", "utf16le")],
  ["big-endian UTF-16", Buffer.from("\uFEFFitem;price\nCafe\u0301;1,5\nTea;2,5", "utf16le").swap16()],
])("CSV with %s", async (_, content) => {
  expect(await texts("a.CSV", content)).toEqual(["item: Café\nprice: 1,5", "item: Tea\nprice: 2,5"]);
});

test("a title above a CSV header is not the header", async () => {
  expect(await texts("a.csv", "Menu\n\nitem;price\nTea;2\nPie;3")).toEqual([
    "Menu",
    "item: Tea\nprice: 2",
    "item: Pie\nprice: 3",
  ]);
});

test("an unnamed first column, or a row with extra cells, does not displace a CSV header", async () => {
  expect(await texts("a.csv", ",item\n0,Tea\n1,Pie")).toEqual(["0\nitem: Tea", "1\nitem: Pie"]);
  expect((await texts("a.csv", "id,note\n1,a\n2,b,c,d,e"))[0]).toBe("id: 1\nnote: a");
});

test.each([
  ["scan.pdf", buildPdf([""]), "may be a scan"],
  ["locked.pdf", buildPdf(["secret"], { isLocked: true }), "is encrypted"],
  ["cut.pdf", buildPdf(["text"]).subarray(0, 60), "is corrupt, or is not PDF"],
  ["locked.docx", Buffer.from("d0cf11e0a1b11ae1", "hex"), "is encrypted"],
  ["cut.docx", buildDocx(["text"]).subarray(0, 60), "is corrupt, or is not DOCX"],
  [
    "bomb.docx",
    zipSync({ "word/document.xml": new Uint8Array(129 * 2 ** 20) }, { level: 1 }),
    "unpacks to more than 128 MiB",
  ],
  ["empty.pdf", "", "it is empty"],
  ["blank.html", "<p> </p>", "holds no text"],
  ["legacy.txt", Buffer.from("café au lait", "latin1"), "save it as UTF-8"],
  ["unmarked.md", Buffer.from("plain", "utf16le"), "save it as UTF-8"],
  ["quote.csv", 'a,b\n1,"open\n2,3', "quote in row 2"],
  ["broken.jsonl", '{"a":1}\n{"a":', "on line 2"],
  ["photo.png", "x", "type that cannot be read"],
])("%s is refused with its cause", async (name, content, cause) => {
  await expect(read(name, content)).rejects.toThrow(cause);
});

test.each(["👩‍👩‍👧", "e\u0301\u0323", "𠮷", "🇩🇪"])("a chunk never cuts %s", (character) => {
  const text = `x${character.repeat(500)}`;
  const passages = chunkSections([{ text }], { chunk_size: 33, chunk_overlap: 0 }).map((passage) => passage.text);
  expect(passages.join("")).toBe(text);
  expect(passages.every((part) => part.length <= 33 && /^x?$/.test(part.replaceAll(character, "")))).toBe(true);
});

test("chunks end at sentences, and four fit the default cap", async () => {
  const passages = await texts("a.txt", "This sentence is one of many. ".repeat(300));
  expect(passages.every((text) => text.startsWith("This") && text.endsWith("many."))).toBe(true);
  expect(passages.slice(0, 4).join("\n\n").length).toBeLessThanOrEqual(4096);
});

test("a parser that crashes or hangs fails that file only", async () => {
  const parsers = new Parsers(join(import.meta.dir, "support/faulty-parser.ts"), 3000);
  const parse = (name) =>
    parsers.read(name, Buffer.from("<p>fine"), CHUNKING).then(
      ({ passages }) => passages,
      (error) => error.message,
    );
  expect(await Promise.all(["crash.html", "hang.html", "a.html", "b.html"].map(parse))).toEqual([
    expect.stringContaining("crashed its parser"),
    expect.stringContaining("took more than 3 s"),
    [{ text: "fine" }],
    [{ text: "fine" }],
  ]);
});
