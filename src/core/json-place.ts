import { parseOrUndefined } from "./json.ts";

type Place = "start" | "opened" | "between" | "string" | "escape" | "prose";

function after(place: Place, character: string): Place {
  if (place === "escape") return "string";
  if (place === "string") return character === '"' ? "between" : character === "\\" ? "escape" : place;
  if (character === '"' && place !== "start") return "string";
  if (place === "between" || /\s/.test(character)) return place;
  return character === "{" || character === "[" ? "opened" : "prose";
}

/** Follows an answer's text, whole or in pieces. It counts as JSON if it opens with brackets and then a string. */
export class JsonPlace {
  #place: Place = "start";

  /** In JSON, but in none of its strings. */
  get isBare(): boolean {
    return this.#place === "between";
  }

  get isInString(): boolean {
    return this.#place === "string";
  }

  get isProse(): boolean {
    return this.#place === "prose";
  }

  read(text: string): void {
    for (let index = 0; index < text.length && this.#place !== "prose"; index++) {
      this.#place = after(this.#place, text[index] as string);
    }
  }

  /** `value` as it must be written here. One that fits a JSON string already may have been copied from one. */
  spell(value: string): string {
    const fits = this.#place !== "string" || parseOrUndefined(`"${value}"`) !== undefined;
    return fits ? value : JSON.stringify(value).slice(1, -1);
  }
}
