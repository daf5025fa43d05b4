import type { Conversation } from "../core/dialect.ts";
import type { Exchange, Grounding } from "../core/exchange.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import type { Segment } from "../core/text.ts";
import type { RetrievedPassage } from "../knowledge/retrieve.ts";
import { MAX_TOP_K } from "../knowledge/search-settings.ts";

const SEPARATOR = "\n\n";

/** The last turn in which the user wrote something. In a tool loop, calls and results come after it. */
export function lastQuestion(
  conversation: Conversation,
  body: JsonObject,
): { turn: JsonObject; text: string } | undefined {
  for (const turn of conversation.turns(body).toReversed()) {
    if (!isObject(turn) || turn.role !== "user") continue;
    const parts = Array.isArray(turn.content) ? turn.content.filter(isObject).map((part) => part.text) : [turn.content];
    const text = parts.filter((part) => typeof part === "string").join("\n");
    if (text.trim()) return { turn, text };
  }
  return undefined;
}

/** The best passages that fit the cap; the last may be cut short, between characters. */
function textsWithin(passages: readonly RetrievedPassage[], maxChars: number): string[] {
  const texts: string[] = [];
  let room = maxChars;
  for (const { text } of passages) {
    if (room <= 0) break;
    texts.push(text.slice(0, (text.codePointAt(room - 1) ?? 0) > 0xffff ? room - 1 : room));
    room -= text.length + SEPARATOR.length;
  }
  return texts;
}

/** Passages that go just before the user's question, as the inspections leave them. */
export class PassageGrounding implements Grounding {
  readonly #segments = new Set<Segment>();
  readonly #turn: JsonObject | undefined;

  constructor(
    exchange: Exchange,
    private readonly conversation: Conversation,
    passages: readonly RetrievedPassage[],
    maxChars: number,
  ) {
    this.#turn = lastQuestion(conversation, exchange.request.body)?.turn;
    // Negative, so that no group is shared with the body's own segments or another grounding's.
    const firstGroup = -1 - exchange.groundings.length * MAX_TOP_K;
    for (const [place, text] of textsWithin(passages, maxChars).entries()) {
      const segment = {
        role: "retrieved" as const,
        kind: "content" as const,
        group: firstGroup - place,
        text,
        write(next: string): boolean {
          segment.text = next;
          return true;
        },
        drop: (): void => void this.#segments.delete(segment),
      };
      this.#segments.add(segment);
    }
  }

  segments(): Segment[] {
    return [...this.#segments];
  }

  inject(): void {
    const turn = this.#turn;
    if (!turn || this.#segments.size === 0) return;
    const context = Array.from(this.#segments, ({ text }) => text + SEPARATOR).join("");
    if (Array.isArray(turn.content)) turn.content.unshift({ type: this.conversation.textPart, text: context });
    else turn.content = context + (turn.content as string);
  }
}
