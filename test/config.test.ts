import { afterAll, describe, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Ajv from "ajv";
import { parse } from "yaml";
import guardrailSchema from "../schemas/ai-external-guardrail.schema.json";
import configSchema from "../schemas/sluice.schema.json";
import { loadConfig, readConfigFile } from "../src/config/load.ts";
import { postureOf } from "../src/guardrails/external/config.ts";

const SECRET = "sk-live-4f9a0c77";
const dir = mkdtempSync(join(tmpdir(), "sluice-config-"));
const file = join(dir, "sluice.yaml");
afterAll(() => rmSync(dir, { recursive: true }));

const load = (text, environment = {}) => loadConfig(text, file, { environment }).config;
const actionOf = (text, environment?) => load(text, environment).origins["ai.local"].action;
function problemsOf(text, environment?) {
  try {
    load(text, environment);
  } catch (error) {
    if (!error.problems) throw error;
    expect(error.message + JSON.stringify(error.problems)).not.toContain(SECRET);
    return error.problems;
  }
  return [];
}

const BASE = `origins:
  ai.local:
    action:
      type: ai_proxy
      providers: [{ name: openai }]
`;
const withWebhook = (fields) => `${BASE}      guardrails:
        external:
          - { name: hook, url: "https://hook.example.com", mode: pre_call, ${fields} }
`;
const webhookOf = (text, environment?) => actionOf(text, environment).guardrails.external[0];
const HOOK = "origins.ai.local.action.guardrails.external[0]";

const SBPROXY_FLOW = `proxy: {http_bind_port: 8080}
origins:
  ai.local:
    action:
      type: ai_proxy
      routing: round_robin
      allowed_models: [fixture-model]
      providers:
        - {name: fixture-model, provider_type: openai, base_url: "http://127.0.0.1:18080/v1",
           allow_private_base_url: true, api_key: "\${FIXTURE_API_KEY:-fixture-local-token}",
           models: [fixture-model], default_model: fixture-model}
      guardrails:
        external:
          - {name: local-policy, provider: generic, url: "http://127.0.0.1:18081/check",
             allow_private_url: true, mode: pre_call, default_on: true,
             failure_posture: closed, timeout_ms: 500}
`;
const SBPROXY_BLOCK = `${BASE}      guardrails:
        external:
          - name: local-policy
            provider: generic
            url: http://127.0.0.1:18081/check
            allow_private_url: true
            mode: pre_call
            default_on: true
            failure_posture: closed
            timeout_ms: 500
`;

test("sbproxy's configs load as written", () => {
  expect(actionOf(SBPROXY_FLOW).providers[0].api_key).toBe("fixture-local-token");
  expect(webhookOf(SBPROXY_FLOW)).toMatchObject({ name: "local-policy", timeout_ms: 500 });
  expect(webhookOf(SBPROXY_BLOCK)).toEqual(webhookOf(SBPROXY_FLOW));
});

test("a listed guardrail runs, fails closed and has two seconds", () => {
  const webhook = webhookOf(withWebhook(""));
  expect(webhook).toMatchObject({ provider: "generic", default_on: true, timeout_ms: 2000 });
  expect(postureOf(webhook)).toBe("closed");
});

describe("references", () => {
  writeFileSync(join(dir, "secrets.yaml"), "\uFEFFhook: 0123\r\n");
  const backends = `proxy:
  secrets:
    backends:
      - { type: local, name: production, entries: { hook: "\${KEY}" } }
      - { type: file, name: disk, path: secrets.yaml, format: yaml }
`;
  const environment = { KEY: SECRET, EMPTY: "", YAML: 'a", mode: logging_only #', NESTED: "${KEY}", MS: "250" };
  test.each([
    ["${KEY}", SECRET],
    ["${KEY:-other}", SECRET],
    ["${UNSET:-other}", "other"],
    ["${EMPTY:-other}", "other"],
    ["$${KEY}", "${KEY}"],
    ["${NESTED}", "${KEY}"],
    ["${YAML}", environment.YAML],
    ["secret://production/hook", SECRET],
    ["secret://disk/hook", "0123"],
  ])("%s resolves", (reference, api_key) => {
    const text = backends + withWebhook(`api_key: "${reference}"`);
    expect(webhookOf(text, environment)).toMatchObject({ api_key, mode: "pre_call" });
  });

  test.each([
    ["${UNSET}", "unset environment variable UNSET"],
    ["${EMPTY}", "is empty"],
    [`\${${SECRET}`, "malformed"],
    [`secret://${SECRET}`, "not supported"],
    [`vault://a/${SECRET}`, "not supported"],
    ["secret://nowhere/hook", "unknown secret backend"],
    ["secret://disk/constructor", "does not hold"],
    ["[redacted]", "no stored value"],
  ])("%s is refused", (reference, message) => {
    expect(problemsOf(backends + withWebhook(`api_key: "${reference}"`), environment)).toMatchObject([
      { key: `${HOOK}.api_key`, line: 13, message: expect.stringContaining(message) },
    ]);
  });

  test("a number can come from the environment", () => {
    expect(webhookOf(withWebhook('timeout_ms: "${MS}"'), environment).timeout_ms).toBe(250);
  });

  test("an unreadable secrets file is named", () => {
    expect(problemsOf(backends.replace("secrets.yaml", "gone.yaml") + BASE, environment)).toMatchObject([
      { key: "proxy.secrets.backends[1].path", line: 5 },
    ]);
  });
});

test.each([
  ["fail_open: true", "open"],
  ["fail_open: false", "closed"],
  ["fail_open: true, failure_posture: open", "open"],
  ["failure_posture: degraded, timeout_ms: 1", "degraded"],
  ["timeout_ms: 30000", "closed"],
])("%s loads", (fields, posture) => expect(postureOf(webhookOf(withWebhook(fields)))).toBe(posture));

test.each([
  ["fail_open: true, failure_posture: closed", "fail_open", "remove `fail_open`"],
  ["fail_open: false, failure_posture: open", "fail_open", "remove `fail_open`"],
  ["fail_open: true, failure_posture: degraded", "fail_open", "remove `fail_open`"],
  ["failure_posture: observe", "failure_posture", "closed, open, degraded"],
  ["timeout_ms: 0", "timeout_ms", "from 1 to 30000"],
  ["timeout_ms: 30001", "timeout_ms", "from 1 to 30000"],
  ["timeout_ms: 1.5", "timeout_ms", "whole number"],
  ["timeout: 5", "timeout", "`timeout_ms`"],
  ["timeout-ms: 5", "timeout-ms", "`timeout_ms`"],
  ["default_on: yes", "default_on", "true or false"],
  ["provider: generik", "provider", "`generic`"],
])("%s is refused with a remedy", (fields, key, remedy) => {
  expect(problemsOf(withWebhook(fields))).toMatchObject([
    { file, line: 8, key: `${HOOK}.${key}`, remedy: expect.stringContaining(remedy) },
  ]);
});

test("every error is reported at once, in the order of the file", () => {
  const text = `proxy: { workers: 0 }\n${SBPROXY_BLOCK.replace("500", "0")}            fail_open: true
            moed: x
orgins: {}
`;
  expect(problemsOf(text).map(({ line, key }) => [line, key])).toEqual([
    [1, "proxy.workers"],
    [16, `${HOOK}.timeout_ms`],
    [17, `${HOOK}.fail_open`],
    [18, `${HOOK}.moed`],
    [19, "orgins"],
  ]);
});

test.each([
  withWebhook(`api_key:${SECRET}`),
  withWebhook(`api_key: "${SECRET}`),
  withWebhook(`api_key: *${SECRET}`),
  withWebhook(`api_key: [${SECRET}]`),
  withWebhook(`api_key: ${SECRET}, api_key: ${SECRET}`),
  withWebhook(`apikey: ${SECRET}`),
  withWebhook(`timeout_ms: ${SECRET}`),
  withWebhook(`provider: ${SECRET}`),
  withWebhook("").replace("https://", `https://user:${SECRET}@`),
  withWebhook("").replace("https://", `ftp://${SECRET}.`),
  `proxy: { secrets: { backends: [{ type: local, name: a, entries: { hook:${SECRET} } }] } }\n${BASE}`,
  SECRET,
])("a misplaced secret is an error that does not quote it (%#)", (text) => {
  expect(problemsOf(text)).not.toBeEmpty();
});

test("a private URL needs to be allowed", () => {
  expect(problemsOf(SBPROXY_BLOCK.replace("allow_private_url: true", "allow_private_url: false"))).toMatchObject([
    { key: `${HOOK}.url`, remedy: expect.stringContaining("allow_private_url") },
  ]);
});

test("beyond loopback, an origin must say how callers authenticate", () => {
  const open = `proxy: { bind_address: 0.0.0.0 }\n${BASE}`;
  expect(problemsOf(open)).toMatchObject([{ key: "origins.ai.local.authentication" }]);
  expect(problemsOf(`${open}    authentication:\n`)).not.toBeEmpty();
  expect(problemsOf(`${open}    authentication: none\n`)).toBeEmpty();
});

test.each(["*", "a.*.com", "ai.local:8080", "https://ai.local"])("%s is not an origin", (host) => {
  expect(problemsOf(BASE.replace("ai.local", `"${host}"`))).toMatchObject([{ message: "is not a host name" }]);
});

describe("files as they are saved", () => {
  const read = (bytes) => (writeFileSync(file, bytes), readConfigFile(file));
  test.each([
    ["a BOM", `\uFEFF${SBPROXY_BLOCK}`],
    ["CRLF", SBPROXY_BLOCK.replaceAll("\n", "\r\n")],
    ["a document marker", `---\n${SBPROXY_BLOCK.trim()}`],
    ["a quoted number", SBPROXY_BLOCK.replace("500", '"500"')],
    ["a Latin-1 comment", Buffer.from(`# café\n${SBPROXY_BLOCK}`, "latin1")],
  ])("%s changes nothing", async (_, bytes) => expect(load(await read(bytes))).toEqual(load(SBPROXY_BLOCK)));

  test.each([
    ["tabs", BASE.replace("  ai.local", "\tai.local"), "indent with spaces"],
    ["UTF-16", Buffer.from(`\uFEFF${BASE}`, "utf16le").swap16(), "save the file as UTF-8"],
    ["a Latin-1 value", Buffer.from(withWebhook("api_key: café"), "latin1"), "save the file as UTF-8"],
    ["CR line ends", `# Ours\n${BASE}`.replaceAll("\n", "\r"), "save the file with LF or CRLF line ends"],
    ["a no-break space", BASE.replace("type: ", "type:\u00A0"), "replace the file's no-break spaces with plain ones"],
    ["nothing", "", "start from `sluice init`"],
  ])("%s is named", async (_, bytes, remedy) => expect(problemsOf(await read(bytes))[0].remedy).toBe(remedy));
});

test("the JSON Schemas take a file as it is written", () => {
  const isConfig = new Ajv().compile(configSchema);
  const isGuardrail = new Ajv().compile(guardrailSchema);
  for (const text of [SBPROXY_FLOW, SBPROXY_BLOCK, withWebhook('timeout_ms: "${MS:-5}"')]) {
    expect(isConfig(parse(text))).toBe(true);
  }
  for (const fields of ["timeout_ms: 0", "timeout_ms: soon", "timeout: 5", "provider: other"]) {
    expect(isConfig(parse(withWebhook(fields)))).toBe(false);
  }
  expect(isGuardrail({ name: "hook", url: "https://hook.example.com", mode: "pre_call" })).toBe(true);
  expect(isGuardrail({ name: "hook", mode: "pre_call" })).toBe(false);
});
