import type { Dialect } from "../core/dialect.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { TextView } from "../core/text.ts";
import { chatStream } from "./chat-stream.ts";
import { readContent, roleOf, validateContent } from "./content.ts";
import { ViewBuilder } from "./view-builder.ts";

/** Settings that no model reads as text. */
export const REQUEST_SETTINGS = `model models stream stream_options user safety_identifier prompt_cache_key
  prompt_cache_retention metadata service_tier reasoning_effort verbosity modalities audio stop logit_bias
  tool_choice`.split(/\s+/);
export const ANSWER_ENVELOPE = "id object model usage system_fingerprint service_tier".split(" ");

const REQUEST_FIELDS = new Set([
  ...REQUEST_SETTINGS,
  "messages",
  "tools",
  "functions",
  "function_call",
  "data_sources",
]);
const ANSWER_FIELDS = new Set([...ANSWER_ENVELOPE, "choices"]);
const CHOICE_FIELDS = new Set(["message", "finish_reason", "native_finish_reason", "logprobs"]);
const CALL_FIELDS = new Set(["function"]);
const FUNCTION_FIELDS = new Set(["arguments"]);
const CONNECTION_FIELDS = new Set(["authentication", "endpoint"]);
const AUDIO_FIELDS = new Set(["data"]);

function readFunctionCall(view: ViewBuilder, holder: JsonObject, key: string): void {
  const call = holder[key];
  if (!isObject(call)) return view.everything(holder, key, "field");
  view.otherFields(call, FUNCTION_FIELDS);
  view.jsonText(call, "arguments", "tool_arguments");
}

function readMessage(view: ViewBuilder, message: JsonObject): void {
  for (const key in message) {
    const value = message[key];
    if (key === "content") readContent(view, message, key);
    else if (key === "role" && roleOf(value)) continue;
    else if (key === "function_call") readFunctionCall(view, message, key);
    else if (key === "tool_calls" && Array.isArray(value) && value.every(isObject)) {
      for (const call of value) {
        readFunctionCall(view, call, "function");
        view.otherFields(call, CALL_FIELDS);
      }
    } else if (key === "audio" && isObject(value)) view.otherFields(value, AUDIO_FIELDS);
    else view.everything(message, key, /^(reasoning|thinking)/.test(key) ? "reasoning" : "field");
  }
}

export function readToolDefinitions(view: ViewBuilder, tools: Json): void {
  if (!Array.isArray(tools)) return;
  for (let index = 0; index < tools.length; index++) {
    view.begin("system");
    const tool = tools[index];
    if (!isObject(tool) || tool.type !== "mcp") view.everything(tools, index, "tool_definition");
    // The provider uses a remote server's credentials and shows them to no model, so no vendor may see them.
    else
      for (const key in tool)
        if (key !== "authorization" && key !== "headers") view.everything(tool, key, "tool_definition");
  }
}

/** Azure searches these itself. How it reaches them is shown to no model, so no vendor may see it and no mask alter it. */
function readDataSources(view: ViewBuilder, holder: JsonObject, key: string): void {
  const value = holder[key];
  if (typeof value !== "object" || value === null) return view.everything(holder, key, "field");
  for (const inner in value) if (!CONNECTION_FIELDS.has(inner)) readDataSources(view, value as JsonObject, inner);
}

function requestView(body: JsonObject): TextView {
  const view = new ViewBuilder("request");
  for (const message of body.messages as JsonObject[]) {
    view.begin(roleOf(message.role) ?? "user");
    readMessage(view, message);
  }
  readToolDefinitions(view, body.tools);
  readToolDefinitions(view, body.functions);
  view.begin("user");
  readDataSources(view, body, "data_sources");
  view.otherFields(body, REQUEST_FIELDS);
  return view;
}

/** The view of an answer made of `choices`. `readChoice` takes the fields named in `choiceFields`. */
export function choicesView(
  answer: JsonObject,
  choiceFields: ReadonlySet<string>,
  readChoice: (view: ViewBuilder, choice: JsonObject) => void,
): TextView {
  const view = new ViewBuilder("answer");
  const choices = Array.isArray(answer.choices) && answer.choices.every(isObject) ? answer.choices : undefined;
  for (const choice of choices ?? []) {
    const start = view.segments.length;
    view.begin("assistant", () => forgetCopiesOfText(choice));
    readChoice(view, choice);
    view.otherFields(choice, choiceFields);
    (view.payloads ??= []).push(view.segments.slice(start));
  }
  view.begin("assistant");
  if (!choices) view.everything(answer, "choices", "field");
  view.otherFields(answer, ANSWER_FIELDS);
  return view;
}

/** Log probabilities, token ids and speech would give away what was just masked. */
function forgetCopiesOfText(choice: JsonObject): void {
  if (choice.logprobs) choice.logprobs = null;
  if (choice.token_ids) choice.token_ids = null;
  if (isObject(choice.message) && isObject(choice.message.audio)) choice.message.audio.data = "";
}

function answerView(answer: JsonObject): TextView {
  return choicesView(answer, CHOICE_FIELDS, (view, choice) => {
    if (isObject(choice.message)) readMessage(view, choice.message);
    else view.everything(choice, "message", "field");
  });
}

function validate(body: JsonObject): void {
  const { messages } = body;
  if (!Array.isArray(messages) || messages.length === 0) {
    throw invalidRequest("invalid_body", "`messages` must be an array with at least one message");
  }
  messages.forEach((message, index) => {
    if (!isObject(message) || typeof message.role !== "string") {
      throw invalidRequest("invalid_body", `\`messages[${index}]\` must be an object with a \`role\``);
    }
    validateContent(message.content, () => `messages[${index}].content`);
  });
  for (const key of ["tools", "functions"]) {
    if (body[key] != null && !Array.isArray(body[key])) {
      throw invalidRequest("invalid_body", `\`${key}\` must be an array`);
    }
  }
}

export const chat: Dialect = {
  name: "chat",
  path: "/chat/completions",
  model: "defaulted",
  validate,
  requestView,
  answerView,
  conversation: {
    turns: (body) => (Array.isArray(body.messages) ? body.messages : (body.messages = [])),
    textPart: "text",
  },
  stream: chatStream,
};
