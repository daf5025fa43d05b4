import { existsSync, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { type AdminClient, AdminError, connectAdmin, defaultProject } from "./admin-client.ts";
import type { AdminOptions } from "./admin-options.ts";

interface KbOptions extends AdminOptions {
  project?: string;
}

interface CreateOptions extends KbOptions {
  vectorDb?: string;
  collection?: string;
  chunkSize?: number;
  chunkOverlap?: number;
}

interface SearchOptions extends KbOptions {
  topK?: number;
  similarityThreshold?: number;
}

interface Target {
  admin: AdminClient;
  project: string;
  /** The path of something below the project. */
  path: (...parts: string[]) => string;
}

function target(options: KbOptions): Target {
  const project = options.project ?? defaultProject(options.config);
  const path = (...parts: string[]): string =>
    `/admin/projects/${[project, ...parts].map(encodeURIComponent).join("/")}`;
  return { admin: connectAdmin(options), project, path };
}

export async function create(name: string, options: CreateOptions): Promise<void> {
  const { admin, project, path } = target(options);
  await admin.call("PUT", path("knowledge-bases", name), {
    vector_db: options.vectorDb,
    collection: options.collection,
    chunk_size: options.chunkSize,
    chunk_overlap: options.chunkOverlap,
  });
  console.log(`Knowledge base ${name} is ready in project ${project}.`);
}

/** Files by document name: the path below the folder given, or a file's own name. Hidden files are left out. */
function filesIn(paths: string[]): Map<string, string> {
  const files = new Map<string, string>();
  for (const path of paths) {
    if (!existsSync(path)) throw new Error(`${path} does not exist`);
    const found: [string, string][] = statSync(path).isDirectory()
      ? [...new Bun.Glob("**/*").scanSync(path)].sort().map((name) => [name.replaceAll(sep, "/"), join(path, name)])
      : [[basename(path), path]];
    for (const [name, file] of found) {
      if (files.has(name)) throw new Error(`${files.get(name)} and ${file} would both be the document ${name}`);
      files.set(name, file);
    }
  }
  if (files.size === 0) throw new Error(`there are no files in ${paths.join(", ")}`);
  return files;
}

export async function add(name: string, paths: string[], options: KbOptions): Promise<void> {
  const { admin, path } = target(options);
  const files = filesIn(paths);
  await admin.call("GET", path("knowledge-bases", name));
  for (const [document, file] of files) {
    try {
      const url = path("knowledge-bases", name, "documents", document);
      const { outcome, passages } = await admin.call<{ outcome: string; passages: number }>("PUT", url, Bun.file(file));
      console.log(`${document}: ${outcome}, ${passages} passages`);
    } catch (error) {
      if (!(error instanceof AdminError)) throw error;
      console.error(`${document}: ${error.message}`);
      process.exitCode = 1;
    }
  }
}

export async function list(name: string | undefined, options: KbOptions): Promise<void> {
  const { admin, project, path } = target(options);
  const url = name === undefined ? path("knowledge-bases") : path("knowledge-bases", name, "documents");
  const answer = await admin.call<{ knowledge_bases?: object[]; documents?: object[] }>("GET", url);
  const rows = answer.knowledge_bases ?? answer.documents ?? [];
  if (rows.length === 0) console.log(name ? `${name} has no documents.` : `Project ${project} has no knowledge bases.`);
  else console.table(rows, name ? ["name", "status", "passages", "updated_at"] : ["name", "vector_db", "collection"]);
}

export async function search(name: string, query: string, options: SearchOptions): Promise<void> {
  const { admin, path } = target(options);
  const { passages } = await admin.call<{ passages: { document: string; text: string; score: number }[] }>(
    "POST",
    path("search"),
    { query, knowledge_base: name, top_k: options.topK, similarity_threshold: options.similarityThreshold },
  );
  if (passages.length === 0) console.log("No passage matched.");
  for (const { document, text, score } of passages) console.log(`${score.toFixed(2)}  ${document}\n${text}\n`);
}
