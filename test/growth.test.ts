import { expect, test } from "bun:test";
import { mergeDelta } from "../src/dialects/choice-deltas.ts";
import { scanSegment } from "../src/guardrails/builtin/clean-passages.ts";
import { refusal, useGateway } from "./support/suite.ts";

const { mock, gateway, route } = useGateway();
const ask = (content) => gateway.chat(content);

test("a mask that would reread the text for each match is refused, unless its matches are bounded", async () => {
  const regex = { type: "regex", patterns: ["a*b|a"], action: "mask" };
  await route({ guardrails: { input: [regex] } });
  expect((await ask("a cab")).status).toBe(200);
  mock.reset();
  expect((await refusal(ask("a".repeat(60_000)), 422)).code).toBe("pattern_too_costly");
  await route({ guardrails: { input: [{ ...regex, max_match_length: 4 }] } });
  expect((await ask("a".repeat(60_000))).status).toBe(200);
});

test("the deltas of very many tool calls each reach their own call", () => {
  const total = {};
  for (const part of ["{", "}"])
    for (let index = 0; index < 50_000; index++)
      mergeDelta(total, { tool_calls: [{ index, function: { arguments: part } }] });
  expect(total.tool_calls).toHaveLength(50_000);
  expect(total.tool_calls.every((call) => call.function.arguments === "{}")).toBe(true);
});

test("a passage is spared only the detector that has found nothing in it", () => {
  const passage = { role: "retrieved", kind: "content", text: "a passage" };
  const finding = { type: "x", start: 0, end: 1 };
  let scans = 0;
  const lenient = { scan: () => (scans++, []) };
  const strict = { scan: () => [finding] };
  for (let round = 0; round < 2; round++) {
    expect(scanSegment(lenient, passage, "input")).toEqual([]);
    expect(scanSegment(strict, passage, "input")).toEqual([finding]);
  }
  expect(scans).toBe(1);
  scanSegment(lenient, { ...passage, role: "user" }, "input");
  expect(scans).toBe(2);
});
