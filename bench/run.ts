import { withContext } from "./context.ts";
import { runLoadRow } from "./load-row.ts";
import { HEADLINE } from "./profiles.ts";
import { describe, type Result, type Row } from "./report.ts";
import { isSetUpAlike, Rig } from "./rig.ts";
import type { Figures, Found, LoadRow, Measurement, Options, Scenario } from "./scenario.ts";
import { medians } from "./timing.ts";

const EMPTY: Result = { target: "sluice", figures: {}, samples: [], notes: [] };

const isLoad = (found: Found): found is Found<LoadRow> => !("measure" in found.scenario);

/** Headline rows lead their group, so that no other row's traffic has grown the processes that they measure. */
function groupLoadRows(all: Found[]): Found<LoadRow>[][] {
  const rank = ({ scenario }: Found): number => [...HEADLINE, scenario.name].indexOf(scenario.name);
  const groups: Found<LoadRow>[][] = [];
  for (const found of all.filter(isLoad).toSorted((one, other) => rank(one) - rank(other))) {
    const group = groups.find((members) => members.some(({ scenario }) => isSetUpAlike(scenario, found.scenario)));
    if (group) group.push(found);
    else groups.push([found]);
  }
  return groups;
}

async function measure(found: Found<Measurement>, options: Options): Promise<Result[]> {
  const samples: Figures[] = [];
  while (samples.length < options.repeats) samples.push(await withContext([found], options, found.scenario.measure));
  return [{ ...EMPTY, samples, figures: medians(samples) }];
}

export async function runScenarios(
  all: Found[],
  optionsFor: (scenario: Scenario) => Options,
  onRow: (row: Row) => Promise<void>,
): Promise<void> {
  async function record(found: Found, run: (options: Options) => Promise<Result[]>): Promise<void> {
    const { name, description } = found.scenario;
    const [options, start] = [optionsFor(found.scenario), performance.now()];
    const results = await run(options).catch((error) => [{ ...EMPTY, error: describe(error) }]);
    const tookSeconds = (performance.now() - start) / 1000;
    await onRow({ name, description, isLoad: isLoad(found), options, tookSeconds, results });
  }

  const loadRows = groupLoadRows(all).flat();
  if (loadRows[0]) {
    await withContext(loadRows, optionsFor(loadRows[0].scenario), async (context) => {
      await using rig = new Rig(context);
      for (const found of loadRows) await record(found, (options) => runLoadRow(found.scenario, rig, options));
    });
  }
  // Retrieval is slow and no target rests on it, so a run that is stopped early loses that first.
  const lateness = ({ scenario }: Found): number => Number(scenario.name.startsWith("rag-"));
  for (const { file, scenario } of all.toSorted((one, other) => lateness(one) - lateness(other))) {
    if ("measure" in scenario) await record({ file, scenario }, (options) => measure({ file, scenario }, options));
  }
}
