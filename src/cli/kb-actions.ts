import type { BaseView, DeletionView, DocumentView } from "../knowledge/ingest/views.ts";
import type { RetrievedPassage } from "../knowledge/retrieve.ts";
import { count, KbClient, type KbOptions, type SettingOptions } from "./kb-client.ts";

interface SearchOptions extends KbOptions {
  search?: string;
  topK?: number;
  similarityThreshold?: number;
}

export async function create(name: string, options: SettingOptions): Promise<void> {
  const { project, embedding_model } = await new KbClient(options).configure(name, options, "settings");
  console.log(`Knowledge base ${name} is ready in project ${project}, searched by ${embedding_model ?? "keyword"}.`);
}

export async function list(name: string | undefined, options: KbOptions): Promise<void> {
  const client = new KbClient(options);
  if (name !== undefined) {
    const path = ["knowledge-bases", name, "documents"];
    const { documents } = await client.call<{ documents: DocumentView[] }>("GET", path);
    if (documents.length === 0) return console.log(`${name} has no documents.`);
    const rows = documents.map((document) => (document.warning ? { error: document.warning, ...document } : document));
    return console.table(rows, ["name", "status", "passages", "updated_at", "error"]);
  }
  const { knowledge_bases: bases } = await client.call<{ knowledge_bases: BaseView[] }>("GET", ["knowledge-bases"]);
  if (bases.length === 0) return console.log(`Project ${client.project} has no knowledge bases.`);
  console.table(bases, ["name", "documents", "pending", "failed", "passages", "collection", "embedding_model"]);
  for (const { name: base, reindex: state } of bases)
    if (state) console.log(`${base} is being reindexed: ${state.done} of ${state.total}. ${state.error ?? ""}`.trim());
}

export async function search(name: string, query: string, options: SearchOptions): Promise<void> {
  const { passages } = await new KbClient(options).call<{ passages: RetrievedPassage[] }>("POST", ["search"], {
    query,
    knowledge_base: name,
    search: options.search,
    top_k: options.topK,
    similarity_threshold: options.similarityThreshold,
  });
  if (passages.length === 0) console.log("No passage matched.");
  for (const { document, text, score, page, heading } of passages) {
    const place = page ? `page ${page}` : heading;
    console.log(`${score.toFixed(2)}  ${place ? `${place}, in ` : ""}${document}\n${text}\n`);
  }
}

export async function remove(name: string, documents: string[], options: KbOptions): Promise<void> {
  const client = new KbClient(options);
  for (const document of documents) {
    const failure = await client.removeDocument(name, document);
    if (failure) {
      console.error(`${document}: ${failure}`);
      process.exitCode = 1;
    } else console.log(`${document}: removed`);
  }
}

export async function reindex(name: string, options: SettingOptions & { cancel?: boolean }): Promise<void> {
  const client = new KbClient(options);
  if (options.cancel) {
    await client.call("DELETE", ["knowledge-bases", name, "reindex"]);
    return console.log(`${name} keeps its index.`);
  }
  const { documents, passages } = await client.configure(name, options, "reindex");
  console.log(`Reindexed ${name}: ${count(documents, "document")}, ${count(passages, "passage")}.`);
}

export async function deleteBase(name: string, options: KbOptions & { dryRun?: boolean }): Promise<void> {
  const query = `?dry_run=${Boolean(options.dryRun)}`;
  const answer = await new KbClient(options).call<DeletionView>("DELETE", ["knowledge-bases", name], undefined, query);
  const collection = answer.collection_dropped ? " and its collection" : "; its collection is shared, and stays";
  console.log(`${answer.deleted ? "Deleted" : "Would delete"} ${name}${collection}.`);
  for (const { origin, policy } of answer.affected_policies)
    console.log(`Policy ${policy} of ${origin} ${answer.deleted ? "now refuses" : "would refuse"} requests (ERR-268).`);
}
