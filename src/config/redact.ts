/** Hides a config's secrets from the admin API, and puts them back when the text returns. Layout and comments stay. */
import { CST, type Document, Lexer, type Scalar } from "yaml";
import type { ConfigPath } from "../core/deployment.ts";
import { MAX_ALIASES, parseConfig } from "./document.ts";
import { isCredential, REDACTED } from "./references.ts";
import { type ScalarUse, scalarUses } from "./scalars.ts";

const PURE_REFERENCE = /^((Bearer |Basic )?\$\{\w+(:-)?\}|secret:\/\/[^/]+\/.+)$/;
const WITH_FALLBACK = /^\$\{(\w+):-[^}]+\}$/;
const URL_USER_INFO = /(?<=\/\/)([^/:@]*:)?([^/]+)(?=@)/g;
const URL_PARAMETER = /([?&](?:[^=&#}]*=)?)((?:\$\{[^}]*\}|[^&#}])+)/g;
// No schema describes a comment, and an old key is often left in one.
const COMMENTED_CREDENTIAL = /((?:\b|_)(?:key|token|secret|password)["']?(?:: +|=)["']?)(\$\{[^}]*\}|[^\s"',}&]+)/gi;
const COMMENTED_WORD = /(?<=[\s#"'`(])[\w-]{16,}(?![\w}-])/g;
const URL_SEGMENT = /(?<=[^/]\/)[\w~.=+%:-]{16,}/g;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
/** What names are made of: `guard`, `Llama`, `AWS`, `2024`, `4o`, `70B`, `v1beta`, `applyGuardrail`. */
const NAME_PART = /^(\d*[A-Z]*|\d+[a-z]{1,2}|[a-z]*([A-Z][a-z]{2,})*\d*|v\d+[a-z]+\d*)$/;
const MIN_RANDOM_CHARS = 8;

interface Edit {
  start: number;
  end: number;
  text: string;
}

export function redactConfig(text: string): string {
  const edits = [...hiddenValues(usesIn(text))].map(([node, hidden]) => replace(text, node, JSON.stringify(hidden)));
  return redactComments(applyEdits(text, edits));
}

export function redactComments(text: string): string {
  return mapComments(text, hideInComment);
}

/** Where a value outside `proxy` holds what `redactConfig` would hide. */
export function literalCredentials(document: Document): ConfigPath[] {
  const uses = scalarUses(document).filter(({ path }) => path[0] !== "proxy");
  const hidden = hiddenValues(uses);
  return uses.filter(({ node }) => hidden.delete(node)).map(({ path }) => path);
}

/**
 * A placeholder gets its stored value only if every use of it is where that value was, and goes where that value went.
 * Any other is left for the loader to refuse.
 */
export function restoreConfig(text: string, stored: string): string {
  if (!text.includes(REDACTED)) return text;
  const storedUses = usesIn(stored);
  const hidden = hiddenValues(storedUses);
  const shown = (node: Scalar): unknown => hidden.get(node) ?? node.value;
  const identify = ({ node, place, destination }: ScalarUse): string =>
    JSON.stringify([place, shown(node), destination.map(shown)]);
  const originals = new Map(storedUses.filter(({ node }) => hidden.has(node)).map((use) => [identify(use), use.node]));
  const placeholders = usesIn(text).filter(({ node }) => String(node.value).includes(REDACTED));
  const edits = [...Map.groupBy(placeholders, ({ node }) => node)].flatMap(([node, uses]) => {
    const [original, ...others] = uses.map((use) => originals.get(identify(use)));
    const isKept = original && others.every((other) => other?.value === original.value);
    const staysHidden = uses.some(
      ({ schema, path }) => isCredential(schema, path, String(node.value)) || schema?.["x-url"],
    );
    return isKept && staysHidden ? replace(text, node, spelling(stored, original)) : [];
  });
  const comments = Map.groupBy(tokensOf(stored).filter(isComment), hideInComment);
  return mapComments(applyEdits(text, edits), (comment) => comments.get(comment)?.shift() ?? comment);
}

function usesIn(text: string): ScalarUse[] {
  const document = parseConfig(text);
  try {
    document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch {
    // Too many aliases to walk. The loader says so.
    return [];
  }
  return document.errors.length > 0 ? [] : scalarUses(document);
}

function hiddenValues(uses: ScalarUse[]): Map<Scalar, string> {
  const hidden = new Map<Scalar, string>();
  for (const { node, schema, path } of uses) {
    if (node.value === null) continue;
    const value = hidden.get(node) ?? String(node.value);
    const shown = isCredential(schema, path, value)
      ? hideCredential(value)
      : schema?.["x-url"]
        ? hideInUrl(value)
        : value;
    if (shown !== value) hidden.set(node, shown);
  }
  return hidden;
}

function hideCredential(value: string): string {
  if (PURE_REFERENCE.test(value)) return value;
  const name = WITH_FALLBACK.exec(value)?.[1];
  return name ? `\${${name}:-${REDACTED}}` : REDACTED;
}

function hideAfterLabel(whole: string, label: string | undefined, value: string): string {
  return label?.endsWith("api-version=") ? whole : (label ?? "") + hideCredential(value);
}

/** For where only its look can tell a generated token from a name. */
function hideIfRandom(word: string): string {
  const parts = word.split(/[^a-z\d]/i);
  const oddChars = parts.filter((part) => part.length > 24 || !NAME_PART.test(part)).join("").length;
  return oddChars >= MIN_RANDOM_CHARS || UUID.test(word) ? REDACTED : word;
}

function hideInUrl(url: string): string {
  return url
    .replace(URL_USER_INFO, hideAfterLabel)
    .replace(URL_PARAMETER, hideAfterLabel)
    .replace(URL_SEGMENT, hideIfRandom);
}

function hideInComment(comment: string): string {
  return comment
    .replace(COMMENTED_CREDENTIAL, hideAfterLabel)
    .replace(COMMENTED_WORD, hideIfRandom)
    .replace(/:\/\/[^\s"']+/g, hideInUrl);
}

/** As it was written, unless that could read differently in another layout. */
function spelling(text: string, node: Scalar): string {
  const source = text.slice(node.range?.[0], node.range?.[1]);
  return /^(["'].*|[\w./:+=?&@%-]+)$/.test(source) ? source : JSON.stringify(node.value);
}

function replace(text: string, node: Scalar, replacement: string): Edit {
  const [start = 0, end = 0] = node.range ?? [];
  // A block scalar's range takes in the line break after it.
  return { start, end: start + text.slice(start, end).replace(/[ \t\r\n]+$/, "").length, text: replacement };
}

function applyEdits(text: string, edits: Edit[]): string {
  let result = "";
  let copied = 0;
  for (const edit of edits.toSorted((left, right) => left.start - right.start)) {
    result += text.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }
  return result + text.slice(copied);
}

/** Joined, they are the text again. */
function tokensOf(text: string): string[] {
  const markers: string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];
  return [...new Lexer().lex(text)].filter((token) => !markers.includes(token));
}

function isComment(token: string): boolean {
  return token.startsWith("#");
}

function mapComments(text: string, change: (comment: string) => string): string {
  return tokensOf(text)
    .map((token) => (isComment(token) ? change(token) : token))
    .join("");
}
