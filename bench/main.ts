import { basename, join } from "node:path";
import { InvalidArgumentError, program } from "commander";
import { liftFetchLimit } from "../src/cli/fetch-limit.ts";
import { withContext } from "./context.ts";
import { K6 } from "./generators/generators.ts";
import { runLoadRow } from "./load-row.ts";
import { CACHE, CORES } from "./processes.ts";
import { describe, printResults, type Result, writeResults } from "./report.ts";
import { type Figures, loadScenarios, type Options, type Scenario, TARGETS, type TargetName } from "./scenario.ts";
import { medians } from "./timing.ts";

interface Found {
  file: string;
  scenario: Scenario;
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

function targetList(text: string, earlier: TargetName[] = []): TargetName[] {
  const names = text.split(",").map((name) => {
    const target = TARGETS.find((known) => known === name);
    if (!target) throw new InvalidArgumentError(`Choose from ${TARGETS.join(", ")}.`);
    return target;
  });
  return [...earlier, ...names];
}

/** A filter is a scenario's whole name or, failing that, a part of its name or the name of its file. */
async function discover(filters: string[]): Promise<Found[]> {
  const files = [...new Bun.Glob("*.ts").scanSync({ cwd: join(import.meta.dir, "scenarios"), absolute: true })];
  const all: Found[] = [];
  for (const file of files.toSorted()) all.push(...(await loadScenarios(file)).map((scenario) => ({ file, scenario })));
  const chosen = filters.flatMap((filter) => {
    const exact = all.filter(({ scenario }) => scenario.name === filter);
    const partial = all.filter(
      ({ file, scenario }) => scenario.name.includes(filter) || basename(file, ".ts") === filter,
    );
    if (partial.length === 0) program.error(`no scenario matches "${filter}"; see --list`);
    return exact.length > 0 ? exact : partial;
  });
  return filters.length > 0 ? [...new Set(chosen)] : all;
}

async function run({ file, scenario }: Found, options: Options): Promise<Result[]> {
  const result: Result = { scenario: scenario.name, target: "sluice", figures: {}, samples: [], notes: [] };
  try {
    if (!("measure" in scenario)) {
      return await withContext(file, scenario, options, (context) => runLoadRow(scenario, context, options));
    }
    const samples: Figures[] = [];
    while (samples.length < options.repeats) samples.push(await withContext(file, scenario, options, scenario.measure));
    return [{ ...result, samples, figures: medians(samples) }];
  } catch (error) {
    return [{ ...result, error: describe(error) }];
  }
}

// Scenarios hold thousands of streams open from this process.
liftFetchLimit();

program
  .name("bun run bench")
  .argument("[filter...]", "scenarios to run; default: all")
  .option("--list", "name the scenarios and run none")
  .option("--quick", "Sluice alone, once, briefly")
  .option("--seed <n>", "of the inputs", positiveInteger, 1)
  .option("--targets <names...>", `any of ${TARGETS.join(", ")}; default: all`, targetList)
  .option("--repeats <n>", "default: 3", positiveInteger)
  .option("--seconds <n>", "of each throughput and fixed-rate run; default: 4", positiveInteger)
  .option("--no-fixed-rate", "leave out the runs at a fixed arrival rate")
  .option("--json <file>", "where the result goes", join(CACHE, "result.json"))
  .parse();
const flags = program.opts<Partial<Options> & { seed: number; json: string; list?: boolean }>();
const found = await discover(program.args);
if (flags.list) {
  for (const { scenario } of found) console.log(`${scenario.name.padEnd(28)} ${scenario.description}`);
  process.exit(0);
}

const { quick = false, seed } = flags;
const wantsFixedRate = Boolean(flags.fixedRate) && !quick;
const options: Options = {
  quick,
  seed,
  targets: flags.targets ?? (quick ? ["sluice"] : [...TARGETS]),
  repeats: flags.repeats ?? (quick ? 1 : 3),
  seconds: flags.seconds ?? (quick ? 2 : 4),
  fixedRate: wantsFixedRate && K6 !== null,
};
if (!Bun.which("wrk") || !Bun.which("taskset")) program.error("the benchmark needs `wrk` and `taskset` on PATH");
if (CORES.gateway === CORES.load) program.error("the benchmark needs two cores");
if (wantsFixedRate && !K6)
  console.error("fixed-rate runs are skipped: put `k6` on PATH, or its path in SLUICE_BENCH_K6");

// Exiting, unlike dying of the signal, stops the processes that were started.
for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => process.exit(1));
await Bun.$`taskset --all-tasks --pid --cpu-list ${CORES.load} ${process.pid}`.quiet();

const results: Result[] = [];
for (const each of found) {
  const own = await run(each, options);
  printResults(each.scenario, own);
  results.push(...own);
}
await writeResults(flags.json, options, results);
process.exit(results.some(({ error }) => error) ? 1 : 0);
