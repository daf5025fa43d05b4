import { describe, expect, test } from "bun:test";
import { system, useGrounding, user } from "./support/grounding.ts";
import { refusal } from "./support/suite.ts";

const { mock, gateway, deploy, fill, sentBy, responded } = useGrounding({ env: { BRAND: "Acme", SECRET: "hunter2" } });
const post = (fields, headers = {}) => gateway.post("/v1/chat/completions", { model: "m", ...fields }, headers);
const code = async (fields, headers = {}) => (await refusal(post(fields, headers), 400)).code;

describe("prompt_template", () => {
  const summary = {
    messages: [system("${BRAND} for #{project}."), user("Summarise {{text}} in {{ words }} words")],
    defaults: { words: "ten" },
  };
  const templates = (fields = {}, rest = {}) =>
    deploy([{ type: "prompt_template", templates: { summary }, ...fields }], rest);
  const expanded = (text, words = "ten") => [system("Acme for acme."), user(`Summarise ${text} in ${words} words`)];
  const asking = (template_params, fields = {}) => ({ template: "summary", template_params, ...fields });

  test("it expands in one pass on chat and responses, and removes its fields", async () => {
    await templates();
    const text = "{{words}} ${SECRET} #{project} $&";
    expect(await sentBy(post(asking({ text })))).toEqual({ model: "m", messages: expanded(text) });
    expect(await responded(asking({ text: "it", words: 5 }))).toEqual({ model: "m", input: expanded("it", "5") });
    expect((await sentBy(gateway.chat("{{text}}"))).messages).toEqual([user("{{text}}")]);
  });

  test.each([
    ["replace", expanded("it")],
    ["prepend", [...expanded("it"), user("own")]],
    ["append", [user("own"), ...expanded("it")]],
  ])("placement: %s", async (placement, turns) => {
    await templates({ placement });
    expect((await sentBy(post(asking({ text: "it" }, { messages: [user("own")] })))).messages).toEqual(turns);
    expect((await responded(asking({ text: "it" }, { input: "own" }))).input).toEqual(turns);
  });

  test("bad requests are refused by cause", async () => {
    await templates({ max_chars: 100, placement: "append" });
    for (const template of ["other", "constructor", 7]) expect(await code({ template })).toBe("unknown_template");
    expect(await code(asking({}))).toBe("missing_template_param");
    expect(await code(asking("text"))).toBe("invalid_template_params");
    expect(await code(asking({ text: "x".repeat(70) }))).toBe("template_too_large");
    expect(await code(asking({ text: "it" }, { messages: "own" }))).toBe("invalid_body");
    expect(mock.calls).toEqual([]);
  });

  test("the lenient settings, and other field names", async () => {
    await templates({ on_unknown_template: "pass_through", on_missing_param: "empty", template_field: "recipe" });
    expect((await sentBy(post({ recipe: "summary" }))).messages).toEqual(expanded(""));
    expect(await sentBy(gateway.chat("own", { recipe: "other" }))).toMatchObject({ recipe: "other" });
  });

  test("parameters are inspected", async () => {
    await templates({}, { guardrails: { external: [mock.webhook()] } });
    expect(await code(asking({ text: "ZEBRA" }))).toBe("policy");
  });

  test("mistakes are load errors", async () => {
    await expect(templates({ max_chars: 5 })).rejects.toThrow("longer than max_chars");
    await expect(templates({ params_field: "messages" })).rejects.toThrow("field of the API");
    await expect(templates({ templates: { summary: { ...summary, defaults: { word: "" } } } })).rejects.toThrow(
      "in no message",
    );
  });
});

describe("prompt_decorator", () => {
  const blocks = [
    { text: "You work for #{project}." },
    { text: "Unused.", enabled: false },
    { role: "user", position: "append", text: "Mention the mascot." },
    { position: "append", text: "Sign as ${BRAND}." },
    { role: "assistant", text: "Ready." },
  ];
  const decorator = (fields = {}) => ({ type: "prompt_decorator", blocks, ...fields });
  const ready = { role: "assistant", content: "Ready." };

  test("blocks keep their order within a position, on chat and responses", async () => {
    await deploy([decorator()]);
    const turns = [
      system("You work for acme."),
      ready,
      user("Hi"),
      user("Mention the mascot."),
      system("Sign as Acme."),
    ];
    expect((await sentBy(gateway.chat("Hi"))).messages).toEqual(turns);
    expect((await responded({ input: "Hi" })).input).toEqual(turns);
  });

  test("merge_system joins only system blocks to the request's system prompt", async () => {
    await deploy([decorator({ merge_system: true })]);
    const merged = "You work for acme.\n\nBe kind.\n\nSign as Acme.";
    const { messages } = await sentBy(post({ messages: [system("Be kind."), user("Hi")] }));
    expect(messages).toEqual([system(merged), ready, user("Hi"), user("Mention the mascot.")]);
    expect(await responded({ instructions: "Be kind.", input: "Hi" })).toEqual({ model: "m", input: messages });
    expect((await sentBy(gateway.chat("Hi"))).messages).toHaveLength(5);
  });

  test("over its budget it refuses, at load when that is certain", async () => {
    await expect(deploy([decorator({ max_chars: 20 })])).rejects.toThrow("longer than max_chars");
    await deploy([decorator({ max_chars: 20, blocks: [{ text: "#{header.x-tag}" }] })]);
    expect(await code({ messages: [user("Hi")] }, { "x-tag": "x".repeat(21) })).toBe("decorator_too_large");
    expect((await sentBy(gateway.chat("Hi"))).messages).toEqual([user("Hi")]);
  });

  test("RAG searches for the caller's words, not a block's", async () => {
    await fill("handbook", { "a.txt": "Vacation is 28 days.", "b.txt": "The mascot is an otter." });
    await deploy([decorator({ blocks: [blocks[2]] }), { type: "rag" }]);
    const { messages } = await sentBy(gateway.chat("Vacation?"));
    expect(messages).toEqual([user("Vacation is 28 days.\n\nVacation?"), user("Mention the mascot.")]);
  });
});
