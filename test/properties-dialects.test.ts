import { describe, expect } from "bun:test";
import { parseOrUndefined, isObject } from "../src/core/json.ts";
import { chat } from "../src/dialects/chat.ts";
import { completions } from "../src/dialects/completions.ts";
import { decodeEscapes, decodeLetters, EscapeEncoder, letterDecoder } from "../src/dialects/json-text.ts";
import { MAX_JSON_DEPTH, parseJsonObject } from "../src/dialects/parse-json.ts";
import { responses } from "../src/dialects/responses.ts";
import { formatEvents, readEvents } from "../src/dialects/sse.ts";
import { usageIn } from "../src/dialects/usage.ts";
import { property, withEscapes } from "./support/generate.ts";
import { chunk, completion } from "./support/mock.ts";
import { responseOf } from "./support/responses.ts";

describe("JSON", () => {
  property("agrees with JSON.parse, on whole and on damaged text", (random) => {
    const whole = withEscapes(JSON.stringify(random.object(), null, random.below(3)), random);
    expect(parseJsonObject(whole)).toEqual({ value: JSON.parse(whole), original: whole, longStrings: [] });
    const at = random.below(whole.length);
    const damaged = whole.slice(0, at) + random.text(1) + whole.slice(at + random.below(3));
    const [ours, theirs] = [parseJsonObject(damaged), parseOrUndefined(damaged)];
    if (isObject(theirs)) expect(JSON.parse(JSON.stringify(ours.value))).toEqual(JSON.parse(JSON.stringify(theirs)));
    else expect(ours).toBe(theirs === undefined ? "malformed" : "not_an_object");
  });

  property("a duplicate key, however spelt, withholds the original", (random) => {
    const key = JSON.stringify(random.pick([random.text(3), "__proto__"]));
    const pair = () => `${withEscapes(key, random)}:${JSON.stringify(random.object(1))}`;
    const text = `{"a":[${JSON.stringify(random.object())},{${pair()},${pair()}}]}`;
    expect(parseJsonObject(text)).toEqual({ value: JSON.parse(text), original: undefined, longStrings: [] });
  });

  property("an integer of any length is written back as it came", (random) => {
    const integer = () =>
      `${random.pick(["", "-"])}${1 + random.below(9)}${random.list(24, () => random.below(10)).join("")}`;
    const text = `{"a":${JSON.stringify(random.object())},"seeds":[${random.list(3, integer)}]}`;
    const { value, original } = parseJsonObject(text);
    expect([JSON.stringify(value), original]).toEqual([text, text]);
  });

  property("depth is counted outside strings only", (random) => {
    const depth = MAX_JSON_DEPTH - 2 + random.below(4);
    const text = `{"a":${"[".repeat(depth - 1)}${JSON.stringify(random.text(20))}${"]".repeat(depth - 1)}}`;
    expect(parseJsonObject(text) === "too_deep").toBe(depth > MAX_JSON_DEPTH);
  });

  property("escapes decode to one spelling, and encode to the same value", (random) => {
    const value = random.object();
    const plain = JSON.stringify(value);
    const escaped = withEscapes(plain, random);
    expect(decodeEscapes(escaped)).toBe(decodeEscapes(plain));
    expect(JSON.parse(new EscapeEncoder().encode(decodeEscapes(escaped)))).toEqual(value);
    expect(decodeLetters(escaped)).toBe(plain);
  });

  property("a streamed JSON answer is decoded like a whole one, and prose is left alone", (random) => {
    const plain = JSON.stringify({ a: random.object(), b: random.text(9) });
    const escaped = withEscapes(plain, random);
    const streamed = (text, decoder = letterDecoder()) =>
      random.cut(text, 9).map(decoder.push).join("") + decoder.flush();
    expect(streamed(escaped)).toBe(plain);
    expect(streamed(`Write ${escaped}`)).toBe(`Write ${escaped}`);
  });

  property("usage is read whatever the answer's text says", (random) => {
    const [input, output] = [random.below(1e6), random.below(1e6)];
    const decoy = `${random.text(5)}"usage":{"prompt_tokens":1}`;
    const counts = random.pick([
      { prompt_tokens: input, prompt_tokens_details: { cached_tokens: 2 }, completion_tokens: output },
      { input_tokens: input, output_tokens_details: { reasoning_tokens: 2 }, output_tokens: output },
    ]);
    const metadata = random.pick([{}, { usage: "internal" }, { 'a "usage': "b" }]);
    const answer = { before: decoy, usage: counts, after: decoy, metadata };
    expect(usageIn(JSON.stringify(answer, null, random.below(3)))).toEqual({ input, output });
    expect(usageIn(JSON.stringify({ ...answer, usage: null }))).toBeUndefined();
  });
});

describe("content parts", () => {
  const viewOfParts = (texts) => {
    const content = texts.map((text) => ({ type: "text", text }));
    return { content, view: chat.requestView({ messages: [{ role: "user", content }] }) };
  };

  property("every word is whole in some segment, wherever the parts are cut", (random) => {
    const words = random.list(12, (at) => `w${at}${random.text(4, ["ab", "é", "@", "-"])}`);
    const { view } = viewOfParts(random.cut(words.join(random.pick([" ", "\n"])), 9));
    const seen = view.segments.flatMap(({ text }) => text.split(/\s/));
    expect(seen).toEqual(expect.arrayContaining(words));
  });

  property("masking each segment in turn changes the split words and nothing else", (random) => {
    const whole = random.list(10, () => random.pick(["ferry", "SECRET", "x"])).join(" ");
    const { content, view } = viewOfParts(random.cut(whole, 9));
    for (const segment of view.segments) expect(segment.write(segment.text.replaceAll("SECRET", "<K>"))).toBe(true);
    expect(content.map(({ text }) => text).join("")).toBe(whole.replaceAll("SECRET", "<K>"));
  });
});

describe("streams", () => {
  property("events survive formatting, any line ending and any cut of the bytes", async (random) => {
    const events = random.list(6, () => ({ event: random.pick([undefined, "a.b"]), data: random.text(10) }));
    const bytes = Buffer.from(formatEvents(events).replaceAll("\n", random.pick(["\n", "\r\n"])));
    expect((await Array.fromAsync(readEvents(random.cut(bytes, 12), 1e6))).flat()).toEqual(events);
  });

  const assembled = ({ stream }, events) => {
    const assembler = stream.assembler();
    for (const event of events) assembler.add(event);
    return assembler.answer();
  };
  const recoded = ({ stream }, events) => {
    const codec = stream.codec();
    return [...events.flatMap((event) => codec.split(event)), ...codec.finish()]
      .filter(({ kind }) => kind !== "close")
      .map((part) => codec.encode(part.kind === "text" ? part.channel.event(part.text) : part.event));
  };
  const callOf = (id, args) => ({ id: `call_${id}`, type: "function", function: { name: "send", arguments: args } });

  property("interleaved deltas add up to their messages, with or without the codec", (random) => {
    const messages = [0, 1].map(() => ({
      role: "assistant",
      content: `a${random.text(12)}`,
      tool_calls: [0, 1].map((id) => callOf(id, JSON.stringify(random.object(1)))),
    }));
    const queues = messages.map(({ content, tool_calls }, choice) => [
      chunk({ role: "assistant" }, null, choice),
      ...random.cut(content, 5).map((piece) => chunk({ content: piece }, null, choice)),
      ...tool_calls.flatMap((call, index) =>
        [
          callOf(index, ""),
          ...random.cut(call.function.arguments, 6).map((piece) => ({ function: { arguments: piece } })),
        ].map((delta) => chunk({ tool_calls: [{ index, ...delta }] }, null, choice)),
      ),
      chunk({}, "tool_calls", choice),
    ]);
    const events = [];
    while (queues.some(({ length }) => length > 0))
      events.push({ data: JSON.stringify(random.pick(queues.filter(({ length }) => length > 0)).shift()) });
    for (const stream of [events, recoded(chat, events)])
      expect(assembled(chat, stream).choices.map(({ message }) => message)).toEqual(messages);
  });

  property("a replayed answer assembles to itself, and is complete only at its end", (random) => {
    const [text, args] = [`${random.text(12)}"finish_reason":"stop"`, JSON.stringify(random.object(1))];
    const [dialect, answer] = random.pick([
      [chat, completion({ content: text, tool_calls: [callOf(0, args)] })],
      [completions, { object: "text_completion", choices: [{ index: 0, text, finish_reason: "stop" }] }],
      [responses, responseOf(text, args)],
    ]);
    const events = dialect.stream.replay(structuredClone(answer), { stream_options: { include_usage: true } });
    expect(assembled(dialect, events)).toEqual(answer);
    const complete = events.map(dialect.stream.completion({}));
    expect([complete[0], complete.at(-1)]).toEqual([false, true]);
  });
});
