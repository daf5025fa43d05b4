import { readFileSync, statSync } from "node:fs";
import { MAX_DOCUMENT_BYTES, oversized } from "../knowledge/extract/limits.ts";
import { ByteBudget } from "../knowledge/ingest/budget.ts";
import type { DocumentView } from "../knowledge/ingest/views.ts";
import { AdminError } from "./admin-client.ts";
import { count, KbClient, progressBar, type SettingOptions } from "./kb-client.ts";
import { findFiles } from "./kb-files.ts";

interface AddOptions extends SettingOptions {
  sync?: boolean;
  force?: boolean;
}

// The gateway commits together the uploads that arrive together.
const UPLOADS_AT_ONCE = 128;
const FEW = 10;

/** Refuses a result that looks like the wrong folder. */
function documentsGone(known: string[], files: Map<string, string>, isForced: boolean): string[] {
  const gone = known.filter((document) => !files.has(document));
  const isMost = gone.length === known.length || (gone.length > FEW && gone.length * 2 > known.length);
  if (gone.length === 0 || !isMost || isForced) return gone;
  const loss = `--sync would remove ${gone.length} of ${count(known.length, "document")}`;
  throw new Error(`${loss}, so none was added or removed; check the paths, or pass --force`);
}

function causeOf(error: unknown): string {
  if (error instanceof AdminError)
    return error.code === "ERR-268" ? `${error.message}; \`sluice kb list\` shows if it is pending` : error.message;
  const { syscall, code } = error as NodeJS.ErrnoException;
  if (syscall) return `the file cannot be read (${code})`;
  throw error;
}

export async function add(name: string, paths: string[], options: AddOptions): Promise<void> {
  const { files, skipped } = findFiles(paths);
  const client = new KbClient(options);
  await client.configure(name, options, "settings");
  const path = ["knowledge-bases", name, "documents"];
  const { documents } = await client.call<{ documents: DocumentView[] }>("GET", path);
  const known = new Map(documents.map((document) => [document.name, document]));
  const gone = options.sync ? documentsGone([...known.keys()], files, Boolean(options.force)) : [];

  const budget = new ByteBudget(2 * MAX_DOCUMENT_BYTES, UPLOADS_AT_ONCE);
  const tally = { added: 0, replaced: 0, unchanged: 0, removed: 0, failed: 0, skipped: skipped.length };
  const failures = new Map<string, string>();
  const warnings = new Map<string, string>();
  const fail = (document: string, cause: string): void => void (tally.failed = failures.set(document, cause).size);

  async function upload(document: string, file: string): Promise<void> {
    const { size } = statSync(file);
    if (size > MAX_DOCUMENT_BYTES) return fail(document, oversized().message);
    const { outcome, warning } = await budget.spend(size, async () => {
      const [bytes, before] = [readFileSync(file), known.get(document)];
      if (before?.status === "ready" && before.hash === Bun.SHA256.hash(bytes, "hex"))
        return { ...before, outcome: "unchanged" };
      return client.call<DocumentView>("PUT", [...path, document], new Blob([bytes]));
    });
    tally[outcome as keyof typeof tally]++;
    if (warning) warnings.set(document, warning);
  }

  async function remove(document: string): Promise<void> {
    const failure = await budget.spend(0, () => client.removeDocument(name, document));
    if (failure) return fail(document, failure);
    tally.removed++;
    console.log(`${document}: removed`);
  }

  const bar = progressBar(files.size);
  try {
    await Promise.all(
      [...files].map(async ([document, file]) => {
        await upload(document, file).catch((error: unknown) => fail(document, causeOf(error)));
        bar.increment();
      }),
    );
    bar.stop();
    // A new file that failed may be a renamed one, whose old name holds the only copy that serves.
    const isHeld = [...failures.keys()].some((document) => !known.get(document)?.hash);
    if (!isHeld || options.force) await Promise.all(gone.map(remove));
    else if (gone.length > 0)
      console.error(`Kept ${count(gone.length, "document")} with no file, as a new file failed; --force removes them.`);
  } finally {
    bar.stop();
    for (const [document, cause] of [...failures, ...warnings].sort()) console.error(`${document}: ${cause}`);
  }
  for (const file of skipped.slice(0, FEW)) console.error(`${file}: skipped, as its type cannot be read`);
  const parts = Object.entries(tally).flatMap(([outcome, amount]) => (amount > 0 ? `${amount} ${outcome}` : []));
  console.log(`Knowledge base ${name} in project ${client.project}: ${parts.join(", ")}.`);
  if (tally.failed > 0) process.exitCode = 1;
}
