import { describe, expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NEAR_MISSES, SAME_ANSWER, SAME_ANSWER_IN_OTHER_WORDS } from "../eval/question-pairs.ts";
import { mayShareAnswer } from "../src/policies/cache/second-test.ts";
import { topicEmbeddings } from "./support/embeddings.ts";
import { startMock } from "./support/mock.ts";

const bothWays = (a, b) => [mayShareAnswer(a, b), mayShareAnswer(b, a)];

describe.each(Object.entries(NEAR_MISSES))("%s", (_kind, pairs) => {
  test.each(pairs)("%p never shares with %p", (a, b) => expect(bothWays(a, b)).toEqual([false, false]));
});

test.each(SAME_ANSWER)("%p shares with %p", (a, b) => expect(bothWays(a, b)).toEqual([true, true]));

test("any two questions get one verdict in both directions, and each shares with itself", () => {
  const texts = [SAME_ANSWER, SAME_ANSWER_IN_OTHER_WORDS, ...Object.values(NEAR_MISSES)].flat(2);
  const sample = texts.filter((text, at) => text.length > 50 || at % 5 === 0);
  expect(texts.filter((text) => !mayShareAnswer(text, text))).toEqual([]);
  expect(sample.filter((a) => sample.some((b) => mayShareAnswer(a, b) !== mayShareAnswer(b, a)))).toEqual([]);
});

test("a long text shares only with itself, wherever the difference lies", () => {
  const report = "The quarter went as planned. ".repeat(50_000);
  expect(mayShareAnswer(`${report}Approve it.`, `${report}Approve it.\n`)).toBe(true);
  expect(mayShareAnswer(`${report}Approve it.${report}`, `${report}Reject it.${report}`)).toBe(false);
});

test("in code, indentation and punctuation count", () => {
  expect(mayShareAnswer("What is printed?\nif a:\n  f()\n  g()", "What is printed?\nif a:\n  f()\ng()")).toBe(false);
  expect(mayShareAnswer("Is this valid? f(a, b);", "Is this valid? f(a b);")).toBe(false);
});

test("the evaluation prints rates by threshold for an embeddings endpoint", async () => {
  const data = mkdtempSync(join(tmpdir(), "sluice-eval-"));
  const mock = startMock();
  mock.on("/v1/embeddings", topicEmbeddings);
  const sets = {
    paws: [
      { a: "The train from Rome to Oslo", b: "The train from Oslo to Rome", label: 0 },
      { a: "The mascot is a fox", b: "The payroll is late", label: 0 },
    ],
    gptcache: [{ a: "How do I book a vacation?", b: "How can I book a vacation", label: 1 }],
    banking77: [
      { text: "Lock the payroll", intent: "lock" },
      { text: "Unlock the payroll", intent: "unlock" },
      { text: "Please lock the payroll", intent: "lock" },
    ],
  };
  try {
    for (const [name, rows] of Object.entries(sets)) {
      mkdirSync(join(data, `cache-${name}`));
      await Bun.write(join(data, `cache-${name}/dev.jsonl`), rows.map((row) => JSON.stringify(row)).join("\n"));
    }
    const run = Bun.spawn(
      [process.execPath, "eval/main.ts", "cache", "--data", data, "--embedder-url", `${mock.url}/v1`],
      {
        cwd: join(import.meta.dir, ".."),
        env: { ...process.env, EMBEDDER_API_KEY: "sk-eval" },
      },
    );
    const output = await run.stdout.text();
    expect(await run.exited).toBe(0);
    const [alone, tested] = output.split("\n").filter((line) => /│ 0\.9 /.test(line));
    // PAWS near misses come first, and Banking77's hits and wrong hits last.
    expect(alone).toMatch(/0\.9 +│ 50\.0% \(1\/2\).*\(2\/3\) +│ 50\.0% \(1\/2\) +│$/);
    expect(tested).toMatch(/0\.9 +│ 0\.0% \(0\/2\).*\(1\/3\) +│ 0\.0% \(0\/1\) +│$/);
    expect(new Set(mock.calls.map(({ headers }) => headers.authorization))).toEqual(new Set(["Bearer sk-eval"]));
  } finally {
    await mock.stop();
    rmSync(data, { recursive: true });
  }
}, 30_000);
