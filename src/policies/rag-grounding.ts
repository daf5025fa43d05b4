import type { Conversation } from "../core/dialect.ts";
import type { CapturedPassage, Exchange, Grounding } from "../core/exchange.ts";
import type { JsonObject } from "../core/json.ts";
import { renderTemplate, type TemplatePart } from "../core/template.ts";
import type { Role, Segment, SegmentKind } from "../core/text.ts";
import type { RetrievedPassage } from "../knowledge/retrieve.ts";
import { MAX_TOP_K } from "../knowledge/search-settings.ts";
import type { RagConfig } from "./rag-config.ts";
import { instructionsToTurn, isSystemTurn, PARAGRAPH, surround, textOf } from "./turns.ts";

/** Where passages are to go, and how. */
export interface Placement {
  exchange: Exchange;
  conversation: Conversation;
  /** The turn that holds the question. */
  turn: JsonObject;
  config: RagConfig;
  template: readonly TemplatePart[];
}

class AddedText implements Segment {
  drop?: () => void;

  constructor(
    readonly role: Role,
    readonly kind: SegmentKind,
    readonly group: number,
    public text: string,
  ) {}

  write(text: string): boolean {
    this.text = text;
    return true;
  }
}

interface Source {
  passage: RetrievedPassage;
  /** Its text. With citations, then its document's name and its heading: the caller sees those, so they are inspected. */
  segments: AddedText[];
}

type Piece = AddedText | "context" | "prompt";

/** The best passages that start within the cap. The last is cut only after inspection: no detector knows half a secret. */
function startingWithin(passages: readonly RetrievedPassage[], maxChars: number): RetrievedPassage[] {
  let end = 0;
  return passages.filter(({ text }) => {
    const start = end;
    end += text.length + PARAGRAPH.length;
    return start < maxChars;
  });
}

function cutAt(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return text.slice(0, (text.codePointAt(maxChars - 1) ?? 0) > 0xffff ? maxChars - 1 : maxChars).replace(/\n\n?$/, "");
}

function pieceOf(part: TemplatePart, exchange: Exchange, group: number): Piece {
  if (typeof part === "object" && (part.slot === "context" || part.slot === "prompt")) return part.slot;
  const text = renderTemplate([part], exchange);
  if (typeof part !== "function") return new AddedText("system", "content", group, text);
  // A variable may hold the caller's words, so it is inspected as those; or a passage, so it is never restored.
  (exchange.operatorText ??= new Set()).add(text);
  return new AddedText("user", "content", group, text);
}

/** Passages and the template's text around them, which join the request as the inspections leave them. */
export class PassageGrounding implements Grounding {
  #sources: Source[];
  /** Of the template, if it is used. */
  readonly #pieces: Piece[] = [];
  #injectedPrompt: string | undefined;

  constructor(
    private readonly placement: Placement,
    passages: readonly RetrievedPassage[],
  ) {
    const { exchange, config, template } = placement;
    // Negative, so that no group is shared with the body's own segments or another grounding's.
    const templateGroup = -1 - exchange.groundings.length * (MAX_TOP_K + 1);
    if (config.injection_mode === "template")
      this.#pieces = template.map((part) => pieceOf(part, exchange, templateGroup));
    this.#sources = startingWithin(passages, config.max_context_chars).map((passage, place) => {
      const group = templateGroup - 1 - place;
      const segments = [new AddedText("retrieved", "content", group, passage.text)];
      const labels = config.citations ? [passage.document, passage.heading] : [];
      for (const label of labels) if (label) segments.push(new AddedText("retrieved", "field", group, label));
      const source = { passage, segments };
      for (const segment of segments) segment.drop = (): void => this.#drop(source);
      return source;
    });
    this.#keepLastIfRequired();
    exchange.capture?.passages.push(this.#watch(passages));
  }

  segments(): Segment[] {
    if (this.#sources.length === 0) return [];
    const segments = this.#sources.flatMap((source) => source.segments);
    for (const piece of this.#pieces) if (typeof piece === "object") segments.push(piece);
    return segments;
  }

  inject(body: JsonObject): void {
    const { exchange, conversation, turn, config } = this.placement;
    if (config.target_variable) this.#injectedPrompt = this.groundedPrompt();
    if (this.#sources.length === 0) return;
    const mode = config.injection_mode;
    if (mode === "prepend_user" || mode === "template") return surround(turn, ...this.#aroundPrompt(), conversation);
    if (mode === "prepend_system") instructionsToTurn(exchange, body);
    const turns = conversation.turns(body);
    const position = mode === "prepend_system" ? 0 : turns.findLastIndex(isSystemTurn) + 1;
    turns.splice(position, 0, { role: "system", content: this.#context() });
  }

  /** The question with its context, as the inspections have left both so far. */
  groundedPrompt(): string {
    if (this.#injectedPrompt !== undefined) return this.#injectedPrompt;
    const prompt = textOf(this.placement.turn);
    return this.#sources.length === 0 ? prompt : this.#aroundPrompt().join(prompt);
  }

  citations(): JsonObject[] {
    return this.#sources.map(({ passage: { knowledge_base, page, score }, segments: [, document, heading] }) => ({
      knowledge_base,
      document: document?.text,
      heading: heading?.text,
      page,
      score,
    }));
  }

  #watch(passages: readonly RetrievedPassage[]): () => CapturedPassage[] {
    const withinLimit = this.#sources.length;
    return () =>
      passages.map((passage, place) => {
        const { knowledge_base, document, page, score } = passage;
        const source = this.#sources.find((kept) => kept.passage === passage);
        const status = source ? "used" : place < withinLimit ? "dropped" : "over_limit";
        return { knowledge_base, document, page, score, status, text: source?.segments[0]?.text };
      });
  }

  #context(): string {
    // Unlike `join`, adding copies nothing until the request is serialised.
    const texts = this.#sources.map(({ segments }) => segments[0]?.text ?? "");
    const context = texts.length === 0 ? "" : texts.reduce((all, text) => all + PARAGRAPH + text);
    return cutAt(context, this.placement.config.max_context_chars);
  }

  #aroundPrompt(): [before: string, after: string] {
    const context = this.#context();
    if (this.#pieces.length === 0) return [context + PARAGRAPH, ""];
    const texts = this.#pieces.map((piece) =>
      typeof piece === "object" ? piece.text : piece === "context" ? context : textOf(this.placement.turn),
    );
    const prompt = this.#pieces.indexOf("prompt");
    return [texts.slice(0, prompt).join(""), texts.slice(prompt + 1).join("")];
  }

  #drop(dropped: Source): void {
    this.#sources = this.#sources.filter((source) => source !== dropped);
    this.#keepLastIfRequired();
  }

  /** Where an answer must be grounded, a guardrail that would drop the last passage has to block instead. */
  #keepLastIfRequired(): void {
    if (this.placement.config.on_no_match !== "block" || this.#sources.length !== 1) return;
    for (const segment of this.#sources[0]?.segments ?? []) delete segment.drop;
  }
}
