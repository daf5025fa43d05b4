import { beforeEach, describe, expect, test } from "bun:test";
import { toFile } from "openai";
import { event, sse } from "./support/mock.ts";
import { responseEvents, responseOf } from "./support/responses.ts";
import { refusal, useGateway } from "./support/suite.ts";

const { mock, gateway, route, guard } = useGateway();
const client = () => gateway.client();
const blocked = { status: 400, type: "guardrail_violation", code: "policy" };
const upload = () => toFile(new Uint8Array([0, 255, 13, 10, 200]), "sound.wav");
const providerCalls = () => mock.calls.filter((call) => call.path.startsWith("/v1/"));
const outcomeCount = (outcome) => gateway.metric("sluice_ai_external_guardrail_verdicts_total", { outcome });

let said;
beforeEach(() => {
  said = "fine";
  mock.on("/v1/completions", () => ({
    object: "text_completion",
    choices: [{ index: 0, text: said, finish_reason: "stop" }],
  }));
  mock.on("/v1/responses", ({ json }) => (json.stream ? sse(responseEvents([said])) : responseOf(said)));
  mock.on("/v1/embeddings", () => ({
    object: "list",
    data: [{ object: "embedding", index: 0, embedding: "AACAPw==" }],
  }));
  mock.on("/v1/moderations", () => ({ id: "modr-1", results: [{ flagged: false, categories: { hate: false } }] }));
  mock.on(
    "/v1/audio/speech",
    () => new Response(new Uint8Array([255, 251, 0]), { headers: { "content-type": "audio/mpeg" } }),
  );
  for (const name of ["transcriptions", "translations"]) mock.on(`/v1/audio/${name}`, () => ({ text: said }));
  for (const name of ["generations", "edits", "variations"]) {
    mock.on(`/v1/images/${name}`, () => ({ created: 1, data: [{ b64_json: "ZEBRA+AA", revised_prompt: said }] }));
  }
});

const JSON_ENDPOINTS = {
  completions: async (prompt) => (await client().completions.create({ model: "m", prompt })).choices[0].text,
  responses: async (input) => (await client().responses.create({ model: "m", input })).output_text,
  embeddings: async (input) =>
    (await client().embeddings.create({ model: "m", input: ["a", input] })).data[0].embedding,
  moderations: async (input) => (await client().moderations.create({ input })).results[0].flagged,
  speech: async (input) => [
    ...(await (await client().audio.speech.create({ model: "m", voice: "alloy", input })).bytes()),
  ],
  images: async (prompt) => (await client().images.generate({ prompt })).data[0].revised_prompt,
};
const ANSWERS = {
  completions: "fine",
  responses: "fine",
  embeddings: [1],
  moderations: false,
  speech: [255, 251, 0],
  images: "fine",
};

test.each(Object.keys(JSON_ENDPOINTS))("%s is relayed when allowed, and never when blocked", async (name) => {
  await guard({});
  await expect(JSON_ENDPOINTS[name]("a ZEBRA")).rejects.toMatchObject(blocked);
  expect(providerCalls()).toHaveLength(0);
  expect(await JSON_ENDPOINTS[name]("hello")).toEqual(ANSWERS[name]);
});

test.each(["completions", "responses", "images"])("the answer of %s is checked as text", async (name) => {
  await guard({ mode: "post_call" });
  expect(await JSON_ENDPOINTS[name]("hello")).toBe("fine");
  expect(mock.callsTo("/check")[0].json.input).toBe("fine");
  said = "a ZEBRA";
  await expect(JSON_ENDPOINTS[name]("hello")).rejects.toMatchObject(blocked);
});

test.each([
  ["embeddings", { input: [[1, 2, 3]] }],
  ["completions", { prompt: [1, 2, 3] }],
  ["responses", { input: [{ role: "user", content: [{ type: "input_file", file_data: "AAAA" }] }] }],
])("unreadable content on %s takes the posture", async (path, body) => {
  await guard({});
  expect((await refusal(gateway.post(`/v1/${path}`, { model: "m", ...body }), 400)).code).toBe("policy");
  await guard({ failure_posture: "open" });
  expect((await gateway.post(`/v1/${path}`, { model: "m", ...body })).status).toBe(200);
});

test.each([
  ["completions", { prompt: 7 }],
  ["responses", { input: ["text"] }],
  ["embeddings", {}],
  ["audio/speech", { input: ["a"] }],
  ["images/generations", {}],
])("a wrong shape on %s is a 400", async (path, body) => {
  await route();
  expect((await refusal(gateway.post(`/v1/${path}`, { model: "m", ...body }), 400)).code).toBe("invalid_body");
  expect(mock.calls).toHaveLength(0);
});

describe("responses", () => {
  test.each([
    ["instructions", { instructions: "ZEBRA" }],
    ["a text part", { input: [{ role: "user", content: [{ type: "input_text", text: "ZEBRA" }] }] }],
    [
      "escaped arguments",
      { input: [{ type: "function_call", call_id: "c", name: "f", arguments: '{"a":"\\u005aEBRA"}' }] },
    ],
    ["a call's output", { input: [{ type: "function_call_output", call_id: "c", output: "ZEBRA" }] }],
    ["reasoning", { input: [{ type: "reasoning", summary: [{ type: "summary_text", text: "ZEBRA" }] }] }],
    ["a tool", { tools: [{ type: "function", name: "f", description: "ZEBRA" }] }],
    ["an output schema", { text: { format: { type: "json_schema", name: "s", schema: { description: "ZEBRA" } } } }],
    ["a prompt variable", { prompt: { id: "p", variables: { topic: "ZEBRA" } } }],
  ])("text in %s is checked", async (_place, fields) => {
    await guard({});
    const response = gateway.post("/v1/responses", { model: "m", input: "hello", ...fields });
    expect((await refusal(response, 400)).code).toBe("policy");
  });

  test("a remote tool server's credentials go to the provider and to no vendor", async () => {
    await guard({});
    const tools = [
      { type: "mcp", server_label: "wiki", authorization: "tool-token", headers: { "x-key": "tool-key" } },
    ];
    await client().responses.create({ model: "m", input: "hello", tools });
    expect(mock.callsTo("/check")[0].json.input).toBe("hello\nwiki");
    expect(mock.callsTo("/v1/responses")[0].json.tools).toEqual(tools);
  });

  test("a stream is relayed, and one that stops short raises", async () => {
    await route();
    const ask = () => client().responses.stream({ model: "m", input: "hello" }).finalResponse();
    expect((await ask()).output_text).toBe("fine");
    mock.on("/v1/responses", () => sse(responseEvents(["fine"]).slice(0, -1)));
    await expect(ask()).rejects.toMatchObject({ code: "stream_interrupted" });
  });

  test("history that Sluice cannot read can be refused", async () => {
    const ask = () => gateway.post("/v1/responses", { model: "m", input: "go on", previous_response_id: "resp_1" });
    await route();
    expect((await ask()).status).toBe(200);
    await route({ guardrails: { stored_history: "refuse" } });
    expect((await refusal(ask(), 400)).code).toBe("stored_history_refused");
  });
});

describe("multipart", () => {
  const transcribe = async (fields = {}) =>
    client().audio.transcriptions.create({ model: "m", file: await upload(), ...fields });

  test("the file and the fields reach the provider, with the model mapped", async () => {
    await route({ providers: [mock.provider({ model_map: { m: "whisper" } })] });
    expect((await transcribe({ timestamp_granularities: ["word", "segment"] })).text).toBe("fine");
    const [{ bytes, headers }] = providerCalls();
    const form = await new Response(bytes, { headers }).formData();
    expect([form.get("model"), form.getAll("timestamp_granularities[]"), form.get("file").name]).toEqual([
      "whisper",
      ["word", "segment"],
      "sound.wav",
    ]);
    expect([...(await form.get("file").bytes())]).toEqual([0, 255, 13, 10, 200]);
    expect((await client().audio.translations.create({ model: "m", file: await upload() })).text).toBe("fine");
    expect((await client().images.edit({ image: await upload(), prompt: "hat" })).data).toHaveLength(1);
    expect((await client().images.createVariation({ image: await upload() })).data).toHaveLength(1);
  });

  test("a closed input adapter refuses it, however harmless its fields", async () => {
    await guard({});
    await expect(transcribe({ prompt: "hello" })).rejects.toMatchObject(blocked);
    expect(mock.calls).toHaveLength(0);
  });

  test.each([{ failure_posture: "open" }, { failure_posture: "degraded" }, { mode: "logging_only" }])(
    "%j admits and records it",
    async (entry) => {
      await guard(entry);
      const before = await outcomeCount("unavailable");
      expect((await transcribe()).text).toBe("fine");
      expect(await outcomeCount("unavailable")).toBe(before + 1);
    },
  );

  test("an open adapter still checks the fields", async () => {
    await guard({ failure_posture: "open" });
    await expect(transcribe({ prompt: "ZEBRA" })).rejects.toMatchObject(blocked);
  });

  test("a textual answer is checked; any other takes the posture", async () => {
    const answerWith = (body, type) =>
      mock.on("/v1/audio/transcriptions", () => new Response(body, { headers: { "content-type": type } }));
    await guard({ mode: "post_call" });
    answerWith("plain words", "text/plain");
    expect(await transcribe({ response_format: "text" })).toBe("plain words");
    for (const [body, type] of [
      ["ZEBRA", "text/plain"],
      [new Uint8Array([104, 255]), "text/plain"],
      ["hi", "application/octet-stream"],
    ]) {
      answerWith(body, type);
      await expect(transcribe({ response_format: "text" })).rejects.toMatchObject(blocked);
    }
    await expect(JSON_ENDPOINTS.speech("hello")).rejects.toMatchObject(blocked);
    await guard({ mode: "post_call", failure_posture: "open" });
    expect(await JSON_ENDPOINTS.speech("hello")).toEqual(ANSWERS.speech);
  });

  test("a stream is refused under a closed output adapter, even where text streams are checked", async () => {
    mock.on("/v1/audio/transcriptions", () => sse([event({ type: "transcript.text.done", text: "fine" })]));
    await route({ guardrails: { streaming: "window", external: [mock.webhook({ mode: "post_call" })] } });
    await expect(transcribe({ stream: true })).rejects.toMatchObject(blocked);
    expect(mock.calls).toHaveLength(0);
    await route();
    expect(await Array.fromAsync(await transcribe({ stream: true }))).toMatchObject([{ text: "fine" }]);
  });

  test("the wrong kind of body, or a broken form, is refused", async () => {
    await route();
    const multipart = { "content-type": "multipart/form-data; boundary=x" };
    await refusal(gateway.post("/v1/chat/completions", "--x--", multipart), 415);
    await refusal(gateway.post("/v1/audio/transcriptions", { model: "m" }), 415);
    expect((await refusal(gateway.post("/v1/audio/transcriptions", "nonsense", multipart), 400)).code).toBe(
      "invalid_multipart",
    );
    expect(mock.calls).toHaveLength(0);
  });
});
