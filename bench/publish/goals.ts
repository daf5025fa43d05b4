import type { RunRecord } from "../report.ts";
import type { TargetName } from "../scenario.ts";
import { number, table } from "./markdown.ts";

/** NaN when the run does not have it. */
type Lookup = (row: string, figure: string, target?: TargetName) => number;
type Bound = "at least" | "over" | "at most" | "under";
type Goal = [what: string, bound: Bound, limit: number, unit: string, value: (get: Lookup) => number];

const HOLDS: Record<Bound, (value: number, limit: number) => boolean> = {
  "at least": (value, limit) => value >= limit,
  over: (value, limit) => value > limit,
  "at most": (value, limit) => value <= limit,
  under: (value, limit) => value < limit,
};

const RATE = "requests_per_s";
const against =
  (row: string, figure: string, peer: TargetName) =>
  (get: Lookup): number =>
    get(row, figure) / get(row, figure, peer);

const GOALS: Goal[] = [
  ["One webhook, 1 kB: requests/s against Portkey's", "at least", 5, "x", against("webhook-1k", RATE, "portkey")],
  ["The same against the floor's", "at least", 0.8, "x", against("webhook-1k", RATE, "floor")],
  ["Its added p50 against the floor's", "at most", 1.4, "x", against("webhook-1k", "added_p50_us", "floor")],
  ["Its p99 on one connection against Portkey's", "under", 0.25, "x", against("webhook-1k", "p99_us", "portkey")],
  ["Its p99 at a fixed rate against Portkey's", "under", 0.25, "x", against("webhook-1k", "rate_p99_us", "portkey")],
  ["100 kB: requests/s against Portkey's", "at least", 3, "x", against("webhook-100k", RATE, "portkey")],
  ["1 MB: requests/s against Portkey's", "at least", 3, "x", against("webhook-1m", RATE, "portkey")],
  [
    "CPU for 1 MB against that for 100 kB",
    "at most",
    10,
    "x",
    (get) => get("webhook-1m", "cpu_us") / get("webhook-100k", "cpu_us"),
  ],
  [
    "Stall beside 1 MB against that body's parse",
    "at most",
    1,
    "x",
    (get) => get("stall", "stall_ms") / get("stall", "parse_ms"),
  ],
  [
    "Whole chain: requests/s against Portkey's with one webhook",
    "over",
    1,
    "x",
    against("whole-chain", RATE, "portkey"),
  ],
  ["Added to a stream's first token", "under", 0.5, " ms", (get) => get("stream", "added_first_token_us") / 1000],
  ["Memory with 5,000 open streams", "under", 500, " MB", (get) => get("open-streams", "rss_mb")],
  ["Start to first answer", "under", 300, " ms", (get) => get("first-answer", "first_answer_ms")],
];

function lookupIn({ rows }: RunRecord): Lookup {
  return (row, figure, target = "sluice") =>
    rows.find(({ name }) => name === row)?.results.find((result) => result.target === target)?.figures[figure] ??
    Number.NaN;
}

/** Each value comes from the last run that has all of its parts. */
export function goalsTable(runs: RunRecord[]): string {
  const rows = GOALS.map(([what, bound, limit, unit, valueFrom]) => {
    const value = runs.map((run) => valueFrom(lookupIn(run))).findLast(Number.isFinite);
    const outcome =
      value === undefined
        ? ["not measured", ""]
        : [number(value) + unit, HOLDS[bound](value, limit) ? "met" : "**not met**"];
    return [what, `${bound} ${limit}${unit}`, ...outcome];
  });
  return table(["Path", "Target", "Measured", "Outcome"], rows);
}
