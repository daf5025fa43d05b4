import { join } from "node:path";
import { HEADLINE } from "../profiles.ts";
import { LOAD_COLUMNS, type Row, type RunRecord } from "../report.ts";
import { chart } from "./chart.ts";
import { goalsTable } from "./goals.ts";
import { number, table } from "./markdown.ts";

type Column = keyof typeof LOAD_COLUMNS;

const ROOT = join(import.meta.dir, "../..");
const [PAGE, CHART] = [join(ROOT, "docs/performance.md"), join(ROOT, "docs/performance.svg")];
const HEADLINE_COLUMNS: Column[] = [
  "requests_per_s",
  "cpu_us",
  "added_p50_us",
  "added_p99_us",
  "rss_mb",
  "rate_per_s",
  "rate_p50_us",
  "rate_p99_us",
  "rate_p999_us",
];
const OTHER_COLUMNS: Column[] = ["requests_per_s", "cpu_us", "added_p50_us", "added_first_token_us"];
const BUSY_SHARE = 0.7;

function provenance({ command, date, machine, versions }: RunRecord): string {
  const programs = Object.entries(versions).map((pair) => pair.join(" "));
  return `\`${command}\` on ${date.slice(0, 10)}: ${machine.cores} cores of ${machine.cpu}; ${programs.join(", ")}.`;
}

const label = ({ name, description }: Row): string => `\`${name}\`: ${description}`;

function loadTable(rows: Row[], columns: Column[]): string {
  const lines = rows.flatMap((row) =>
    row.results
      .filter(({ target, figures }) => target !== "direct" || columns.some((column) => column in figures))
      .toSorted((one, other) => Number(other.target === "sluice") - Number(one.target === "sluice"))
      .map(({ target, figures, notes, error }, at) => [
        at === 0 ? label(row) : "",
        target +
          (error ? " (failed)" : "") +
          (notes.some((note) => note.includes("saturated")) ? " †" : "") +
          (notes.some((note) => note.includes("understated")) ? " ‡" : ""),
        ...columns.map((column) => number(figures[column])),
      ]),
  );
  return table(["Row", "Target", ...columns.map((column) => LOAD_COLUMNS[column])], lines, 2);
}

function measurementsTable(rows: Row[]): string {
  const lines = rows.map((row) => {
    const figures = Object.entries(row.results[0]?.figures ?? {});
    return [label(row), figures.map(([name, value]) => `\`${name}\` ${number(value)}`).join(", ") || "failed"];
  });
  return table(["Row", "Figures"], lines);
}

/** A process has one front and one `fetch` thread however many workers it has, so the busier of the two is its limit. */
function capacityTable(rows: Row[]): string {
  const lines = rows.flatMap(({ name, results }) => {
    const {
      cpu_us,
      front_cpu_us,
      client_cpu_us = 0,
    } = results.find(({ target }) => target === "sluice")?.figures ?? {};
    if (!cpu_us || !front_cpu_us) return [];
    const [rest, busiest] = [cpu_us - front_cpu_us - client_cpu_us, Math.max(front_cpu_us, client_cpu_us)];
    const figures = [
      front_cpu_us,
      client_cpu_us,
      rest,
      Math.max(1, Math.ceil(rest / busiest)),
      Number(((BUSY_SHARE * 1e6) / busiest).toPrecision(2)),
    ];
    return [[`\`${name}\``, ...figures.map(number)]];
  });
  return table(["Row", "Front µs", "`fetch` µs", "Worker µs", "Workers per front", "Add a host at req/s"], lines, 1);
}

async function readRun(file: string): Promise<RunRecord> {
  const run: RunRecord = await Bun.file(file).json();
  if (run.format !== 2) throw new Error(`${file} is not a result of this version of the benchmark`);
  return run;
}

/** A row that is in several files comes whole from the last. */
export async function writeReport(files: string[]): Promise<void> {
  const runs = await Promise.all(files.map(readRun));
  const rows = new Map(runs.flatMap((run) => run.rows).map((row) => [row.name, row]));
  const headline = HEADLINE.flatMap((name) => rows.get(name) ?? []);
  const others = [...rows.values()].filter((row) => !headline.includes(row));
  const sections = {
    runs: runs.map(provenance).join("\n\n"),
    targets: goalsTable(runs),
    headline: loadTable(headline, HEADLINE_COLUMNS),
    load: loadTable(
      others.filter(({ isLoad }) => isLoad),
      OTHER_COLUMNS,
    ),
    measurements: measurementsTable(others.filter(({ isLoad }) => !isLoad)),
    capacity: capacityTable(headline),
  };
  let page = await Bun.file(PAGE).text();
  for (const [name, content] of Object.entries(sections)) {
    const between = new RegExp(`(?<=<!-- ${name} -->).*?(?=<!-- /${name} -->)`, "s");
    if (!between.test(page)) throw new Error(`${PAGE} has lost its "${name}" markers`);
    page = page.replace(between, () => `\n\n${content}\n\n`);
  }
  await Promise.all([Bun.write(PAGE, page), Bun.write(CHART, chart(headline))]);
  await Bun.$`${process.execPath} fmt ${PAGE}`.cwd(ROOT).quiet();
  console.log(`Wrote ${PAGE} and ${CHART}`);
}
