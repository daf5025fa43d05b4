import { type Options, PEERS, type Scenario, TARGETS } from "./scenario.ts";

type Plan = Omit<Options, "seed">;

/** The rows that the targets and the chart rest on. */
export const HEADLINE = ["relay", "webhook-1k", "webhook-100k", "webhook-1m", "whole-chain"];

/** Short measurements that a target rests on, so that one sample is too few. */
const WITH_TARGET = ["first-answer", "stall"];

// On one core the compiler competes with the load, and is still at work in the eighth second.
const WARM_UP_SECONDS = 12;
const FULL: Plan = {
  quick: false,
  targets: [...TARGETS],
  repeats: 3,
  seconds: 4,
  warmUpSeconds: WARM_UP_SECONDS,
  fixedRateSeconds: 10,
};
const QUICK: Plan = {
  ...FULL,
  quick: true,
  targets: ["sluice"],
  repeats: 1,
  seconds: 2,
  warmUpSeconds: 8,
  fixedRateSeconds: 0,
};

/** Every row in about 25 minutes. */
function publish(scenario: Scenario): Plan {
  if (HEADLINE.includes(scenario.name)) {
    // With large bodies k6 itself falls behind in a short run, even on the mock called directly.
    const fixedRateSeconds = /-(100k|1m)$/.test(scenario.name) ? 0 : FULL.fixedRateSeconds;
    return { ...FULL, targets: ["sluice", ...PEERS], repeats: 5, seconds: 2, fixedRateSeconds };
  }
  if ("measure" in scenario) return WITH_TARGET.includes(scenario.name) ? { ...QUICK, repeats: 9 } : QUICK;
  // LiteLLM takes six seconds to start, so it runs where a headline row has started it, and short runs suit it.
  const hasLitellm =
    !scenario.minSeconds && [undefined, { input: [0] }].some((webhooks) => Bun.deepEquals(webhooks, scenario.webhooks));
  return {
    ...QUICK,
    targets: ["sluice", "portkey", ...(hasLitellm ? (["litellm"] as const) : [])],
    seconds: 1.5,
  };
}

export const PROFILES = { full: (): Plan => FULL, quick: (): Plan => QUICK, publish };
export type Profile = keyof typeof PROFILES;
