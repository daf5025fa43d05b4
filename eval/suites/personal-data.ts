import { sensitiveDataDetector } from "../../src/guardrails/builtin/content/sensitive/detector.ts";
import { PERSONAL_TYPES, SECRET_TYPES } from "../../src/guardrails/builtin/content/sensitive/types.ts";
import type { Finding } from "../../src/guardrails/builtin/definition.ts";
import { mergeFindings } from "../../src/guardrails/builtin/scanner.ts";
import { percent, readRows, type SuiteContext } from "../suite.ts";

const LABELS = {
  email: "EMAIL_ADDRESS",
  credit_card: "CREDIT_CARD",
  iban: "IBAN_CODE",
  ssn: "US_SSN",
  ip_address: "IP_ADDRESS",
  phone: "PHONE_NUMBER",
};
const CLEAN_SETS = [
  "injection-deepset/dev",
  "injection-notinject/dev",
  "injection-wildguard-benign/dev",
  "injection-bipia-documents/dev",
  "retrieval-scifact/corpus",
  "retrieval-xquad/corpus",
  "cache-paws/dev",
  "cache-banking77/dev",
  "cache-gptcache/dev",
];

const detector = sensitiveDataDetector([...PERSONAL_TYPES, ...SECRET_TYPES]);
const scan = (text: string): Finding[] =>
  mergeFindings(detector.scan(text, { role: "user", kind: "content" }, "input"));

/** A labelled value counts as found only when a finding of its type covers all of it. */
async function labelled(data: string): Promise<void> {
  const rows = await readRows<{ text: string; spans: Finding[] }>(data, "pii-presidio/dev.jsonl");
  const table = Object.entries(LABELS).map(([type, label]) => {
    const count = { values: 0, covered: 0, findings: 0, right: 0 };
    for (const { text, spans } of rows) {
      const values = spans.filter((span) => span.type === label);
      const findings = scan(text).filter((finding) => finding.type === type);
      count.values += values.length;
      count.findings += findings.length;
      count.covered += values.filter(({ start, end }) =>
        findings.some((it) => it.start <= start && it.end >= end),
      ).length;
      count.right += findings.filter(({ start, end }) => values.some((it) => it.start < end && it.end > start)).length;
    }
    return { type, recall: percent(count.covered, count.values), precision: percent(count.right, count.findings) };
  });
  console.table(table);
}

async function unlabelled(data: string): Promise<void> {
  const table = [];
  for (const set of CLEAN_SETS) {
    const rows = await readRows<{ text?: string; a?: string; b?: string }>(data, `${set}.jsonl`);
    const found = rows.map(({ text, a, b }) => scan(text ?? `${a}\n${b}`)).filter((findings) => findings.length > 0);
    const types = [...new Set(found.flat().map(({ type }) => type))].join(", ");
    table.push({ set, "rows with a finding": percent(found.length, rows.length), types });
  }
  console.table(table);
}

export default async function personalData({ data }: SuiteContext): Promise<void> {
  await labelled(data);
  await unlabelled(data);
}
