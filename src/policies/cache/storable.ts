/** Which requests the cache takes, and which answers it keeps. */
import type { Exchange } from "../../core/exchange.ts";
import { isObject, type Json, type JsonObject, parseOrUndefined } from "../../core/json.ts";
import { isSystemTurn, lastQuestion, type Question } from "../turns.ts";

/** `unfit` is anything else: an error, a filtered or unfinished answer, speech that expires at the provider. */
export type AnswerTrait = "tool_call" | "truncated" | "unfit";

const FINISHES = new Map<Json, AnswerTrait[]>([
  ["stop", []],
  ["length", ["truncated"]],
  ["tool_calls", ["tool_call"]],
  ["function_call", ["tool_call"]],
]);

function traitsOfChoice(choice: Json): AnswerTrait[] {
  if (!isObject(choice)) return ["unfit"];
  const { tool_calls, function_call, audio } = isObject(choice.message) ? choice.message : ({} as JsonObject);
  const traits = FINISHES.get(choice.finish_reason);
  if (!traits || audio) return ["unfit"];
  // A forced call finishes with `stop`.
  return function_call || (Array.isArray(tool_calls) && tool_calls.length > 0) ? [...traits, "tool_call"] : traits;
}

function traitsOfChoices({ choices }: JsonObject): AnswerTrait[] {
  return Array.isArray(choices) && choices.length > 0 ? choices.flatMap(traitsOfChoice) : ["unfit"];
}

function traitsOfResponse({ status, output, incomplete_details: details }: JsonObject): AnswerTrait[] {
  const isTruncated = status === "incomplete" && isObject(details) && details.reason === "max_output_tokens";
  if (!Array.isArray(output) || (status !== "completed" && !isTruncated)) return ["unfit"];
  const isText = output.every((item) => isObject(item) && (item.type === "message" || item.type === "reasoning"));
  return [...(isText ? [] : (["tool_call"] as const)), ...(isTruncated ? (["truncated"] as const) : [])];
}

const TRAITS: Record<string, (answer: JsonObject) => AnswerTrait[]> = {
  chat: traitsOfChoices,
  completions: traitsOfChoices,
  responses: traitsOfResponse,
  embeddings: ({ data }) => (Array.isArray(data) ? [] : ["unfit"]),
  moderations: ({ results }) => (Array.isArray(results) ? [] : ["unfit"]),
};

/** Empty for a plain, whole answer. */
export function traitsOf(endpoint: string, body: string): AnswerTrait[] {
  const answer = parseOrUndefined(body);
  return (isObject(answer) && !answer.error && TRAITS[endpoint]?.(answer)) || ["unfit"];
}

/** History kept at the provider can change under an unchanged request. */
export function isCacheable({ dialect, request }: Exchange): boolean {
  return dialect.name in TRAITS && !request.files && !dialect.usesStoredHistory?.(request.body);
}

/** The question, unless calls, results or the start of an answer follow it. */
export function openQuestion(exchange: Exchange): Question | undefined {
  const question = lastQuestion(exchange);
  const turns = exchange.dialect.conversation?.turns(exchange.request.body) ?? [];
  const later = question ? turns.slice(turns.lastIndexOf(question.turn) + 1) : [];
  return later.every((turn) => isSystemTurn(turn) || (isObject(turn) && turn.role === "user")) ? question : undefined;
}
