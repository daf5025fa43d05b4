import { describe, expect, test } from "bun:test";
import { Breaker } from "../src/guardrails/external/breaker.ts";
import { piecesOf } from "../src/guardrails/external/pieces.ts";
import { bedrockProvider } from "./support/bedrock.ts";
import { until } from "./support/gateway.ts";
import { chatEvents, completion, sse } from "./support/mock.ts";
import { askStream, never, refusal, streamedText, useGateway } from "./support/suite.ts";
import { FIXTURES } from "./support/vendor-fixtures.ts";

const { mock, gateway, guard, route } = useGateway();
const verdictsOf = async (pending) => (await gateway.logLine((await pending).headers.get("x-request-id"))).guardrails;
const status = async (...args) => (await gateway.chat(...args)).status;
const inputs = () => mock.callsTo("/check").map(({ json }) => json.input);
const prompt = () => mock.modelCalls().at(-1).json.messages[0].content;
const failing = (code) => () => new Response("", { status: code });
const patient = { timeout_ms: 30_000 };

function rewriter(name, change, fields = {}) {
  mock.on(`/${name}`, ({ json }) => FIXTURES.pangea.rewrite(json, change));
  return { name, provider: "pangea", api_key: "k", url: `${mock.url}/${name}`, ...patient, ...fields };
}

function masker(fields = {}) {
  const codePoints = (text, index) => [...text.slice(0, index)].length;
  const find = (text, entity_type, pattern) =>
    [...text.matchAll(pattern)].map(({ index, 0: value }) => ({
      entity_type,
      start: codePoints(text, index),
      end: codePoints(text, index + value.length),
    }));
  mock.on("/analyze", ({ json: { text } }) => [
    ...find(text, "URL", /example\.org/g),
    ...find(text, "EMAIL", /\w+@example\.org/g),
  ]);
  return { name: "pii", provider: "presidio", url: `${mock.url}/analyze`, action: "mask", ...patient, ...fields };
}

describe("long text", () => {
  test.each([
    ["chars", "x"],
    ["chars", "😀"],
    ["chars", "two words "],
    ["bytes", "東"],
    ["bytes", "\u0001"],
  ])("is cut by %s of %j into whole, overlapping slices that fit", (unit, filler) => {
    const text = filler.repeat(9001);
    const slices = piecesOf([{ role: "user", text }], { size: 1000, unit }).flat();
    let end = 0;
    for (const slice of slices) {
      expect(slice.start).toBeLessThanOrEqual(Math.max(0, end - 30));
      expect(slice.text.isWellFormed()).toBe(true);
      expect(unit === "chars" ? slice.text.length : Buffer.byteLength(slice.text)).toBeLessThanOrEqual(1000);
      end = slice.start + slice.text.length;
    }
    expect(end).toBe(text.length);
  });

  test("is blocked wherever a word lies across a cut", async () => {
    await guard({ max_input_chars: 200, ...patient });
    for (let at = 194; at <= 201; at++) expect(await status(`${"x".repeat(at)}ZEBRA${"x".repeat(300)}`)).toBe(400);
  });

  test("goes eight pieces at a time", async () => {
    await guard({ max_input_chars: 200, ...patient });
    const gate = Promise.withResolvers();
    mock.on("/check", () => gate.promise);
    const pending = status("x".repeat(5000));
    await until(() => inputs().length >= 8);
    await Bun.sleep(30);
    expect(inputs()).toHaveLength(8);
    gate.resolve({ allowed: true });
    expect(await pending).toBe(200);
  });

  test("takes the posture if one piece fails, unless another is blocked", async () => {
    await guard({ max_input_chars: 200, failure_posture: "open", ...patient });
    mock.on("/check", ({ json }) => (json.input.includes("FAIL") ? {} : { allowed: !json.input.includes("ZEBRA") }));
    const text = `FAIL${"x".repeat(5000)}`;
    expect(await verdictsOf(gateway.chat(text))).toMatchObject([{ outcome: "fail_open", cause: "no_verdict" }]);
    expect(await verdictsOf(gateway.chat(`${text}ZEBRA`))).toMatchObject([{ outcome: "block" }]);
  });
});

describe("a failing vendor", () => {
  test.each([
    [429, 3],
    [503, 3],
    [400, 1],
  ])("that answers %d is asked %d times", async (code, times) => {
    await guard(patient);
    mock.on("/check", failing(code));
    expect(await verdictsOf(gateway.chat("hello"))).toMatchObject([{ cause: `http_${code}` }]);
    expect(inputs()).toHaveLength(times);
  });

  test("is believed when it recovers", async () => {
    await guard(patient);
    mock.on("/check", () => (inputs().length === 1 ? failing(429)() : { allowed: true }));
    expect(await status("hello")).toBe(200);
  });

  test("stops being called, across a reload, and the posture still decides", async () => {
    await guard({ timeout_ms: 20 });
    mock.on("/check", never);
    for (let count = 0; count < 5; count++) await gateway.chat("hello");
    await guard({ timeout_ms: 20 });
    expect(await verdictsOf(gateway.chat("hello"))).toMatchObject([{ outcome: "fail_closed", cause: "circuit_open" }]);
  });

  test("is probed until it answers, and no caller's input opens the circuit", () => {
    let now = 0;
    const breaker = new Breaker(() => now);
    const fail = (cause, chars) => Array.from({ length: 5 }, () => breaker.record(cause, chars));
    for (const cause of ["http_400", "http_413", "http_429", "oversize"]) fail(cause, 10);
    fail("timeout", 1e6);
    expect(breaker.admits()).toBe(true);
    fail("timeout", 10);
    expect(breaker.admits()).toBe(false);
    now += 5000;
    expect([breaker.admits(), breaker.admits()]).toEqual([true, false]);
    breaker.record(undefined, 10);
    expect(breaker.admits()).toBe(true);
  });
});

describe("rewrites", () => {
  const swap = (from, to) => (text) => text.replaceAll(from, to);

  test("of different places merge, and of one place conflict", async () => {
    await guard(
      rewriter("a", swap("cat", "[A]")),
      rewriter("b", (text) => text.replace("dog", "[B]").replace("cat!", "[B]")),
    );
    expect(await status("cat and dog")).toBe(200);
    expect(prompt()).toBe("[A] and [B]");
    expect(await verdictsOf(gateway.chat("cat!"))).toMatchObject([
      { outcome: "rewrite" },
      { outcome: "block", cause: "rewrite_conflict" },
    ]);
    expect(mock.modelCalls()).toHaveLength(1);
  });

  test("of overlapping pieces are made once", async () => {
    await guard(rewriter("a", swap("cat", "[ANIMAL]"), { max_input_chars: 400 }));
    const text = "the cat sat\n".repeat(200);
    expect(await status(text)).toBe(200);
    expect(prompt()).toBe(text.replaceAll("cat", "[ANIMAL]"));
  });

  test("that cannot be traced or written block, whatever the posture", async () => {
    await guard(rewriter("a", () => "all new", { failure_posture: "open" }));
    const messages = ["one", "two"].map((content) => ({ role: "user", content }));
    expect(await status("", { messages })).toBe(400);
    await guard(rewriter("a", swap("cat", "[A]"), { failure_posture: "open" }));
    expect(await verdictsOf(gateway.chat("hi", { extra: { cat: 1 } }))).toMatchObject([
      { cause: "rewrite_unwritable" },
    ]);
    expect(mock.modelCalls()).toBeEmpty();
  });

  test("end a windowed stream", async () => {
    const external = [mock.webhook(rewriter("a", swap("cat", "[A]"), { mode: "post_call" }))];
    await route({ guardrails: { external, streaming: "window" } });
    mock.onChat(() => sse(chatEvents(["a c", "at"])));
    await expect(streamedText(askStream(gateway))).rejects.toThrow("could not be applied");
  });

  test("are not made under logging_only", async () => {
    await guard(rewriter("a", swap("cat", "[A]"), { mode: "logging_only" }));
    expect(await verdictsOf(gateway.chat("cat"))).toContainEqual(expect.objectContaining({ outcome: "rewrite" }));
    expect(prompt()).toBe("cat");
  });
});

describe("masks", () => {
  test("come first, count code points, and are restored", async () => {
    await guard(patient, masker({ restore: true }));
    mock.onChat(() => completion("Sent to <EMAIL_1>."));
    const messages = ["😀 kim@example.org 😀", "lee@example.org, kim@example.org"].map((content) => ({
      role: "user",
      content,
    }));
    const answer = await (await gateway.chat("", { messages })).json();
    expect(inputs()).toEqual(["😀 <EMAIL_1> 😀\n<EMAIL_2>, <EMAIL_1>"]);
    expect(answer.choices[0].message.content).toBe("Sent to kim@example.org.");
  });

  test("cover values across pieces and content parts", async () => {
    await guard(masker({ max_input_chars: 200 }));
    await gateway.chat("kim@example.org, ".repeat(100));
    expect(prompt()).toBe("<EMAIL_1>, ".repeat(100));
    await gateway.chat(["to kim@exam", "ple.org now"].map((text) => ({ type: "text", text })));
    expect(prompt().map(({ text }) => text)).toEqual(["to <EMAIL_1>", " now"]);
  });

  test("block when a finding is not within the text", async () => {
    await guard(masker());
    mock.on("/analyze", () => [{ entity_type: "EMAIL", start: 2, end: 99 }]);
    expect(await status("hello")).toBe(400);
  });
});

describe("remember_secs", () => {
  const say = (key, ...texts) =>
    status("", { messages: texts.map((content) => ({ role: "user", content })) }, { authorization: `Bearer ${key}` });
  const keys = ["acme", "other"].map((project) => ({ name: project, project, key: `${project}-key-0123456789` }));
  const [acme, other] = keys.map(({ key }) => key);
  const remember = (fields) =>
    route(
      { guardrails: { external: [mock.webhook({ remember_secs: 60, ...patient, ...fields })] } },
      { authentication: { keys } },
    );

  test("sends only what is new to the project and the config", async () => {
    await remember();
    expect([await say(acme, "one"), await say(acme, "one", "two"), await say(acme, "one", "two")]).toEqual([
      200, 200, 200,
    ]);
    await say(other, "one");
    await remember({ extra: { a: "b" } });
    await say(acme, "two");
    expect(inputs()).toEqual(["one", "two", "one", "two"]);
  });

  test("keeps no block and no failure", async () => {
    await remember({ failure_posture: "open" });
    expect([await say(acme, "ZEBRA"), await say(acme, "ZEBRA")]).toEqual([400, 400]);
    mock.on("/check", () => ({}));
    await say(acme, "three");
    await say(acme, "three");
    expect(inputs()).toHaveLength(4);
  });

  test("masks a message every time", async () => {
    await guard(masker({ remember_secs: 60 }));
    for (let count = 0; count < 2; count++) await gateway.chat("kim@example.org");
    expect(prompt()).toBe("<EMAIL_1>");
  });
});

describe("overlap", () => {
  test("a block outranks a provider that has no such endpoint", async () => {
    await route({ providers: [bedrockProvider(mock)], guardrails: { external: [mock.webhook({ overlap: true })] } });
    const embed = async (input) => (await refusal(gateway.post("/v1/embeddings", { model: "m", input }), 400)).code;
    expect([await embed("ZEBRA"), await embed("ferry")]).toEqual(["policy", "unsupported_endpoint"]);
  });

  const afterModel = (allowed) => mock.on("/check", () => until(() => mock.modelCalls()[0]).then(() => ({ allowed })));

  test("calls the model meanwhile, and delivers only on a pass", async () => {
    await guard({ overlap: true, ...patient });
    afterModel(true);
    expect(await status("hello")).toBe(200);
    afterModel(false);
    for (const stream of [false, true])
      expect((await refusal(gateway.chat("hello", { stream }), 400)).code).toBe("policy");
  });

  test("closes the model call on a block", async () => {
    await guard({ overlap: true, ...patient });
    mock.onChat(never);
    afterModel(false);
    expect(await status("hello")).toBe(400);
    await until(() => mock.modelCalls()[0].signal.aborted, "the model call to be closed");
  });

  test("turns a rewrite into a block", async () => {
    await guard(rewriter("a", () => "new", { overlap: true }));
    expect(await verdictsOf(gateway.chat("old"))).toMatchObject([{ outcome: "block", cause: "rewrite_under_overlap" }]);
  });
});
