/** A Converse answer as a chat completion. Only the fields named here cross over, so a trace never does. */
import type { ConverseResponse, TokenUsage, ToolUseBlockStart } from "@aws-sdk/client-bedrock-runtime";
import type { Exchange } from "../../core/exchange.ts";
import type { JsonObject } from "../../core/json.ts";
import { jsonReply, type TextReply } from "../../core/reply.ts";
import type { ProviderCall } from "../provider.ts";
import { jsonOfDocument } from "./documents.ts";
import { malformedAnswer } from "./errors.ts";
import { INTERVENED, recordIntervention } from "./guardrail.ts";

const FINISH_REASONS = new Map([
  ["tool_use", "tool_calls"],
  ["max_tokens", "length"],
  ["model_context_window_exceeded", "length"],
  ["content_filtered", "content_filter"],
  [INTERVENED, "content_filter"],
]);

/** Throws for an answer that Bedrock itself calls malformed, which no finish reason would describe. */
export function finishReason(stopReason: string | undefined): string {
  if (typeof stopReason !== "string" || stopReason.startsWith("malformed_")) throw malformedAnswer();
  return FINISH_REASONS.get(stopReason) ?? "stop";
}

/** Converse sends no id, time or model of its own. */
export function envelopeOf(object: string, { exchange, model }: ProviderCall): JsonObject {
  // The name that the caller used, where the real one would show the account.
  const shown = model.startsWith("arn:") ? exchange.model : model;
  return { id: `chatcmpl-${exchange.id}`, object, created: Math.floor(Date.now() / 1000), model: shown };
}

/** Notes the usage on the exchange, and gives it in OpenAI's form, where the prompt's count includes cached tokens. */
export function takeUsage(usage: TokenUsage | undefined, exchange: Exchange): JsonObject | undefined {
  if (!usage) return undefined;
  const { inputTokens = 0, outputTokens: output = 0, cacheReadInputTokens: cached = 0 } = usage;
  const input = inputTokens + cached + (usage.cacheWriteInputTokens ?? 0);
  exchange.usage = { input, output };
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: cached > 0 ? { cached_tokens: cached } : undefined,
  };
}

export function toolCall({ toolUseId, name }: ToolUseBlockStart, json: string): JsonObject {
  return { id: toolUseId, type: "function", function: { name, arguments: json } };
}

export function chatAnswer(answer: ConverseResponse, call: ProviderCall): TextReply {
  const usage = takeUsage(answer.usage, call.exchange);
  if (answer.stopReason === INTERVENED) throw recordIntervention(call.exchange, answer.trace?.guardrail);
  const finish_reason = finishReason(answer.stopReason);
  const blocks = answer.output?.message?.content ?? [];
  const text = blocks.map((block) => block.text ?? "").join("");
  const calls = blocks.flatMap(({ toolUse }) =>
    toolUse ? toolCall(toolUse, jsonOfDocument(toolUse.input ?? {})) : [],
  );
  const message = {
    role: "assistant",
    content: text === "" && calls.length > 0 ? null : text,
    reasoning_content: blocks.map((block) => block.reasoningContent?.reasoningText?.text ?? "").join("") || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const choices = [{ index: 0, message, finish_reason }];
  return jsonReply(JSON.stringify({ ...envelopeOf("chat.completion", call), choices, usage }));
}
