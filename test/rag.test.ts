import { afterAll, beforeEach, expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ADMIN_TOKEN, CLI, configFor, startGateway, until } from "./support/gateway.ts";
import { startMock } from "./support/mock.ts";

const HANDBOOK =
  "# Handbook\r\n\r\n## Leave\r\nStaff have 28 vacation days.\r\n\r\n## Travel\r\nBook trains early.\r\n";
const QUESTION = "How many vacation days do I get?";
const PASSAGE = "# Handbook\n\n## Leave\nStaff have 28 vacation days.";
const BASE = "/admin/projects/acme/knowledge-bases/handbook";

const mock = startMock();
const embedding_providers = { mock: { type: "openai", base_url: `${mock.url}/v1`, allow_private_base_url: true } };
const config = (rag = {}, origin: object = { project: "acme" }) =>
  configFor(mock, {
    origin,
    embedding_providers,
    action: { guardrails: { external: [mock.webhook()] }, policies: [{ type: "rag", ...rag }] },
  });
const dir = mkdtempSync(join(tmpdir(), "sluice-rag-"));
let gateway = await startGateway(config(), { dir });
const put = (path, body?) => gateway.admin(path, { method: "PUT", body });
const search = async (body, project = "acme") =>
  (await gateway.adminJson(`/admin/projects/${project}/search`, { method: "POST", body: JSON.stringify(body) }))
    .passages;
const sent = () => mock.modelCalls().at(-1).json.messages;
const kb = (...words) =>
  Bun.$`${process.execPath} ${CLI} kb ${words} --config ${gateway.file} --admin-url ${gateway.adminUrl} --token ${ADMIN_TOKEN}`
    .quiet()
    .nothrow();

beforeEach(() => mock.reset());
afterAll(async () => {
  await gateway.stop();
  mock.stop();
  rmSync(dir, { recursive: true });
});

test("a missing collection is ERR-268, and an empty knowledge base is a no-match", async () => {
  const refused = await gateway.chat(QUESTION);
  expect([refused.status, (await refused.json()).error.code, mock.calls.length]).toEqual([502, "ERR-268", 0]);
  expect((await kb("create", "handbook")).exitCode).toBe(0);
  await gateway.chat(QUESTION);
  expect(sent()[0].content).toBe(QUESTION);
});

test("kb add names a bad file and goes on", async () => {
  mkdirSync(join(dir, "docs/hr"), { recursive: true });
  writeFileSync(join(dir, "docs/hr/100%25 café.MD"), `\uFEFF${HANDBOOK}`);
  writeFileSync(join(dir, "docs/empty.txt"), " \n");
  const { exitCode, stderr } = await kb("add", "handbook", join(dir, "docs"));
  expect([exitCode, `${stderr}`]).toEqual([1, expect.stringContaining("empty.txt: the file holds no text")]);
  expect(`${(await kb("search", "handbook", "trains")).stdout}`).toContain("hr/100%25 café.MD\n## Travel");
  expect(`${(await kb("list")).stdout}`).toContain("handbook");
});

test("the client asks, the webhook sees the passages, and the model answers", async () => {
  const messages = [{ role: "user" as const, content: QUESTION }];
  const answer = await gateway.client().chat.completions.create({ model: "m", messages });
  expect(answer.choices[0].message.content).toBe("fixture response");
  expect(mock.callsTo("/check")[0].json.input).toContain(PASSAGE);
  expect(sent()).toEqual([{ role: "user", content: `${PASSAGE}\n\n${QUESTION}` }]);
  await gateway.chat("What is the capital of France?");
  expect(sent()[0].content).toBe("What is the capital of France?");
});

test("a guardrail blocks on retrieved text until the document is removed", async () => {
  await put(`${BASE}/documents/zoo/pets.txt`, "The office mascot is a ZEBRA.");
  expect([(await gateway.chat("Who is the mascot?")).status, mock.modelCalls().length]).toEqual([400, 0]);
  await gateway.admin(`${BASE}/documents/zoo/pets.txt`, { method: "DELETE" });
  expect((await gateway.chat("Who is the mascot?")).status).toBe(200);
});

test("in a tool loop, capped context joins the last user turn", async () => {
  await gateway.deploy(config({ knowledge_base: "handbook", max_context_chars: 10 }));
  const question = { type: "text", text: QUESTION };
  const loop = [
    { role: "assistant", tool_calls: [{ id: "1", type: "function", function: { name: "f", arguments: "{}" } }] },
    { role: "tool", tool_call_id: "1", content: "trains" },
  ];
  await gateway.chat("", { messages: [{ role: "user", content: [question] }, ...loop] });
  expect(sent()).toEqual([{ role: "user", content: [{ type: "text", text: "# Handbook\n\n" }, question] }, ...loop]);
});

test("passages stay in their project", async () => {
  for (const origin of [{ project: "ACME" }, {}]) {
    await gateway.deploy(config({}, origin));
    await gateway.chat(QUESTION);
    expect(sent()[0].content).toBe(QUESTION);
  }
  expect(await search({ query: QUESTION }, "ACME")).toEqual([]);
  await gateway.deploy(config({ knowledge_base: "handbook" }, { project: "other" }));
  expect((await gateway.chat(QUESTION)).status).toBe(502);
  await gateway.deploy(config({ skip_when_project_unresolved: false }, {}));
  await gateway.chat(QUESTION);
  expect(sent()[0].content).toContain(PASSAGE);
});

test("a document accepted before a kill -9 is indexed after it", async () => {
  const base = "/admin/projects/acme/knowledge-bases/vectors";
  await put(base, JSON.stringify({ embedding_provider: "mock", embedding_dimension: 2 }));
  mock.on("/v1/embeddings", () => new Promise(() => {}));
  expect((await put(`${base}/documents/a.txt?wait=false`, "Lunch is at noon.")).status).toBe(202);
  await gateway.stop();
  mock.on("/v1/embeddings", () => ({ data: [{ index: 0, embedding: [3, 4] }] }));
  gateway = await startGateway(config(), { dir });
  await until(async () => (await gateway.adminJson(`${base}/documents/a.txt`)).status === "ready");
  expect(await search({ query: "lunch", knowledge_base: "vectors", search: "hybrid" })).toEqual([
    { knowledge_base: "vectors", document: "a.txt", text: "Lunch is at noon.", score: 1 },
  ]);
});

test("a collection goes with its last knowledge base", async () => {
  const remove = (path) => gateway.adminJson(path, { method: "DELETE" });
  expect(await remove(BASE)).toMatchObject({ collection_dropped: false });
  expect(await remove(BASE.replace("handbook", "vectors"))).toMatchObject({ collection_dropped: true });
  expect((await gateway.chat(QUESTION)).status).toBe(502);
});
