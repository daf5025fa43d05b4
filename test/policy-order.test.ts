import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { loadConfig } from "../src/config/load.ts";
import { orderPolicies } from "../src/policies/order.ts";
import { sluice } from "./support/cli.ts";
import { useGrounding } from "./support/grounding.ts";

const { gateway, config, fill, trace } = useGrounding();

const WRONG = `
        # Secrets stay here.
        - { type: data_loss_protection, action: mask }
        - type: prompt_protection # jailbreaks
        # The handbook.
        - type: rag
          top_k: 2 # short answers
        - { type: context_integrity }
        - { type: prompt_template, templates: { ask: { messages: [{ role: user, content: "{{q}}" }] } } }
        - { type: prompt_decorator, blocks: [{ text: "You work for #{project}." }] }`;
const RIGHT = [
  "prompt_template",
  "prompt_decorator",
  "rag",
  "data_loss_protection",
  "prompt_protection",
  "context_integrity",
];
const wrongText = () => gateway.toYaml(config("LIST")).replace(" LIST", () => WRONG);
const typesIn = (text) => parse(text, { merge: true }).origins["ai.local"].action.policies.map(({ type }) => type);
const movesOf = (...types) => orderPolicies(types.map((type) => ({ type }))).moved;
const push = (body) => gateway.adminJson("/admin/config", { method: "PUT", body });

test("the saved, shown and executed orders are the same, and comments stay with their policies", async () => {
  await fill("handbook", { "a.txt": "Vacation is 28 days." });
  const { moved } = await push(wrongText());
  expect(moved).toMatchObject([
    { policy: "prompt_template", from: 4, to: 0, reason: expect.stringContaining("before every other") },
    { policy: "prompt_decorator", from: 5, to: 1 },
    { policy: "data_loss_protection", from: 0, to: 3, reason: expect.stringContaining("retrieved text is checked") },
    { policy: "prompt_protection", from: 1, to: 4 },
  ]);
  const saved = readFileSync(gateway.file, "utf8");
  const shown = await (await gateway.admin("/admin/config")).text();
  const response = await gateway.chat("", { template: "ask", template_params: { q: "How long is vacation?" } });
  const steps = await trace(response);
  expect([typesIn(saved), typesIn(shown), steps.slice(0, 6).map(({ type }) => type)]).toEqual([RIGHT, RIGHT, RIGHT]);
  expect(steps.slice(0, 3).map(({ outcome }) => outcome)).toEqual(["expanded", "decorated", "retrieved"]);
  expect(saved).toMatch(
    /# The handbook\.\s+- type: rag\s+top_k: 2 # short answers\s+# Secrets stay here\.\s+- { type: data/,
  );
  expect(saved).toContain("prompt_protection # jailbreaks");
  expect((await push(saved)).moved).toEqual([]);
});

test("`sluice check` says what moves and why, and leaves the file alone", async () => {
  const file = join(gateway.dir, "checked.yaml");
  writeFileSync(file, wrongText());
  const { code, stdout } = await sluice(["check", "--config", file], { env: { SLUICE_ADMIN_TOKEN: "t".repeat(32) } });
  expect([code, readFileSync(file, "utf8")]).toEqual([0, wrongText()]);
  expect(stdout).toContain("prompt_template from policies[4] to policies[0]. A prompt template builds the request");
});

test("as little as possible moves, and RAG when there is a choice", () => {
  expect(movesOf(...RIGHT)).toEqual([]);
  expect(movesOf("context_integrity", "prompt_protection")).toEqual([]);
  expect(movesOf("prompt_protection", "rag")).toMatchObject([{ policy: "rag", from: 1, to: 0 }]);
  expect(movesOf("rag", "prompt_decorator")).toMatchObject([{ policy: "rag", from: 0, to: 1 }]);
  expect(movesOf("context_integrity", ...RIGHT.slice(0, 3))).toMatchObject([
    { policy: "context_integrity", from: 0, to: 3 },
  ]);
});

const ACTION = "type: ai_proxy, providers: [{ name: openai, api_key: key }]";
const LIST = "[{ type: secrets }, { type: rag }]";
test.each([
  [
    "a list",
    `a.local: { action: { ${ACTION}, policies: &list ${LIST} } }\n  ai.local: { action: { ${ACTION}, policies: *list } }`,
  ],
  ["an action", `a.local: { action: &shared { ${ACTION}, policies: ${LIST} } }\n  ai.local: { action: *shared }`],
  ["a merge", `a.local: { action: &shared { ${ACTION}, policies: ${LIST} } }\n  ai.local: { action: { <<: *shared } }`],
  [
    "a value",
    `ai.local: { action: { ${ACTION}, policies: [{ type: secrets, name: &n x }, { type: rag, collection: *n }] } }`,
  ],
])("on load, the order is corrected where YAML shares %s", (_, origins) => {
  const loaded = loadConfig(`origins:\n  ${origins}\n`, gateway.file);
  const running = loaded.config.origins["ai.local"].action.policies.map(({ type }) => type);
  expect([running, typesIn(loaded.text)]).toEqual(Array(2).fill(["rag", "secrets"]));
});
