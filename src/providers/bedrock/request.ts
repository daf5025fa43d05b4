/** A chat request as a Converse request. Whatever would change the answer and cannot be carried over is a 400. */
import type {
  ConverseRequest,
  InferenceConfiguration,
  Message,
  OutputConfig,
  Tool,
  ToolChoice,
  ToolConfiguration,
} from "@aws-sdk/client-bedrock-runtime";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { checkModelInPath } from "../wire.ts";
import { toDocument } from "./documents.ts";
import { invalid, objectAt, refuseOtherFields, stringAt, unsupported } from "./fields.ts";
import { conversationOf } from "./messages.ts";

const CARRIED = `model messages stream stream_options max_tokens max_completion_tokens temperature top_p stop tools
  tool_choice response_format additionalModelRequestFields`.split(/\s+/);
/** Labels for OpenAI's own records, which change no answer. */
const LABELS = ["user", "safety_identifier", "prompt_cache_key", "metadata"];
const KNOWN_FIELDS = new Set([...CARRIED, ...LABELS]);
const NEUTRAL = {
  n: 1,
  frequency_penalty: 0,
  presence_penalty: 0,
  logprobs: false,
  top_logprobs: 0,
  parallel_tool_calls: true,
  store: false,
  service_tier: "auto",
  modalities: ["text"],
};
const NO_PARAMETERS = { type: "object", properties: {} };

function numberAt(body: JsonObject, key: string): number | undefined {
  const value = body[key] ?? undefined;
  if (value !== undefined && typeof value !== "number") throw invalid(key, "a number");
  return value;
}

function inferenceConfigOf(body: JsonObject): InferenceConfiguration | undefined {
  const stops = [body.stop ?? []].flat().map((stop) => stringAt(stop, "stop"));
  const config = {
    maxTokens: numberAt(body, "max_completion_tokens") ?? numberAt(body, "max_tokens"),
    temperature: numberAt(body, "temperature"),
    topP: numberAt(body, "top_p"),
    stopSequences: stops.length > 0 ? stops : undefined,
  };
  if ((config.temperature ?? 0) > 1) throw unsupported("a `temperature` above 1");
  return Object.values(config).some((value) => value !== undefined) ? config : undefined;
}

function toolOf(item: Json, index: number): Tool {
  const path = `tools[${index}]`;
  const tool = objectAt(item, path);
  if (tool.type !== "function") throw unsupported(`\`${path}\`, which is not a function`);
  const { name, description, parameters, strict } = objectAt(tool.function, `${path}.function`);
  const toolSpec = {
    name: stringAt(name, `${path}.function.name`),
    description: description ? stringAt(description, `${path}.function.description`) : undefined,
    inputSchema: { json: toDocument(parameters ?? NO_PARAMETERS) },
    strict: strict === true || undefined,
  };
  return { toolSpec } as Tool;
}

function toolChoiceOf(choice: Json): ToolChoice | undefined {
  if (choice == null) return undefined;
  if (choice === "auto") return { auto: {} };
  if (choice === "required") return { any: {} };
  if (!isObject(choice) || !isObject(choice.function)) throw unsupported("this `tool_choice`");
  return { tool: { name: stringAt(choice.function.name, "tool_choice.function.name") } };
}

/** Converse refuses a history of tool calls unless tools are declared, and cannot forbid a declared one. */
function toolConfigOf({ tools, tool_choice: choice }: JsonObject, messages: Message[]): ToolConfiguration | undefined {
  const called = new Set(messages.flatMap(({ content = [] }) => content.flatMap(({ toolUse }) => toolUse?.name ?? [])));
  if (choice === "none") {
    if (called.size > 0) throw unsupported("`tool_choice: none` once a conversation has tool calls");
    return undefined;
  }
  if (Array.isArray(tools) && tools.length > 0) return { tools: tools.map(toolOf), toolChoice: toolChoiceOf(choice) };
  if (choice != null && choice !== "auto") throw unsupported("a `tool_choice` without `tools`");
  if (called.size === 0) return undefined;
  const description = "No longer available. Do not call it.";
  return {
    tools: [...called].map((name) => ({ toolSpec: { name, description, inputSchema: { json: NO_PARAMETERS } } })),
  };
}

function outputConfigOf(given: Json): OutputConfig | undefined {
  if (given == null) return undefined;
  const format = objectAt(given, "response_format");
  if (format.type === "text") return undefined;
  if (format.type !== "json_schema") throw unsupported("a `response_format` other than `text` or `json_schema`");
  const { name, description, schema } = objectAt(format.json_schema, "response_format.json_schema");
  const jsonSchema = {
    name: name as string | undefined,
    description: description as string | undefined,
    schema: JSON.stringify(objectAt(schema, "response_format.json_schema.schema")),
  };
  return { textFormat: { type: "json_schema", structure: { jsonSchema } } };
}

export function converseRequest(body: JsonObject, modelId: string): ConverseRequest {
  checkModelInPath(modelId);
  refuseOtherFields(body, KNOWN_FIELDS, "", NEUTRAL);
  const { system, messages } = conversationOf(body.messages as JsonObject[]);
  return {
    modelId,
    system,
    messages,
    inferenceConfig: inferenceConfigOf(body),
    toolConfig: toolConfigOf(body, messages),
    outputConfig: outputConfigOf(body.response_format),
    additionalModelRequestFields: toDocument(body.additionalModelRequestFields),
  } as ConverseRequest;
}
