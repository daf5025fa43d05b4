/** JSON held in a string (tool arguments, tool results), shown to guardrails as text and written back as JSON. */
import { parseOrUndefined } from "../core/json.ts";
import { JsonPlace } from "../core/json-place.ts";
import type { TextFilter } from "../core/text.ts";

const HIGH_SURROGATE = String.raw`\\u[dD][89abAB][\dA-Fa-f]{2}`;
const ESCAPE = new RegExp(String.raw`(?:${HIGH_SURROGATE})?\\u[\dA-Fa-f]{4}|\\["\\/bfnrt]`, "g");
const UNFINISHED_OR_ESCAPE = new RegExp(
  String.raw`((?=\\)(?:${HIGH_SURROGATE})?(?:\\(?:u[\dA-Fa-f]{0,3})?)?$)|${ESCAPE.source}`,
  "g",
);

// One call decodes a whole run, with the plain text between its escapes.
const SHORT_RUN = String.raw`\\[/bfnrt](?:\\[/bfnrt]|[^"\\\x00-\x1f]){0,512}`;
const RUN_OR_ESCAPE = new RegExp(`${SHORT_RUN}|${ESCAPE.source}`, "g");

const meaningOf = (escape: string): string => JSON.parse(`"${escape}"`) as string;
const plainest = (escape: string): string => JSON.stringify(meaningOf(escape)).slice(1, -1);
const readable = (escape: string): string => meaningOf(escape).replace(/["\\]/g, "\\$&");
const SHORT_ESCAPES = new Map([...'"\\/bfnrt'].map((letter) => [`\\${letter}`, readable(`\\${letter}`)]));

/** Decodes every escape but those of `"` and `\`, which keep the strings' ends recognisable. */
export function decodeEscapes(json: string): string {
  if (!json.includes("\\")) return json;
  return json.replace(RUN_OR_ESCAPE, (escape) => SHORT_ESCAPES.get(escape) ?? readable(escape));
}

/** If `text` is JSON, the same JSON with no `\u` escape that it can do without. */
export function decodeLetters(text: string): string {
  return text.includes("\\u") && isJsonDocument(text) ? text.replace(ESCAPE, plainest) : text;
}

/** `decodeLetters` for an answer that arrives in pieces, and so is taken for JSON by how it opens. */
export function letterDecoder(): TextFilter {
  const place = new JsonPlace();
  let held = "";
  return {
    push(piece) {
      const text = held + piece;
      held = "";
      if (place.isProse) return text;
      let read = 0;
      const decoded = text.replace(UNFINISHED_OR_ESCAPE, (escape, unfinished: string | undefined, index: number) => {
        place.read(text.slice(read, (read = index)));
        if (!place.isInString) return escape;
        if (unfinished) held = unfinished;
        return unfinished ? "" : plainest(escape);
      });
      place.read(text.slice(read, text.length - held.length));
      return decoded;
    },
    flush() {
      const rest = held;
      held = "";
      return rest;
    },
  };
}

const LITERAL = /^(?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;
const BARE_VALUE = /[^\s{}[\]:,]+/g;
// eslint-disable-next-line no-control-regex
const CONTROL = /[\u0000-\u001f]/g;

/** The reverse of `decodeEscapes`, for text that may come in pieces cut outside any bare value. */
export class EscapeEncoder {
  #inString = false;
  #escaped = false;

  encode(text: string): string {
    let json = "";
    let start = 0;
    for (let index = 0; index < text.length; index++) {
      if (this.#escaped) this.#escaped = false;
      else if (text[index] === "\\") this.#escaped = this.#inString;
      else if (text[index] === '"') {
        json += `${this.#encodeRun(text.slice(start, index))}"`;
        start = index + 1;
        this.#inString = !this.#inString;
      }
    }
    return json + this.#encodeRun(text.slice(start));
  }

  #encodeRun(run: string): string {
    if (this.#inString) return run.replace(CONTROL, (character) => JSON.stringify(character).slice(1, -1));
    // A masked number is no longer a number.
    return run.replace(BARE_VALUE, (value) => (LITERAL.test(value) ? value : JSON.stringify(value)));
  }
}

const OPENING = /^\s*[[{"]/;

/** Whether parsing `text` could build more than `limit` objects and arrays. */
export function hasMoreBrackets(text: string, limit: number): boolean {
  if (text.length <= limit || !OPENING.test(text)) return false;
  return text.matchAll(/[[{]/g).drop(limit).next().done === false;
}

export function isJsonDocument(text: string): boolean {
  return OPENING.test(text) && parseOrUndefined(text) !== undefined;
}
