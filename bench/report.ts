import type { Figures, Options, TargetName } from "./scenario.ts";

export interface Result {
  target: TargetName;
  /** Medians of `samples`. Empty when a check failed. */
  figures: Figures;
  samples: Figures[];
  notes: string[];
  error?: string;
}

/** What a run writes as JSON. */
export interface RunRecord {
  format: 2;
  date: string;
  command: string;
  seed: number;
  machine: { cpu?: string; cores: number };
  versions: Record<string, string>;
  rows: Row[];
}

export interface Row {
  name: string;
  description: string;
  isLoad: boolean;
  options: Options;
  tookSeconds: number;
  results: Result[];
}

export const LOAD_COLUMNS = {
  requests_per_s: "req/s",
  cpu_us: "CPU µs",
  front_cpu_us: "front µs",
  client_cpu_us: "fetch µs",
  p50_us: "p50 µs",
  added_p50_us: "+p50 µs",
  added_p99_us: "+p99 µs",
  added_first_token_us: "+first token µs",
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

export function rounded(value: number): number {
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

export function printRow({ name, description, isLoad, tookSeconds, results }: Row): void {
  console.log(`\n${name}: ${description} (${rounded(tookSeconds)} s)`);
  printTable(
    results.filter(({ error }) => !error),
    isLoad ? LOAD_COLUMNS : undefined,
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
