import { expect, test } from "bun:test";
import { loadConfig } from "../src/config/load.ts";
import { Cancellation } from "../src/core/cancellation.ts";
import { Exchange } from "../src/core/exchange.ts";
import { chat } from "../src/dialects/chat.ts";
import { recordIntervention } from "../src/providers/bedrock/guardrail.ts";
import {
  awsError,
  bedrockProvider,
  converse,
  conversePath,
  eventStream,
  frame,
  MODEL,
  streamPath,
  textFrames,
} from "./support/bedrock.ts";
import { until } from "./support/gateway.ts";
import { refusal, useGateway } from "./support/suite.ts";

const { mock, gateway, route } = useGateway();

const bedrock_guardrail = { identifier: "gr-1", version: 2, trace: true };
const guarded = () => bedrockProvider(mock, { bedrock_guardrail });
const withFallback = (first = guarded()) => route({ routing: "fallback_chain", providers: [first, mock.provider()] });
const ask = (fields = {}, text = "hello") => gateway.chat(text, { model: MODEL, ...fields });
const STOP = "guardrail_intervened";
const violence = {
  contentPolicy: {
    filters: [
      { type: "VIOLENCE", action: "BLOCKED" },
      { type: "HATE", action: "NONE" },
    ],
  },
};
const trace = { guardrail: { modelOutput: ["SPAN"], outputAssessments: { "gr-1": [violence] } } };
const REASON = "Bedrock guardrail intervened on the completion (content_filter:VIOLENCE)";

const blocks = () =>
  gateway.metric("sluice_ai_external_guardrail_verdicts_total", {
    provider: "bedrock_inline",
    phase: "output",
    outcome: "block",
  });
const waste = () => gateway.metric("sluice_ai_wasted_tokens_total", { kind: "validation_failed" });

async function expectOneDenial(id) {
  await gateway.logLine(id);
  const own = async () =>
    (await gateway.adminJson("/admin/decisions")).decisions.filter(({ request_id }) => request_id === id);
  await until(async () => (await own()).length > 0);
  expect(await own()).toMatchObject([
    { event: "ai.guardrail.output", outcome: "deny", guardrail: "bedrock_guardrail", reason: REASON },
  ]);
}

test("an intervention is a 403 with a record, a count and waste, and does not fail over", async () => {
  await withFallback();
  mock.on(conversePath(), () => converse("Sorry.", STOP, { trace }));
  const error = await refusal(ask(), 403);
  expect(error).toMatchObject({ type: "guardrail_violation", code: "bedrock_guardrail", message: REASON });
  expect(mock.calls.map(({ json }) => json.guardrailConfig)).toEqual([
    { guardrailIdentifier: "gr-1", guardrailVersion: "2", trace: "enabled" },
  ]);
  await expectOneDenial(error.request_id);
  expect([await blocks(), await waste()]).toEqual([1, 11]);
});

test("an allowed answer carries no trace and is not counted", async () => {
  await withFallback();
  const before = await blocks();
  mock.on(conversePath(), () => converse("Fine.", "end_turn", { trace }));
  const text = await (await ask()).text();
  expect(text).toContain("Fine.");
  expect(text).not.toMatch(/SPAN|trace/);
  expect(await blocks()).toBe(before);
});

test("the stop reason is read where no guardrail is configured", async () => {
  await withFallback(bedrockProvider(mock));
  mock.on(conversePath(), () => converse("", STOP));
  expect((await refusal(ask(), 403)).message).toBe("Bedrock guardrail intervened on the generation");
  expect(mock.calls[0].json).not.toHaveProperty("guardrailConfig");
});

test("the reason names eight policies at most, and never a match", async () => {
  await withFallback();
  const hit = { match: "SPAN", action: "BLOCKED" };
  const prompt = {
    wordPolicy: { customWords: [hit, hit], managedWordLists: [{ ...hit, type: "PROFANITY" }] },
    sensitiveInformationPolicy: { piiEntities: [{ ...hit, type: "EMAIL" }], regexes: [{ ...hit, name: "badge" }] },
    topicPolicy: { topics: [..."abcde"].map((name) => ({ name, action: "BLOCKED" })) },
  };
  mock.on(conversePath(), () =>
    converse("", STOP, { trace: { guardrail: { ...trace.guardrail, inputAssessment: { "gr-1": prompt } } } }),
  );
  const { message, request_id } = await refusal(ask(), 403);
  expect(message).toBe(
    "Bedrock guardrail intervened on the prompt and completion (content_filter:VIOLENCE, custom_words:2, pii:EMAIL, regex:badge, topic:a, topic:b, topic:c, topic:d, ...)",
  );
  await gateway.logLine(request_id);
  expect(gateway.output() + JSON.stringify(await gateway.adminJson("/admin/decisions"))).not.toContain("SPAN");
});

async function intervenedStream(frames = textFrames(["Sorry."], STOP, { trace })) {
  await withFallback();
  mock.on(streamPath(), () => eventStream(frames, 31));
  const response = await ask({ stream: true });
  const text = await response.text();
  const id = response.headers.get("x-request-id");
  await gateway.logLine(id);
  return { id, text };
}

test("a stream ends with content_filter, and gets its record and count", async () => {
  const before = await blocks();
  const { id, text } = await intervenedStream();
  expect(text).toEndWith('"finish_reason":"content_filter"}]}\n\ndata: [DONE]\n\n');
  expect(text).not.toMatch(/SPAN|VIOLENCE/);
  expect(mock.calls.map(({ json }) => json.guardrailConfig.guardrailIdentifier)).toEqual(["gr-1"]);
  await expectOneDenial(id);
  expect(await blocks()).toBe(before + 1);
});

test("an intervened stream's tokens count as waste", async () => {
  const before = await waste();
  await intervenedStream();
  expect(await waste()).toBe(before + 11);
});

test("a stream that breaks after the verdict does not fail over", async () => {
  const { text } = await intervenedStream([
    frame("messageStop", { stopReason: STOP }),
    frame("internalServerException", {}, "exception"),
  ]);
  expect(text).toContain("content_filter");
  expect(mock.calls).toHaveLength(1);
});

test("an intervention leaves nothing to keep its answer", () => {
  const exchange = new Exchange("id", chat, {}, new Cancellation());
  Object.assign(exchange, { caller: { origin: "ai.local" }, keepers: [() => {}] });
  recordIntervention(exchange, undefined);
  expect(exchange.keepers).toBeUndefined();
});

test.each([
  [400, "ValidationException", "The provided guardrail identifier is invalid."],
  [403, "AccessDeniedException", "User is not authorized to perform: bedrock:ApplyGuardrail"],
  [404, "ResourceNotFoundException", "Guardrail not found"],
])("a guardrail reference that fails with %d fails over", async (status, type, message) => {
  await withFallback();
  mock.on(conversePath(), () => awsError(status, type, message));
  expect(await (await ask({}, "what is a guardrail?")).text()).toContain("fixture response");
});

test("an error that quotes the caller's own word does not fail over", async () => {
  await withFallback();
  mock.on(conversePath(), () => awsError(400, "ValidationException", "Value 'guardrail!' at 'toolSpec.name' failed"));
  await refusal(ask({ tools: [{ type: "function", function: { name: "guardrail!" } }] }), 400);
  expect(mock.modelCalls()).toBeEmpty();
});

test("another endpoint is no way around the guardrail", async () => {
  await withFallback();
  const { code } = await refusal(gateway.post("/v1/responses", { model: MODEL, input: "hello" }), 400);
  expect([code, mock.calls]).toEqual(["unsupported_endpoint", []]);
});

test("on another provider type it is a load error that names the alternative", async () => {
  const error = await route({ providers: [mock.provider({ bedrock_guardrail })] }).catch(String);
  expect(error).toMatch(/works only with `provider_type: bedrock`.*guardrails\.external/);
});

test("both Bedrock controls on one route draw one warning", async () => {
  const adapter = (name) =>
    mock.webhook({ name, provider: "bedrock", api_key: "key", guardrail_id: "gr-1", guardrail_version: "1" });
  const providers = [guarded(), { ...guarded(), name: "second" }];
  const { warnings } = await route({ providers, guardrails: { external: [adapter("a"), adapter("b")] } });
  expect(warnings).toHaveLength(1);
  expect(JSON.stringify(warnings)).toContain("AWS bills each evaluation");
});

test("a provider needs only a region and the guardrail's reference", () => {
  const yaml = `
origins:
  "ai.example.com":
    action:
      type: ai_proxy
      providers:
        - name: bedrock
          provider_type: bedrock
          aws_sigv4:
            region: us-east-1
          bedrock_guardrail:
            identifier: gr-abc123def456
            version: DRAFT
            trace: true
`;
  expect(() => loadConfig(yaml, "sluice.yaml", { environment: {} })).not.toThrow();
});

test("the trace is off by default, and a block then names no policy", async () => {
  await withFallback(bedrockProvider(mock, { bedrock_guardrail: { identifier: "gr-1", version: "DRAFT" } }));
  mock.on(conversePath(), () => converse("Sorry.", STOP));
  expect((await refusal(ask(), 403)).message).toBe("Bedrock guardrail intervened on the generation");
  expect(mock.calls[0].json.guardrailConfig).toEqual({
    guardrailIdentifier: "gr-1",
    guardrailVersion: "DRAFT",
    trace: "disabled",
  });
});

test("a route with both Bedrock controls runs both", async () => {
  const fields = { provider: "bedrock", url: mock.url, api_key: "k", guardrail_id: "gr-1", guardrail_version: "2" };
  await route({ providers: [guarded()], guardrails: { external: [mock.webhook(fields)] } });
  mock.on("/guardrail/gr-1/version/2/apply", () => ({ action: "NONE" }));
  mock.on(conversePath(), () => converse("Sorry.", STOP, { trace }));
  expect((await refusal(ask(), 403)).code).toBe("bedrock_guardrail");
  expect(mock.calls.map(({ path }) => path)).toEqual(["/guardrail/gr-1/version/2/apply", conversePath()]);
});
