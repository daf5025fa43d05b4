import { afterAll, beforeAll, beforeEach, expect, test } from "bun:test";
import { configFor, startGateway } from "./support/gateway.ts";
import { PROVIDER_KEY, startMock } from "./support/mock.ts";

const mock = startMock();
let gateway;
beforeAll(async () => {
  gateway = await startGateway(configFor(mock, { action: { guardrails: { external: [mock.webhook()] } } }));
});
beforeEach(() => mock.reset());
afterAll(async () => {
  await gateway.stop();
  mock.stop();
});

const ask = (content, fields = {}) =>
  gateway.client().chat.completions.create({ model: "m", messages: [{ role: "user", content }], ...fields });

test("an allowed prompt is checked, then answered with the provider's key", async () => {
  expect((await ask("hello")).choices[0].message.content).toBe("fixture response");
  expect(mock.callsTo("/check")[0].json).toEqual({ input: "hello", model: "m", phase: "input" });
  expect(mock.modelCalls()[0].headers.authorization).toBe(`Bearer ${PROVIDER_KEY}`);
});

test("a stream is relayed", async () => {
  let text = "";
  for await (const part of await ask("hello", { stream: true })) text += part.choices[0].delta.content ?? "";
  expect(text).toBe("fixture response");
});

test("a blocked prompt never reaches the model, and is logged, counted, recorded and traced", async () => {
  const response = await gateway.chat("ZEBRA");
  const id = response.headers.get("x-request-id");
  expect(response.status).toBe(400);
  expect(await response.json()).toEqual({
    error: {
      type: "guardrail_violation",
      code: "policy",
      message: "external guardrail blocked content",
      request_id: id,
    },
  });
  expect(mock.modelCalls()).toHaveLength(0);
  expect((await gateway.logLine(id)).guardrails).toMatchObject([{ guardrail: "policy", outcome: "block" }]);
  expect(await gateway.metric("sluice_ai_external_guardrail_verdicts_total", { outcome: "block" })).toBe(1);
  expect((await gateway.adminJson("/admin/decisions")).decisions).toMatchObject([{ outcome: "deny", request_id: id }]);
  expect((await gateway.adminJson(`/admin/traces/${id}`)).steps).toMatchObject([{ name: "policy", outcome: "block" }]);
});
