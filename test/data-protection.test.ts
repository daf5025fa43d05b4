import { expect, test } from "bun:test";
import { chatEvents, completion, sse } from "./support/mock.ts";
import { AWS_KEY, CARD, GITHUB_TOKEN } from "./support/sensitive.ts";
import { askStream, refusal, streamedText, useGateway } from "./support/suite.ts";

const { mock, gateway, route } = useGateway();
const MASK = { type: "data_loss_protection", action: "mask", restore: true };
const sent = () => mock.modelCalls().at(-1).json.messages;
const call = (args) => ({ id: "1", type: "function", function: { name: "f", arguments: JSON.stringify(args) } });
const answerTo = async (text) => (await (await gateway.chat(text)).json()).choices[0].message;
const guard = (side, entry) => route({ guardrails: { [side]: [entry] } });
const answering = (content) => (mock.onChat(() => completion(content)), gateway.chat("hello"));

test("blocks on both sides as a policy, and records a type and a position but no value", async () => {
  await route({ policies: [{ type: "data_loss_protection" }] });
  const error = await refusal(gateway.chat(`key ${AWS_KEY}`), 400);
  expect([error.code, mock.calls.length]).toEqual(["data_loss_protection", 0]);
  const second = await refusal(answering(`key ${AWS_KEY}`), 400);
  const { decisions } = await gateway.adminJson("/admin/decisions");
  const decision = decisions.find(({ request_id }) => request_id === error.request_id);
  expect(decision.findings).toEqual([{ type: "api_key", role: "user", start: 4, end: 24 }]);
  expect(JSON.stringify([error, second, decisions])).not.toContain(AWS_KEY);
});

test("`pii` and `secrets` take `patterns` and `action: log`", async () => {
  const statuses = async (entry) => {
    await guard("input", entry);
    return Promise.all(["ann@example.org", CARD, AWS_KEY].map(async (text) => (await gateway.chat(text)).status));
  };
  expect(await statuses({ type: "pii" })).toEqual([400, 400, 200]);
  expect(await statuses({ type: "secrets" })).toEqual([400, 400, 400]);
  expect(await statuses({ type: "pii", patterns: ["credit_card", "api_key"] })).toEqual([200, 400, 400]);
  expect(await statuses({ type: "secrets", allow: ["@example.org"] })).toEqual([200, 400, 400]);
  expect(await statuses({ type: "secrets", action: "log" })).toEqual([200, 200, 200]);
});

test("masks parts, tool arguments and results, for the model and for vendors", async () => {
  await route({ policies: [MASK], guardrails: { external: [mock.webhook()] } });
  const conversation = (ann, bo, card) => [
    { role: "user", content: [{ type: "text", text: `${ann}, ${card}, ${bo}.` }] },
    { role: "assistant", tool_calls: [call({ to: bo, note: `say "${ann}"` })] },
    { role: "tool", tool_call_id: "1", content: `sent to ${bo}.` },
  ];
  await gateway.chat("", { messages: conversation("ann@example.org", "bo@example.org", CARD) });
  expect(sent()).toEqual(conversation("<EMAIL_1>", "<EMAIL_2>", "<CREDIT_CARD_1>"));
  expect(mock.callsTo("/check")[0].text).toContain("<EMAIL_2>");
  expect(mock.calls.map(({ text }) => text).join()).not.toMatch(/example\.org|4111/);
});

test("placeholders stay as a conversation grows, and skip those that the caller typed", async () => {
  await route({ policies: [MASK] });
  const messages = ["<EMAIL_1> or ann@example.org.", "And bo@example.org, ann@example.org."].map((content) => ({
    role: "user",
    content,
  }));
  await gateway.chat("", { messages: messages.slice(0, 1) });
  const [first] = sent();
  await gateway.chat("", { messages });
  expect(sent()).toEqual([first, { role: "user", content: "And <EMAIL_3>, <EMAIL_2>." }]);
});

test("restores the caller's values in content and tool arguments, and nothing else", async () => {
  await route({ policies: [MASK] });
  const content = `Hi <EMAIL_1>, not <EMAIL_2>. Try ${GITHUB_TOKEN}`;
  mock.onChat(() => completion({ content, tool_calls: [call({ login: "<PASSWORD_1>" })] }));
  const answer = await answerTo(`I am ann@example.org, password = 'a"b\\c 1'`);
  expect(answer.content).toBe("Hi ann@example.org, not <EMAIL_2>. Try <API_KEY>");
  expect(JSON.parse(answer.tool_calls[0].function.arguments)).toEqual({ login: 'a"b\\c 1' });
  expect((await answerTo("another caller")).content).toStartWith("Hi <EMAIL_1>");
});

test("a secret in a retrieved passage stays masked", async () => {
  const base = "/admin/projects/acme/knowledge-bases/ops";
  await gateway.admin(base, { method: "PUT", body: "{}" });
  await gateway.admin(`${base}/documents/deploy.txt`, { method: "PUT", body: `The deploy key is ${AWS_KEY}.` });
  await route({ policies: [{ type: "rag", knowledge_base: "ops" }, MASK] }, { project: "acme" });
  mock.onChat(({ json }) => completion(json.messages[0].content));
  const { content } = await answerTo("What is the deploy key? ann@example.org");
  expect(content).toBe("The deploy key is <API_KEY_1>.\n\nWhat is the deploy key? ann@example.org");
  expect(mock.modelCalls()[0].text).not.toContain(AWS_KEY);
});

test("a long text is masked to its end", async () => {
  await route({ policies: [MASK] });
  await gateway.chat(`pay ${CARD} now `.repeat(10_000));
  expect(sent()[0].content === "pay <CREDIT_CARD_1> now ".repeat(10_000)).toBe(true);
});

test("regex blocks, masks and requires a match", async () => {
  const patterns = ["(?i)project falcon", "^(a+)+$"];
  await guard("input", { type: "regex", patterns });
  expect((await refusal(gateway.chat("On PROJECT Falcon"), 400)).code).toBe("regex");
  expect((await gateway.chat(`${"a".repeat(50_000)}!`)).status).toBe(200);
  await guard("input", { type: "regex", patterns, action: "mask" });
  await gateway.chat("On Project Falcon.");
  expect(sent()[0].content).toBe("On <REGEX_1>.");
  await guard("input", { type: "regex", patterns, action: "allow" });
  expect([(await gateway.chat("project falcon")).status, (await gateway.chat("weather")).status]).toEqual([200, 400]);
});

test("schema names the path and the keyword, and nothing of the answer", async () => {
  const tags = { type: "array", uniqueItems: true, items: { $ref: "#/$defs/tag" } };
  const $defs = { tag: { type: "string", pattern: "^(a+)+$" } };
  const properties = { tags, id: { type: "string", pattern: "^\\d+$" } };
  await guard("output", {
    type: "schema",
    schema: { type: "object", properties, additionalProperties: { type: "number" }, $defs },
  });
  expect((await answering('{"tags":["a","aa"],"id":"12"}')).status).toBe(200);
  for (const [answer, ending] of [
    [`{"tags":["a","${"a".repeat(5000)}!"]}`, " at /tags/1 (keyword: pattern)"],
    ['{"tags":["a","a"]}', " at /tags (keyword: uniqueItems)"],
    ['{"private":"x"}', " at /* (keyword: type)"],
    ["private", ": the answer is not JSON"],
    [{ content: null, tool_calls: [call({})] }, ": the answer has no content"],
  ]) {
    expect((await refusal(answering(answer), 400)).message).toBe(`Schema validation failed${ending}`);
  }
});

test("schema sees restored values, and takes a string answer as it is", async () => {
  const schema = { $schema: "http://json-schema.org/draft-07/schema#", type: "string", pattern: "@" };
  await route({ policies: [MASK], guardrails: { output: [{ type: "schema", schema }] } });
  mock.onChat(() => completion("<EMAIL_1>"));
  expect((await answerTo("ann@example.org")).content).toBe("ann@example.org");
});

const nested = (depth) => (depth === 0 ? {} : { items: nested(depth - 1) });

test.each([
  ["RE2 syntax", { type: "regex", patterns: ["a(?=b)"] }],
  ["only masked values", { type: "pii", restore: true }],
  ["schema is invalid", { type: "schema", schema: { type: "strnig" } }],
  ["unknown keyword", { type: "schema", schema: { requierd: ["a"] } }],
  ["64 KiB", { type: "schema", schema: { description: "a".repeat(70_000) } }],
  ["deeper than 32", { type: "schema", schema: nested(40) }],
  ["resolve reference", { type: "schema", schema: { $ref: "other.json" } }],
  ["not supported", { type: "schema", schema: { $async: true } }],
])("a load error: %s", (message, entry) => expect(guard("output", entry)).rejects.toThrow(message));

test("a value known only by its context is masked wherever it is repeated", async () => {
  await route({ policies: [MASK], guardrails: { external: [mock.webhook()] } });
  const conversation = (password, phone, quoted) => [
    { role: "user", content: `password = '${password}', phone: ${phone}, and the old password = '${quoted}'` },
    { role: "assistant", content: `${password} is weak, unlike hunter2xyz9.`, tool_calls: [call({ as: quoted })] },
    { role: "assistant", content: JSON.stringify({ weak: password }), parsed: { weak: password } },
    { role: "tool", tool_call_id: "1", content: JSON.stringify({ rang: phone }) },
    { role: "user", content: `为什么${password}?` },
  ];
  await gateway.chat("", { messages: conversation("hunter2xyz", "555 0134 22", 'a"b\\c 1') });
  expect(sent()).toEqual(conversation("<PASSWORD_1>", "<PHONE_1>", "<PASSWORD_2>"));
  expect(mock.callsTo("/check")[0].text).not.toMatch(/hunter2xyz\b|0134/);
});

test("repeats are found among thousands of values that begin alike", async () => {
  await route({ policies: [MASK] });
  const numbers = Array.from({ length: 3000 }, (_, index) => index + 1);
  const turn = (role, line) => ({ role, content: numbers.map(line).join("\n") });
  const messages = [turn("user", (n) => `password = 'hunter2x${n}'`), turn("assistant", (n) => `try hunter2x${n}!`)];
  await gateway.chat("", { messages });
  expect(sent()[1]).toEqual(turn("assistant", (n) => `try <PASSWORD_${n}>!`));
});

test("a JSON answer stays JSON when a number in it is masked", async () => {
  await route({ policies: [MASK] });
  const answer = `{"card": ${CARD.replaceAll(" ", "")}, "note": "or ${CARD}"}`;
  mock.onChat(({ json }) => (json.stream ? sse(chatEvents([...answer])) : completion(answer)));
  for (const text of [(await answerTo("hello")).content, await streamedText(askStream(gateway))]) {
    expect(JSON.parse(text)).toEqual({ card: "<CREDIT_CARD>", note: "or <CREDIT_CARD>" });
  }
});

test("a name that a vendor finds once is masked in the other turns too", async () => {
  const presidio = mock.webhook({ provider: "presidio", action: "mask", restore: true });
  await route({ guardrails: { external: [presidio] } });
  mock.on("/check", () => [{ entity_type: "PERSON", start: 5, end: 12, score: 0.9 }]);
  const conversation = (name) => [
    { role: "user", content: `I am ${name}.` },
    { role: "assistant", content: `Hello, ${name}.` },
  ];
  await gateway.chat("", { messages: conversation("Ann Lee") });
  expect(sent()).toEqual(conversation("<PERSON_1>"));
});

test("letters that a JSON answer writes as escapes are checked as letters", async () => {
  await route({ policies: [MASK], guardrails: { external: [mock.webhook({ mode: "post_call" })] } });
  const contentOf = async (answer) => (await (await answering(answer)).json()).choices[0].message.content;
  const harmless = String.raw`{"a":"caf\u00e9"}`;
  expect(await contentOf(harmless)).toBe(harmless);
  const masked = await contentOf(String.raw`{"a":"ann\u0040example.org \u0022\u000a\\u0041"}`);
  expect(JSON.parse(masked)).toEqual({ a: '<EMAIL> "\n\\u0041' });
  expect((await answering(String.raw`{"a":"ZEBR\u0041"}`)).status).toBe(400);
});
