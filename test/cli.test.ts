import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { version } from "../package.json";
import { loadConfig } from "../src/config/load.ts";
import { sluice } from "./support/cli.ts";
import { startMock } from "./support/mock.ts";

const cwd = mkdtempSync(join(tmpdir(), "sluice-cli-"));
afterAll(() => rmSync(cwd, { recursive: true }));
const run = (...args) => sluice(args, { cwd, env: { OPENAI_API_KEY: "sk-test" } });
const read = (name) => readFileSync(join(cwd, name), "utf8");
const ORIGINS = "origins:\n  ai.local:\n    action:\n      type: ai_proxy\n      providers: [{ name: openai }]\n";

test("--version", async () => expect((await run("--version")).stdout).toBe(`${version}\n`));

test("init writes a config that check accepts, and never overwrites", async () => {
  expect((await run("init")).code).toBe(0);
  expect(await run("check")).toEqual({ code: 0, stdout: "sluice.yaml is valid\n", stderr: "" });
  expect(await run("init", "--provider", "vllm")).toMatchObject({ code: 1, stderr: expect.stringContaining("exists") });
  expect(read("sluice.yaml")).toContain("OPENAI_API_KEY");
});

test.each([
  ["ollama", 11434],
  ["vllm", 8000],
])("init for %s needs no key, and its commented examples load", async (provider, port) => {
  await run("init", "--provider", provider, "--config", `${provider}.yaml`);
  const text = read(`${provider}.yaml`).replace(/^( {4,})# /gm, "$1");
  const { action } = loadConfig(text, "sluice.yaml", { environment: { WEB_KEY: "k" } }).config.origins["ai.local"];
  expect(action.providers[0].base_url).toBe(`http://127.0.0.1:${port}/v1`);
  expect(action.guardrails.external).toHaveLength(1);
});

test("check prints each error on a line with its file, line, key and remedy", async () => {
  writeFileSync(join(cwd, "bad.yaml"), `proxy:\n  wokers: 2\n  http_bind_port: 70000\n${ORIGINS}`);
  expect(await run("check", "--config", "bad.yaml")).toEqual({
    code: 1,
    stdout: "",
    stderr: `bad.yaml:2: proxy.wokers is not a known key; did you mean \`workers\`?
bad.yaml:3: proxy.http_bind_port is not valid; write a whole number from 0 to 65535
`,
  });
  expect(await run("check", "-f", "gone.yaml")).toMatchObject({ code: 1, stderr: expect.stringContaining("ENOENT") });
});

test("check fails on a store that is not declared", async () => {
  writeFileSync(join(cwd, "rag.yaml"), `${ORIGINS}      policies: [{ type: rag, vector_db: gone }]\n`);
  const { code, stderr } = await run("check", "-f", "rag.yaml");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^rag\.yaml:6: \S+vector_db /)]);
});

test("serve names a port that is taken", async () => {
  const holder = startMock();
  const { port } = new URL(holder.url);
  writeFileSync(join(cwd, "taken.yaml"), `proxy: { http_bind_port: 0, admin: { port: ${port} } }\n${ORIGINS}`);
  const result = await run("serve", "-f", "taken.yaml");
  holder.stop();
  expect(result).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(`port ${port} is in use`) });
});
