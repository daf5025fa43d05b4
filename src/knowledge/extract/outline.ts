import type { Section } from "./extractor.ts";

const MAX_TITLE_CHARS = 200;

/** A heading is repeated with each of its passages, so it is kept short. */
export function titleOf(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.slice(0, MAX_TITLE_CHARS).replace(/\p{Surrogate}$/u, "");
}

/** Gathers a section for each heading, which stays in its text. A heading with nothing under it joins the next. */
export class Outline {
  readonly #sections: Section[] = [];
  readonly #titles: string[] = [];
  #text = "";
  #hasBody = false;

  /** `level` is from 1. `text` is the heading as it is written. */
  heading(level: number, title: string, text: string): void {
    if (this.#hasBody) this.#endSection();
    this.#titles.length = level - 1;
    this.#titles.push(titleOf(title));
    this.#text += text;
  }

  body(text: string): void {
    this.#hasBody ||= text.trim() !== "";
    this.#text += text;
  }

  end(): Section[] {
    this.#endSection();
    return this.#sections;
  }

  #endSection(): void {
    this.#sections.push({ text: this.#text, heading: this.#titles.filter(Boolean).join(" > ") || undefined });
    [this.#text, this.#hasBody] = ["", false];
  }
}
