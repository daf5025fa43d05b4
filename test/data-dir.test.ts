import { afterAll, expect, test } from "bun:test";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sluice } from "./support/cli.ts";
import { gatewayIn } from "./support/data-dir.ts";
import { until } from "./support/gateway.ts";
import { EMBEDDED } from "./support/grounding.ts";
import { startMock } from "./support/mock.ts";
import { allowSlowTests } from "./support/suite.ts";

allowSlowTests();
const scratch = mkdtempSync(join(tmpdir(), "sluice-data-"));
const folder = () => mkdtempSync(join(scratch, "host-"));
const mock = startMock();
afterAll(() => {
  mock.stop();
  rmSync(scratch, { recursive: true });
});

// Never make this fixture again: a release that changes a format must still open it.
test("a data directory in format 1 opens, is searched, takes changes and reindexes", async () => {
  const dir = folder();
  cpSync(join(import.meta.dir, "fixtures/data-dir-v1"), join(dir, ".sluice"), { recursive: true });
  await using gateway = await gatewayIn(dir, mock);
  const leave = { document: "leave.md", heading: "Leave", text: "# Leave\n\nEveryone gets 25 vacation days a year." };
  const travel = { document: "travel.txt", text: "Trains are booked in second class." };
  expect(await gateway.search("words", "booking a train")).toMatchObject([travel]);
  expect(await gateway.search("words", "vacation days")).toMatchObject([leave]);
  expect(await gateway.search("meanings", "vacation", { search: "vector" })).toMatchObject([{ ...leave, score: 1 }]);
  expect(await gateway.search("meanings", "second class", { search: "keyword" })).toMatchObject([travel]);

  const { versions } = await gateway.adminJson("/admin/config/versions");
  expect(versions.map(({ version, source }) => `${version} ${source}`)).toEqual(["3 start", "2 push", "1 start"]);
  expect(await (await gateway.admin("/admin/config/versions/2")).text()).toContain("allowed_models: [small]");

  await gateway.call("PUT", "/knowledge-bases/words/documents/travel.txt", "Ferries are allowed.");
  expect(await gateway.search("words", "train")).toEqual([]);
  await gateway.call("POST", "/knowledge-bases/meanings/reindex", { chunk_size: 500 });
  expect(await gateway.search("meanings", "vacation", { search: "vector" })).toMatchObject([leave]);
});

test("a second gateway on one data_dir is refused, until the first has died", async () => {
  const dir = folder();
  await using first = await gatewayIn(dir, mock);
  await expect(gatewayIn(dir, mock)).rejects.toThrow("another gateway is using");
  expect((await first.chat("hello")).status).toBe(200);
  await first.stop();
  await using next = await gatewayIn(dir, mock);
  expect((await next.chat("hello")).status).toBe(200);
});

test("backups made while documents are replaced restore whole, with all that was acknowledged", async () => {
  const dir = folder();
  await using gateway = await gatewayIn(dir, mock);
  const bases = { words: {}, meanings: { ...EMBEDDED, vector_db: "second" } };
  const textOf = (name, edition) => `Vacation rule ${name}, edition ${edition}.`;
  const places = Object.keys(bases).flatMap((base) => ["alpha", "bravo", "delta"].map((name) => ({ base, name })));
  for (const [base, settings] of Object.entries(bases)) await gateway.call("PUT", `/knowledge-bases/${base}`, settings);
  const acknowledged = places.map(() => 0);
  let isIngesting = true;
  const writers = places.map(async ({ base, name }, index) => {
    for (; isIngesting; acknowledged[index]++)
      await gateway.call("PUT", `/knowledge-bases/${base}/documents/${name}`, textOf(name, acknowledged[index] + 1));
  });
  await until(() => acknowledged.every(Boolean));
  const floors = [];
  for (const round of [0, 1, 2]) {
    floors.push([...acknowledged]);
    expect(await sluice(["backup", `saved-${round}`], { cwd: dir })).toMatchObject({ code: 0, stderr: "" });
  }
  isIngesting = false;
  await Promise.all(writers);
  expect(acknowledged[0]).toBeGreaterThan(floors[2][0]);
  await gateway.stop();

  for (const [round, floor] of floors.entries()) {
    renameSync(join(dir, ".sluice"), join(dir, `replaced-${round}`));
    cpSync(join(dir, `saved-${round}`), join(dir, ".sluice"), { recursive: true });
    await using restored = await gatewayIn(dir, mock);
    for (const [index, { base, name }] of places.entries()) {
      const { hash } = await until(async () => {
        const record = await restored.call("GET", `/knowledge-bases/${base}/documents/${name}`);
        return record.status === "ready" && record;
      });
      const passages = await restored.search(base, name, { search: "keyword" });
      expect(passages.map(({ text }) => Bun.SHA256.hash(text, "hex"))).toEqual([hash]);
      expect(Number(/\d+/.exec(passages[0].text)[0])).toBeGreaterThanOrEqual(floor[index]);
    }
    expect(await restored.search("meanings", "vacation", { search: "vector" })).toHaveLength(3);
  }
});

test("a backup keeps the token and the versions from other users, and overwrites nothing", async () => {
  const cwd = folder();
  const refusal = async (target) => (await sluice(["backup", target], { cwd })).stderr;
  writeFileSync(join(cwd, "sluice.yaml"), "proxy: { data_dir: data }");
  expect(await refusal("saved")).toContain("nothing to back up");
  mkdirSync(join(cwd, "data/config"), { recursive: true });
  for (const name of ["admin-token", "config/1.json"]) writeFileSync(join(cwd, "data", name), name);
  expect(await refusal("saved")).toBe("");
  expect(statSync(join(cwd, "saved")).mode & 0o777).toBe(0o700);
  for (const name of ["admin-token", "config/1.json"])
    expect(await Bun.file(join(cwd, "saved", name)).text()).toBe(name);
  expect(await refusal("saved")).toContain("already exists");
  writeFileSync(join(cwd, "data/catalogue.sqlite"), "damaged ".repeat(100));
  expect(await refusal("broken")).toContain("not a database");
  expect(readdirSync(cwd).sort()).toEqual(["data", "saved", "sluice.yaml"]);
});
