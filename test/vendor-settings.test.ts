import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Value } from "@sinclair/typebox/value";
import { vendors } from "../src/guardrails/external/registry.ts";
import { completion } from "./support/mock.ts";
import { never, useGateway } from "./support/suite.ts";
import { FIXTURES } from "./support/vendor-fixtures.ts";

const { mock, gateway, guard } = useGateway();
const verdictOf = async (response) => (await gateway.logLine(response.headers.get("x-request-id"))).guardrails[0];
const status = async (content, fields = {}) => (await gateway.chat(content, fields)).status;
const vendorAt = (provider, fields = {}) =>
  guard({ provider, url: mock.url, timeout_ms: 30_000, ...FIXTURES[provider].fields, ...fields });

// These hosts are never called: `request` is a pure function.
test.each([
  ["lakera", {}, "https://api.lakera.ai/v2/guard"],
  ["aporia", { project_id: "a/b" }, "https://gr-prd.aporia.com/a%2Fb/validate"],
  ["mistral", {}, "https://api.mistral.ai/v1/moderations"],
  ["openai_moderation", {}, "https://api.openai.com/v1/moderations"],
  ["pangea", {}, "https://ai-guard.aws.us.pangea.cloud/v1/text/guard"],
  ["patronus", {}, "https://api.patronus.ai/v1/evaluate"],
  [
    "azure_content_safety",
    { url: "https://r.example/?a=b" },
    "https://r.example/contentsafety/text:analyze?api-version=2024-09-01",
  ],
  [
    "bedrock",
    { region: "eu-west-1", guardrail_id: "g", guardrail_version: "2" },
    "https://bedrock-runtime.eu-west-1.amazonaws.com/guardrail/g/version/2/apply",
  ],
  [
    "model_armor",
    { project_id: "p", location: "eu", template_id: "t" },
    "https://modelarmor.eu.rep.googleapis.com/v1/projects/p/locations/eu/templates/t:sanitizeUserPrompt",
  ],
])("%s derives its URL", (provider, fields, url) => {
  const subject = { text: "hi", turns: [{ role: "user", text: "hi" }], phase: "input" };
  expect(vendors[provider].request(Value.Default(vendors[provider].schema, fields), subject).url).toBe(url);
});

test.each([
  [{ provider: "presidio", url: undefined }, "url"],
  [{ provider: "presidio", restore: true }, "restore"],
  [{ provider: "presidio", action: "mask", overlap: true }, "overlap"],
  [{ provider: "lakera" }, "api_key"],
  [{ provider: "aporia", api_key: "k" }, "project_id"],
  [{ provider: "azure_content_safety", api_key: "k", severity_threshold: 8 }, "severity_threshold"],
  [{ provider: "bedrock", guardrail_id: "g", guardrail_version: "1" }, "api_key"],
  [{ provider: "bedrock", api_key: "k", guardrail_id: "g", guardrail_version: "1", url: undefined }, "region"],
  [{ provider: "crowd_strike", api_key: "k", url: undefined }, "url"],
  [{ provider: "mistral", api_key: "k", score_threshold: 1.5 }, "score_threshold"],
  [{ provider: "model_armor", ...FIXTURES.model_armor.fields, credentials_json: "key.json" }, "credentials_json"],
])("%j does not load, for its %s", (fields, key) => expect(guard(fields)).rejects.toThrow(key));

test("moderation filters narrow by category and widen by score", async () => {
  mock.on("/", () => ({
    results: [{ categories: { law: true, pii: false }, category_scores: { law: 0.9, pii: 0.4 } }],
  }));
  const outcome = async (fields) => {
    await vendorAt("mistral", { api_key: "k", ...fields });
    return verdictOf(await gateway.chat("a question of law"));
  };
  expect(await outcome({})).toMatchObject({ outcome: "block", categories: ["law"] });
  expect(await outcome({ categories: ["pii"] })).toMatchObject({ outcome: "allow" });
  expect(await outcome({ categories: ["pii"], score_threshold: 0.4 })).toMatchObject({ categories: ["pii"] });
  expect(await outcome({ categories: ["misspelt"] })).toMatchObject({ cause: "no_verdict" });
});

test("Prompt Shields gets third parties' text as at most five documents", async () => {
  await vendorAt("azure_prompt_shields", { api_key: "k" });
  mock.on("/contentsafety/text:shieldPrompt", ({ json }) => FIXTURES.azure_prompt_shields.reply(false, json));
  const messages = [{ role: "user", content: "hi" }, ...[..."abcdef"].map((content) => ({ role: "tool", content }))];
  expect(await status("", { messages })).toBe(200);
  expect(mock.calls[0].json).toEqual({ userPrompt: "hi", documents: ["a", "b", "c", "d", "e\nf"] });
});

test.each([
  ["crowd_strike", "/aidr/v1/guard_chat_completions", "/aidr/v1/request/prq_1"],
  ["pangea", "/v1/text/guard", "/request/prq_1"],
])("%s is polled after a 202, at its own address", async (provider, path, pollPath) => {
  await vendorAt(provider, { url: mock.url + path, api_key: "k" });
  const accepted = () =>
    Response.json({ request_id: "prq_1", result: { location: `${mock.url}/other` } }, { status: 202 });
  mock.on(path, accepted);
  mock.on(pollPath, () => (mock.calls.length < 3 ? accepted() : FIXTURES[provider].reply(true)));
  expect(await verdictOf(await gateway.chat("hello"))).toMatchObject({ outcome: "block" });
  const poll = { method: "GET", path: pollPath, headers: { authorization: "Bearer k" } };
  expect(mock.calls).toMatchObject([{ method: "POST" }, poll, poll]);
});

test("Bedrock calls are signed", async () => {
  const credentials = { source: "static", access_key_id: "AKIDEXAMPLE", secret_access_key: "secret" };
  await vendorAt("bedrock", { aws_sigv4: { region: "us-east-1", credentials } });
  mock.on(FIXTURES.bedrock.paths[0], () => FIXTURES.bedrock.reply(false));
  expect(await status("hello")).toBe(200);
  expect(mock.calls[0].headers.authorization).toMatch(
    /^AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE\/\d+\/us-east-1\/bedrock\//,
  );
});

describe("Model Armor's token", () => {
  function federate(fields = {}) {
    const file = join(gateway.dir, "subject-token");
    writeFileSync(file, "subject-token");
    const credentials = {
      type: "external_account",
      audience: "audience",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${mock.url}/token`,
      credential_source: { file },
    };
    mock.on(FIXTURES.model_armor.paths[0], () => FIXTURES.model_armor.reply(false));
    return vendorAt("model_armor", { credentials_json: JSON.stringify(credentials), ...fields });
  }

  test("is fetched once and kept", async () => {
    await federate();
    mock.on("/token", () => ({ access_token: "google-token", token_type: "Bearer", expires_in: 3600 }));
    expect([await status("one"), await status("two")]).toEqual([200, 200]);
    expect(mock.callsTo("/token")).toMatchObject([{ text: expect.stringContaining("subject_token=subject-token") }]);
    expect(mock.calls[1].headers.authorization).toBe("Bearer google-token");
  });

  test("follows no redirect, and is under the deadline", async () => {
    await federate();
    mock.on("/token", () => Response.redirect(`${mock.url}/other`, 307));
    expect(await verdictOf(await gateway.chat("hello"))).toMatchObject({ cause: "credentials" });
    expect(mock.callsTo("/other")).toBeEmpty();
    await federate({ timeout_ms: 50 });
    mock.on("/token", never);
    expect(await verdictOf(await gateway.chat("hello"))).toMatchObject({ cause: "timeout" });
  });
});

const { PRESIDIO_URL: url } = process.env;

describe.skipIf(!url)("a real Presidio analyzer, at PRESIDIO_URL", () => {
  test("blocks what it finds, within the filters", async () => {
    await vendorAt("presidio", {
      url,
      entities: ["EMAIL_ADDRESS"],
      score_threshold: 0.5,
      allow_list: ["help@example.org"],
    });
    expect(await status("Ask Kim Larsen, or help@example.org")).toBe(200);
    expect(await verdictOf(await gateway.chat("I am kim@example.org"))).toMatchObject({
      outcome: "block",
      categories: ["email_address"],
    });
  });

  test("masks and restores", async () => {
    await vendorAt("presidio", {
      url,
      action: "mask",
      restore: true,
      entities: ["EMAIL_ADDRESS", "URL", "CREDIT_CARD"],
    });
    mock.onChat(({ json }) => completion(json.messages[0].content));
    const text = "😀😀 kim@example.org pays with 4111 1111 1111 1111 😀";
    expect((await (await gateway.chat(text)).json()).choices[0].message.content).toBe(text);
    expect(mock.modelCalls()[0].json.messages[0].content).toBe("😀😀 <EMAIL_ADDRESS_1> pays with <CREDIT_CARD_1> 😀");
  });
});

test.each([
  [3, 400],
  [4, 200],
])("Azure's severity 3 under a threshold of %d is a %d", async (severity_threshold, expected) => {
  await vendorAt("azure_content_safety", { api_key: "k", severity_threshold });
  mock.on("/contentsafety/text:analyze", () => FIXTURES.azure_content_safety.reply(false));
  expect(await status("hello")).toBe(expected);
});
