/** Reading and adding to a conversation, the same on chat and responses. */
import type { Conversation } from "../core/dialect.ts";
import type { Exchange } from "../core/exchange.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";

export const PARAGRAPH = "\n\n";
export const TURN_ROLES = ["system", "developer", "user", "assistant"] as const;

export interface Question {
  turn: JsonObject;
  text: string;
}

const operatorTurns = new WeakSet<JsonObject>();

/** A turn with none of the caller's words. It is taken for the question only if the caller wrote none. */
export function operatorTurn(role: string, content: string): JsonObject {
  const turn = { role, content };
  if (role === "user") operatorTurns.add(turn);
  return turn;
}

export function isSystemTurn(turn: Json): turn is JsonObject {
  return isObject(turn) && (turn.role === "system" || turn.role === "developer");
}

export function textOf({ content }: JsonObject): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => (isObject(part) && typeof part.text === "string" ? part.text : [])).join("\n");
}

/** The last turn in which the user wrote something. In a tool loop, calls and results come after it. */
export function lastQuestion({ dialect, request }: Exchange): Question | undefined {
  const turns = dialect.conversation?.turns(request.body) ?? [];
  let operators: Question | undefined;
  for (let index = turns.length - 1; index >= 0; index--) {
    const turn = turns[index];
    if (!isObject(turn) || turn.role !== "user") continue;
    const text = textOf(turn);
    if (text.trim() === "") continue;
    if (!operatorTurns.has(turn)) return { turn, text };
    operators ??= { turn, text };
  }
  return operators;
}

/** Puts text around a turn's content, and keeps its pictures and other parts as they are. */
export function surround(turn: JsonObject, before: string, after: string, { textPart }: Conversation): void {
  const { content } = turn;
  const parts = (text: string): JsonObject[] => (text.trim() === "" ? [] : [{ type: textPart, text }]);
  turn.content = Array.isArray(content)
    ? [...parts(before), ...content, ...parts(after)]
    : before + textOf(turn) + after;
}

/**
 * Makes the Responses API's `instructions` the first system turn, so that text can go before or into it. Added to the
 * field itself, the operator's text and the passages would be echoed to the caller.
 */
export function instructionsToTurn({ dialect }: Exchange, body: JsonObject): void {
  const { instructions } = body;
  if (dialect.name !== "responses" || typeof instructions !== "string" || !instructions) return;
  dialect.conversation?.turns(body).unshift({ role: "system", content: instructions });
  delete body.instructions;
}
