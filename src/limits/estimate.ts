/** Token counts without a tokenizer: a token for every four bytes of UTF-8. */
import type { Json, JsonObject } from "../core/json.ts";

const BYTES_PER_TOKEN = 4;
const MEDIA_FIELDS = new Set("url image_url file_url file_data data image result encrypted_content".split(" "));
const ENCODED = /^(data:[^,]{0,200};base64,|[\w+/-]{64})/;
const ANSWER_TEXT = /"(?:content|text|delta|arguments|refusal|reasoning(?:_content)?|transcript)":\s*"/g;

function bytesIn(value: Json, field: string): number {
  if (typeof value === "string") return MEDIA_FIELDS.has(field) && ENCODED.test(value) ? 0 : Buffer.byteLength(value);
  // A number in a list may be a token's id.
  if (typeof value !== "object" || value === null) return BYTES_PER_TOKEN;
  let bytes = 0;
  if (Array.isArray(value)) for (const item of value) bytes += bytesIn(item, field);
  else for (const key in value) bytes += key.length + bytesIn(value[key], key);
  return bytes;
}

/** Takes any JSON, since limits come before a template has given the body its shape. */
export function promptTokens(body: JsonObject): number {
  return Math.ceil(bytesIn(body, "") / BYTES_PER_TOKEN);
}

const countOf = (value: Json): number => (typeof value === "number" && value > 0 ? Math.ceil(value) : 0);

/** The most that the request lets the model write, or 0 if it sets no bound. */
export function allowedAnswerTokens(body: JsonObject): number {
  const each = countOf(body.max_completion_tokens) || countOf(body.max_output_tokens) || countOf(body.max_tokens);
  return each && each * (countOf(body.n) || 1);
}

/** The text in a JSON answer or in one event of a stream, found without parsing it. */
export function answerTokens(json: string): number {
  let tokens = 0;
  for (ANSWER_TEXT.lastIndex = 0; ANSWER_TEXT.test(json);) {
    const start = ANSWER_TEXT.lastIndex;
    let end = start;
    while (end < json.length && json[end] !== '"') end += json[end] === "\\" ? 2 : 1;
    if (end > start) tokens += Math.max(1, Buffer.byteLength(json.slice(start, end)) / BYTES_PER_TOKEN);
    ANSWER_TEXT.lastIndex = end;
  }
  return tokens;
}
