import type { Dialect } from "../core/dialect.ts";
import type { JsonObject } from "../core/json.ts";
import { type TextView, viewOfText } from "../core/text.ts";
import { type ParsedJson, parseAnswer } from "../dialects/parse-json.ts";

/** A buffered answer, JSON or plain text, parsed only if something looks into it. */
export class WholeAnswer {
  #parsed: ParsedJson | null | undefined;
  #view: TextView | undefined;

  constructor(
    private readonly text: string,
    private readonly dialect: Dialect,
  ) {}

  get json(): JsonObject | undefined {
    if (this.#parsed === undefined) this.#parsed = parseAnswer(this.text) ?? null;
    return this.#parsed?.value;
  }

  get view(): TextView {
    const { json } = this;
    return (this.#view ??= json ? this.dialect.answerView(json) : viewOfText("assistant", this.text));
  }

  serialise(extras?: JsonObject): string {
    if (!this.#view && !extras) return this.text;
    const { json } = this;
    if (!json) return this.#view?.segments[0]?.text ?? this.text;
    return (!extras && !this.#view?.changed && this.#parsed?.original) || JSON.stringify({ ...json, ...extras });
  }
}
