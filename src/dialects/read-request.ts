import { isUtf8 } from "node:buffer";
import type { ModelRequest } from "../core/exchange.ts";
import { type JsonObject, parseOrUndefined } from "../core/json.ts";
import { invalidRequest } from "../core/refusal.ts";
import { findLiterals } from "./find-literals.ts";
import { type JsonFault, MAX_JSON_DEPTH, MAX_JSON_VALUES, parseJsonObject } from "./parse-json.ts";

const MULTIPART = /^multipart\//i;
const decoder = new TextDecoder();
const MAX_FORM_FIELDS = 1000;
const FAULTS: Record<JsonFault, [code: string, message: string]> = {
  malformed: ["invalid_json", "the request body is not valid JSON"],
  not_an_object: ["invalid_body", "the request body must be a JSON object"],
  too_deep: ["body_too_deep", `the request body is nested deeper than ${MAX_JSON_DEPTH} levels`],
  too_many_values: ["too_many_values", `the request body holds more than ${MAX_JSON_VALUES} JSON values`],
};

// Servers written in Go match keys without regard to case, and would obey a `Model` that Sluice never looked at.
const CONTROL_KEY = /^(model|stream)$/iu;

export function isMultipart(headers: Record<string, string | undefined>): boolean {
  return MULTIPART.test(headers["content-type"] ?? "");
}

export function readJsonRequest(source: string | Uint8Array): ModelRequest {
  const parsed = parseJsonObject(typeof source === "string" ? source : decoder.decode(source));
  if (typeof parsed === "string") throw invalidRequest(...FAULTS[parsed]);
  const { original, longStrings } = parsed;
  const body = checkControls(parsed.value);
  // Bytes stand for the text only if decoding neither mended them nor dropped a byte order mark.
  const isExact = original && typeof source !== "string" && source[0] !== 0xef && isUtf8(source);
  if (!isExact) return { body, original, literals: undefined };
  return { body, original: source, literals: findLiterals(body, original, source, longStrings) };
}

export async function readMultipartRequest(bytes: Uint8Array, contentType: string): Promise<ModelRequest> {
  const form = await new Response(bytes, { headers: { "content-type": contentType } }).formData().catch(() => {
    throw invalidRequest("invalid_multipart", "the request body is not valid multipart/form-data");
  });
  const entries = [...form] as [string, string | File][];
  if (entries.length > MAX_FORM_FIELDS)
    throw invalidRequest("too_many_values", `the form has more than ${MAX_FORM_FIELDS} fields`);
  const files = entries.filter((entry): entry is [string, File] => typeof entry[1] !== "string");
  if (files.some(([field]) => CONTROL_KEY.test(field)))
    throw invalidRequest("invalid_body", "`model` and `stream` must be text fields");
  const fields = Map.groupBy(
    entries.filter(([, value]) => typeof value === "string"),
    ([field]) => field,
  );
  const body: JsonObject = Object.fromEntries(
    fields
      .entries()
      .map(([field, group]) => [
        field,
        group.length === 1 ? (group[0]?.[1] as string) : group.map(([, value]) => value as string),
      ]),
  );
  if (typeof body.stream === "string") body.stream = parseOrUndefined(body.stream.toLowerCase()) ?? body.stream;
  return { body: checkControls(body), original: undefined, files };
}

function checkControls(body: JsonObject): JsonObject {
  for (const key in body) {
    if (key !== "model" && key !== "stream" && CONTROL_KEY.test(key)) {
      throw invalidRequest("invalid_body", "`model` and `stream` must be written in lower case");
    }
  }
  if (body.model != null && typeof body.model !== "string") {
    throw invalidRequest("invalid_body", "`model` must be a string");
  }
  if (body.stream != null && typeof body.stream !== "boolean") {
    throw invalidRequest("invalid_body", "`stream` must be true or false");
  }
  return body;
}
