import { closedLoop, fixedRate, type Load, type Run, writeBodies } from "./generators/generators.ts";
import { seeded } from "./inputs.ts";
import { CORES, cpuUs, idleUs, rssMb } from "./processes.ts";
import { describe, type Result } from "./report.ts";
import type { Rig } from "./rig.ts";
import { type Context, type Figures, type LoadRow, type Options, TARGETS, type TargetName } from "./scenario.ts";
import type { Target } from "./targets/target.ts";
import { medians } from "./timing.ts";

const SHORTEST_SECONDS = 0.3;
const SATURATED_PERCENT = 95;
// Near its capacity, a target's latency is that of its queue.
const MAX_SHARE_OF_CAPACITY = 0.7;

function expectedCalls(row: LoadRow, name: TargetName): Record<string, number> {
  if (name === "direct") return {};
  const { input = [], output = [] } = row.webhooks ?? {};
  const model = row.path && row.mockRoutes?.[row.path] ? row.path : "model";
  return { [model]: 1, webhook: input.length + output.length, ...(name === "sluice" && row.calls) };
}

/** One target under one row's load. */
class Trial {
  readonly result: Result;
  readonly #connections: number;

  constructor(
    private readonly row: LoadRow,
    private readonly name: TargetName,
    private readonly target: Target,
    private readonly context: Context,
    private readonly bodiesFile: string,
  ) {
    this.result = { target: name, figures: {}, samples: [], notes: [] };
    this.#connections = row.connections ?? 32;
  }

  /** After a failure, nothing more is measured. */
  async attempt(step: () => Promise<unknown>): Promise<void> {
    try {
      if (!this.result.error) await step();
    } catch (error) {
      this.result.error = describe(error);
    }
  }

  /** With the connections that later runs use, so that pools and compiled code are ready. */
  async warmUp(seconds: number): Promise<void> {
    await closedLoop(this.#load(seconds), this.#connections);
    await this.#settle();
  }

  async sample(options: Options): Promise<void> {
    const isBaselineOnly = !options.targets.includes(this.name);
    const figures = isBaselineOnly ? {} : await this.#throughput(options.seconds);
    const single = await this.#checked(1, () => closedLoop(this.#load(options.seconds / 3), 1));
    Object.assign(figures, { p50_us: single.p50Us, p99_us: single.p99Us });
    Object.assign(figures, await this.row.probe?.(this.target, options.seconds));
    this.result.samples.push(figures);
  }

  async #throughput(seconds: number): Promise<Figures> {
    const { pid } = this.target;
    const figures: Figures = {};
    await this.#checked(this.#connections, async () => {
      const [cpuBefore, idleBefore] = [pid && cpuUs(pid), idleUs(CORES.load)];
      const run = await closedLoop(this.#load(seconds), this.#connections);
      figures.requests_per_s = run.requests / run.seconds;
      figures.load_core_percent = Math.max(0, 100 - (idleUs(CORES.load) - idleBefore) / run.seconds / 1e4);
      if (pid && cpuBefore) {
        const cpu = cpuUs(pid);
        figures.cpu_us = (cpu.process - cpuBefore.process) / run.requests;
        figures.front_cpu_us = (cpu.front - cpuBefore.front) / run.requests;
        figures.client_cpu_us = (cpu.client - cpuBefore.client) / run.requests;
        figures.rss_mb = rssMb(pid);
      }
      return run;
    });
    return figures;
  }

  async atFixedRate(seconds: number): Promise<void> {
    const capacity = medians(this.result.samples).requests_per_s ?? Infinity;
    const { rate = 500 } = this.row;
    if (rate > capacity * MAX_SHARE_OF_CAPACITY) {
      this.result.notes.push(`too slow for a run at ${rate} requests/s`);
      return;
    }
    const run = await this.#checked(0, () => fixedRate(this.#load(seconds), rate, this.#connections * 2));
    if (run.dropped) this.result.notes.push("some arrivals found no free connection, so the tail is understated");
    this.result.samples.push({
      rate_per_s: rate,
      rate_p50_us: run.p50Us,
      rate_p99_us: run.p99Us,
      rate_p999_us: run.p999Us,
    });
  }

  async #checked(unfinished: number, generate: () => Promise<Run>): Promise<Run> {
    const run = await this.context.mock.expectCalls(expectedCalls(this.row, this.name), generate, unfinished);
    if (run.requests === 0) throw new Error(`no request was answered in ${run.seconds.toFixed(1)} s`);
    if (unfinished > 0) await this.#settle();
    return run;
  }

  /** Requests that a run cut off must not be counted in the next. */
  async #settle(): Promise<void> {
    const { pid } = this.target;
    const delayMs = Math.max(0, ...Object.values(this.row.webhooks ?? {}).flat()) + (this.row.model?.delayMs ?? 0);
    const activity = async (): Promise<string> => JSON.stringify([await this.context.mock.counts(), pid && cpuUs(pid)]);
    for (let waits = 0, last = await activity(); waits < 100; waits++) {
      await Bun.sleep(delayMs + 30);
      const now = await activity();
      if (now === last) return;
      last = now;
    }
  }

  #load(wanted: number): Load {
    const seconds = Math.max(wanted, this.row.minSeconds ?? SHORTEST_SECONDS);
    const url = this.target.url + (this.row.path ?? "/v1/chat/completions");
    return { url, headers: { ...this.row.headers, ...this.target.headers }, bodiesFile: this.bodiesFile, seconds };
  }
}

function summarise(results: Result[]): Result[] {
  for (const result of results) if (!result.error) result.figures = medians(result.samples);
  const direct = results.find(({ target }) => target === "direct")?.figures ?? {};
  for (const { target, figures, notes } of results) {
    if (target === "direct") continue;
    for (const name of Object.keys(direct).filter((each) => each.endsWith("_us") && !each.startsWith("rate_"))) {
      const [own, baseline] = [figures[name], direct[name]];
      if (own !== undefined && baseline !== undefined) figures[`added_${name}`] = own - baseline;
    }
    if ((figures.load_core_percent ?? 0) >= SATURATED_PERCENT) {
      notes.push("the mock's core was saturated, so requests/s is a lower bound; compare CPU per request");
    }
  }
  return results;
}

/** Takes turns between the targets, so that a noisy moment does not fall on one alone. */
export async function runLoadRow(row: LoadRow, rig: Rig, options: Options): Promise<Result[]> {
  const bodiesFile = await writeBodies(rig.context.dir, seeded(options.seed), row.body);
  const applicable: TargetName[] = ["sluice", ...(row.peers ?? [])];
  const names = TARGETS.filter(
    (name) => name === "direct" || (applicable.includes(name) && options.targets.includes(name)),
  );
  await rig.stopUnfitFor(row);
  const trials: Trial[] = [];
  for (const name of names) {
    const { target, shareOfWarmUp } = await rig.targetFor(name, row);
    if (typeof target === "string") {
      console.error(`${name} is skipped: ${target}`);
      continue;
    }
    const trial = new Trial(row, name, target, rig.context, bodiesFile);
    // The mock goes last in each turn, by when the others have warmed it.
    trials.unshift(trial);
    if (name !== "direct") await trial.attempt(() => trial.warmUp(options.warmUpSeconds * shareOfWarmUp));
  }
  for (let repeat = 0; repeat < options.repeats; repeat++) {
    for (const trial of trials) await trial.attempt(() => trial.sample(options));
  }
  if (options.fixedRateSeconds) {
    for (const trial of trials) await trial.attempt(() => trial.atFixedRate(options.fixedRateSeconds));
  }
  return summarise(trials.map((trial) => trial.result).toReversed());
}
