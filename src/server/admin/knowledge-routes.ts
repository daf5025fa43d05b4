import type { Static, TObject } from "@sinclair/typebox";
import { Errors } from "@sinclair/typebox/errors";
import { type AnyElysia, Elysia } from "elysia";
import { parseOrUndefined } from "../../core/json.ts";
import { invalidRequest } from "../../core/refusal.ts";
import type { Ingestion } from "../../knowledge/ingest/ingestion.ts";
import type { DocumentAddress } from "../../knowledge/ingest/requests.ts";
import { BaseRequestSchema, MAX_DOCUMENT_BYTES, SearchRequestSchema } from "../../knowledge/ingest/requests.ts";
import { readBytes } from "../../outbound/body.ts";
import { OutboundFailure } from "../../outbound/failure.ts";

const MAX_JSON_BYTES = 1024 * 1024;
const MAX_NAME_CHARS = 1024;
const RAW = { parse: "none" } as const;

async function readBody(request: Request, limit: number): Promise<Uint8Array> {
  try {
    return await readBytes(new Response(request.body), limit);
  } catch (error) {
    if (!(error instanceof OutboundFailure)) throw error;
    throw invalidRequest("body_too_large", `the body is larger than ${limit} bytes`, 413);
  }
}

async function readJson<Schema extends TObject>(request: Request, schema: Schema): Promise<Static<Schema>> {
  const body = parseOrUndefined(new TextDecoder().decode(await readBody(request, MAX_JSON_BYTES)) || "{}");
  const error = Errors(schema, body).First();
  if (!error) return body as Static<Schema>;
  const [field, fields] = [error.path.slice(1), Object.keys(schema.properties)];
  const message = fields.includes(field)
    ? `${field} is not valid: ${error.message.toLowerCase()}`
    : `the body must be a JSON object with no fields but ${fields.join(", ")}`;
  throw invalidRequest("invalid_body", message);
}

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
  return new Elysia({ prefix: "/admin/projects/:project" })
    .get("/knowledge-bases", async ({ request }) => ({
      knowledge_bases: await ingestion.rpc.call("listBases", addressOf(request).project),
    }))
    .get("/knowledge-bases/:kb", ({ request }) => ingestion.rpc.call("getBase", addressOf(request)))
    .put(
      "/knowledge-bases/:kb",
      async ({ request }) =>
        ingestion.rpc.call("putBase", addressOf(request), await readJson(request, BaseRequestSchema)),
      RAW,
    )
    .delete("/knowledge-bases/:kb", ({ request }) => ingestion.rpc.call("deleteBase", addressOf(request)), RAW)
    .get("/knowledge-bases/:kb/documents", async ({ request }) => ({
      documents: await ingestion.rpc.call("listDocuments", addressOf(request)),
    }))
    .get("/knowledge-bases/:kb/documents/*", ({ request }) => ingestion.rpc.call("getDocument", addressOf(request)))
    .put(
      "/knowledge-bases/:kb/documents/*",
      async ({ request, query }) => {
        const address = addressOf(request);
        if (address.name === "") throw invalidRequest("invalid_name", "the document needs a name");
        const source = await readBody(request, MAX_DOCUMENT_BYTES);
        const wait = query.wait !== "false";
        return Response.json(await ingestion.rpc.call("putDocument", address, source, wait), {
          status: wait ? 200 : 202,
        });
      },
      RAW,
    )
    .delete(
      "/knowledge-bases/:kb/documents/*",
      ({ request }) => ingestion.rpc.call("deleteDocument", addressOf(request)).then(() => ({ deleted: true })),
      RAW,
    )
    .post(
      "/search",
      async ({ request }) => {
        const search = await readJson(request, SearchRequestSchema);
        return { passages: await ingestion.rpc.call("search", addressOf(request).project, search) };
      },
      RAW,
    );
}
