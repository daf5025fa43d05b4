import type { Dialect } from "../core/dialect.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { Role, TextView } from "../core/text.ts";
import { readToolDefinitions, REQUEST_SETTINGS } from "./chat.ts";
import { readContent, roleOf, validateContent } from "./content.ts";
import { RESPONSE_ECHO, responsesStream } from "./responses-stream.ts";
import { ViewBuilder } from "./view-builder.ts";

const REQUEST_FIELDS = new Set([
  ...REQUEST_SETTINGS,
  ..."input instructions tools text include truncation reasoning previous_response_id conversation".split(" "),
]);
const ANSWER_FIELDS = new Set([...RESPONSE_ECHO, "output", "text"]);
const TEXT_OPTIONS = new Set(["verbosity"]);

function roleOfItem({ role, type }: JsonObject): Role {
  if (role != null || type == null || type === "message") return roleOf(role) ?? "user";
  return /_(output|response)$|^mcp_/.test(String(type)) ? "tool" : "assistant";
}

function readItem(view: ViewBuilder, item: JsonObject): void {
  for (const key in item) {
    if ((key === "role" && roleOf(item.role)) || key === "phase") continue;
    if (key === "result" && item.type === "image_generation_call") continue;
    if (key === "output" && item.type === "computer_call_output") continue;
    if (item.type === "reasoning") view.everything(item, key, "reasoning");
    else if (key === "arguments") view.jsonText(item, key, "tool_arguments");
    else if (key === "content" || key === "output") readContent(view, item, key);
    else view.everything(item, key, key === "input" ? "tool_arguments" : "field");
  }
}

function requestView(body: JsonObject): TextView {
  const view = new ViewBuilder("request");
  view.begin("system");
  view.everything(body, "instructions", "content");
  if (Array.isArray(body.input)) {
    for (const item of body.input as JsonObject[]) {
      view.begin(roleOfItem(item));
      readItem(view, item);
    }
  } else {
    view.begin("user");
    view.everything(body, "input", "content");
  }
  readToolDefinitions(view, body.tools);
  view.begin("user");
  if (isObject(body.text)) view.otherFields(body.text, TEXT_OPTIONS);
  view.otherFields(body, REQUEST_FIELDS);
  return view;
}

function answerView(answer: JsonObject): TextView {
  const view = new ViewBuilder("answer");
  const items = Array.isArray(answer.output) && answer.output.every(isObject) ? answer.output : undefined;
  const payload = [];
  for (const item of items ?? []) {
    const start = view.segments.length;
    view.begin("assistant", () => forgetLogprobs(item.content));
    readItem(view, item);
    if (item.type === "message") payload.push(...view.segments.slice(start));
  }
  view.payloads = [payload];
  view.begin("assistant");
  if (!items) view.everything(answer, "output", "field");
  view.otherFields(answer, ANSWER_FIELDS);
  return view;
}

function forgetLogprobs(parts: Json): void {
  if (Array.isArray(parts)) for (const part of parts) if (isObject(part) && part.logprobs) part.logprobs = [];
}

function validate({ input, tools, prompt, previous_response_id, conversation }: JsonObject): void {
  if (tools != null && !Array.isArray(tools)) throw invalidRequest("invalid_body", "`tools` must be an array");
  if (typeof input === "string" || (input == null && (prompt ?? previous_response_id ?? conversation) != null)) return;
  if (!Array.isArray(input) || !input.every(isObject)) {
    throw invalidRequest("invalid_body", "`input` must be a string or an array of items");
  }
  input.forEach((item, index) => validateContent(item.content, () => `input[${index}].content`));
}

export const responses: Dialect = {
  name: "responses",
  path: "/responses",
  model: "defaulted",
  validate,
  requestView,
  answerView,
  usesStoredHistory: ({ previous_response_id, conversation, prompt, input }) =>
    (previous_response_id ?? conversation ?? prompt) != null ||
    (Array.isArray(input) &&
      input.some(
        (item) => isObject(item) && item.role == null && (item.type ?? "item_reference") === "item_reference",
      )),
  conversation: {
    turns(body) {
      if (Array.isArray(body.input)) return body.input;
      return (body.input = body.input == null ? [] : [{ role: "user", content: body.input }]);
    },
    textPart: "input_text",
  },
  stream: responsesStream,
};
