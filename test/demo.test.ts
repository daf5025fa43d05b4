import { afterAll, beforeAll, expect, test } from "bun:test";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import OpenAI from "openai";
import { CLI, until } from "./support/gateway.ts";

const temporary = mkdtempSync(join(tmpdir(), "sluice-demo-test-"));
let child;
let url;
let opening;
let output = "";
beforeAll(async () => {
  const ports = ["--port", "--admin-port", "--model-port", "--webhook-port"].flatMap((flag) => [flag, "0"]);
  child = Bun.spawn([process.execPath, CLI, "demo", ...ports], { env: { ...process.env, TMPDIR: temporary } });
  void (async () => {
    for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) output += text;
  })();
  await until(() => output.includes("Ctrl-C"), "the demo to start");
  url = /running at (\S+)\./.exec(output)[1];
  [opening, output] = [output, ""];
});
afterAll(() => {
  child.kill("SIGKILL");
  rmSync(temporary, { recursive: true, force: true });
});

const body = (content) => ({ model: "fixture-model", messages: [{ role: "user", content }] });
const ask = (content) =>
  fetch(`${url}/v1/chat/completions`, {
    method: "POST",
    headers: { host: "ai.local", "content-type": "application/json" },
    body: JSON.stringify(body(content)),
  });

test("the printed link opens a console that has traffic to show, and the samples print nothing", async () => {
  const [, adminUrl, token] = /(http:\S+)\/#token=(\S+)/.exec(opening);
  const headers = { authorization: `Bearer ${token}` };
  const { decisions } = await (await fetch(`${adminUrl}/admin/decisions`, { headers })).json();
  expect(new Set(decisions.map(({ guardrail, outcome }) => `${guardrail}:${outcome}`))).toEqual(
    new Set([
      "local-policy:deny",
      "topic-filter:deny",
      "prompt_protection:deny",
      "context_integrity:drop",
      "data_loss_protection:rewrite",
    ]),
  );
  expect(await (await fetch(`${adminUrl}/metrics`)).text()).toMatch(/cache_lookups_total.*exact_hit.* [1-9]/);
  expect(opening + output).not.toContain('"request_id"');
  expect(opening + output).not.toContain('"method"');
});

test("a blocked prompt is refused, and an allowed one reaches the model", async () => {
  const blocked = await ask("blocked prompt");
  expect(blocked.status).toBe(400);
  expect((await blocked.json()).error).toEqual({
    code: "local-policy",
    message: "external guardrail blocked content",
    request_id: expect.any(String),
    type: "guardrail_violation",
  });
  expect(await (await ask("allowed prompt")).json()).toEqual({
    id: "chatcmpl-fixture",
    object: "chat.completion",
    created: 0,
    model: "fixture-model",
    choices: [{ index: 0, message: { role: "assistant", content: "fixture response" }, finish_reason: "stop" }],
    usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
  });
  const fixtureLog = () =>
    (output.match(/^\{"method".*\}$/gm) ?? []).map((line) => JSON.parse(line)).filter(({ path }) => path !== "/topics");
  await until(() => fixtureLog().length >= 3);
  const check = { method: "POST", path: "/check", model: "fixture-model", phase: "input" };
  expect(fixtureLog()).toEqual([
    { ...check, verdict: "block" },
    { ...check, verdict: "allow" },
    { method: "POST", path: "/v1/chat/completions", model: "fixture-model" },
  ]);
  await until(() => output.includes(blocked.headers.get("x-request-id")), "the refusal's log line");
});

test("a question is answered from the handbook, plain and streamed", async () => {
  const { completions } = new OpenAI({ baseURL: `${url}/v1`, apiKey: "unused" }).chat;
  const answer = await completions.create(body("How many vacation days do I get?"));
  expect(answer.choices[0].message.content).toContain("27 vacation days");
  expect(await completions.stream(body("When are laptops replaced?")).finalContent()).toContain("three years");
  expect(output).not.toMatch(/vacation|laptop/i);
});

test("Ctrl-C removes the demo's data", async () => {
  const directories = () => readdirSync(temporary).filter((name) => name.startsWith("sluice-demo-"));
  expect(directories()).toHaveLength(1);
  child.kill("SIGINT");
  expect(await child.exited).toBe(0);
  expect(directories()).toBeEmpty();
});
