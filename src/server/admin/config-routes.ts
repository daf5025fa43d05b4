import { type AnyElysia, Elysia } from "elysia";
import type { Applied, Bases, LiveConfig } from "../../config/live.ts";
import { ConfigError } from "../../config/problems.ts";
import { textJob } from "../../config/text-thread.ts";
import { type ConfigVersion, summaryOf } from "../../config/versions.ts";
import { invalidRequest } from "../../core/refusal.ts";
import { newRequestId } from "../listener.ts";
import { hostRoutes } from "./host-routes.ts";
import { RAW, readText, switchOf } from "./read.ts";

const MAX_CONFIG_BYTES = 16 * 1024 * 1024;
// A proxy that compresses the answer may have weakened the tag.
const VERSION_TAG = /^\s*(?:W\/)?"?(\d+)"?\s*$/;

function basesOf(request: Request): Bases {
  const header = request.headers.get("if-match");
  if (header === null || header === "*") return undefined;
  const bases = header.split(",").map((tag) => Number(VERSION_TAG.exec(tag)?.[1]));
  if (bases.some(Number.isNaN)) throw invalidRequest("invalid_if_match", 'If-Match takes a version, such as "7"');
  return bases;
}

async function show({ text, version }: ConfigVersion): Promise<Response> {
  const headers = { "content-type": "application/yaml; charset=utf-8", "cache-control": "no-store" };
  return new Response(await textJob("redactConfig", text), { headers: { ...headers, etag: `"${version}"` } });
}

async function answer(change: Promise<Applied>): Promise<Response> {
  try {
    const applied = await change;
    return Response.json(applied, { headers: { etag: `"${applied.version}"` } });
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const id = newRequestId();
    const envelope = invalidRequest("invalid_config", error.message).envelope(id);
    return Response.json({ ...envelope, problems: error.problems }, { status: 400, headers: { "x-request-id": id } });
  }
}

export function configRoutes(live: LiveConfig): AnyElysia {
  async function put(request: Request): Promise<Response> {
    const [isDryRun, bases] = [switchOf(request, "dry_run", false), basesOf(request)];
    const text = await readText(request, MAX_CONFIG_BYTES);
    return answer(isDryRun ? live.preview(text, bases) : live.push(text, bases));
  }

  async function rollBack(request: Request, number: number): Promise<Response> {
    if (!switchOf(request, "dry_run", false)) return answer(live.rollBack(number, basesOf(request)));
    return answer(live.preview((await live.version(number)).text, basesOf(request)));
  }

  return new Elysia({ prefix: "/admin" })
    .use(hostRoutes(live))
    .get("/config", () => show(live.inForce))
    .put("/config", ({ request }) => put(request), RAW)
    .get("/config/status", () => ({ ...summaryOf(live.inForce), last_refusal: live.lastRefusal ?? null }))
    .get("/config/versions", async () => ({ versions: await live.versions(), version: live.inForce.version }))
    .get("/config/versions/:version", async ({ params }) => show(await live.version(Number(params.version))))
    .post(
      "/config/versions/:version/rollback",
      ({ request, params }) => rollBack(request, Number(params.version)),
      RAW,
    );
}
