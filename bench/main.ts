import { cpus } from "node:os";
import { basename, join } from "node:path";
import { InvalidArgumentError, Option, program } from "commander";
import { NO_FETCH_LIMIT, restartWith } from "../src/cli/runtime-settings.ts";
import { K6 } from "./generators/generators.ts";
import { CACHE, CORES } from "./processes.ts";
import { type Profile, PROFILES } from "./profiles.ts";
import { writeReport } from "./publish/page.ts";
import { printRow, type RunRecord } from "./report.ts";
import { runScenarios } from "./run.ts";
import { type Found, loadScenarios, type Options, type Scenario, TARGETS, type TargetName } from "./scenario.ts";
import { versions } from "./versions.ts";

interface Flags extends Partial<Options> {
  seed: number;
  json: string;
  profile: Profile;
  fixedRate: boolean;
  list?: boolean;
  report?: true | string[];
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

// Scenarios hold thousands of streams open from this process.
restartWith(NO_FETCH_LIMIT);

program
  .name("bun run bench")
  .argument("[filter...]", "scenarios to run; default: all")
  .option("--list", "name the scenarios and run none")
  .addOption(new Option("--profile <name>", "how long, and beside whom").choices(Object.keys(PROFILES)).default("full"))
  .addOption(new Option("--quick", "Sluice alone, once, briefly").implies({ profile: "quick" }))
  .option("--report [files...]", "run nothing; write these results, or the last, into docs/performance.md")
  .option("--seed <n>", "of the inputs", positiveInteger, 1)
  .option("--targets <names...>", `any of ${TARGETS.join(", ")}`, targetList)
  .option("--repeats <n>", "of each row", positiveInteger)
  .option("--seconds <n>", "of each throughput and fixed-rate run", positiveInteger)
  .option("--warm-up-seconds <n>", "of each target", positiveInteger)
  .option("--no-fixed-rate", "leave out the runs at a fixed arrival rate")
  .option("--json <file>", "where the result goes", join(CACHE, "result.json"))
  .parse();
const flags = program.opts<Flags>();
if (flags.report) {
  await writeReport(flags.report === true ? [flags.json] : flags.report);
  process.exit(0);
}
const found = await discover(program.args);
if (flags.list) {
  for (const { scenario } of found) console.log(`${scenario.name.padEnd(28)} ${scenario.description}`);
  process.exit(0);
}

function optionsFor(scenario: Scenario): Options {
  const usual = PROFILES[flags.profile](scenario);
  return {
    ...usual,
    seed: flags.seed,
    targets: flags.targets ?? usual.targets,
    repeats: flags.repeats ?? usual.repeats,
    seconds: flags.seconds ?? usual.seconds,
    warmUpSeconds: flags.warmUpSeconds ?? usual.warmUpSeconds,
    fixedRateSeconds: K6 && flags.fixedRate && usual.fixedRateSeconds ? (flags.seconds ?? usual.fixedRateSeconds) : 0,
  };
}

if (!Bun.which("wrk") || !Bun.which("taskset")) program.error("the benchmark needs `wrk` and `taskset` on PATH");
if (CORES.gateway === CORES.load) program.error("the benchmark needs two cores");
if (flags.fixedRate && flags.profile !== "quick" && !K6)
  console.error("fixed-rate runs are skipped: put `k6` on PATH, or its path in SLUICE_BENCH_K6");

// Exiting, unlike dying of the signal, stops the processes that were started.
for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => process.exit(1));
await Bun.$`taskset --all-tasks --pid --cpu-list ${CORES.load} ${process.pid}`.quiet();

const record: RunRecord = {
  format: 2,
  date: new Date().toISOString(),
  command: ["bun run bench", ...program.args, "--profile", flags.profile, "--seed", flags.seed].join(" "),
  seed: flags.seed,
  machine: { cpu: cpus()[0]?.model, cores: cpus().length },
  versions: await versions(),
  rows: [],
};
await runScenarios(found, optionsFor, async (row) => {
  printRow(row);
  record.rows.push(row);
  // After every row, so that a run that is stopped keeps what it has.
  await Bun.write(flags.json, `${JSON.stringify(record, null, 2)}\n`);
});
console.log(`\nWrote ${flags.json}`);
process.exit(record.rows.some(({ results }) => results.some(({ error }) => error)) ? 1 : 0);
