import type { Json } from "./json.ts";

/** Below this, a string is quicker to escape again than to look up. */
export const LONG_LITERAL_CHARS = 2048;

// Strings of one length are told apart by comparing them, so only a few are kept.
const MOST_OF_ONE_LENGTH = 4;
const MARKER = crypto.randomUUID();

export interface Literal {
  text: string;
  /** Its JSON, between the quotes. */
  bytes: Buffer<ArrayBuffer>;
}

/** A string that is `turns` joined by line breaks. */
export interface Joined {
  text: string;
  turns: readonly { text: string }[];
}

/** A request's long strings with the bytes they came in, so that sending them on takes a copy and no encoding. */
export class Literals {
  readonly #byLength: Map<number, Literal[]>;

  constructor(literals: Literal[]) {
    this.#byLength = Map.groupBy(literals, ({ text }) => text.length);
    for (const sameLength of this.#byLength.values()) sameLength.splice(MOST_OF_ONE_LENGTH);
  }

  /** What `JSON.stringify` gives, byte for byte. `fetch` sends a Blob without copying it. */
  serialise(value: Json, joined?: Joined): string | Blob {
    const setAside: string[][] = [];
    const json = JSON.stringify(value, (_key, item: Json) => {
      if (typeof item !== "string" || item.length < LONG_LITERAL_CHARS) return item;
      setAside.push(item === joined?.text ? joined.turns.map(({ text }) => text) : [item]);
      return MARKER;
    });
    if (setAside.length === 0) return json;
    const chunks: (string | Literal["bytes"])[] = [];
    let pending = "";
    for (const [index, between] of json.split(MARKER).entries()) {
      pending += between;
      for (const [line, text] of (setAside[index] ?? []).entries()) {
        if (line > 0) pending += "\\n";
        const bytes = this.#bytesOf(text);
        if (bytes) chunks.push(pending, bytes);
        pending = bytes ? "" : pending + JSON.stringify(text).slice(1, -1);
      }
    }
    return chunks.length === 0 ? pending : new Blob([...chunks, pending]);
  }

  #bytesOf(text: string): Literal["bytes"] | undefined {
    const bytes = this.#byLength.get(text.length)?.find((literal) => literal.text === text)?.bytes;
    // These two escapes are optional, and would hide a word from a reader that does not decode them.
    return bytes && !bytes.includes("\\u") && !bytes.includes("\\/") ? bytes : undefined;
  }
}

export function serialiseJson(value: Json, literals: Literals | undefined, joined?: Joined): string | Blob {
  return literals ? literals.serialise(value, joined) : JSON.stringify(value);
}
