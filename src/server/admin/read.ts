import type { Static, TObject } from "@sinclair/typebox";
import { Errors } from "@sinclair/typebox/errors";
import { parseOrUndefined } from "../../core/json.ts";
import { invalidRequest, type Refusal } from "../../core/refusal.ts";
import { readBytes } from "../../outbound/body.ts";
import { OutboundFailure } from "../../outbound/failure.ts";

export const RAW = { parse: "none" } as const;

export async function readBody(request: Request, limit: number, tooLarge: () => Refusal): Promise<Uint8Array> {
  try {
    return await readBytes(new Response(request.body), limit);
  } catch (error) {
    throw error instanceof OutboundFailure ? tooLarge() : error;
  }
}

export async function readText(request: Request, limit: number): Promise<string> {
  const tooLarge = (): Refusal => invalidRequest("body_too_large", `the body is over ${limit} bytes`, 413);
  return new TextDecoder().decode(await readBody(request, limit, tooLarge));
}

/** An empty body is an empty object. */
export async function readJson<Schema extends TObject>(
  request: Request,
  schema: Schema,
  limit: number,
): Promise<Static<Schema>> {
  const body = parseOrUndefined((await readText(request, limit)) || "{}");
  const error = Errors(schema, body).First();
  if (!error) return body as Static<Schema>;
  const [field = "", fields] = [error.path.split("/")[1], Object.keys(schema.properties)];
  const message = fields.includes(field)
    ? `${field} is not valid: ${error.message.toLowerCase()}`
    : `the body must be a JSON object with no fields but ${fields.join(", ")}`;
  throw invalidRequest("invalid_body", message);
}

/** A misspelt switch is refused: `?dryrun` must not delete. */
export function switchOf(request: Request, name: string, byDefault: boolean): boolean {
  const given = [...new URL(request.url).searchParams];
  if (given.some(([key, value]) => key !== name || !/^(true|false)$/.test(value)))
    throw invalidRequest("invalid_query", `the only query here is ${name}=true or ${name}=false`);
  return given[0] ? given[0][1] === "true" : byDefault;
}
