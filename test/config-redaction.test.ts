import { expect, test } from "bun:test";
import { parse, stringify } from "yaml";
import { loadConfig } from "../src/config/load.ts";
import { redactConfig, restoreConfig } from "../src/config/redact.ts";

const STORED = `# The main gateway
proxy:
  admin: { token: HUSH-admin }
  secrets:
    backends: [{ type: local, name: production, entries: { hook: 'HUSH-entry' } }]
origins:
  ai.local:
    project: &early HUSH-anchored
    authentication:
      keys:
        - { name: web, key: *early }
        - { name: app, key: "\${APP_KEY:-HUSH-fallback}" }
    action:
      type: ai_proxy
      providers:
        - &first
          name: one
          base_url: https://one.example.com/v1?api-version=2024-01-01&key=HUSH-query
          # api_key: HUSH-old
          api_key: HUSH-one # rotated in May
        - { <<: *first, name: merged }
        - { name: two, base_url: "https://two.example.com/v1", api_key: HUSH-two }
        - { name: openai, api_key: "\${OPENAI_API_KEY}" }
      guardrails:
        external:
          - { name: hook, url: "https://hook.example.com", mode: pre_call, api_key: "secret://production/hook" }
`;
const shown = redactConfig(STORED);
const load = (text) => loadConfig(text, "sluice.yaml", { environment: { OPENAI_API_KEY: "k" } }).config;
const push = (text) => load(restoreConfig(text, STORED));

test("literals are hidden; references and comments stay", () => {
  expect(shown).not.toContain("HUSH");
  for (const kept of ["# The main gateway", "# rotated in May", "${OPENAI_API_KEY}", "secret://production/hook"]) {
    expect(shown).toContain(kept);
  }
  expect(shown).toContain("${APP_KEY:-[redacted]}");
  expect(shown).toContain("https://one.example.com/v1?api-version=2024-01-01&key=[redacted]");
});

test.each([
  ["LF", STORED],
  ["CRLF", STORED.replaceAll("\n", "\r\n")],
])("the redacted text restores to the stored one, byte for byte (%s)", (_, text) => {
  expect(restoreConfig(redactConfig(text), text)).toBe(text);
});

test("a block scalar and an overridden merged key are hidden and kept", () => {
  const text = STORED.replace("HUSH-one # rotated in May", ">-\n            HUSH-block").replace(
    "{ name: two,",
    "{ <<: { api_key: HUSH-overridden }, name: two,",
  );
  expect(redactConfig(text)).not.toContain("HUSH");
  expect(load(restoreConfig(redactConfig(text), text))).toEqual(load(text));
});

test("entries are matched by name, in any order and layout", () => {
  const edited = parse(shown, { merge: true });
  edited.origins["ai.local"].action.providers.reverse();
  edited.origins["ai.local"].project = "acme";
  const { providers } = push(stringify(edited)).origins["ai.local"].action;
  expect(providers.map(({ api_key }) => api_key)).toEqual(["k", "HUSH-two", "HUSH-one", "HUSH-one"]);
});

test.each([
  ["a changed URL", "two.example.com", "other.example.com"],
  ["a changed URL that holds the secret", "one.example.com", "other.example.com"],
  ["a removed URL", 'base_url: "https://two.example.com/v1"', "provider_type: openai"],
  ["a changed name", "name: two", "name: three"],
  ["a merge under another URL", "name: merged", 'name: merged, base_url: "https://other.example.com"'],
  ["an alias in a new place", "type: ai_proxy", "type: ai_proxy\n      allowed_models: [*early]"],
  ["a placeholder where a reference was", "${OPENAI_API_KEY}", "[redacted]"],
])("%s gets no stored secret", (_, from, to) => {
  expect(() => push(shown.replace(from, to))).toThrow("no stored value to restore");
});

test("text that does not parse is left for the loader to explain", () => {
  expect(() => push(`${shown}\t- [`)).toThrow("not valid YAML");
});

test("Redis's passwords are hidden and kept, and a store must say where it is", () => {
  const text = `vector_dbs:
  one: { type: redis, url: "redis://user:HUSH-url@one.example.com" }
  two: { type: redis, password: HUSH-field, cluster: { nodes: ["redis://:HUSH-node@two.example.com"] } }
${STORED}`;
  expect(redactConfig(text)).not.toContain("HUSH");
  expect(restoreConfig(redactConfig(text), text)).toBe(text);
  expect(Object.keys(load(text).vector_dbs)).toEqual(["one", "two"]);
  expect(() => load(`vector_dbs: { one: { type: redis } }\n${STORED}`)).toThrow("vector_dbs.one");
});

test.each([
  ["a token in a URL's path", "hook.example.com", "hook.example.com/services/T01/HUSH4f9a0c77d2e1b3a5/check"],
  ["a base64 token in a path", "hook.example.com", "hook.example.com/HUSH-k3Zx_9fQa7Lm-x2Pq"],
  ["a UUID in a path", "hook.example.com", "hook.example.com/0b5e7c1a-9d42-4f6b-8a3e-5c2d1e0f9a87"],
  ["a path in a fallback", "https://hook.example.com", "${HOOK:-https://hook.example.com/HUSH4f9a0c77d2e1b3a5}"],
  ["a key that ends in a no-break space", "HUSH-two", "HUSH-two\u00A0"],
  ["a webhook's extra field", "mode: pre_call", "mode: pre_call, extra: { access_token: HUSH-extra }"],
  ["a variable in a comment", "# The main gateway", "# export OPENAI_API_KEY=HUSH-shell"],
  ["a bare key in a comment", "# The main gateway", "# was sk-HUSH4f9a0c77d2e1b3a5 until May"],
])("%s is hidden and kept", (_, from, to) => {
  const text = STORED.replace(from, to);
  expect(redactConfig(text)).not.toMatch(/HUSH|0b5e7c1a/);
  expect(load(restoreConfig(redactConfig(text), text))).toEqual(load(text));
  expect(restoreConfig(redactConfig(text), text)).toContain(to);
});

test.each([
  "my-resource-2024-EastUS.example.com/openai/deployments/gpt-4o-mini-2024-07-18",
  "hook.example.com/aiguard/v1/guard_chat_completions",
  "hook.example.com/models/Meta-Llama-3-70B-Instruct/${TenantOfRegion2024}",
])("the ordinary URL %s is shown", (address) => {
  expect(redactConfig(STORED.replace("hook.example.com", address))).toContain(address);
});

test("a webhook's extra credential does not follow it to another URL", () => {
  const text = STORED.replace("mode: pre_call", "mode: pre_call, extra: { access_token: HUSH-extra }");
  const moved = redactConfig(text).replace("hook.example.com", "other.example.com");
  expect(() => load(restoreConfig(moved, text))).toThrow("no stored value to restore");
});

test.each([
  'password: HUSH, cluster: { nodes: ["redis://here.example.com"] }',
  'password: HUSH, sentinel: { master: m, nodes: ["redis://here.example.com"] }',
  'sentinel: { master: m, password: HUSH, nodes: ["redis://here.example.com"] }',
])("a password does not follow other nodes: %s", (fields) => {
  const text = `vector_dbs: { one: { type: redis, ${fields} } }\n${STORED}`;
  expect(restoreConfig(redactConfig(text), text)).toBe(text);
  const moved = redactConfig(text).replace("here.example.com", "there.example.com");
  expect(() => load(restoreConfig(moved, text))).toThrow("no stored value to restore");
});
