import { Database } from "bun:sqlite";
import { afterAll, beforeEach, expect, test } from "bun:test";
import { mkdtempSync, readdirSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sluice } from "./support/cli.ts";
import { buildDocx } from "./support/docx.ts";
import { ADMIN_TOKEN, configFor, startGateway, until } from "./support/gateway.ts";
import { startMock } from "./support/mock.ts";
import { buildPdf } from "./support/pdf.ts";
import { allowSlowTests, never, refusal } from "./support/suite.ts";

allowSlowTests();
const mock = startMock();
const dir = mkdtempSync(join(tmpdir(), "sluice-kb-"));
const config = configFor(mock, {
  origin: { project: "acme" },
  embedding_providers: { mock: { type: "openai", base_url: `${mock.url}/v1`, allow_private_base_url: true } },
  action: { policies: [{ type: "rag", name: "ground", knowledge_base: "handbook" }] },
});
let gateway = await startGateway(config, { dir });

const EMBEDDING = { embedding_provider: "mock", embedding_dimension: 2 };
const vectors = ({ json }) => ({ data: json.input.map((_, index) => ({ index, embedding: [3, 4] })) });
const embedWith = (handler) => mock.on("/v1/embeddings", handler);
const embedded = () => mock.callsTo("/v1/embeddings").flatMap(({ json }) => json.input);
const call = (method, path, body = undefined) =>
  gateway.admin(`/admin/projects/acme/knowledge-bases/${path}`, {
    method,
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
const get = async (path) => (await call("GET", path)).json();
const names = async (base) => (await get(`${base}/documents`)).documents.map(({ name }) => name);
async function found(knowledge_base, query) {
  const body = JSON.stringify({ query, knowledge_base, search: "keyword", similarity_threshold: 0, top_k: 100 });
  const { passages } = await gateway.adminJson("/admin/projects/acme/search", { method: "POST", body });
  return passages.map(({ text }) => text).sort();
}
const kb = (...words) =>
  sluice(["kb", ...words, "--admin-url", gateway.adminUrl, "--token", ADMIN_TOKEN], { cwd: dir });
const write = (files) =>
  Promise.all(Object.entries(files).map(([name, content]) => Bun.write(join(dir, name), content)));
async function crashAndRestart() {
  await gateway.stop();
  mock.reset();
  embedWith(vectors);
  gateway = await startGateway(config, { dir });
}

beforeEach(() => {
  mock.reset();
  embedWith(vectors);
});
afterAll(async () => {
  await gateway.stop();
  mock.stop();
  rmSync(dir, { recursive: true });
});

test("one command turns a folder into grounded answers, and names each bad file", async () => {
  await write({
    "docs/hr/Conge\u0301s.PDF": buildPdf(["Welcome", "Staff have 28 vacation days."]),
    "docs/travel.docx": buildDocx(["# Travel", "Book trains early."]),
    "docs/prices.csv": "item;price\nTea;2",
    "docs/scan.pdf": buildPdf([""]),
    "docs/huge.txt": "",
    "docs/logo.png": "x",
    "docs/.hidden.md": "x",
  });
  truncateSync(join(dir, "docs/huge.txt"), 65 * 2 ** 20);
  symlinkSync(join(dir, "docs"), join(dir, "docs/hr/loop"));
  symlinkSync(join(dir, "nowhere"), join(dir, "docs/link.md"));
  const { code, stdout, stderr } = await kb("add", "handbook", "docs");
  expect([code, stdout]).toEqual([1, "Knowledge base handbook in project acme: 3 added, 3 failed, 1 skipped.\n"]);
  expect(stderr).toMatch(/huge.txt: .*larger than 64 MiB.*\nlink.md: .*cannot be read.*\nscan.pdf: .*scan/);
  await gateway.chat("How many vacation days do staff have?");
  expect(mock.modelCalls()[0].json.messages[0].content).toContain("Staff have 28 vacation days.");
  expect((await kb("search", "handbook", "vacation")).stdout).toContain("page 2, in hr/Congés.PDF");
  expect((await kb("list", "handbook")).stdout).toMatch(/scan.pdf.*failed.*may be a scan/);
  expect((await kb("remove", "handbook", "scan.pdf", "absent.md")).code).toBe(1);
  expect(await names("handbook")).toEqual(["hr/Congés.PDF", "prices.csv", "travel.docx"]);
  await refusal(call("PUT", "handbook/documents/huge.txt", "x".repeat(65 * 2 ** 20)), 413);
});

test("--sync embeds only what changed, and removes only what is gone", async () => {
  await write({ "s/a.md": "apple a", "s/b.md": "apple b", "s/c.md": "apple c", "s/d.md": "apple d", "t/z.md": "z" });
  await kb("create", "sync", "--embedding-provider", "mock", "--embedding-dimension", "2");
  await kb("add", "sync", "s");
  for (const paths of [["typo"], ["s", "typo"], ["t"]])
    expect((await kb("add", "sync", ...paths, "--sync")).code).toBe(1);
  expect(await names("sync")).toEqual(["a.md", "b.md", "c.md", "d.md"]);

  await write({ "s/b.md": "apple new", "s/c.md": Buffer.from("café!", "latin1") });
  rmSync(join(dir, "s/d.md"));
  mock.calls.length = 0;
  expect((await kb("add", "sync", "s", "--sync")).stdout).toContain("1 replaced, 1 unchanged, 1 removed, 1 failed");
  expect((await (await call("PUT", "sync/documents/a.md", "apple a")).json()).outcome).toBe("unchanged");
  expect([embedded(), await found("sync", "apple")]).toEqual([["apple new"], ["apple a", "apple c", "apple new"]]);

  rmSync(join(dir, "s/b.md"));
  await write({ "s/b.pdf": "not a PDF" });
  expect((await kb("add", "sync", "s", "--sync")).stderr).toContain("Kept 1 document");
  expect(await names("sync")).toContain("b.md");
});

test("in an embedder outage the old version serves, and the new one follows by itself", async () => {
  await call("PUT", "outage", EMBEDDING);
  await call("PUT", "outage/documents/a.txt", "pear old");
  embedWith(() => new Response("", { status: 400 }));
  expect((await call("PUT", "outage/documents/a.txt?wait=false", "pear new")).status).toBe(202);
  await until(async () => (await get("outage/documents/a.txt")).error);
  expect([(await get("outage")).pending, await found("outage", "pear")]).toEqual([1, ["pear old"]]);
  embedWith(vectors);
  await until(async () => (await get("outage/documents/a.txt")).status === "ready");
  expect(await found("outage", "pear")).toEqual(["pear new"]);
});

test("after a store failure the document is indexed without a restart", async () => {
  await call("PUT", "locked");
  const file = readdirSync(join(dir, ".sluice")).find((name) => /^passages.*sqlite$/.test(name));
  using lock = new Database(join(dir, ".sluice", file));
  lock.run("BEGIN IMMEDIATE");
  expect((await refusal(call("PUT", "locked/documents/a.txt", "plum"), 502)).code).toBe("ERR-268");
  lock.run("ROLLBACK");
  await until(async () => (await get("locked/documents/a.txt")).status === "ready");
  expect(await found("locked", "plum")).toEqual(["plum"]);
});

test("a kill -9 loses no accepted document, and shows no half of one", async () => {
  await call("PUT", "crash", { ...EMBEDDING, chunk_size: 32, chunk_overlap: 0 });
  embedWith((request) => (request.json.input.some((text) => text.includes("last")) ? never() : vectors(request)));
  await call(
    "PUT",
    "crash/documents/long.txt?wait=false",
    `${"A fig is a fig is a fig.\n\n".repeat(299)}The very last fig.`,
  );
  await until(async () => (await get("crash/documents/long.txt")).progress?.done > 0);
  expect((await get("crash/documents/long.txt")).progress).toEqual({ stage: "embedding", done: 256, total: 300 });
  expect(await found("crash", "fig")).toEqual([]);
  await Promise.all(Array.from({ length: 100 }, (_, at) => call("PUT", `crash/documents/${at}.md?wait=false`, "last")));
  await crashAndRestart();
  await until(async () => (await get("crash")).pending === 0);
  expect(await get("crash")).toMatchObject({ documents: 101, failed: 0, passages: 400 });
});

test("a reindex serves the old index, follows changes, and goes on after a kill -9", async () => {
  await call("PUT", "re");
  for (const name of ["done", "gone", "edit", "slow"]) await call("PUT", `re/documents/${name}.txt`, `kiwi ${name}`);
  embedWith((request) => (request.text.includes("slow") ? never() : vectors(request)));
  expect((await call("PUT", "re?wait=false", { ...EMBEDDING, collection: "re" })).status).toBe(202);
  await until(async () => (await get("re")).reindex.done === 3);
  await call("DELETE", "re/documents/gone.txt");
  await call("PUT", "re/documents/edit.txt", "kiwi edited");
  const expected = ["kiwi done", "kiwi edited", "kiwi slow"];
  expect([(await get("re")).collection, await found("re", "kiwi")]).toEqual(["default", expected]);
  await crashAndRestart();
  await until(async () => !(await get("re")).reindex);
  expect([(await get("re")).collection, await found("re", "kiwi")]).toEqual(["re", expected]);
  expect(embedded().sort()).toEqual(["kiwi edited", "kiwi slow"]);
});

test("kb reindex applies new settings, and one that fails can be given up", async () => {
  await call("PUT", "sizes");
  await call("PUT", "sizes/documents/a.txt", "A lime is a lime is a lime.\n\n".repeat(3));
  expect((await kb("reindex", "sizes", "--chunk-size", "32")).stdout).toBe(
    "Reindexed sizes: 1 document, 3 passages.\n",
  );
  embedWith(() => new Response("", { status: 400 }));
  await refusal(call("POST", "sizes/reindex", { ...EMBEDDING, collection: "sizes" }), 502);
  expect((await get("sizes")).reindex).toMatchObject({
    done: 0,
    total: 1,
    error: expect.stringContaining("embedding"),
  });
  await kb("reindex", "sizes", "--cancel");
  expect([(await get("sizes")).reindex, (await found("sizes", "lime")).length]).toEqual([undefined, 3]);
  await refusal(call("POST", "absent/reindex"), 404);
});

test("deletion names the policies that start refusing, and a dry run changes nothing", async () => {
  expect(await (await call("DELETE", "handbook?dry_run=true")).json()).toEqual({
    deleted: false,
    collection_dropped: false,
    affected_policies: [{ origin: "ai.local", policy: "ground" }],
  });
  await refusal(call("DELETE", "handbook?dryrun=1"), 400);
  expect((await gateway.chat("hello")).status).toBe(200);
  expect((await kb("delete", "re")).stdout).toBe("Deleted re and its collection.\n");
  expect((await kb("delete", "handbook")).stdout).toContain("Policy ground of ai.local now refuses");
  expect((await refusal(gateway.chat("hello"), 502)).code).toBe("ERR-268");
});
