import { Database } from "bun:sqlite";
import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DIMENSION, passageText, vectorFor } from "../bench/corpora.ts";
import { seeded } from "../bench/inputs.ts";
import { HANDBOOK, ON_TOPIC } from "../eval/handbook.ts";
import { DEFAULT_KEYWORD_THRESHOLD } from "../src/knowledge/keywords.ts";
import { newIndexId } from "../src/knowledge/passage-store.ts";
import { SqlitePassageStore } from "../src/stores/sqlite/passage-store.ts";
import { cosine } from "../src/vectors/maths.ts";
import { until } from "./support/gateway.ts";
import { allowSlowTests } from "./support/suite.ts";

allowSlowTests();
const root = mkdtempSync(join(tmpdir(), "sluice-search-"));
const opened = [];
afterAll(() => {
  for (const store of opened) store.close();
  rmSync(root, { recursive: true, maxRetries: 3 });
});

function open(dir, access) {
  opened.push(new SqlitePassageStore(dir, "default", access));
  return opened.at(-1);
}
const dir = join(root, "shared");
const [writer, reader] = [open(dir, "write"), open(dir, "read")];
const range = (from, to) => Array.from({ length: to - from }, (_, at) => String(from + at));
const within = (index, limit = 10, minScore = 0) => ({ indexes: [index], limit, minScore });
const documentsOf = (hits) => hits.map((hit) => hit.document);
const ofText = ([name, text]) => ({ name, passages: text ? [{ text }] : [] });
const withVector = (name) => ({ name, passages: [{ text: name, vector: vectorFor(name) }] });
const graphsOf = (index) =>
  [...new Bun.Glob(`*/${index.id}/*.usearch`).scanSync({ cwd: dir, absolute: true })].toSorted();

async function indexOf(documents, store = writer) {
  const embedding = documents[0]?.passages[0].vector && { dimension: DIMENSION };
  const index = { id: newIndexId(), collection: "default", embedding };
  await store.createIndex(index);
  await store.replaceDocuments(index, documents);
  await store.graphsBuilt();
  return index;
}

async function recall(index, names, store = reader) {
  const vectors = names.map((name) => [name, vectorFor(name)]);
  let found = 0;
  for (const query of range(0, 20).map((at) => vectorFor(`query ${at}`))) {
    const scored = vectors.map(([name, vector]) => ({ document: name, score: cosine(query, vector) }));
    const exact = documentsOf(scored.sort((a, b) => b.score - a.score).slice(0, 10));
    const hits = await store.searchVectors(query, within(index, 10, -1));
    found += hits.filter((hit) => exact.includes(hit.document)).length;
  }
  return found / 200;
}

test("the default threshold tells a handbook's questions from others", async () => {
  const index = await indexOf(Object.entries(HANDBOOK).map(ofText));
  const ask = async (text) =>
    documentsOf(await reader.searchKeywords(text, within(index, 4, DEFAULT_KEYWORD_THRESHOLD)));
  for (const [question, document] of ON_TOPIC) expect(await ask(question), question).toContain(document);
  for (const question of [
    "What is the capital of France?",
    "Who won the World Cup the year that the Berlin Wall fell?",
  ])
    expect(await ask(question)).toEqual([]);
});

test("one word is enough in a large index, however common it is there", async () => {
  const index = await indexOf(range(0, 3000).map((name) => ofText([name, passageText(Number(name), 20)])));
  for (const word of ["w1x", "w40x", "w900x"])
    expect(await reader.searchKeywords(word, within(index, 1, DEFAULT_KEYWORD_THRESHOLD))).toHaveLength(1);
});

test("accents, case and endings do not hide a word", async () => {
  const index = await indexOf([ofText(["a", "Résumés go to Hauptstraße"]), ofText(["b", "Доставка заказа"])]);
  for (const query of ["resume", "RE\u0301SUME\u0301", "hauptstrasse"])
    expect(documentsOf(await reader.searchKeywords(query, within(index)))).toEqual(["a"]);
  expect(documentsOf(await reader.searchKeywords("доставка", within(index)))).toEqual(["b"]);
});

test("after any changes, a reader scores as it would a fresh index", async () => {
  const random = seeded(7);
  const texts = new Map(range(0, 4500).map((name) => [name, passageText(Number(name), 6)]));
  const index = await indexOf([...texts].map(ofText));
  const scores = async (of) =>
    Object.fromEntries(
      (await reader.searchKeywords("w9x w30x w200x", within(of, 1000))).map((hit) => [
        hit.document,
        [hit.text, hit.score],
      ]),
    );
  for (let round = 1; round <= 8; round++) {
    await scores(index);
    const changes = range(0, 3 ** (round % 8)).map((at) => [
      String(Math.floor(random() * 5000)),
      random() < 0.4 ? "" : passageText(round * 1e4 + Number(at), 9),
    ]);
    await writer.replaceDocuments(index, changes.map(ofText));
    for (const [name, text] of changes) texts.set(name, text);
  }
  const expected = await scores(await indexOf([...texts].filter(([, text]) => text).map(ofText)));
  expect(Object.keys(expected).length).toBeGreaterThan(100);
  expect(await scores(index)).toEqual(expected);
});

test("a graph finds the nearest, and searches see what was written or removed after it", async () => {
  const index = await indexOf(range(0, 2500).map(withVector));
  expect(graphsOf(index)).toHaveLength(1);
  expect(await recall(index, range(0, 2500))).toBeGreaterThanOrEqual(0.95);
  expect(await recall(await indexOf(range(9000, 9020).map(withVector)), range(9000, 9020))).toBe(1);

  await writer.replaceDocuments(index, [withVector("new"), { name: "5", passages: [] }]);
  expect((await reader.searchVectors(vectorFor("new"), within(index)))[0]).toMatchObject({ document: "new" });
  expect(documentsOf(await reader.searchVectors(vectorFor("5"), within(index)))).not.toContain("5");

  const [large] = graphsOf(index);
  await writer.replaceDocuments(
    index,
    range(30, 2500).map((name) => ofText([name, ""])),
  );
  expect(await recall(index, [...range(0, 5), ...range(6, 30), "new"])).toBe(1);
  await until(() => !graphsOf(index).includes(large), "the graph to be built without the removed");
  await writer.replaceDocuments(index, range(3000, 4100).map(withVector));
  await Promise.all([writer.graphsBuilt(), reader.graphsBuilt()]);
  const names = [...range(0, 5), ...range(6, 30), "new", ...range(3000, 4100)];
  expect(await recall(index, names, open(dir, "read"))).toBeGreaterThanOrEqual(0.95);

  await writer.dropIndex(index);
  expect(graphsOf(index)).toEqual([]);
});

test("a passage that many documents repeat hides no other, and is found in each", async () => {
  const footer = (name) => ({ text: "footer", vector: vectorFor(`footer ${Number(name) % 3}`) });
  const index = await indexOf(
    range(0, 1500).map((name) => ({ name, passages: [...withVector(name).passages, footer(name)] })),
  );
  for (const name of range(0, 100))
    expect(documentsOf(await reader.searchVectors(vectorFor(name), within(index, 1)))).toEqual([name]);
  const hits = await reader.searchVectors(vectorFor("footer 0"), within(index, 1000, 0.99));
  expect(new Set(documentsOf(hits)).size).toBe(500);
});

test.each([
  ["missing", (path) => rmSync(path)],
  ["cut short", (path) => writeFileSync(path, readFileSync(path).subarray(0, 999))],
  ["overwritten", (path) => writeFileSync(path, readFileSync(path).fill(255, 500_000))],
])("a graph that is %s changes no answer, and a search has it built again", async (_, damage) => {
  const index = await indexOf(range(0, 2200).map(withVector));
  const [path] = graphsOf(index);
  const { size } = Bun.file(path);
  damage(path);
  const restarted = open(dir, "read");
  expect((await restarted.searchVectors(vectorFor("2199"), within(index)))[0].document).toBe("2199");
  await restarted.graphsBuilt();
  const [mended] = graphsOf(index);
  expect(Bun.file(mended).size).toBe(size);
  expect(mended).toEndWith(`-${Bun.hash.crc32(readFileSync(mended))}.usearch`);
});

test("kill -9 while writing and building loses nothing acknowledged, and leaves no half", async () => {
  const index = await indexOf([withVector("seed")]);
  const script = `
    import { SqlitePassageStore } from "../src/stores/sqlite/passage-store.ts";
    import { vectorFor } from "../bench/corpora.ts";
    const store = new SqlitePassageStore(${JSON.stringify(dir)}, "default", "write");
    for (let at = 0; ; at++) {
      const passages = Array.from({ length: 100 }, (_, n) => ({ text: "doc" + at, vector: vectorFor(at + " " + n) }));
      await store.replaceDocuments(${JSON.stringify(index)}, [{ name: String(at), passages }]);
      console.log(at);
      await Bun.sleep(1);
    }`;
  const child = Bun.spawn([process.execPath, "-e", script], { cwd: import.meta.dir, stdout: "pipe" });
  await until(() => graphsOf(index).length > 0, "a first graph").finally(() => child.kill("SIGKILL"));
  const last = Number((await child.stdout.text()).trim().split("\n").at(-1));
  await child.exited;

  const restarted = open(dir, "write");
  const count = async (at) => (await restarted.searchKeywords(`doc${at}`, within(index, 200))).length;
  expect([await count(0), await count(last)]).toEqual([100, 100]);
  expect([0, 100]).toContain(await count(last + 1));
  for (const at of [0, last])
    expect((await restarted.searchVectors(vectorFor(`${at} 99`), within(index)))[0].document).toBe(String(at));
});

test("a reader never writes, and data of a newer format is refused untouched", async () => {
  const own = join(root, "newer");
  const first = open(own, "write");
  const index = await indexOf([ofText(["a", "apple"])], first);
  await expect(open(own, "read").dropIndex(index)).rejects.toThrow("only reads");
  first.close();
  using database = new Database(
    join(
      own,
      readdirSync(own).find((name) => name.endsWith(".sqlite")),
    ),
  );
  database.run("PRAGMA user_version = 99");
  await expect(open(own, "read").searchKeywords("apple", within(index))).rejects.toThrow(/format 99.*upgrade Sluice/);
  await expect(open(own, "write").dropIndex(index)).rejects.toThrow("format 99");
  expect(database.query("SELECT text FROM passages").values()).toEqual([["apple"]]);
});
