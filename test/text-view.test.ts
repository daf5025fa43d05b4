import { describe, expect, test } from "bun:test";
import { chat } from "../src/dialects/chat.ts";
import { completion } from "./support/mock.ts";
import { refusal, useGateway } from "./support/suite.ts";

const { mock, gateway, guard, route } = useGateway();
const PATH = "/v1/chat/completions";
const user = (content) => ({ role: "user", content });
const parts = (...texts) => texts.map((text) => ({ type: "text", text }));
const image = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
const call = (args, name = "f") => ({ id: "call_1", type: "function", function: { name, arguments: args } });
const calling = (args, name?) => ({ role: "assistant", content: null, tool_calls: [call(args, name)] });
const result = (content) => ({ role: "tool", tool_call_id: "call_1", content });
const tool = (fields) => ({ tools: [{ type: "function", function: { name: "f", ...fields } }] });
const turn = (message) => ({ messages: [message, user("hello")] });
const send = (fields) => gateway.post(PATH, { model: "m", messages: [user("hello")], ...fields });
const escaped = (word) => `{"q":"\\u00${word.charCodeAt(0).toString(16)}${word.slice(1)}"}`;

const REQUESTS = {
  "a system turn": (word) => turn({ role: "system", content: word }),
  "a developer turn": (word) => turn({ role: "developer", content: word }),
  "an earlier user turn": (word) => turn(user(word)),
  "an assistant turn": (word) => turn({ role: "assistant", content: word }),
  "a turn of an unknown role": (word) => turn({ role: "critic", content: word }),
  "a role's name": (word) => turn({ role: word, content: "hi" }),
  "a speaker's name": (word) => turn({ ...user("hi"), name: word }),
  "a part beside an image": (word) => turn(user([image, ...parts(word)])),
  "a part of an unknown type": (word) => turn(user([{ type: "note", note: { body: word } }])),
  "a word split over two parts": (word) => turn(user(parts(`a ${word.slice(0, 3)}`, `${word.slice(3)} b`))),
  "a word split into letters": (word) => turn(user(parts(...word))),
  "a word split around an empty part": (word) => turn(user(parts(word.slice(0, 3), "", word.slice(3)))),
  "a tool's description": (word) => tool({ description: word }),
  "a tool's parameter name": (word) => tool({ parameters: { properties: { [word]: { type: "string" } } } }),
  "a tool's enum": (word) => tool({ parameters: { properties: { id: { enum: [word] } } } }),
  "a tool's field that is named like a protocol value": (word) => tool({ parameters: { signature: word } }),
  "a legacy function": (word) => ({ functions: [{ name: "f", description: word }] }),
  "a call's name": (word) => turn(calling("{}", word)),
  "a call's escaped arguments": (word) => turn(calling(escaped(word))),
  "a legacy call": (word) => turn({ role: "assistant", function_call: { name: "f", arguments: escaped(word) } }),
  "a tool's result": (word) => turn(result(word)),
  "a tool's escaped result": (word) => turn(result(escaped(word))),
  "a tool's escaped result in a part": (word) => turn(result(parts(escaped(word)))),
  "a tool's result that is one JSON string": (word) => turn(result(escaped(word).slice(5, -1))),
  "replayed reasoning": (word) => turn({ role: "assistant", content: "hi", reasoning_content: word }),
  "a response schema": (word) => ({ response_format: { type: "json_schema", json_schema: { description: word } } }),
  "an unknown field": (word) => ({ documents: [{ body: word }] }),
  "a field in another case": (word) => ({ Messages: [user(word)] }),
};

const choices = (...messages) => ({ choices: messages.map((message, index) => ({ index, message })) });
const ANSWERS = {
  content: (word) => completion(word),
  "a refusal": (word) => completion({ content: null, refusal: word }),
  "escaped arguments": (word) => completion(calling(escaped(word))),
  reasoning: (word) => completion({ content: "hi", reasoning_content: word }),
  "a thinking block": (word) => completion({ content: "hi", thinking_blocks: [{ type: "thinking", thinking: word }] }),
  "a transcript": (word) => completion({ content: null, audio: { data: "AAAA", transcript: word } }),
  "a later choice": (word) => choices({ content: "hi" }, { content: word }),
  "an unknown field": (word) => completion("hi", { citations: [word] }),
  "choices of the wrong shape": (word) => ({ choices: [word] }),
  "a body that is not JSON": (word) => new Response(word, { headers: { "content-type": "text/plain" } }),
};

describe("a guardrail sees", () => {
  test.each(Object.entries(REQUESTS))("%s in a request", async (_, build) => {
    await guard({});
    expect((await refusal(send(build("ZEBRA")), 400)).code).toBe("policy");
    expect(mock.modelCalls()).toHaveLength(0);
    expect((await send(build("HORSE"))).status).toBe(200);
    expect(mock.modelCalls()[0].json).toMatchObject(build("HORSE"));
  });

  test.each(Object.entries(ANSWERS))("%s in an answer", async (_, build) => {
    await guard({ mode: "post_call" });
    mock.onChat(() => build("ZEBRA"));
    expect((await refusal(send({}), 400)).code).toBe("policy");
    mock.onChat(() => build("HORSE"));
    expect((await send({})).status).toBe(200);
  });

  test("text, without the envelope or the pictures", async () => {
    await guard({});
    await send({ messages: [{ role: "system", content: 'say "ğ"' }, user([...parts("look"), image])], seed: 1 });
    expect(mock.callsTo("/check")[0].json.input).toBe('say "ğ"\nlook');
  });

  test("only the roles that it names", async () => {
    await guard({ roles: ["user", "tool"] });
    await send({ messages: [{ role: "system", content: "ZEBRA" }, user("one"), result("two")], ...tool({}) });
    expect(mock.callsTo("/check")[0].json.input).toBe("one\ntwo");
  });
});

test("an attached document cannot be read, so the posture decides", async () => {
  const body = turn(user([{ type: "file", file: { file_data: "AAAA" } }]));
  await guard({});
  expect((await refusal(send(body), 400)).code).toBe("policy");
  await guard({ failure_posture: "open" });
  expect((await send(body)).status).toBe(200);
});

describe("what was checked is what is sent", () => {
  test("an unchanged request goes byte for byte", async () => {
    await guard({});
    const text = '{ "model":"m", "top_p":1.0, "x":{}, "messages":[{"role":"user","content":"\\u011f: a"}] }';
    await gateway.post(PATH, text);
    expect(mock.modelCalls()[0].text).toBe(text);
  });

  test.each(["content", "\\u0063ontent"])("a request's duplicate key %s is dropped", async (key) => {
    await guard({});
    await gateway.post(PATH, `{"model":"m","messages":[{"role":"user","${key}":"ZEBRA","content":"hi"}]}`);
    expect(mock.modelCalls()[0].text).toBe('{"model":"m","messages":[{"role":"user","content":"hi"}]}');
  });

  test("an answer's duplicate key is dropped", async () => {
    await guard({ mode: "post_call" });
    const body = '{"choices":[{"message":{"content":"ZEBRA","content":"hi"}}]}';
    mock.onChat(() => new Response(body, { headers: { "content-type": "application/json" } }));
    expect(await (await send({})).text()).toBe('{"choices":[{"message":{"content":"hi"}}]}');
  });

  test.each(["9223372036854775807", "-9007199254740993"])("the seed %s survives a rewrite", async (seed) => {
    await route({ providers: [mock.provider({ model_map: { m: "upstream" } })] });
    const body = (model) => `{"model":"${model}","seed":${seed},"messages":[{"role":"user","content":"hi"}]}`;
    await gateway.post(PATH, body("m"));
    expect(mock.modelCalls()[0].text).toBe(body("upstream"));
  });
});

describe("writing back", () => {
  const mask = (view, from, to) => view.segments.every((segment) => segment.write(segment.text.replaceAll(from, to)));
  const masked = (message, from = "ZEBRA", to = "[X]") => {
    expect(mask(chat.requestView({ messages: [message] }), from, to)).toBe(true);
    return message;
  };

  test("changes the same part and keeps the image", () => {
    expect(masked(user([...parts("a ZEBRA "), image]))).toEqual(user([...parts("a [X] "), image]));
  });

  test("removes a split word from every part", () => {
    expect(masked(user(parts("a ZE", "B", "RA b")))).toEqual(user(parts("a [X]", "", " b")));
  });

  test("keeps arguments valid JSON", () => {
    const { tool_calls } = masked(calling('{"a":"\\u005aEBRA\\n\\"q\\" \\\\n","n":1}'));
    expect(JSON.parse(tool_calls[0].function.arguments)).toEqual({ a: '[X]\n"q" \\n', n: 1 });
  });

  test("turns a masked number into a string", () => {
    expect(masked(result('{"card":4111,"n":2}'), "4111", "<CARD>").content).toBe('{"card":"<CARD>","n":2}');
  });

  test("keeps a result that is one JSON string valid", () => {
    expect(JSON.parse(masked(result('"\\u005aEBRA\\n"')).content)).toBe("[X]\n");
  });

  test("refuses a change that would break JSON or rename a key", () => {
    expect(mask(chat.requestView({ messages: [calling('{"a":"ZEBRA"}')] }), "ZEBRA", '"')).toBe(false);
    expect(mask(chat.requestView({ messages: [], extra: { ZEBRA: 1 } }), "ZEBRA", "x")).toBe(false);
  });

  test("marks the view changed only on a change, and drops the log probabilities that spell the text", () => {
    const answer = { choices: [{ message: { content: "ZEBRA" }, logprobs: { content: [{ token: "ZEBRA" }] } }] };
    const view = chat.answerView(answer);
    mask(view, "HORSE", "x");
    expect(view.changed).toBe(false);
    mask(view, "ZEBRA", "x");
    expect(view.changed).toBe(true);
    expect(answer.choices).toEqual([{ message: { content: "x" }, logprobs: null }]);
  });
});
