import { SingleBar } from "cli-progress";
import type { BaseView } from "../knowledge/ingest/views.ts";
import { type AdminClient, AdminError, connectAdmin, defaultProject } from "./admin-client.ts";
import type { AdminOptions } from "./admin-options.ts";

const POLL_MS = 200;

export interface KbOptions extends AdminOptions {
  project?: string;
}

export interface SettingOptions extends KbOptions {
  embeddingProvider?: string;
  embeddingModel?: string;
  embeddingDimension?: number;
  vectorDb?: string;
  collection?: string;
  chunkSize?: number;
  chunkOverlap?: number;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Drawn on standard error, and only if that is a terminal. */
export function progressBar(total: number): SingleBar {
  const bar = new SingleBar({ format: "[{bar}] {value}/{total} documents", clearOnComplete: true, linewrap: true });
  bar.start(total, 0);
  return bar;
}

/** The admin API of one project. */
export class KbClient {
  readonly project: string;
  readonly #admin: AdminClient;

  constructor(options: KbOptions) {
    this.project = options.project ?? defaultProject(options.config);
    this.#admin = connectAdmin(options);
  }

  call<Answer>(method: string, parts: string[], body?: object, query: string = ""): Promise<Answer> {
    const names = [this.project, ...parts];
    // A URL would resolve these, and so address something else.
    if (names.some((name) => /^\.{0,2}$/.test(name))) throw new Error("a name cannot be empty, `.` or `..`");
    return this.#admin.call(method, `/admin/projects/${names.map(encodeURIComponent).join("/")}${query}`, body);
  }

  /** Creates, changes or reindexes a knowledge base, and follows the reindex to its end. */
  async configure(name: string, options: SettingOptions, how: "settings" | "reindex"): Promise<BaseView> {
    const path = ["knowledge-bases", name];
    const settings = {
      embedding_provider: options.embeddingProvider,
      embedding_model: options.embeddingModel,
      embedding_dimension: options.embeddingDimension,
      vector_db: options.vectorDb,
      collection: options.collection,
      chunk_size: options.chunkSize,
      chunk_overlap: options.chunkOverlap,
    };
    const isChange = how === "reindex" || Object.values(settings).some((value) => value !== undefined);
    const [method, target] = how === "reindex" ? ["POST", [...path, "reindex"]] : ["PUT", path];
    const changed = this.call<BaseView>(method, target, settings, `?wait=${isChange}`);
    let bar: SingleBar | undefined;
    try {
      for (;;) {
        const base = await Promise.race([changed, Bun.sleep(POLL_MS)]);
        if (base) return base;
        const { reindex } = await this.call<BaseView>("GET", path).catch(() => ({ reindex: undefined }));
        if (reindex) (bar ??= progressBar(reindex.total)).update(reindex.done);
      }
    } finally {
      bar?.stop();
    }
  }

  /** Returns why it could not be removed, if so. */
  async removeDocument(name: string, document: string): Promise<string | undefined> {
    try {
      await this.call("DELETE", ["knowledge-bases", name, "documents", document]);
      return undefined;
    } catch (error) {
      if (error instanceof AdminError) return error.message;
      throw error;
    }
  }
}
