import { cpus } from "node:os";
import type { Figures, Options, Scenario, TargetName } from "./scenario.ts";

export interface Result {
  scenario: string;
  target: TargetName;
  /** Medians of `samples`. Empty when a check failed. */
  figures: Figures;
  samples: Figures[];
  notes: string[];
  error?: string;
}

const LOAD_COLUMNS = {
  requests_per_s: "req/s",
  cpu_us: "CPU µs",
  front_cpu_us: "front µs",
  p50_us: "p50 µs",
  added_p50_us: "+p50 µs",
  added_p99_us: "+p99 µs",
  rss_mb: "RSS MB",
  load_core_percent: "mock core %",
  rate_per_s: "at rate",
  rate_p50_us: "→p50 µs",
  rate_p99_us: "→p99 µs",
  rate_p999_us: "→p99.9 µs",
};

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function rounded(value: number): number {
  return Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

/** Without `headings`, every figure is shown under its name. */
function printTable(results: Result[], headings?: Record<string, string>): void {
  const present = new Set(results.flatMap(({ figures }) => Object.keys(figures)));
  const names = headings ? Object.keys(headings).filter((name) => present.has(name)) : [...present];
  const rows = results.map(({ target, figures }) => {
    const cells = names.map((name) => [
      headings?.[name] ?? name,
      figures[name] === undefined ? "" : rounded(figures[name]),
    ]);
    return [target, Object.fromEntries(cells)];
  });
  if (rows.length > 0) console.table(Object.fromEntries(rows));
}

export function printResults(scenario: Scenario, results: Result[]): void {
  console.log(`\n${scenario.name}: ${scenario.description}`);
  printTable(
    results.filter(({ error }) => !error),
    "measure" in scenario ? undefined : LOAD_COLUMNS,
  );
  const ours = results.find(({ target }) => target === "sluice")?.figures.requests_per_s;
  for (const { target, figures, notes, error } of results) {
    if (error) console.log(`FAILED ${target}: ${error}`);
    if (ours && figures.requests_per_s && target !== "sluice" && target !== "direct") {
      console.log(`sluice has ${rounded(ours / figures.requests_per_s)}x the requests/s of ${target}`);
    }
    for (const note of new Set(notes)) console.log(`${target}: ${note}`);
  }
}

export async function writeResults(file: string, options: Options, results: Result[]): Promise<void> {
  const machine = { cpu: cpus()[0]?.model, cores: cpus().length, bun: Bun.version };
  const report = { format: 1, date: new Date().toISOString(), machine, options, results };
  await Bun.write(file, `${JSON.stringify(report, null, 2)}\n`);
  console.log(`\nWrote ${file}`);
}
