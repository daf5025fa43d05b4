/** What the admin API shows. */
import type { DocumentRecord, KnowledgeBase } from "../catalogue.ts";
import { settingsOf } from "./bases.ts";
import type { AffectedPolicy } from "./dependents.ts";
import type { StoredDocument, Upload } from "./documents.ts";
import type { JobState } from "./jobs.ts";
import { missingFrom } from "./reindex.ts";
import type { BaseRequest } from "./requests.ts";

export interface BaseView extends BaseRequest, Pick<KnowledgeBase, "project" | "name" | "created_at"> {
  documents: number;
  pending: number;
  failed: number;
  passages: number;
  /** While a new index is being built: its settings, and how many documents are in. */
  reindex?: { settings: BaseRequest; done: number; total: number; error: string | undefined } | undefined;
}

export interface DocumentView extends DocumentRecord, Pick<JobState, "progress">, Partial<Pick<Upload, "outcome">> {}

export interface DeletionView {
  deleted: boolean;
  collection_dropped: boolean;
  affected_policies: AffectedPolicy[];
}

export function viewOfBase(base: KnowledgeBase, records: StoredDocument[], error: string | undefined): BaseView {
  const { project, name, created_at, index, building } = base;
  const total = records.filter(({ hash }) => hash).length;
  return {
    project,
    name,
    ...settingsOf(index),
    created_at,
    documents: records.length,
    pending: records.filter(({ status }) => status === "pending").length,
    failed: records.filter(({ status }) => status === "failed").length,
    passages: records.reduce((sum, { passages }) => sum + passages, 0),
    reindex: building && {
      settings: settingsOf(building),
      done: total - missingFrom(building, records).length,
      total,
      error,
    },
  };
}

export function viewOfDocument(record: StoredDocument, state?: JobState): DocumentView {
  const { rebuilt: _rebuilt, pending_bytes: _bytes, ...shown } = record;
  return { ...shown, ...state };
}
