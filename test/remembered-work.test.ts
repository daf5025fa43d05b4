import { expect, test } from "bun:test";
import { normalise } from "../src/guardrails/builtin/injection/normalise.ts";
import { memoiseByToken } from "../src/knowledge/token-memo.ts";
import { findTrace, recentTraces, recordTrace } from "../src/telemetry/traces.ts";
import { property } from "./support/generate.ts";

const analyse = (token) => token.split(",").filter(Boolean);
const memoised = memoiseByToken(analyse);

property("remembered tokens give what analysing each would", (random) => {
  const text = random.text(400, ["a", "b", "ab", "é", "東", "🙂", ",", " ", "\n", "abcdefg"]);
  expect(memoised(text)).toEqual(text.split(/\s/).flatMap(analyse));
});

test("tokens that outnumber the slots are told apart", () => {
  const tokens = Array.from({ length: 100_000 }, (_, at) => `t${at}`);
  for (const order of [tokens, tokens.toReversed()]) expect(memoised(order.join(" "))).toEqual(order);
});

test.each([10, 30_000, 100_000])("origins in %d characters outlast the folding of another text", (length) => {
  const folded = normalise("ﬃ".repeat(length));
  normalise("\u200b".repeat(50) + "é".repeat(50));
  expect(folded.text).toBe("ffi".repeat(length));
  const origin = folded.origins();
  expect([origin[2], origin[3], origin[3 * length - 1], origin[3 * length]]).toEqual([0, 1, length - 1, length]);
});

test("a trace that is written over leaves nothing of itself", () => {
  const step = (name, steps) => ({
    name,
    type: "rag",
    outcome: "ok",
    start_ms: 0.5,
    duration_ms: 2,
    ...(steps && { steps }),
  });
  const shapes = [[step("a", [step("b"), step("c")]), step("d")], [], [step("e")]];
  const traceOf = (at) => ({
    request_id: `r${at}`,
    origin: "ai.local",
    project: at % 2 ? "acme" : undefined,
    endpoint: "chat",
    status: 200,
    code: undefined,
    duration_ms: at,
    steps: shapes[at % 3],
  });
  for (let at = 0; at < 5100; at++) recordTrace(traceOf(at), at, at % 7 === 0);
  expect(findTrace("r99")).toBeUndefined();
  for (let at = 5000; at < 5100; at++) expect(findTrace(`r${at}`)).toEqual(traceOf(at));
  expect(recentTraces(2).map(({ request_id }) => request_id)).toEqual(["r5099", "r5098"]);
});
