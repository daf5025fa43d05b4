import { expect, test } from "bun:test";
import { ActivityHistory } from "../src/telemetry/history.ts";

const answered = (value) =>
  [{ name: "sluice_ai_requests_total", values: [{ labels: { status: 200 }, value }] }] as never;

function clocked() {
  const clock = { seconds: 1_000_000 };
  return { clock, history: new ActivityHistory(() => clock.seconds * 1000) };
}

test("each thread's growth is counted once, in the step in which it was seen", () => {
  const { clock, history } = clocked();
  const [first, replacement] = [{}, {}];
  history.observe(first, answered(5));
  history.observe(first, answered(5));
  clock.seconds += 10;
  history.observe(first, answered(7));
  history.observe(replacement, answered(1));
  const { points, total, step_secs } = history.activity(300);
  expect([points.length, step_secs, total.requests.answered]).toEqual([60, 5, 8]);
  expect(points.slice(-3).map(({ requests }) => requests.answered)).toEqual([5, 0, 3]);
  expect(points.at(-1)?.at).toBe(new Date(clock.seconds * 1000).toISOString());
});

test("an hour is kept at most, and idle seconds take no room", () => {
  const { clock, history } = clocked();
  const thread = {};
  for (let count = 0; count < 100; count++, clock.seconds++) history.observe(thread, answered(1));
  expect(history.within(Infinity)).toHaveLength(1);
  for (let count = 2; count < 5000; count++, clock.seconds++) history.observe(thread, answered(count));
  expect(history.within(Infinity)).toHaveLength(3600);
  clock.seconds += 3600;
  expect(history.activity(3600).total.requests.answered).toBe(0);
});

test("the default window grows with what there is to show", () => {
  const { clock, history } = clocked();
  expect(history.fittingWindow()).toBe(120);
  history.observe({}, answered(1));
  for (const seconds of [120, 300, 600, 600, 900]) {
    expect(history.fittingWindow()).toBe(seconds);
    expect(history.activity(seconds).total.requests.answered).toBe(1);
    clock.seconds += 148;
  }
});

test("percentiles are interpolated within their buckets", () => {
  const { history } = clocked();
  const buckets = { 0.001: 0, 0.0025: 90, 0.005: 90, 0.01: 100, "+Inf": 100 };
  const values = Object.entries(buckets).map(([le, value]) => ({ labels: { le }, value }));
  history.observe({}, [{ name: "sluice_ai_added_latency_seconds", values }] as never);
  const { total, points } = history.activity(60);
  expect(total.added_latency_ms).toEqual({ p50: 1.833, p99: 9.5 });
  expect(points[0]?.added_latency_ms).toEqual({ p50: null, p99: null });
});
