import { invalidRequest, Refusal } from "../../core/refusal.ts";
import type { Index, KnowledgeBase } from "../catalogue.ts";
import { retrievalUnavailable } from "../errors.ts";
import { type Knowledge, vectorDbNamed } from "../knowledge.ts";
import type { IndexedDocument } from "../passage-store.ts";
import { currentBase } from "./bases.ts";
import { Batcher } from "./batcher.ts";
import { recordsOf, type StoredDocument } from "./documents.ts";
import { isTransient } from "./failures.ts";
import { indexingBudget, prepare } from "./prepare.ts";

// Well within the indexing budget, so that uploads go on meanwhile.
const DOCUMENTS_PER_STEP = 128;

/** The documents that the index must hold, and does not yet. */
export function missingFrom(index: Index, records: StoredDocument[]): StoredDocument[] {
  return records.filter(({ hash, status, rebuilt }) => hash && status !== "removing" && rebuilt?.index !== index.id);
}

/**
 * Fills `building` from the stored files, and makes it the index once it lacks nothing. Each record says whether it
 * is in, so a run goes on where a crash ended the last, and picks up what was uploaded meanwhile.
 */
export class Reindex {
  readonly #writes = new Batcher<IndexedDocument & { hash: string }, void>((batch) => this.#write(batch));

  constructor(
    private readonly knowledge: Knowledge,
    private readonly base: KnowledgeBase,
    private readonly building: Index,
  ) {}

  async run(): Promise<void> {
    for (let missing = await this.#swapIfWhole(); missing.length > 0; missing = await this.#swapIfWhole()) {
      for (let start = 0; start < missing.length; start += DOCUMENTS_PER_STEP) {
        const step = missing.slice(start, start + DOCUMENTS_PER_STEP);
        const results = await Promise.allSettled(step.map((record) => this.#copy(record)));
        for (const result of results) if (result.status === "rejected") throw result.reason;
      }
    }
  }

  #copy({ name, hash = "", bytes: size }: StoredDocument): Promise<void> {
    const { knowledge, base } = this;
    return indexingBudget.spend(size, async () => {
      const bytes = await knowledge.catalogue.source(base, name, hash);
      if (!bytes) {
        if ((await knowledge.catalogue.document(base, name))?.hash !== hash) return;
        throw retrievalUnavailable("the catalogue has lost a document's file");
      }
      const document = await prepare(knowledge, this.building, { name, bytes }).catch((error: Refusal) => {
        if (isTransient(error)) throw error;
        throw new Refusal(error.status, error.type, error.code, `${name}: ${error.message}`);
      });
      await this.#writes.add("", { ...document, hash });
    });
  }

  #write(batch: (IndexedDocument & { hash: string })[]): Promise<void[]> {
    const { knowledge, building } = this;
    return this.#whileBuilding(async (base) => {
      const records = await recordsOf(knowledge, base, batch);
      const current = batch.flatMap((document, at) => {
        const record = records[at];
        if (record?.hash !== document.hash || record.status === "removing") return [];
        const rebuilt = { index: building.id, passages: document.passages.length };
        return [{ document, record: { ...record, rebuilt } }];
      });
      if (current.length === 0) return [];
      const documents = current.map(({ document }) => document);
      await vectorDbNamed(knowledge, building.vector_db).store.replaceDocuments(building, documents);
      const changes = current.map(({ record }) => ({ record }));
      await knowledge.catalogue.saveDocuments(base, changes);
      return [];
    });
  }

  /** Returns what is still missing. */
  #swapIfWhole(): Promise<StoredDocument[]> {
    const { catalogue } = this.knowledge;
    return this.#whileBuilding(async (base) => {
      const records: StoredDocument[] = await catalogue.documents(base);
      const missing = missingFrom(this.building, records);
      if (missing.length > 0) return missing;
      const retired = [...(base.retired ?? []), base.index];
      await catalogue.saveKnowledgeBase({ ...base, index: this.building, building: undefined, retired });
      const recounted = records.flatMap(({ rebuilt, ...record }) =>
        rebuilt ? [{ record: { ...record, passages: rebuilt.passages } }] : [],
      );
      if (recounted.length > 0) await catalogue.saveDocuments(base, recounted);
      return [];
    });
  }

  #whileBuilding<Result>(work: (base: KnowledgeBase) => Promise<Result[]>): Promise<Result[]> {
    return this.knowledge.catalogue.exclusively(async () => {
      const base = await currentBase(this.knowledge, this.base);
      if (base.building?.id === this.building.id) return work(base);
      // Another host finished it.
      if (base.index.id === this.building.id) return [];
      throw invalidRequest("reindex_superseded", "the reindex was cancelled, or replaced by another", 409);
    });
  }
}
