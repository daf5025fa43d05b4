import { Cancellation } from "../../core/cancellation.ts";
import type { Refusal } from "../../core/refusal.ts";
import { log } from "../../telemetry/log.ts";
import type { KnowledgeBase } from "../catalogue.ts";
import type { Knowledge } from "../knowledge.ts";
import { retrieve, type RetrievedPassage } from "../retrieve.ts";
import { projectScope } from "../scope.ts";
import { DEFAULT_TOP_K } from "../search-settings.ts";
import { cancelReindex, deleteBase, findBase, putBase } from "./bases.ts";
import { Batcher } from "./batcher.ts";
import { Connections } from "./connections.ts";
import { affectedPolicies, type Deployed } from "./dependents.ts";
import { acceptDocuments, documentNotFound, removeDocuments } from "./documents.ts";
import { Indexer } from "./indexer.ts";
import { Recovery } from "./recovery.ts";
import type { BaseAddress, BaseRequest, DocumentAddress, SearchRequest } from "./requests.ts";
import { type BaseView, type DeletionView, type DocumentView, viewOfBase, viewOfDocument } from "./views.ts";
import { workMarker } from "./work-marker.ts";

type NewFile = DocumentAddress & { source: Uint8Array };

const byName = (left: { name: string }, right: { name: string }): number => left.name.localeCompare(right.name, "en");
const keyOf = ({ project, kb }: BaseAddress): string => JSON.stringify([project, kb]);

function logFailure({ code }: Refusal): void {
  log.warn({ code }, "indexing in the background failed");
}

/** All that the admin API asks of knowledge bases. It runs in the ingestion worker; `configure` is its first call. */
export class IngestService {
  readonly #connections = new Connections();
  readonly #indexer = new Indexer(this.#connections);
  readonly #accepts = new Batcher((files: [NewFile, ...NewFile[]]) =>
    this.#connections.use((knowledge) => acceptDocuments(knowledge, files[0], files)),
  );
  readonly #removals = new Batcher((named: [DocumentAddress, ...DocumentAddress[]]) =>
    this.#connections.use((knowledge) => removeDocuments(knowledge, named[0], named)),
  );
  #config!: Deployed;
  #recovery!: Recovery;

  configure(config: Deployed): Promise<void> {
    log.level = config.proxy.log_level;
    this.#config = config;
    this.#recovery ??= new Recovery(workMarker(config.proxy.data_dir), () => this.#indexer.sweep());
    this.#recovery.retrySoon();
    return this.#connections.open(config);
  }

  listBases(project: string): Promise<BaseView[]> {
    return this.#connections.use(async (knowledge) => {
      const bases = await knowledge.catalogue.knowledgeBases(projectScope(project));
      return Promise.all(bases.sort(byName).map((base) => this.#view(knowledge, base)));
    });
  }

  getBase(address: BaseAddress): Promise<BaseView> {
    return this.#connections.use(async (knowledge) => this.#view(knowledge, await findBase(knowledge, address)));
  }

  /** Answers once the settings are in force or, without `wait`, once the reindex that they need is on record. */
  putBase(address: BaseAddress, request: BaseRequest, how: { wait: boolean; rebuild: boolean }): Promise<BaseView> {
    return this.#changeBase(address, how.wait, (knowledge) => putBase(knowledge, address, request, how.rebuild));
  }

  cancelReindex(address: BaseAddress): Promise<BaseView> {
    return this.#changeBase(address, true, (knowledge) => cancelReindex(knowledge, address));
  }

  async deleteBase(address: BaseAddress, isDryRun: boolean): Promise<DeletionView> {
    const deletion = await this.#connections.use((knowledge) => deleteBase(knowledge, address, isDryRun));
    const affected_policies = affectedPolicies(this.#config, deletion);
    return { deleted: !isDryRun, collection_dropped: deletion.isCollectionDropped, affected_policies };
  }

  listDocuments(address: BaseAddress): Promise<DocumentView[]> {
    return this.#connections.use(async (knowledge) => {
      const base = await findBase(knowledge, address);
      const records = (await knowledge.catalogue.documents(base)).sort(byName);
      return records.map((record) => viewOfDocument(record, this.#indexer.stateOfDocument(base, record)));
    });
  }

  getDocument(address: DocumentAddress): Promise<DocumentView> {
    return this.#connections.use(async (knowledge) => {
      const base = await findBase(knowledge, address);
      const record = await knowledge.catalogue.document(base, address.name);
      if (!record) throw documentNotFound();
      return viewOfDocument(record, this.#indexer.stateOfDocument(base, record));
    });
  }

  /** Answers once the file is searchable or, without `wait`, once it is durable. */
  putDocument(address: DocumentAddress, source: Uint8Array, wait: boolean): Promise<DocumentView> {
    return this.#recovery.track(async () => {
      const { base, upload } = await this.#accepts.add(keyOf(address), { ...address, source });
      if (upload.outcome === "unchanged") return viewOfDocument(upload);
      const indexed = this.#indexInBackground(base, upload);
      return viewOfDocument(wait ? await indexed : upload);
    });
  }

  async deleteDocument(address: DocumentAddress): Promise<void> {
    if (!(await this.#recovery.track(() => this.#removals.add(keyOf(address), address)))) throw documentNotFound();
  }

  search(project: string, request: SearchRequest): Promise<RetrievedPassage[]> {
    const { query, knowledge_base: kb, top_k: topK = DEFAULT_TOP_K, similarity_threshold: threshold, search } = request;
    const scope = projectScope(project, kb);
    return this.#connections.use((knowledge) =>
      retrieve(knowledge, { scope, query, topK, threshold, search, cancellation: new Cancellation() }),
    );
  }

  /** Apart from `putDocument`, so that a file that waits its turn is not held in memory. */
  #indexInBackground(base: KnowledgeBase, record: DocumentView): Promise<DocumentView> {
    return this.#inBackground(() => this.#indexer.index(base, record));
  }

  #inBackground<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#recovery.track(work);
    result.catch(logFailure);
    return result;
  }

  #changeBase(
    address: BaseAddress,
    wait: boolean,
    change: (knowledge: Knowledge) => Promise<KnowledgeBase>,
  ): Promise<BaseView> {
    return this.#recovery.track(async () => {
      const base = await this.#connections.use(change);
      const settled = this.#inBackground(() => this.#indexer.settle(base));
      if (wait) await settled;
      return this.getBase(address);
    });
  }

  async #view({ catalogue }: Knowledge, base: KnowledgeBase): Promise<BaseView> {
    return viewOfBase(base, await catalogue.documents(base), this.#indexer.errorOfReindex(base));
  }
}
