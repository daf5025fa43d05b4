import { type AnyElysia, Elysia } from "elysia";
import { invalidRequest } from "../../core/refusal.ts";
import { MAX_DOCUMENT_BYTES, oversized } from "../../knowledge/extract/limits.ts";
import { ByteBudget } from "../../knowledge/ingest/budget.ts";
import type { Ingestion } from "../../knowledge/ingest/ingestion.ts";
import type { DocumentAddress } from "../../knowledge/ingest/requests.ts";
import { BaseRequestSchema, SearchRequestSchema } from "../../knowledge/ingest/requests.ts";
import { RAW, readBody, readJson, switchOf } from "./read.ts";

const MAX_JSON_BYTES = 1024 * 1024;
const MAX_NAME_CHARS = 1024;

/** The names in the path, each decoded exactly once. A document's name may hold slashes. */
function addressOf(request: Request): DocumentAddress {
  const [project = "", , kb = "", , ...rest] = new URL(request.url).pathname.split("/").slice(3);
  const decode = (name: string): string => {
    try {
      if (decodeURIComponent(name).length <= MAX_NAME_CHARS) return decodeURIComponent(name);
    } catch {
      // Refused below.
    }
    throw invalidRequest(
      "invalid_name",
      `a name must be percent-encoded UTF-8 of at most ${MAX_NAME_CHARS} characters`,
    );
  };
  return { project: decode(project), kb: decode(kb), name: decode(rest.join("/")).normalize("NFC") };
}

export function knowledgeRoutes(ingestion: Ingestion): AnyElysia {
  const uploads = new ByteBudget(4 * MAX_DOCUMENT_BYTES, 1024);

  async function putBase(request: Request, rebuild: boolean): Promise<Response> {
    const how = { wait: switchOf(request, "wait", true), rebuild };
    const settings = await readJson(request, BaseRequestSchema, MAX_JSON_BYTES);
    const base = await ingestion.rpc.call("putBase", addressOf(request), settings, how);
    return Response.json(base, { status: base.reindex ? 202 : 200 });
  }

  function putDocument(request: Request): Promise<Response> {
    const [address, wait] = [addressOf(request), switchOf(request, "wait", true)];
    if (address.name === "") throw invalidRequest("invalid_name", "the document needs a name");
    const size = Number(request.headers.get("content-length") ?? MAX_DOCUMENT_BYTES);
    if (size > MAX_DOCUMENT_BYTES) throw oversized();
    return uploads.spend(size, async () => {
      const source = await readBody(request, MAX_DOCUMENT_BYTES, oversized);
      const document = await ingestion.rpc.call("putDocument", address, source, wait);
      return Response.json(document, { status: wait ? 200 : 202 });
    });
  }

  return new Elysia({ prefix: "/admin/projects/:project" })
    .get("/knowledge-bases", async ({ request }) => ({
      knowledge_bases: await ingestion.rpc.call("listBases", addressOf(request).project),
    }))
    .get("/knowledge-bases/:kb", ({ request }) => ingestion.rpc.call("getBase", addressOf(request)))
    .put("/knowledge-bases/:kb", ({ request }) => putBase(request, false), RAW)
    .delete(
      "/knowledge-bases/:kb",
      ({ request }) => ingestion.rpc.call("deleteBase", addressOf(request), switchOf(request, "dry_run", false)),
      RAW,
    )
    .post("/knowledge-bases/:kb/reindex", ({ request }) => putBase(request, true), RAW)
    .delete(
      "/knowledge-bases/:kb/reindex",
      ({ request }) => ingestion.rpc.call("cancelReindex", addressOf(request)),
      RAW,
    )
    .get("/knowledge-bases/:kb/documents", async ({ request }) => ({
      documents: await ingestion.rpc.call("listDocuments", addressOf(request)),
    }))
    .get("/knowledge-bases/:kb/documents/*", ({ request }) => ingestion.rpc.call("getDocument", addressOf(request)))
    .put("/knowledge-bases/:kb/documents/*", ({ request }) => putDocument(request), RAW)
    .delete(
      "/knowledge-bases/:kb/documents/*",
      ({ request }) => ingestion.rpc.call("deleteDocument", addressOf(request)).then(() => ({ deleted: true })),
      RAW,
    )
    .post(
      "/search",
      async ({ request }) => {
        const search = await readJson(request, SearchRequestSchema, MAX_JSON_BYTES);
        return { passages: await ingestion.rpc.call("search", addressOf(request).project, search) };
      },
      RAW,
    );
}
