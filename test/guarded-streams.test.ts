import { describe, expect, test } from "bun:test";
import { until } from "./support/gateway.ts";
import { chatEvents, chunk, completion, event, sse } from "./support/mock.ts";
import { seeded } from "./support/random.ts";
import { responseEvents, responseOf } from "./support/responses.ts";
import { askStream, refusal, streamedText, useGateway } from "./support/suite.ts";

const { mock, gateway, route } = useGateway();
const PROSE = "The river rose slowly through the night, and the keeper opened the gate. ";
const EMAIL = "quinlan.vexbridge@example.org";
const CARD = "4111 1111 1111 1111";
const webhook = (streaming, entry = {}) => ({ streaming, external: [mock.webhook({ mode: "post_call", ...entry })] });
const masking = { output: [{ type: "data_loss_protection", action: "mask" }] };
const words = (text) => text.match(/\S+\s*/g);

/** The same answer on each endpoint: as events, whole, and as the `openai` client reads it. */
const DIALECTS = {
  chat: {
    path: "/v1/chat/completions",
    request: (prompt) => ({ model: "m", messages: [{ role: "user", content: prompt }] }),
    whole: (text, args) => completion({ content: text, reasoning_content: text, tool_calls: [call(args)] }),
    events: (pieces, args) =>
      [
        chunk({ role: "assistant" }),
        ...pieces.flatMap((piece) => [chunk({ reasoning_content: piece }), chunk({ content: piece })]),
        chunk({ tool_calls: [{ index: 0, ...call("") }] }),
        ...args.map((piece) => chunk({ tool_calls: [{ index: 0, function: { arguments: piece } }] })),
        chunk({}, "tool_calls"),
        "[DONE]",
      ].map(event),
    create: (client, request) => client.chat.completions.create(request),
    readWhole: ({ choices: [{ message }] }) => [
      message.content,
      message.reasoning_content,
      message.tool_calls[0].function.arguments,
    ],
    readEvent: ({ choices: [{ delta }] }) => [
      delta.content,
      delta.reasoning_content,
      delta.tool_calls?.[0].function.arguments,
    ],
  },
  completions: {
    path: "/v1/completions",
    request: (prompt) => ({ model: "m", prompt }),
    whole: (text) => ({ choices: [{ index: 0, text, finish_reason: "stop" }] }),
    events: (pieces) =>
      [
        ...pieces.map((text) => ({ choices: [{ index: 0, text }] })),
        { choices: [{ index: 0, text: "", finish_reason: "stop" }] },
        "[DONE]",
      ].map(event),
    create: (client, request) => client.completions.create(request),
    readWhole: ({ choices }) => [choices[0].text],
    readEvent: ({ choices }) => [choices[0].text],
  },
  responses: {
    path: "/v1/responses",
    request: (input) => ({ model: "m", input }),
    whole: responseOf,
    events: responseEvents,
    create: (client, request) => client.responses.create(request),
    readWhole: ({ output }) => [output[0].content[0].text, output[1].arguments],
    readEvent: ({ type, delta }) => [
      type === "response.output_text.delta" ? delta : "",
      type.endsWith("arguments.delta") ? delta : "",
    ],
  },
};

function call(args) {
  return { id: "call_1", type: "function", function: { name: "send", arguments: args } };
}

/** Has the model say `text` and `args`, streamed in random pieces and cut at random bytes. */
function answerWith(dialect, text, args, random) {
  mock.on(dialect.path, ({ json }) => {
    if (!json.stream) return dialect.whole(text, args);
    const events = dialect.events(random.cut(text, 12), random.cut(args, 7));
    return sse(
      (async function* () {
        for (const bytes of random.cut(Buffer.from(events.join("")), 900)) {
          yield bytes;
          if (random.below(8) === 0) await Bun.sleep(0);
        }
      })(),
    );
  });
}

async function readStream(dialect, prompt) {
  const result = { texts: [], raw: "", error: undefined };
  try {
    for await (const part of await dialect.create(gateway.client(), { ...dialect.request(prompt), stream: true })) {
      result.raw += JSON.stringify(part);
      dialect
        .readEvent(part)
        .forEach((text, index) => (result.texts[index] = (result.texts[index] ?? "") + (text ?? "")));
    }
  } catch (error) {
    result.error = error;
  }
  return result;
}

function randomText(random, values) {
  const fillers = [PROSE, "东京的河水涨了。", "ğüş 🙂🙂 ", "a < b, <B_ ", "line\n\n", "12 apples "];
  const parts = Array.from({ length: 4 + random.below(14) }, () => random.pick(fillers));
  for (const value of values) parts.splice(random.below(parts.length + 1), 0, ` ${value}, `);
  return parts.join("");
}

describe.each(Object.keys(DIALECTS))("%s, cut at arbitrary bytes", (name) => {
  const dialect = DIALECTS[name];
  const restoring = [{ type: "data_loss_protection", action: "mask", restore: true }];

  test.each([
    ["built-in masks", () => ({ guardrails: masking })],
    ["masks and windows", () => ({ guardrails: { ...masking, ...webhook("window") } })],
    ["masks and hold", () => ({ guardrails: { ...masking, ...webhook("hold") } })],
    ["restoring", () => ({ policies: restoring, guardrails: webhook("window") })],
  ])("with %s, the stream equals the unstreamed answer and holds no part of a masked value", async (label, action) => {
    await route(action());
    for (let seed = 0; seed < 12; seed++) {
      const random = seeded(seed);
      const text = randomText(random, [EMAIL, CARD, ...(label === "restoring" ? ["<EMAIL_1>"] : [])]);
      answerWith(
        dialect,
        text,
        JSON.stringify({ to: EMAIL, note: 'say "hi"\n', cc: "<EMAIL_1>" }).replace("@", "\\u0040"),
        random,
      );
      const prompt = "I am caller@example.com";
      const whole = dialect.readWhole(await dialect.create(gateway.client(), dialect.request(prompt)));
      const streamed = await readStream(dialect, prompt);
      expect({ seed, error: streamed.error, texts: streamed.texts }).toEqual({ seed, error: undefined, texts: whole });
      expect(streamed.raw).not.toMatch(/quin|vexb|example\.org|4111|1111/);
      if (label === "restoring") expect(whole[0]).toContain("caller@example.com");
    }
    expect(JSON.stringify(mock.callsTo("/check").map((check) => check.json))).not.toMatch(/quin|4111|caller@/);
  });

  test.each([
    ["a window", () => webhook("window"), "ZEBRA", /Z|BRA/],
    ["hold", () => webhook("hold"), "ZEBRA", /Z|BRA/],
    [
      "a built-in",
      () => ({ output: [{ type: "data_loss_protection", name: "policy", action: "block" }] }),
      CARD,
      /41|111/,
    ],
  ])("a block by %s raises, and no part of the value is sent", async (_label, guardrails, value, parts) => {
    await route({ guardrails: guardrails() });
    for (let seed = 0; seed < 12; seed++) {
      const random = seeded(seed);
      const inArguments = name !== "completions" && seed % 3 === 0;
      const text = randomText(random, inArguments ? [] : [value]);
      answerWith(dialect, text, JSON.stringify({ note: inArguments ? value : "fine" }).replace("Z", "\\u005a"), random);
      const { error, texts, raw } = await readStream(dialect, "hello");
      expect({ seed, error }).toMatchObject({ seed, error: { type: "guardrail_violation", code: "policy" } });
      expect(texts.join("")).not.toMatch(parts);
      expect(raw).not.toContain(value);
      expect(text).toStartWith(texts[0] ?? "");
    }
  });
});

describe("window", () => {
  test("text is released while the model is still generating, at word boundaries, for linear vendor text", async () => {
    await route({ guardrails: webhook("window") });
    const gate = Promise.withResolvers();
    const text = PROSE.repeat(60);
    const events = chatEvents(words(text));
    mock.onChat(() =>
      sse(
        (async function* () {
          for (const [index, next] of events.entries()) {
            if (index === 400) await gate.promise;
            yield next;
            await Bun.sleep(0);
          }
        })(),
      ),
    );
    const seen = [];
    const received = await streamedText(askStream(gateway), (soFar) => {
      seen.push(soFar);
      if (soFar.length > 500) gate.resolve();
    });
    expect(received).toBe(text);
    expect(seen.filter((soFar) => !/(^|\s)$/.test(soFar))).toEqual([]);
    const sent = mock.callsTo("/check").map((check) => check.json.input);
    expect(sent.length).toBeGreaterThan(1);
    expect(sent.join("").length).toBeLessThan(text.length * 3);
  });

  test("later windows are checked while an earlier one waits, and nothing overtakes it", async () => {
    await route({ guardrails: webhook("window") });
    const first = Promise.withResolvers();
    mock.on("/check", () => (mock.callsTo("/check").length === 1 ? first.promise : { allowed: true }));
    const events = chatEvents([PROSE.repeat(5), PROSE.repeat(5)]);
    mock.onChat(() =>
      sse(
        (async function* () {
          yield events.slice(0, 2).join("");
          await until(() => mock.callsTo("/check").length === 1);
          yield events.slice(2).join("");
        })(),
      ),
    );
    let received = "";
    const reading = streamedText(askStream(gateway), (soFar) => (received = soFar)).catch((error) => error);
    await until(() => mock.callsTo("/check").length >= 2);
    first.resolve({ allowed: false });
    expect(await reading).toMatchObject({ code: "policy" });
    expect(received).toBe("");
  });

  test("choices are checked apart, and one bad choice ends the stream and is recorded", async () => {
    await route({ guardrails: webhook("window") });
    const deltas = [
      ["clean ", 0],
      ["ZEB", 1],
      ["words", 0],
      ["RA", 1],
    ].map(([content, index]) => chunk({ content }, null, index));
    mock.onChat(() => sse([...deltas, chunk({}, "stop", 0), chunk({}, "stop", 1), "[DONE]"].map(event)));
    const response = await gateway.chat("hello", { stream: true, n: 2 });
    const body = await response.text();
    expect(body).not.toContain("ZEB");
    expect(body).toContain("guardrail_violation");
    expect(body).not.toContain("[DONE]");
    const id = response.headers.get("x-request-id");
    const { decisions } = await gateway.adminJson(`/admin/decisions?request_id=${id}`);
    expect(decisions).toMatchObject([{ event: "ai.guardrail.output", outcome: "deny", guardrail: "policy" }]);
    expect(await gateway.logLine(id)).toMatchObject({ status: 200, code: "policy" });
  });

  test("a vendor's failure takes the posture", async () => {
    mock.on("/check", () => new Response("", { status: 400 }));
    await route({ guardrails: webhook("window") });
    await expect(streamedText(askStream(gateway))).rejects.toMatchObject({ code: "policy" });
    await route({ guardrails: webhook("window", { failure_posture: "open" }) });
    expect(await streamedText(askStream(gateway))).toBe("fixture response");
  });

  test("text held back when the model's stream breaks is never released", async () => {
    await route({ guardrails: webhook("window") });
    mock.onChat(() => sse(chatEvents(["unchecked"]).slice(0, 2)));
    const body = await (await gateway.chat("hello", { stream: true })).text();
    expect(body).toContain("stream_interrupted");
    expect(body).not.toContain("unchecked");
  });

  test("logging_only sees the whole answer afterwards and blocks nothing", async () => {
    await route({ guardrails: webhook("window", { mode: "logging_only" }) });
    mock.onChat(() => sse(chatEvents(["ZEB", "RA"])));
    expect(await streamedText(askStream(gateway))).toBe("ZEBRA");
    await until(() => mock.callsTo("/check").some(({ json }) => json.phase === "output" && json.input === "ZEBRA"));
  });
});

test("hold checks once, and a block is a plain 400", async () => {
  await route({ guardrails: webhook("hold") });
  expect(await streamedText(askStream(gateway))).toBe("fixture response");
  expect(mock.callsTo("/check").map((check) => check.json.input)).toEqual(["fixture response"]);
  mock.onChat(() => sse(chatEvents(["ZEB", "RA"])));
  await refusal(gateway.chat("hello", { stream: true }), 400);
});

test.each(["window", "hold"])(
  "with %s, the client's own helpers rebuild the answer, usage included",
  async (streaming) => {
    await route({ guardrails: { ...masking, ...webhook(streaming) } });
    const usage = { prompt_tokens: 3, completion_tokens: 2, total_tokens: 5 };
    const events = DIALECTS.chat.events(["Hello ", "there"], ['{"a"', ":1}"]);
    mock.onChat(() => sse(events.toSpliced(-1, 0, event({ ...chunk({}), choices: [], usage }))));
    const request = { ...DIALECTS.chat.request("hi"), stream_options: { include_usage: true } };
    expect(await gateway.client().chat.completions.stream(request).finalChatCompletion()).toMatchObject({
      choices: [
        {
          finish_reason: "tool_calls",
          message: { role: "assistant", content: "Hello there", tool_calls: [call('{"a":1}')] },
        },
      ],
      usage,
    });
    mock.on("/v1/responses", () => sse(responseEvents(["Write to ", EMAIL], ['{"a"', ":1}"])));
    const numbers = [];
    const stream = gateway.client().responses.stream({ model: "m", input: "hi" });
    stream.on("event", (next) => numbers.push(next.sequence_number));
    expect(await stream.finalResponse()).toMatchObject({
      output_text: expect.stringMatching(/^Write to <EMAIL\w*>$/),
      output: [{}, { arguments: '{"a":1}' }],
    });
    expect(numbers).toEqual([...numbers.keys()]);
  },
);

test("log probabilities never give away a masked value", async () => {
  await route({ guardrails: masking });
  const withLogprobs = (content) => ({
    ...chunk({}),
    choices: [{ index: 0, delta: { content }, logprobs: { content: [{ token: content }] } }],
  });
  const say = (...pieces) =>
    mock.onChat(() => sse([...pieces.map(withLogprobs), chunk({}, "stop"), "[DONE]"].map(event)));
  say("quinlan", "@example.org");
  for (const logprobs of [true, false])
    expect(await (await gateway.chat("hi", { stream: true, logprobs })).text()).not.toContain("quinlan");
  say("all ", "clean");
  expect(await (await gateway.chat("hi", { stream: true, logprobs: true })).text()).toContain(
    '[{"token":"all "},{"token":"clean"}]',
  );
});

test("a stream that nobody asked for is still checked", async () => {
  mock.onChat(() => sse(chatEvents(["ZEB", "RA"])));
  for (const streaming of ["reject", "window", "hold"]) {
    await route({ guardrails: webhook(streaming) });
    const body = await (await gateway.chat("hello")).text();
    expect(body).toContain("guardrail_violation");
    expect(body).not.toContain("ZEB");
  }
});

test("a schema holds a stream until the whole answer is valid", async () => {
  await route({ guardrails: { output: [{ type: "schema", schema: { type: "object", required: ["ok"] } }] } });
  mock.onChat(() => sse(chatEvents(['{"o', 'k":true}'])));
  expect(await streamedText(askStream(gateway))).toBe('{"ok":true}');
  mock.onChat(() => sse(chatEvents(['{"n', 'o":true}'])));
  expect((await refusal(gateway.chat("hello", { stream: true }), 400)).code).toBe("schema");
});
