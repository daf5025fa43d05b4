/** What several vendors' requests and replies have in common. */
import { Type } from "@sinclair/typebox";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Subject, Turn } from "./vendor.ts";

export const AUTH_FIELDS = {
  auth_header: Type.String({ default: "Authorization", pattern: "^[\\w-]+$" }),
  auth_prefix: Type.String({ default: "Bearer", description: "Empty sends the bare key." }),
};

export function configuredAuth(config: {
  api_key?: string;
  auth_header: string;
  auth_prefix: string;
}): Record<string, string> {
  if (!config.api_key) return {};
  return { [config.auth_header.toLowerCase()]: `${config.auth_prefix} ${config.api_key}`.trim() };
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** `base` with `path` at its end, unless it was written with it already. */
export function withPath(base: string, path: string, search?: string): string {
  const url = new URL(base);
  const own = url.pathname.replace(/\/+$/, "");
  url.pathname = own.endsWith(path) ? own : own + path;
  if (search) url.search = search;
  return url.href;
}

/** The value at `path`, or undefined if the reply has another shape. */
export function at(value: Json, ...path: string[]): Json {
  return path.reduce<Json>((holder, key) => (isObject(holder) ? holder[key] : undefined), value);
}

export function objectsIn(value: Json): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function keysWhere(value: Json, holds: (entry: Json) => boolean): string[] {
  return isObject(value) ? Object.keys(value).filter((key) => holds(value[key])) : [];
}

export function joined(turns: readonly Turn[]): string {
  let text = turns[0]?.text ?? "";
  for (let index = 1; index < turns.length; index++) text += `\n${(turns[index] as Turn).text}`;
  return text;
}

export function isFromModel({ turns }: Subject): boolean {
  return turns.every((turn) => turn.role === "assistant");
}

/**
 * For a vendor that screens the last message and takes the others on trust. A caller can write a system message too,
 * so that is sent twice: as context, and within the message that is screened.
 */
export function asLastTurn(subject: Subject): JsonObject[] {
  const system = joined(subject.turns.filter((turn) => turn.role === "system"));
  const last = { role: isFromModel(subject) ? "assistant" : "user", content: subject.text };
  return system === "" ? [last] : [{ role: "system", content: system }, last];
}
