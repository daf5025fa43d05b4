import { Refusal } from "../../core/refusal.ts";
import type { KnowledgeBase } from "../catalogue.ts";
import { acrossAllProjects } from "../scope.ts";
import { currentBase, dropRetired } from "./bases.ts";
import { Batcher } from "./batcher.ts";
import type { Connections } from "./connections.ts";
import { commitDocuments, finishRemovals, type Prepared, type StoredDocument, superseded } from "./documents.ts";
import type { Upload } from "./documents.ts";
import { isTransient } from "./failures.ts";
import { Jobs, type JobState } from "./jobs.ts";
import { indexingBudget, prepare, type Progress } from "./prepare.ts";
import { Reindex } from "./reindex.ts";

const RETRIES_PER_STEP = 64;

function keyOf(base: KnowledgeBase, { name, pending_hash }: StoredDocument): string {
  return `${base.id}:${pending_hash}:${name}`;
}

function outagesIn(results: PromiseSettledResult<unknown>[]): unknown[] {
  return results.flatMap((result) => (result.status === "rejected" && isTransient(result.reason) ? result.reason : []));
}

/** Carries out what the catalogue says is to be done: pending documents, and indexes to build or to drop. */
export class Indexer {
  readonly #documents = new Jobs<Upload>(isTransient);
  readonly #reindexes = new Jobs<void>(() => true);
  readonly #commits = new Batcher((batch: [Prepared, ...Prepared[]]) =>
    this.connections.use((knowledge) => commitDocuments(knowledge, batch)),
  );

  constructor(private readonly connections: Connections) {}

  stateOfDocument(base: KnowledgeBase, record: StoredDocument): JobState | undefined {
    return this.#documents.state(keyOf(base, record));
  }

  errorOfReindex({ building }: KnowledgeBase): string | undefined {
    return building && this.#reindexes.state(building.id)?.error;
  }

  /** Makes a pending file searchable. An unreadable one is marked `failed`; in an outage it stays pending. */
  index(base: KnowledgeBase, record: StoredDocument): Promise<Upload> {
    return this.#documents.run(keyOf(base, record), (report) =>
      indexingBudget.spend(record.pending_bytes ?? 0, () => this.#index(base, record, report)),
    );
  }

  async settle(base: KnowledgeBase): Promise<void> {
    const { building } = base;
    const drop = (): Promise<void> => this.connections.use((knowledge) => dropRetired(knowledge, base));
    if (base.retired?.length) await drop();
    if (!building) return;
    await this.#reindexes.run(building.id, () =>
      this.connections.use((knowledge) => new Reindex(knowledge, base, building).run()),
    );
    await drop();
  }

  /** Finishes what a crash or an outage left. Throws if an outage still keeps some of it from ending. */
  async sweep(): Promise<void> {
    const bases = await this.connections.use(({ catalogue }) => catalogue.knowledgeBases(acrossAllProjects()));
    const results = await Promise.allSettled(bases.flatMap((base) => [this.#resume(base), this.settle(base)]));
    const [outage] = outagesIn(results);
    if (outage) throw outage;
  }

  async #resume(base: KnowledgeBase): Promise<void> {
    const records = await this.connections.use(({ catalogue }) => catalogue.documents(base));
    if (records.some(({ status }) => status === "removing"))
      await this.connections.use((knowledge) => finishRemovals(knowledge, base));
    const pending = records.filter(({ status }) => status === "pending");
    let outage: unknown;
    for (let start = 0; start < pending.length; start += RETRIES_PER_STEP) {
      const step = pending.slice(start, start + RETRIES_PER_STEP);
      const outages = outagesIn(await Promise.allSettled(step.map((record) => this.index(base, record))));
      outage ??= outages[0];
      // A service that is down need not hear of every document.
      if (outages.length === step.length) break;
    }
    if (outage) throw outage;
  }

  async #index(known: KnowledgeBase, record: StoredDocument, report: (progress: Progress) => void): Promise<Upload> {
    const { name, pending_hash: hash = "" } = record;
    const prepared = await this.connections.use(async (knowledge): Promise<Prepared> => {
      const [base, bytes] = await Promise.all([
        currentBase(knowledge, known),
        knowledge.catalogue.source(known, name, hash),
      ]);
      if (!bytes) throw superseded();
      const result = await prepare(knowledge, base.index, { name, bytes }, report).catch((error: Refusal) => {
        if (isTransient(error)) throw error;
        return error;
      });
      return { base, name, hash, result };
    });
    const outcome = await this.#commits.add(prepared.base.index.id, prepared);
    if (outcome instanceof Refusal) throw outcome;
    return outcome === "reindexed" ? this.#index(known, record, report) : outcome;
  }
}
