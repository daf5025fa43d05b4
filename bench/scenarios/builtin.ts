import { chatBody, prose, question, type Random } from "../inputs.ts";
import type { Context, Figures, Scenario } from "../scenario.ts";

type Entry = { type: string } & Record<string, unknown>;

const PROTECTIONS = ["prompt_protection", "context_integrity", "data_loss_protection"].map((type) => ({ type }));
const REGEX = { type: "regex", patterns: ["(?i)project (falcon|osprey)", "TICKET-\\d{4,8}"], max_match_length: 64 };
const SCHEMA = { type: "schema", schema: { type: "string", minLength: 1 } };
const ENTRIES: Entry[] = [...PROTECTIONS, REGEX];
const nameOf = ({ type }: Entry): string => type.replaceAll("_", "-");

/** The detectors alone, in this process, on prose that is half English and half other scripts. */
async function scanSpeed(entries: Entry[], { random }: Context): Promise<Figures> {
  const { Value } = await import("@sinclair/typebox/value");
  const { builtinOf } = await import("../../src/guardrails/builtin/registry.ts");
  const rules = await Promise.all(
    entries.map((entry) =>
      builtinOf(entry).create(Value.Default(builtinOf(entry).schema, { ...entry }) as never, {} as never),
    ),
  );
  const detectors = rules.flatMap((rule) => ("detector" in rule ? [rule.detector] : []));
  const microsecondsEach = (count: number, bytes: number): number => {
    const texts = Array.from({ length: count }, () => prose(random, bytes));
    const runs = Array.from({ length: 7 }, () => {
      const start = performance.now();
      for (const text of texts)
        for (const detector of detectors) detector.scan(text, { role: "user", kind: "content" }, "input");
      return ((performance.now() - start) * 1000) / count;
    });
    return runs.toSorted((left, right) => left - right)[3] as number;
  };
  return { prompt_1k_us: microsecondsEach(1000, 1000), scan_mb_per_s: 32_000 / microsecondsEach(32, 32_000) };
}

function loadRow(name: string, action: object, body = (random: Random): object => chatBody(random, 1e3)): Scenario {
  return { name, description: `${name.replaceAll("-", " ")}, 1 kB`, body, config: (mock) => mock.config(action) };
}

export default [
  ...ENTRIES.flatMap((entry): Scenario[] => [
    loadRow(nameOf(entry), { guardrails: { input: [entry] } }),
    {
      name: `scan-${nameOf(entry)}`,
      description: "detectors alone, on one core",
      measure: (context) => scanSpeed([entry], context),
    },
  ]),
  loadRow("output-schema", { guardrails: { output: [SCHEMA] } }),
  loadRow(
    "mask-and-restore",
    { policies: [{ type: "data_loss_protection", action: "mask", restore: true }] },
    (random) => question(`${prose(random, 950)} ann@example.org, +44 20 7946 0958`),
  ),
] satisfies Scenario[];
