import type { Exchange } from "./exchange.ts";

/** `${NAME}`, `${NAME:-fallback}`, and `$${…}` for the text itself. */
export const ENV_REFERENCE = /(\$?)\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const CONTEXT_VARIABLE = /#\{([^{}]*)\}/g;
const SLOT = /\{\{\s*([\w.-]+)\s*\}\}/g;
const TOKEN = new RegExp([ENV_REFERENCE, CONTEXT_VARIABLE, SLOT].map((part) => part.source).join("|"), "g");

const CREDENTIAL_HEADERS = ["authorization", "proxy-authorization", "cookie", "x-api-key", "api-key"];

type Variable = (exchange: Exchange) => string;
export type TemplatePart = string | Variable | { slot: string; written: string };

const FIXED_VARIABLES = new Map<string, Variable>([
  ["project", (exchange) => exchange.caller.project ?? ""],
  ["model", (exchange) => exchange.model],
  ["request_id", (exchange) => exchange.id],
  ["key_name", (exchange) => exchange.caller.keyName ?? ""],
]);

function variableNamed(name: string): Variable | undefined {
  if (name.startsWith("var.")) return (exchange) => exchange.variables?.get(name.slice(4))?.() ?? "";
  if (!name.startsWith("header.")) return FIXED_VARIABLES.get(name);
  const header = name.slice(7).toLowerCase();
  // The caller's credentials never go to a model or a vendor.
  if (CREDENTIAL_HEADERS.includes(header)) return undefined;
  return (exchange) => (Object.hasOwn(exchange.headers, header) ? (exchange.headers[header] ?? "") : "");
}

export function hasUnknownVariable(text: string): boolean {
  return [...text.matchAll(CONTEXT_VARIABLE)].some((match) => !variableNamed(match[1] ?? ""));
}

/** Undefined when the variable is unset and has no fallback. */
export function environmentValue(
  [whole, escape, name, fallback]: readonly (string | undefined)[],
  environment: Record<string, string | undefined>,
): string | undefined {
  if (escape) return whole?.slice(1);
  const value = environment[name ?? ""];
  return fallback === undefined ? value : value || fallback;
}

/** Splits operator-written text once, so that no substituted value is ever read as a reference. */
export function compileTemplate(text: string, environment: Record<string, string>): TemplatePart[] {
  const parts: TemplatePart[] = [];
  const add = (part: TemplatePart): void => {
    const last = parts.at(-1);
    if (typeof part === "string" && typeof last === "string") parts[parts.length - 1] = last + part;
    else if (part !== "") parts.push(part);
  };
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const [whole, , , , variable, slot] = match;
    add(text.slice(end, match.index));
    if (slot !== undefined) add({ slot, written: whole });
    else add((variable === undefined ? environmentValue(match, environment) : variableNamed(variable)) ?? whole);
    end = match.index + whole.length;
  }
  add(text.slice(end));
  return parts;
}

export function slotsOf(parts: readonly TemplatePart[]): string[] {
  return parts.flatMap((part) => (typeof part === "object" ? part.slot : []));
}

/** The length of all that is the same for every request. */
export function fixedLength(parts: readonly TemplatePart[]): number {
  return parts.reduce((length, part) => length + (typeof part === "string" ? part.length : 0), 0);
}

/** Without `fillSlot`, a slot stays as written. */
export function renderTemplate(
  parts: readonly TemplatePart[],
  exchange: Exchange,
  fillSlot?: (name: string) => string,
): string {
  let text = "";
  for (const part of parts) {
    if (typeof part === "string") (exchange.operatorText ??= new Set()).add(part);
    text +=
      typeof part === "string"
        ? part
        : typeof part === "function"
          ? part(exchange)
          : (fillSlot?.(part.slot) ?? part.written);
  }
  return text;
}
