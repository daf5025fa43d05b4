/** The durable steps in a document's life. Each takes a batch, which shares its commits. */
import { invalidRequest, Refusal } from "../../core/refusal.ts";
import type { DocumentChange, DocumentRecord, KnowledgeBase } from "../catalogue.ts";
import { type Knowledge, vectorDbNamed } from "../knowledge.ts";
import type { IndexedDocument } from "../passage-store.ts";
import { currentBase, findBase } from "./bases.ts";
import type { PreparedDocument } from "./prepare.ts";
import type { BaseAddress } from "./requests.ts";

export interface StoredDocument extends DocumentRecord {
  /** The size of the file that `pending_hash` names. */
  pending_bytes?: number | undefined;
  /** Present once a reindex has put the file that `hash` names into that index. */
  rebuilt?: { index: string; passages: number } | undefined;
}

export interface Upload extends StoredDocument {
  outcome: "added" | "replaced" | "unchanged" | "accepted";
}

/** An accepted file, made ready for the index of `base`, or found unreadable. */
export interface Prepared {
  base: KnowledgeBase;
  name: string;
  hash: string;
  result: PreparedDocument | Refusal;
}

export function superseded(): Refusal {
  return invalidRequest("document_changed", "the document was replaced or removed meanwhile", 409);
}

export function documentNotFound(): Refusal {
  return invalidRequest("document_not_found", "the knowledge base has no document of that name", 404);
}

export function recordsOf(
  { catalogue }: Knowledge,
  base: KnowledgeBase,
  named: readonly { name: string }[],
): Promise<(StoredDocument | undefined)[]> {
  return Promise.all(named.map(({ name }) => catalogue.document(base, name)));
}

async function erase(knowledge: Knowledge, base: KnowledgeBase, names: string[]): Promise<void> {
  if (names.length === 0) return;
  const emptied = names.map((name) => ({ name, passages: [] }));
  for (const index of [base.index, base.building])
    if (index) await vectorDbNamed(knowledge, index.vector_db).store.replaceDocuments(index, emptied);
  await knowledge.catalogue.deleteDocuments(base, names);
}

/** Makes the files durable. Until `commitDocuments` has run, each document's last version serves. */
export function acceptDocuments(
  knowledge: Knowledge,
  address: BaseAddress,
  files: readonly { name: string; source: Uint8Array }[],
): Promise<{ base: KnowledgeBase; upload: Upload }[]> {
  const hashed = files.map((file) => ({ ...file, hash: Bun.SHA256.hash(file.source, "hex") }));
  return knowledge.catalogue.exclusively(async () => {
    const base = await findBase(knowledge, address);
    const records = await recordsOf(knowledge, base, files);
    const halfRemoved = records.flatMap((record) => (record?.status === "removing" ? [record.name] : []));
    await erase(knowledge, base, [...new Set(halfRemoved)]);
    const changes = new Map<string, DocumentChange>();
    const uploads = hashed.map(({ name, source, hash }, at): Upload => {
      const before = changes.get(name)?.record ?? (records[at]?.status === "removing" ? undefined : records[at]);
      if (before?.status === "ready" && before.hash === hash) return { ...before, outcome: "unchanged" };
      const record: StoredDocument = {
        name,
        status: "pending",
        hash: before?.hash,
        pending_hash: hash,
        pending_bytes: source.length,
        bytes: before?.bytes ?? 0,
        passages: before?.passages ?? 0,
        warning: before?.warning,
        updated_at: new Date().toISOString(),
      };
      changes.set(name, { record, source });
      return { ...record, outcome: "accepted" };
    });
    if (changes.size > 0) await knowledge.catalogue.saveDocuments(base, [...changes.values()]);
    return uploads.map((upload) => ({ base, upload }));
  });
}

/**
 * Makes files of one index searchable, or records why they cannot be. `reindexed`: that index has been replaced, so
 * the file must be prepared again. If the store fails, all stay pending: the write may or may not have happened.
 */
export function commitDocuments(
  knowledge: Knowledge,
  batch: readonly [Prepared, ...Prepared[]],
): Promise<(Upload | Refusal | "reindexed")[]> {
  return knowledge.catalogue.exclusively(async () => {
    const base = await currentBase(knowledge, batch[0].base);
    if (base.index.id !== batch[0].base.index.id) return batch.map(() => "reindexed" as const);
    const records = await recordsOf(knowledge, base, batch);
    const [documents, changes]: [IndexedDocument[], { record: StoredDocument }[]] = [[], []];
    const outcomes = batch.map(({ hash, result }, at): Upload | Refusal => {
      const before = records[at];
      if (before?.status === "ready" && before.hash === hash) return { ...before, outcome: "unchanged" };
      if (before?.status !== "pending" || before.pending_hash !== hash) return superseded();
      const { pending_hash: _hash, pending_bytes: bytes = 0, rebuilt: _rebuilt, ...kept } = before;
      kept.updated_at = new Date().toISOString();
      if (result instanceof Refusal) {
        changes.push({ record: { ...kept, status: "failed", error: result.message } });
        return result;
      }
      const record: StoredDocument = {
        ...kept,
        status: "ready",
        hash,
        bytes,
        passages: result.passages.length,
        warning: result.warning,
      };
      documents.push(result);
      changes.push({ record });
      return { ...record, outcome: before.hash ? "replaced" : "added" };
    });
    if (documents.length > 0)
      await vectorDbNamed(knowledge, base.index.vector_db).store.replaceDocuments(base.index, documents);
    if (changes.length > 0) await knowledge.catalogue.saveDocuments(base, changes);
    return outcomes;
  });
}

/** Says of each whether it existed. */
export function removeDocuments(
  knowledge: Knowledge,
  address: BaseAddress,
  named: readonly { name: string }[],
): Promise<boolean[]> {
  return knowledge.catalogue.exclusively(async () => {
    const base = await findBase(knowledge, address);
    const records = await recordsOf(knowledge, base, named);
    const changes = new Map<string, DocumentChange>();
    for (const record of records) if (record) changes.set(record.name, { record: { ...record, status: "removing" } });
    if (changes.size > 0) await knowledge.catalogue.saveDocuments(base, [...changes.values()]);
    await erase(knowledge, base, [...changes.keys()]);
    return records.map(Boolean);
  });
}

/** Ends the removals that a crash or an outage interrupted. */
export function finishRemovals(knowledge: Knowledge, known: KnowledgeBase): Promise<void> {
  return knowledge.catalogue.exclusively(async () => {
    const base = await currentBase(knowledge, known);
    const records = await knowledge.catalogue.documents(base);
    const names = records.filter(({ status }) => status === "removing").map(({ name }) => name);
    await erase(knowledge, base, names);
  });
}
