import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { until } from "./support/gateway.ts";
import { completion } from "./support/mock.ts";
import { useGateway } from "./support/suite.ts";

const ROOT = join(import.meta.dir, "..");
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const { mock, gateway, guard } = useGateway({ proxy: { workers: 2, max_in_flight: 50 } });

const rules = parse(read("config/prometheus/alerts.yaml")).groups.flatMap((group) => group.rules);
const panels = JSON.parse(read("config/grafana/sluice.json")).panels;
const queries = panels.flatMap((panel) => panel.targets ?? []).map((target) => target.expr);

/** Each metric's labels. Read from the source, as a gateway declares only those of the features that it loads. */
const declared = new Map<string, string[]>();
for (const file of new Bun.Glob("src/**/*.ts").scanSync(ROOT)) {
  const declarations = read(file).matchAll(/\b(?:counter|gauge|secondsHistogram)\(\s*"(\w+)",\s*".*?",\s*\[(.*?)\]/gs);
  for (const [, name, labels] of declarations) declared.set(`sluice_${name}`, labels.match(/\w+/g) ?? []);
}
const metricsIn = (text) => (text.match(/\bsluice_\w+/g) ?? []).map((name) => name.replace(/_bucket$/, ""));
const scrape = async () => (await fetch(`${gateway.adminUrl}/metrics`)).text();

test("the dashboard and the alerts name only metrics and labels that exist", () => {
  for (const expression of [...queries, ...rules.map((rule) => rule.expr)]) {
    const names = metricsIn(expression);
    expect(names).not.toBeEmpty();
    expect(names.filter((name) => !declared.has(name))).toEqual([]);
    const known = ["job", "instance", "le", ...names.flatMap((name) => declared.get(name))];
    const grouped = [...expression.matchAll(/\bby \((.*?)\)/g)].flatMap(([, labels]) => labels.split(", "));
    const matched = expression.match(/\w+(?=(=~?|!=)")/g) ?? [];
    expect({ expression, unknown: [...grouped, ...matched].filter((label) => !known.includes(label)) }).toEqual({
      expression,
      unknown: [],
    });
  }
});

test("docs/observability.md lists every metric with its labels, and every alert", async () => {
  expect([...declared.keys()]).toEqual(expect.arrayContaining((await scrape()).match(/(?<=^# TYPE )\w+/gm)));
  const page = read("docs/observability.md");
  const rows = [...page.matchAll(/^\| `(sluice_\w+)` *\|(.*?)\|/gm)];
  const listed = rows.map(([, name, labels]) => [name, labels.match(/\w+/g) ?? []]);
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(declared));
  for (const { alert } of rules) expect(page).toContain(`\`${alert}\``);
});

test("process metrics count the process once, and follow a request in flight", async () => {
  const gate = Promise.withResolvers();
  mock.onChat(() => gate.promise);
  const answer = gateway.chat("hello");
  await until(() => mock.modelCalls().length > 0);
  expect(await gateway.metric("sluice_requests_in_flight")).toBe(1);
  expect(await gateway.metric("sluice_request_bytes_in_flight")).toBe(mock.modelCalls()[0].bytes.length);
  gate.resolve(completion("done"));
  await answer;
  await until(async () => (await gateway.metric("sluice_requests_in_flight")) === 0);
  expect(await gateway.metric("sluice_requests_in_flight_limit")).toBe(50);
  expect(await gateway.metric("sluice_process_resident_memory_bytes")).toBeGreaterThan(1024 * 1024);
  const cpu = await gateway.metric("sluice_process_cpu_seconds_total");
  expect(cpu).toBeGreaterThan(0);
  expect(await gateway.metric("sluice_process_cpu_seconds_total")).toBeGreaterThanOrEqual(cpu);
});

const isSkipped = !Bun.which("promtool") && process.env.CI !== "true";
if (isSkipped) console.warn("promtool is not on PATH, so its checks are skipped; Debian's `prometheus` package has it");

describe.skipIf(isSkipped)("promtool", () => {
  async function accepts(args, input = "") {
    const result = await Bun.$`promtool ${args} < ${new Response(input)}`.cwd(ROOT).quiet().nothrow();
    expect(result.exitCode, `${result.stdout}${result.stderr}`).toBe(0);
  }

  test("accepts the rules", () => accepts(["check", "rules", "config/prometheus/alerts.yaml"]));

  test("passes the rules' tests, which cover every alert", async () => {
    const file = "config/prometheus/alerts.test.yaml";
    await accepts(["test", "rules", file]);
    expect(parse(read(file)).tests.map(({ name }) => name)).toEqual(rules.map(({ alert }) => alert));
  });

  test("accepts the dashboard's expressions", async () => {
    const asRules = queries.map((expr, index) => ({
      record: `q${index}`,
      expr: expr.replaceAll("$__rate_interval", "1m"),
    }));
    const file = join(gateway.dir, "dashboard-rules.yaml");
    await Bun.write(file, stringify({ groups: [{ name: "dashboard", rules: asRules }] }));
    await accepts(["check", "rules", file]);
  });

  test("accepts a live scrape", async () => {
    await guard({});
    for (const prompt of ["hello", "ZEBRA"]) await gateway.chat(prompt);
    const text = await scrape();
    expect(text).toContain("sluice_ai_guardrail_blocks_total{");
    await accepts(["check", "metrics"], text);
  });
});
