import { expect, test } from "bun:test";
import { join } from "node:path";
import { Findings } from "../soak/findings.ts";
import { Judge } from "../soak/judge.ts";
import { excessOver } from "../soak/level.ts";
import { MARKER } from "../soak/marks.ts";
import { soak } from "../soak/run.ts";
import { completion, LAST_EVENTS, textEvent } from "../soak/wire.ts";
import { findRedisServer } from "./support/redis.ts";

const SOAK_TIMEOUT_MS = 240_000;

test(
  "a short run with every fault passes every check",
  async () => {
    const report = await soak({ requests: 10_000, seconds: 5, seed: 7, redis: findRedisServer() ?? undefined });
    expect(report.failures).toEqual({});
    expect(Object.keys(report.faults).length).toBeGreaterThanOrEqual(14);
    expect(Object.keys(report.outcomes)).toContainValues(["answered", "400 vendor", "503 worker_lost"]);
  },
  SOAK_TIMEOUT_MS,
);

test(
  "with the guardrail left out, the command fails",
  async () => {
    const main = join(import.meta.dir, "../soak/main.ts");
    const { stdout, exitCode } = await Bun.$`${process.execPath} ${main} --requests 300 --unguarded`.nothrow().quiet();
    expect(`${stdout}`.match(/^FAILED.*/gm)).toEqual([expect.stringContaining("should be blocked")]);
    expect(exitCode).toBe(1);
  },
  SOAK_TIMEOUT_MS,
);

const error = (fields = {}) =>
  JSON.stringify({ error: { type: "server_error", code: "worker_lost", message: "lost", request_id: "r", ...fields } });
const failedChecks = (act) => {
  const findings = new Findings();
  act(findings);
  return Object.keys(findings.failures);
};

test.each([
  ["the answer", {}, 200, completion("answer 1: hi"), []],
  ["a clean error", {}, 503, error(), []],
  ["another request's answer", {}, 200, completion("answer 1: ho"), ["answers"]],
  ["half an answer", {}, 200, "{", ["answers"]],
  ["another request's error", {}, 503, error({ request_id: "other" }), ["answers"]],
  ["an internal error", {}, 500, error({ code: "internal_error" }), ["answers"]],
  ["an error that quotes the prompt", {}, 400, error({ message: MARKER }), ["secrets"]],
  ["a stream with no end", { stream: true }, 200, textEvent("answer 1: hi"), ["answers"]],
  ["a stream with two ends", { stream: true }, 200, textEvent("answer 1: hi") + LAST_EVENTS.repeat(2), ["answers"]],
  ["a block that came late", { stream: true }, 200, `${textEvent("OKAPI")}data: ${error()}\n\n`, ["blocked"]],
  ["another tenant's passage", { kind: "rag" }, 200, completion("answer 1: alpha bravo hi"), ["tenants"]],
  ["no passage", { kind: "rag" }, 200, completion("answer 1: hi"), ["answers"]],
])("the judge on %s", (_name, fields, status, body, expected) => {
  const question = { kind: "plain", tenant: "alpha", stream: false, prompt: "hi", ...fields };
  const judge = (findings) => new Judge(findings).judge(question, { status, body, requestId: "r" });
  expect(failedChecks(judge)).toEqual(expected);
});

test("one cached answer for two tenants is noticed", () => {
  const received = { status: 200, requestId: "r", body: completion("answer 1: hi") };
  const serveBoth = (findings) => {
    const judge = new Judge(findings);
    for (const tenant of ["alpha", "bravo"]) judge.judge({ kind: "cached", tenant, prompt: "hi" }, received);
  };
  expect(failedChecks(serveBoth)).toEqual(["tenants"]);
});

test.each([
  ['a_total{b="c"} 6\ngauge 1', []],
  ['a_total{b="c"} 4', ["counters"]],
  ["gauge 9", ["counters"]],
])("the scrape %j after a count of 5", (next, expected) => {
  const scrapes = ['a_total{b="c"} 5\ngauge 9', next];
  expect(failedChecks((findings) => scrapes.forEach((text) => findings.compareCounters(text)))).toEqual(expected);
});

test.each(["rssMiB", "heapMiB", "descriptors", "timers"])("growth in %s is noticed", (name) => {
  const before = { rssMiB: 200, heapMiB: 50, descriptors: 90, timers: 12 };
  expect(excessOver(before, { ...before, [name]: before[name] * 2 })).toEqual([expect.stringContaining(name)]);
});
