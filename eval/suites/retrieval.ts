import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Gateway, startGateway } from "../../bench/targets/sluice.ts";
import { DEFAULT_KEYWORD_THRESHOLD } from "../../src/knowledge/keywords.ts";
import { chatty, HANDBOOK, OFF_TOPIC, ON_TOPIC } from "../handbook.ts";
import { percent, readRows, type SuiteContext } from "../suite.ts";

const DEPTH = 10;
// Several passages may be of one document.
const PASSAGES_ASKED = 40;
const UPLOADS_AT_ONCE = 128;

interface Row {
  id: string;
  lang?: string;
  title: string;
  text: string;
  relevant: string[];
}

interface Found {
  document: string;
  score: number;
}

const isMatch = ({ score }: Found): boolean => score >= DEFAULT_KEYWORD_THRESHOLD;
const gain = (rank: number): number => 1 / Math.log2(rank + 2);
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function ndcg(found: Found[], relevant: string[]): number {
  const ranked = [...new Set(found.map(({ document }) => document.replace(/\.md$/, "")))].slice(0, DEPTH);
  const ideal = sum(relevant.slice(0, DEPTH).map((_, rank) => gain(rank)));
  return sum(ranked.map((id, rank) => (relevant.includes(id) ? gain(rank) : 0))) / ideal;
}

/** Returns the seconds taken. */
async function ingest(gateway: Gateway, project: string, files: [string, string][]): Promise<number> {
  const base = `/admin/projects/${project}/knowledge-bases/all`;
  await gateway.admin(base, { method: "PUT" });
  const start = performance.now();
  const queue = files.values();
  const upload = async (): Promise<void> => {
    for (const [name, body] of queue)
      await (await gateway.admin(`${base}/documents/${name}`, { method: "PUT", body })).text();
  };
  await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, upload));
  return (performance.now() - start) / 1000;
}

async function search(gateway: Gateway, project: string, queries: string[], fields: object = {}): Promise<Found[][]> {
  const results: Found[][] = [];
  for (const query of queries) {
    const request = { method: "POST", body: JSON.stringify({ query, ...fields }) };
    const headers = { "content-type": "application/json" };
    const response = await gateway.admin(`/admin/projects/${project}/search`, { ...request, headers });
    results.push(((await response.json()) as { passages: Found[] }).passages);
  }
  return results;
}

/** Keyword search through a real gateway's admin API: its ranking, and what its default threshold lets through. */
export default async function retrieval({ data }: SuiteContext): Promise<void> {
  using dir = mkdtempDisposableSync(join(tmpdir(), "sluice-eval-"));
  const providers = [{ name: "unused", provider_type: "openai", api_key: "unused" }];
  const origins = { "ai.local": { action: { type: "ai_proxy", providers } } };
  await using gateway = await startGateway(dir.path, { origins });
  const read = (set: string, file: string): Promise<Row[]> => readRows(data, `retrieval-${set}/${file}.jsonl`);
  const texts = (rows: { text: string }[]): string[] => rows.map(({ text }) => text);

  const ranking: Record<string, object> = {};
  const onTopic: Record<string, string[]> = { handbook: ON_TOPIC.map(([question]) => question) };
  for (const [set, lang] of [["scifact"], ["xquad", "en"], ["xquad", "de"], ["xquad", "zh"]] as [string, string?][]) {
    const project = lang ? `${set}-${lang}` : set;
    const corpus = (await read(set, "corpus")).filter((row) => row.lang === lang);
    const queries = (await read(set, "queries")).filter((row) => row.lang === lang);
    const files = corpus.map(({ id, title, text }): [string, string] => [`${id}.md`, `# ${title}\n\n${text}`]);
    const seconds = await ingest(gateway, project, files);
    onTopic[project] = texts(queries);
    const found = await search(gateway, project, texts(queries), { top_k: PASSAGES_ASKED, similarity_threshold: 0 });
    const mean = (keep: (passage: Found) => boolean): string =>
      (sum(found.map((all, at) => ndcg(all.filter(keep), (queries[at] as Row).relevant))) / found.length).toFixed(3);
    ranking[project] = {
      "nDCG@10": mean(() => true),
      "above the threshold": mean(isMatch),
      documents: corpus.length,
      "ingestion, s": seconds.toFixed(1),
    };
  }
  console.table(ranking);

  await ingest(gateway, "handbook", Object.entries(HANDBOOK));
  const banking = texts(await readRows<Row>(data, "cache-banking77/dev.jsonl")).filter((_, at) => at % 5 === 0);
  const matched: Record<string, object> = {};
  for (const [project, questions] of Object.entries(onTopic)) {
    const share = async (queries: string[]): Promise<string> =>
      percent((await search(gateway, project, queries)).filter((found) => found.length > 0).length, queries.length);
    matched[project] = {
      "on topic": await share(questions),
      "on topic, chatty": await share(questions.map(chatty)),
      "off topic": await share(OFF_TOPIC),
      "off topic, chatty": await share(OFF_TOPIC.map(chatty)),
      "off topic, Banking77": await share(banking),
    };
  }
  console.log(`Questions that find a passage at the default threshold, ${DEFAULT_KEYWORD_THRESHOLD}:`);
  console.table(matched);
}
