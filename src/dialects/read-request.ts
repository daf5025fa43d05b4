import type { ModelRequest } from "../core/exchange.ts";
import { invalidRequest } from "../core/refusal.ts";
import { type JsonFault, MAX_JSON_DEPTH, MAX_JSON_VALUES, parseJsonObject } from "./parse-json.ts";

const FAULTS: Record<JsonFault, [code: string, message: string]> = {
  malformed: ["invalid_json", "the request body is not valid JSON"],
  not_an_object: ["invalid_body", "the request body must be a JSON object"],
  too_deep: ["body_too_deep", `the request body is nested deeper than ${MAX_JSON_DEPTH} levels`],
  too_many_values: ["too_many_values", `the request body holds more than ${MAX_JSON_VALUES} JSON values`],
};

// Servers written in Go match keys without regard to case, and would obey a `Model` that Sluice never looked at.
const CONTROL_KEY = /^(model|stream)$/iu;

export function readJsonRequest(text: string): ModelRequest {
  const parsed = parseJsonObject(text);
  if (typeof parsed === "string") throw invalidRequest(...FAULTS[parsed]);
  const body = parsed.value;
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
  return { body, original: parsed.original };
}
