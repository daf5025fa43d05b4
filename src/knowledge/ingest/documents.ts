import { Cancellation } from "../../core/cancellation.ts";
import { internalError, invalidRequest, Refusal } from "../../core/refusal.ts";
import type { DocumentRecord, Index, KnowledgeBase } from "../catalogue.ts";
import { chunkSections } from "../chunk.ts";
import { unreadableDocument } from "../errors.ts";
import { extractorFor } from "../extract/registry.ts";
import { type Knowledge, vectorDbNamed } from "../knowledge.ts";
import { type IndexedDocument, searchableText } from "../passage-store.ts";
import { findBase } from "./bases.ts";
import type { DocumentAddress } from "./requests.ts";

export interface Upload extends DocumentRecord {
  outcome: "added" | "replaced" | "unchanged" | "accepted";
}

export async function findDocument(knowledge: Knowledge, base: KnowledgeBase, name: string): Promise<DocumentRecord> {
  const record = await knowledge.catalogue.document(base, name);
  if (record) return record;
  throw invalidRequest("document_not_found", "the knowledge base has no document of that name", 404);
}

/** The slow part, which changes nothing. */
async function prepare(knowledge: Knowledge, index: Index, name: string, bytes: Uint8Array): Promise<IndexedDocument> {
  const extract = await extractorFor(name);
  const passages = chunkSections(await extract(bytes), index);
  if (passages.length === 0) throw unreadableDocument("holds no text");
  if (!index.embedding) return { name, passages };
  const embedder = knowledge.embedders(index.embedding);
  const vectors = await embedder.embed(passages.map(searchableText), "document", new Cancellation());
  return { name, passages: passages.map((passage, at) => ({ ...passage, vector: vectors[at] })) };
}

/** Makes the file durable. Until `indexPending` has run, the document's last version serves. */
export function acceptDocument(knowledge: Knowledge, address: DocumentAddress, source: Uint8Array): Promise<Upload> {
  const { catalogue } = knowledge;
  const hash = Bun.SHA256.hash(source, "hex");
  return catalogue.exclusively(async () => {
    const base = await findBase(knowledge, address);
    const before = await catalogue.document(base, address.name);
    if (before?.status === "ready" && before.hash === hash) return { ...before, outcome: "unchanged" };
    const record: DocumentRecord = {
      name: address.name,
      status: "pending",
      hash: before?.hash,
      pending_hash: hash,
      bytes: before?.bytes ?? 0,
      passages: before?.passages ?? 0,
      updated_at: new Date().toISOString(),
    };
    await catalogue.saveDocuments(base, [{ record, source }]);
    return { ...record, outcome: "accepted" };
  });
}

/** Makes the accepted file `hash` searchable, or records why it cannot be, and throws that. */
export async function indexPending(knowledge: Knowledge, address: DocumentAddress, hash: string): Promise<Upload> {
  const { catalogue } = knowledge;
  const { name } = address;
  const base = await findBase(knowledge, address);
  const superseded = invalidRequest("document_changed", "the document was replaced or removed meanwhile", 409);
  const whilePending = (finish: (record: DocumentRecord) => Promise<Upload>): Promise<Upload> =>
    catalogue.exclusively(async () => {
      const record = await catalogue.document(base, name);
      if (record?.status === "ready" && record.hash === hash) return { ...record, outcome: "unchanged" };
      if (record?.status !== "pending" || record.pending_hash !== hash) throw superseded;
      return finish({ ...record, pending_hash: undefined, updated_at: new Date().toISOString() });
    });

  const source = await catalogue.source(base, name, hash);
  if (!source) throw superseded;
  let document: IndexedDocument;
  try {
    document = await prepare(knowledge, base.index, name, source);
  } catch (error) {
    const { message } = error instanceof Refusal ? error : internalError();
    return whilePending(async (record) => {
      await catalogue.saveDocuments(base, [{ record: { ...record, status: "failed", error: message } }]);
      throw error;
    });
  }
  // If the store fails, the record stays pending: the write may or may not have happened.
  return whilePending(async (before) => {
    await vectorDbNamed(knowledge, base.index.vector_db).store.replaceDocuments(base.index, [document]);
    const size = { bytes: source.length, passages: document.passages.length };
    const record: DocumentRecord = { ...before, status: "ready", hash, ...size };
    await catalogue.saveDocuments(base, [{ record }]);
    return { ...record, outcome: before.hash ? "replaced" : "added" };
  });
}

export function removeDocument(knowledge: Knowledge, address: DocumentAddress): Promise<void> {
  const { catalogue } = knowledge;
  const { name } = address;
  return catalogue.exclusively(async () => {
    const base = await findBase(knowledge, address);
    const record = await findDocument(knowledge, base, name);
    const { store } = vectorDbNamed(knowledge, base.index.vector_db);
    await catalogue.saveDocuments(base, [{ record: { ...record, status: "removing" } }]);
    await store.replaceDocuments(base.index, [{ name, passages: [] }]);
    await catalogue.deleteDocuments(base, [name]);
  });
}
