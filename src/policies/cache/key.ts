/** Which requests may share an answer. No key shows content. */
import { LRUCache } from "lru-cache";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";

const DELIVERY_FIELDS = new Set(["stream", "stream_options", "model"]);
const PLACEHOLDER = /<[A-Z][A-Z\d_]*>/g;
export const ENTRY_ID = /^[\da-f]{16}\.[\da-f]{16}\.[\da-f]{64}$/;

/** All that shapes an answer, after masking. */
export interface Asked {
  /** From `ownerOf`. */
  owner: string;
  /** Undefined when the whole project shares entries, or the origin has no keys. */
  keyName: string | undefined;
  /** The route's config, and which of its caches this is. */
  route: string;
  endpoint: string;
  model: string;
  /** The names of those in force. */
  guardrails: string[];
  /** The texts of each retrieval. */
  retrieved: string[][];
  body: JsonObject;
}

export function digestOfName(name: string | undefined): string {
  return Bun.SHA256.hash(JSON.stringify([name]), "hex").slice(0, 16);
}

/** The start of an entry's id, by which it is purged. */
export function ownerOf(origin: string, project: string | undefined): string {
  return `${digestOfOrigin(origin)}.${digestOfName(project)}`;
}

export function digestOfOrigin(origin: string): string {
  return digestOfName(origin.toLowerCase());
}

// A knowledge base gives the same passages to many requests.
const passageDigests = new LRUCache<string, string>({
  maxSize: 2 * 1024 * 1024,
  sizeCalculation: (_, text): number => text.length + 128,
});

function digestOfPassage(text: string): string {
  let known = passageDigests.get(text);
  if (!known) passageDigests.set(text, (known = Bun.SHA256.hash(JSON.stringify(text), "base64url")));
  return known;
}

function withoutText(turn: JsonObject): JsonObject {
  const blank = (part: Json): Json => (isObject(part) && typeof part.text === "string" ? { ...part, text: "" } : part);
  return { ...turn, content: Array.isArray(turn.content) ? turn.content.map(blank) : "" };
}

/** The order of the body's fields means nothing. Deeper down, as in a schema, it can steer the model. */
function digest(asked: Asked, extra: Json, blanked?: JsonObject): string {
  const { owner, keyName, route, endpoint, model, guardrails, retrieved, body } = asked;
  const passages = retrieved.map((texts) => texts.map(digestOfPassage));
  const parts: Json[] = [owner, keyName, route, endpoint, model, guardrails, passages, extra];
  for (const name of Object.keys(body).sort()) {
    if (DELIVERY_FIELDS.has(name)) continue;
    const value = body[name];
    const isTurns = blanked && Array.isArray(value) && value.includes(blanked);
    parts.push(name, isTurns ? value.map((turn) => (turn === blanked ? withoutText(blanked) : turn)) : value);
  }
  return Bun.SHA256.hash(JSON.stringify(parts), "hex");
}

/** Equal only for requests that the model could not tell apart. It is also the id that callers see. */
export function entryKey(asked: Asked): string {
  return `${asked.owner}.${digest(asked, null)}`;
}

/**
 * Equal for requests that differ only in the wording of `question`, a turn of the body. Its placeholders must be the
 * same, and in the same order, since each caller's own values are put in their place.
 */
export function partitionKey(asked: Asked, question: { turn: JsonObject; text: string }, embedder: string): string {
  return digest(asked, [embedder, question.text.match(PLACEHOLDER)], question.turn);
}
