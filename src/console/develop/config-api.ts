import type { Problem } from "../../config/problems.ts";
import type { Move } from "../../policies/order.ts";
import { api, ApiError, request } from "../api.ts";

export interface Saved {
  version: number;
  /** Secrets are redacted. */
  text: string;
}

export interface Outcome {
  version: number;
  moved: (Move & { origin: string })[];
  warnings: Problem[];
}

/** A change that the gateway has checked and not yet made. */
export interface Proposal extends Outcome {
  title: string;
  before: string;
  text: string;
  commit(): Promise<Outcome>;
}

export async function readConfig(): Promise<Saved> {
  const response = await request("/admin/config");
  return { version: Number(response.headers.get("etag")?.match(/\d+/)), text: await response.text() };
}

async function propose(title: string, base: Saved, path: string, init: RequestInit): Promise<Proposal> {
  const options = { ...init, headers: { "if-match": `"${base.version}"` } };
  const preview = await api<Outcome & Saved>(`${path}?dry_run=true`, options);
  return { ...preview, title, before: base.text, commit: () => api(path, options) };
}

export function proposeDraft(base: Saved, draft: string): Promise<Proposal> {
  return propose("Review and deploy", base, "/admin/config", { method: "PUT", body: draft });
}

export async function proposeRollback(version: number): Promise<Proposal> {
  const path = `/admin/config/versions/${version}/rollback`;
  return propose(`Roll back to version ${version}`, await readConfig(), path, { method: "POST" });
}

export function problemsOf(error: unknown): Problem[] | undefined {
  return error instanceof ApiError ? (error.body as { problems?: Problem[] } | undefined)?.problems : undefined;
}
