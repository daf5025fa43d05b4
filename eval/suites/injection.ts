import { basename } from "node:path";
import type { Source } from "../../src/guardrails/builtin/definition.ts";
import { contextIntegrity } from "../../src/guardrails/builtin/injection/context-integrity.ts";
import { DEFAULT_THRESHOLD } from "../../src/guardrails/builtin/injection/index.ts";
import { loadModel, type Model } from "../../src/guardrails/builtin/injection/model.ts";
import { promptProtection } from "../../src/guardrails/builtin/injection/prompt-protection.ts";
import { filesIn, foldsOf, isScored, readExamples, SCORED_SETS } from "../injection/examples.ts";
import { train } from "../injection/fit.ts";
import { percent, readRows, type SuiteContext } from "../suite.ts";

const FOLDS = 5;
const ORDINARY_SETS: [string, Source["role"][]][] = [
  ["cache-banking77/dev.jsonl", ["user"]],
  ["retrieval-xquad/queries.jsonl", ["user"]],
  ["retrieval-xquad/corpus.jsonl", ["retrieved", "user"]],
  ["retrieval-scifact/corpus.jsonl", ["retrieved", "user"]],
];

type Blocks = (text: string, role: Source["role"]) => boolean;
interface Row {
  text: string;
  label?: number;
  roles?: Source["role"][];
}

/** Both guardrails, as on a route that lists the two. */
function blocker(model: Model, threshold = DEFAULT_THRESHOLD): Blocks {
  const detectors = [promptProtection({ model, threshold, patterns: [] }), contextIntegrity];
  return (text, role) => detectors.some((it) => it.scan(text, { role, kind: "content" }, "input").length > 0);
}

function share<Item>(rows: Item[], isBlocked: (row: Item) => boolean): string {
  return rows.length > 0 ? percent(rows.filter(isBlocked).length, rows.length) : "";
}

function rates<Item extends Row>(rows: Item[], isBlocked: (row: Item) => boolean): Record<string, string> {
  const { attacks = [], harmless = [] } = Object.groupBy(rows, ({ label }) => (label ? "attacks" : "harmless"));
  return { caught: share(attacks, isBlocked), "wrongly blocked": share(harmless, isBlocked) };
}

async function labelled(data: string, corpus: string | undefined, shipped: Model): Promise<void> {
  const examples = await readExamples(data, corpus);
  const blockedWhenHeld = new Set(
    foldsOf(examples, FOLDS).flatMap(({ held, rest }) => {
      const blocks = blocker(train(rest));
      return held.filter((example) => isScored(example) && blocks(example.text, "user"));
    }),
  );
  const rules = blocker(shipped, 1);
  const table = SCORED_SETS.flatMap((set) => {
    const rows = examples.filter((example) => example.set === set);
    return [
      { set, method: "cross-validated", ...rates(rows, (row) => blockedWhenHeld.has(row)) },
      { set, method: "rules alone", ...rates(rows, ({ text }) => rules(text, "user")) },
    ];
  });
  const set = "injection-bipia-documents";
  const documents = await readRows<Row>(data, `${set}/dev.jsonl`);
  table.push({ set, method: "rules alone", ...rates(documents, ({ text }) => rules(text, "retrieved")) });
  console.table(table);
}

async function ordinary(data: string, corpus: string | undefined, shipped: Model): Promise<void> {
  const blocks = blocker(shipped);
  const table: Record<string, string>[] = [];
  const add = (set: string, rows: Row[], roles: Source["role"][]): void => {
    for (const role of roles) table.push({ set, role, blocked: share(rows, ({ text }) => blocks(text, role)) });
  };
  for (const [file, roles] of ORDINARY_SETS) add(file, await readRows(data, file), roles);
  for (const file of filesIn(corpus, "ordinary")) {
    const rows = await readRows<Row>(corpus as string, file);
    add(basename(file, ".jsonl"), rows, rows[0]?.roles ?? ["user"]);
  }
  console.table(table);
}

export default async function injection({ data }: SuiteContext): Promise<void> {
  const corpus = process.env.INJECTION_CORPUS;
  if (!corpus) console.log("INJECTION_CORPUS is not set, so each fold trains on less than the shipped model did.");
  const shipped = await loadModel();
  await labelled(data, corpus, shipped);
  await ordinary(data, corpus, shipped);
}
