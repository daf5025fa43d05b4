import { type Phase, PHASES } from "../core/policy.ts";
import { definitionOf, nameOf, type PolicyConfig } from "./config.ts";

export interface Move {
  policy: string;
  /** Positions in the list, from 0. */
  from: number;
  to: number;
  reason: string;
}

const REASONS: Record<Phase, string> = {
  template: "A prompt template builds the request, so it runs before every other policy.",
  decorate: "A prompt decorator runs after templates, and before RAG and the inspections, so that its text is checked.",
  retrieve:
    "RAG runs after the template and the decorator, and before the inspections and the cache, so that retrieved text is inspected and is part of the cache key.",
  inspect: "Inspections run after RAG, so that retrieved text is checked too, and before the cache.",
  cache: "The cache runs last, so that its key holds the retrieved text and a hit never skips an inspection.",
};

/** Sorts by phase and keeps the operator's order within one. `order` holds the old position of each new one. */
export function orderPolicies(policies: PolicyConfig[]): { order: number[]; moved: Move[] } {
  const phases = policies.map((policy) => definitionOf(policy).phase);
  const rank = (index: number): number => PHASES.indexOf(phases[index] as Phase);
  const order = [...policies.keys()].sort((left, right) => rank(left) - rank(right));
  const staying = heaviestRisingRun(order, (from) => {
    // One that ends where it began is never said to have moved.
    if (order[from] === from) return 2 * order.length;
    // Of equally short accounts, prefer the one in which RAG moved: its place is what the rule is about.
    return phases[from] === "retrieve" ? 1 : 1 + 1 / order.length;
  });
  const moved = order.flatMap((from, to) =>
    staying.includes(from)
      ? []
      : { policy: nameOf(policies[from] as PolicyConfig), from, to, reason: REASONS[phases[from] as Phase] },
  );
  return { order, moved };
}

function heaviestRisingRun(values: number[], weigh: (value: number) => number): number[] {
  type Run = { values: number[]; weight: number };
  const heaviest = (runs: Run[]): Run =>
    runs.reduce((best, run) => (run.weight > best.weight ? run : best), { values: [], weight: 0 });
  const runs: Run[] = [];
  for (const value of values) {
    const before = heaviest(runs.filter((run) => (run.values.at(-1) as number) < value));
    runs.push({ values: [...before.values, value], weight: before.weight + weigh(value) });
  }
  return heaviest(runs).values;
}
