/** JSON held in a string (tool arguments, tool results), shown to guardrails as text and written back as JSON. */
import { parseOrUndefined } from "../core/json.ts";

const ESCAPE = /\\(?:u[\dA-Fa-f]{4}|["\\/bfnrt])/g;

/** Decodes every escape but those of `"` and `\`, which keep the strings' ends recognisable. */
export function decodeEscapes(json: string): string {
  if (!json.includes("\\")) return json;
  return json.replace(ESCAPE, (escape) => {
    const character = JSON.parse(`"${escape}"`) as string;
    return character === '"' || character === "\\" ? `\\${character}` : character;
  });
}

/** If `text` is JSON, the same JSON with no `\u` escape that it can do without. */
export function decodeLetters(text: string): string {
  if (!text.includes("\\u") || !isJsonDocument(text)) return text;
  return text.replace(ESCAPE, (escape) => JSON.stringify(JSON.parse(`"${escape}"`)).slice(1, -1));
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

export function isJsonDocument(text: string): boolean {
  return /^\s*[[{"]/.test(text) && parseOrUndefined(text) !== undefined;
}
