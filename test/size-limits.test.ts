import { expect, test } from "bun:test";
import { MAX_MASKED_VALUES } from "../src/core/placeholders.ts";
import { MAX_JSON_DEPTH, MAX_JSON_VALUES } from "../src/dialects/parse-json.ts";
import { MAX_TEXTS } from "../src/dialects/view-builder.ts";
import { until } from "./support/gateway.ts";
import { answerOf, guardedAction, requestOf } from "./support/large-shapes.ts";
import { chatEvents, chunk, completion, event, sse } from "./support/mock.ts";
import { askStream, refusal, streamedText, useGateway } from "./support/suite.ts";

const { mock, gateway, route } = useGateway();
const post = (body) => gateway.post("/v1/chat/completions", body);
const withExtra = (json) => `{"model":"m","messages":[{"role":"user","content":"hi"}],"extra":${json}}`;
const json = (text) => new Response(text, { headers: { "content-type": "application/json" } });
const SIZE = 32 * 1024 * 1024;

test.each([
  ["bytes", 413, "body_too_large", (over) => withExtra("0").padEnd(SIZE + over)],
  [
    "levels",
    400,
    "body_too_deep",
    (over) => withExtra("[".repeat(MAX_JSON_DEPTH - 1 + over) + "]".repeat(MAX_JSON_DEPTH - 1 + over)),
  ],
  ["values", 400, "too_many_values", (over) => withExtra(`[0${",0".repeat(MAX_JSON_VALUES - 7 + over)}]`)],
  ["texts", 400, "too_many_values", (over) => requestOf("messages", MAX_TEXTS + over)],
  ["masked values", 400, "too_many_values", (over) => requestOf("addresses", MAX_MASKED_VALUES + over)],
  ["values in a tool's result", 400, "too_many_values", (over) => requestOf("nesting", MAX_JSON_VALUES - 1 + over)],
])("a request's %s pass at the limit, and one more is refused", async (_, status, code, build) => {
  await route(guardedAction(mock));
  expect((await refusal(post(build(1)), status)).code).toBe(code);
  expect(mock.calls).toEqual([]);
  expect((await post(build(0))).status).toBe(200);
});

test.each([
  ["bytes", (over) => answerOf("prose", 1).padEnd(SIZE + over)],
  // The word that the parts spell together is a text too.
  ["texts", (over) => answerOf("parts", MAX_TEXTS - 1 + over)],
  ["choices", (over) => answerOf("empties", MAX_TEXTS + over)],
])("an answer's %s pass at the limit, and one more is refused", async (_, build) => {
  await route(guardedAction(mock));
  mock.onChat(() => json(build(1)));
  expect((await refusal(gateway.chat("hi"), 502)).code).toBe("answer_too_large");
  mock.onChat(() => json(build(0)));
  expect((await gateway.chat("hi")).status).toBe(200);
});

test("requests of very many texts share a budget, which is given back", async () => {
  await route({ guardrails: { external: [mock.webhook()] } });
  const gate = Promise.withResolvers();
  mock.onChat(() => gate.promise.then(() => completion("done")));
  const body = requestOf("tools", 170_000);
  const held = Array.from({ length: 5 }, () => post(body));
  await until(() => mock.modelCalls().length === 5);
  expect((await refusal(post(body), 503)).code).toBe("overloaded");
  gate.resolve();
  for (const response of await Promise.all(held)) await gateway.logLine(response.headers.get("x-request-id"));
  expect((await post(body)).status).toBe(200);
});

test("a form has at most 1000 fields", async () => {
  mock.on("/v1/audio/transcriptions", () => ({ text: "hi" }));
  await route();
  const send = (count) => {
    const body = new FormData();
    for (let at = 0; at < count; at++) body.append(`f${at}`, "v");
    return fetch(`${gateway.url}/v1/audio/transcriptions`, { method: "POST", body });
  };
  expect((await refusal(send(1001), 400)).code).toBe("too_many_values");
  expect((await send(1000)).status).toBe(200);
});

test("headers are bounded", async () => {
  const send = (size) => gateway.chat("hi", {}, { "x-padding": "a".repeat(size) });
  expect([(await send(15_000)).status, (await send(17_000)).status]).toEqual([200, 431]);
});

test("an event, and a checked stream's count of texts, are bounded", async () => {
  await route({ max_body_size: 100_000, guardrails: { output: [{ type: "pii" }] } });
  const read = (events) => {
    mock.onChat(() => sse(events));
    return streamedText(askStream(gateway)).then(
      ({ length }) => length,
      ({ code }) => code,
    );
  };
  expect(await read(chatEvents(["ab ".repeat(33_000)]))).toBe(99_000);
  expect(await read(chatEvents(["ab ".repeat(34_000)]))).toBe("answer_too_large");
  const choices = (count) => [...Array(count).keys()].map((at) => chunk({ content: "a" }, null, at));
  expect(await read([...choices(4096), "[DONE]"].map(event))).toBe(4096);
  expect(await read([...choices(4097), "[DONE]"].map(event))).toBe("answer_too_large");
});

test.each([
  ["objects", () => answerOf("empties", 2_000_000)],
  ["levels", () => `{"choices":${"[".repeat(MAX_JSON_DEPTH)}${"]".repeat(MAX_JSON_DEPTH)}}`],
])("an answer of too many %s is refused, not read as plain text", async (_, build) => {
  await route(guardedAction(mock));
  mock.onChat(() => json(build()));
  expect((await refusal(gateway.chat("hi"), 502)).code).toBe("answer_too_large");
});
