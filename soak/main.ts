import { Command, InvalidArgumentError, Option } from "commander";
import { type Check, CHECKS } from "./findings.ts";
import { type Options, soak } from "./run.ts";

const PROGRESS_GAP_MS = 10_000;

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

const program = new Command("bun run soak")
  .description("Drives mixed traffic through a gateway on loopback while faults strike, and checks what came of it.")
  .option("--requests <count>", "stop after this many requests", wholeNumber, 1_000_000)
  .option("--seconds <count>", "stop after this long", wholeNumber, 60)
  .option("--seed <number>", "decides the traffic and the order of the faults", wholeNumber, 1)
  .addOption(new Option("--redis [program]", "keep state in a Redis 8 that the run starts").preset("redis-server"))
  .option("--unguarded", "leave the guardrail out, to see a check fail")
  .parse();
const options = program.opts<Options>();
if (options.redis && !Bun.which(options.redis)) program.error(`${options.redis} was not found`);
// Exit handlers end the processes that the run started.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const elapsed = (): string => `${Math.round(performance.now() / 1000)} s`;
let nextProgress = PROGRESS_GAP_MS;
const report = await soak({
  ...options,
  onProgress(sent) {
    if (performance.now() < nextProgress) return;
    nextProgress = performance.now() + PROGRESS_GAP_MS;
    console.error(`${elapsed()}: ${sent} requests`);
  },
});

console.log(`${report.requests} requests in ${elapsed()}, ${report.cacheHits} of them cache hits`);
console.table(report.outcomes);
console.table(report.faults);
console.table({ before: report.before, after: report.after });
for (const [check, claim] of Object.entries(CHECKS)) {
  const failure = report.failures[check as Check];
  console.log(failure ? `FAILED ${failure.count} times: ${claim}` : `ok: ${claim}`);
  for (const example of failure?.examples ?? []) console.log(`  ${JSON.stringify(example)}`);
}
process.exit(Object.keys(report.failures).length > 0 ? 1 : 0);
