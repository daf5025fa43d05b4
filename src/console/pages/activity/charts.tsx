import type { JSX } from "preact";
import type { Activity, Tally } from "../../../telemetry/history.ts";
import { formatMs } from "../../waterfall.tsx";
import { Chart, type Series } from "./chart.tsx";

const [BLUE, GREEN, AMBER, RED, VIOLET, GREY] = ["#2f9bbd", "#3aa76d", "#e0a032", "#e05a5a", "#8f7ae0", "#8b98a6"];
const GUARDRAIL_COLOURS = [RED, VIOLET, AMBER];

const REQUESTS: Series[] = [
  { label: "Answered", colour: BLUE, read: ({ requests }) => requests.answered },
  { label: "Refused", colour: AMBER, read: ({ requests }) => requests.refused },
  { label: "Failed", colour: RED, read: ({ requests }) => requests.failed },
  { label: "Abandoned", colour: GREY, read: ({ requests }) => requests.abandoned },
];
const LATENCY: Series[] = [
  { label: "Median", colour: BLUE, read: ({ added_latency_ms }) => added_latency_ms.p50 },
  { label: "99th percentile", colour: VIOLET, read: ({ added_latency_ms }) => added_latency_ms.p99 },
];
const UNSCANNED: Series[] = [{ label: "Passed with no verdict", colour: AMBER, read: ({ unscanned }) => unscanned }];
const CACHE: Series[] = [
  { label: "Hits", colour: GREEN, read: ({ cache }) => cache.hit },
  { label: "Misses", colour: BLUE, read: ({ cache }) => cache.miss },
  { label: "Bypassed", colour: GREY, read: ({ cache }) => cache.bypass },
];
// Wasted tokens are among those that providers reported, so they are taken out of that bar.
const TOKENS: Series[] = [
  { label: "Used", colour: BLUE, read: ({ tokens }) => Math.max(tokens.used - tokens.wasted, 0) },
  { label: "Saved by the cache", colour: GREEN, read: ({ tokens }) => tokens.saved },
  { label: "Wasted", colour: RED, read: ({ tokens }) => tokens.wasted },
];

function blocksBy(names: string[]): Series["read"] {
  return ({ blocks }) => names.reduce((sum, name) => sum + (Object.hasOwn(blocks, name) ? Number(blocks[name]) : 0), 0);
}

/** The guardrails that blocked most, by name so that their colours hold still, and the rest as one. */
function blockSeries({ blocks }: Tally): Series[] {
  const names = Object.entries(blocks)
    .sort(([, left], [, right]) => right - left)
    .map(([name]) => name);
  const rest = names.splice(GUARDRAIL_COLOURS.length);
  const series = names
    .sort()
    .map((label, index) => ({ label, colour: GUARDRAIL_COLOURS[index] as string, read: blocksBy([label]) }));
  if (series.length === 0) return [{ label: "Blocks", colour: RED, read: () => 0 }];
  return rest.length > 0 ? [...series, { label: "Others", colour: GREY, read: blocksBy(rest) }] : series;
}

export function Charts({ activity }: { activity: Activity }): JSX.Element {
  const blocks = blockSeries(activity.total);
  return (
    <>
      <Chart activity={activity} title="Requests" series={REQUESTS} blank="No requests" />
      <Chart activity={activity} title="Added latency" series={LATENCY} lineUnit={formatMs} blank="No requests" />
      <Chart activity={activity} title="Tokens" series={TOKENS} blank="No tokens" />
      <Chart activity={activity} title="Blocks by guardrail" series={blocks} blank="Nothing was blocked" />
      <Chart activity={activity} title="Unscanned admissions" series={UNSCANNED} blank="No check was missed" />
      <Chart activity={activity} title="Cache" series={CACHE} blank="No look-ups" />
    </>
  );
}
