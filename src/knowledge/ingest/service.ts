import { existsSync, rmSync, writeFileSync } from "node:fs";
import { Cancellation } from "../../core/cancellation.ts";
import type { Settings } from "../../core/deployment.ts";
import { Refusal } from "../../core/refusal.ts";
import { ResourceLease } from "../../pipeline/resources.ts";
import { openKnowledge } from "../../stores/open.ts";
import { describeError, log } from "../../telemetry/log.ts";
import type { DocumentRecord } from "../catalogue.ts";
import type { Knowledge } from "../knowledge.ts";
import { retrieve, type RetrievedPassage } from "../retrieve.ts";
import { acrossAllProjects, projectScope } from "../scope.ts";
import { DEFAULT_TOP_K } from "../search-settings.ts";
import { type BaseView, deleteBase, findBase, putBase, viewOfBase } from "./bases.ts";
import { acceptDocument, findDocument, indexPending, removeDocument, type Upload } from "./documents.ts";
import type { BaseAddress, BaseRequest, DocumentAddress, SearchRequest } from "./requests.ts";
import { workMarker } from "./work-marker.ts";

/** The connections of one config. They stay open until the calls that began under it have ended. */
interface Connections {
  knowledge: Promise<Knowledge>;
  lease: ResourceLease;
  users: number;
}

function byName(left: { name: string }, right: { name: string }): number {
  return left.name.localeCompare(right.name, "en");
}

function logFailure(error: unknown): void {
  log.warn(error instanceof Refusal ? { cause: error.message } : describeError(error), "a document was not indexed");
}

/** All that the admin API asks of knowledge bases. It runs in the ingestion worker; `configure` is its first call. */
export class IngestService {
  #current: Connections | undefined;
  #marker = "";
  #changes = 0;
  #mayHaveUnfinished = false;

  async configure(settings: Settings): Promise<void> {
    log.level = settings.proxy.log_level;
    const previous = this.#current;
    const lease = new ResourceLease();
    this.#current = { knowledge: openKnowledge(settings, lease, "write"), lease, users: 1 };
    this.#marker = workMarker(settings.proxy.data_dir);
    if (!previous && existsSync(this.#marker)) this.#change((knowledge) => this.#resume(knowledge)).catch(logFailure);
    // The new config takes its share of the connections before the old one lets go.
    await this.#current.knowledge.finally(() => previous && this.#leave(previous));
  }

  listBases(project: string): Promise<BaseView[]> {
    return this.#use(async ({ catalogue }) =>
      (await catalogue.knowledgeBases(projectScope(project))).map(viewOfBase).sort(byName),
    );
  }

  getBase(address: BaseAddress): Promise<BaseView> {
    return this.#use(async (knowledge) => viewOfBase(await findBase(knowledge, address)));
  }

  putBase(address: BaseAddress, request: BaseRequest): Promise<BaseView> {
    return this.#use((knowledge) => putBase(knowledge, address, request));
  }

  deleteBase(address: BaseAddress): Promise<{ collection_dropped: boolean }> {
    return this.#use((knowledge) => deleteBase(knowledge, address));
  }

  listDocuments(address: BaseAddress): Promise<DocumentRecord[]> {
    return this.#use(async (knowledge) =>
      (await knowledge.catalogue.documents(await findBase(knowledge, address))).sort(byName),
    );
  }

  getDocument(address: DocumentAddress): Promise<DocumentRecord> {
    return this.#use(async (knowledge) => findDocument(knowledge, await findBase(knowledge, address), address.name));
  }

  /** Answers once the file is searchable or, without `wait`, once it is durable. */
  putDocument(address: DocumentAddress, source: Uint8Array, wait: boolean): Promise<Upload> {
    return this.#change(async (knowledge) => {
      const upload = await acceptDocument(knowledge, address, source);
      const hash = upload.pending_hash;
      if (hash === undefined) return upload;
      const indexed = this.#change(async (current) => {
        // The acknowledgement leaves before the slow part takes the thread.
        if (!wait) await Bun.sleep(0);
        return indexPending(current, address, hash);
      });
      if (wait) return indexed;
      indexed.catch(logFailure);
      return upload;
    });
  }

  deleteDocument(address: DocumentAddress): Promise<void> {
    return this.#change((knowledge) => removeDocument(knowledge, address));
  }

  search(project: string, request: SearchRequest): Promise<RetrievedPassage[]> {
    const { query, knowledge_base: kb, top_k: topK = DEFAULT_TOP_K, similarity_threshold: threshold, search } = request;
    const scope = projectScope(project, kb);
    return this.#use((knowledge) =>
      retrieve(knowledge, { scope, query, topK, threshold, search, cancellation: new Cancellation() }),
    );
  }

  async #resume(knowledge: Knowledge): Promise<void> {
    for (const base of await knowledge.catalogue.knowledgeBases(acrossAllProjects())) {
      for (const { name, status, pending_hash } of await knowledge.catalogue.documents(base)) {
        const address = { project: base.project, kb: base.name, name };
        if (status === "pending")
          await this.#change((current) => indexPending(current, address, pending_hash as string)).catch(logFailure);
        // Read again, since it may have been uploaded anew while earlier ones were indexed.
        if (status === "removing" && (await knowledge.catalogue.document(base, name))?.status === "removing")
          await this.deleteDocument(address).catch(logFailure);
      }
    }
  }

  /** Runs work that a crash could leave unfinished. */
  async #change<Result>(work: (knowledge: Knowledge) => Promise<Result>): Promise<Result> {
    if (this.#changes === 0) writeFileSync(this.#marker, "");
    this.#changes++;
    try {
      return await this.#use(work);
    } catch (error) {
      this.#mayHaveUnfinished ||= !(error instanceof Refusal && error.status < 500);
      throw error;
    } finally {
      if (--this.#changes === 0 && !this.#mayHaveUnfinished) rmSync(this.#marker, { force: true });
    }
  }

  async #use<Result>(work: (knowledge: Knowledge) => Promise<Result>): Promise<Result> {
    const connections = this.#current as Connections;
    connections.users++;
    try {
      return await work(await connections.knowledge);
    } finally {
      this.#leave(connections);
    }
  }

  #leave(connections: Connections): void {
    if (--connections.users === 0) connections.lease.release();
  }
}
