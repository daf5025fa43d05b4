import type { Channel, StreamCodec, StreamPart } from "../core/dialect.ts";
import { isObject, type Json, type JsonObject, parseOrUndefined } from "../core/json.ts";
import type { ServerEvent } from "../core/reply.ts";
import { choicesOf, type ChoiceShape, DONE, LABELS, mergeDelta } from "./choice-deltas.ts";
import { eventPart } from "./event-part.ts";

const ENVELOPE = ["id", "object", "created", "model", "system_fingerprint", "service_tier"];
const NOT_TEXT = new Set([...ENVELOPE, "usage", "role", "finish_reason", "native_finish_reason"]);
const PLAIN_FIELDS = new Set([...ENVELOPE, "choices", "index", "delta", "text"]);
const REASONING = /^(reasoning|thinking)/;
const LINE_END = /\n\s*$/;

interface OpenChoice {
  index: number;
  /** Some providers repeat it in every chunk. */
  role: Json;
  channels: Map<string, Channel>;
  /** The reasoning, if it grew last and has reached the end of a line. */
  resting: Channel | undefined;
  /** All but plain text, gathered until the choice ends. */
  held: JsonObject;
}

const isBlank = (value: Json): boolean => value == null || value === "" || (Array.isArray(value) && value.length === 0);

/** Each string field of a delta is a channel. */
export class ChoiceCodec implements StreamCodec {
  readonly #choices = new Map<number, OpenChoice>();
  readonly #envelope: JsonObject = {};
  #lastExtras = "[]";

  constructor(private readonly shape: ChoiceShape) {}

  split({ data }: ServerEvent): StreamPart[] {
    if (data === DONE) return [...this.finish(), { kind: "event", event: DONE, segments: [] }];
    const chunk = parseOrUndefined(data);
    // What is not a chunk cannot be checked in context, and no client could use it.
    if (!isObject(chunk)) return [];
    for (const key of ENVELOPE) if (key in chunk) this.#envelope[key] = chunk[key];
    // Random padding, different in every chunk.
    delete chunk.obfuscation;
    const choices = choicesOf(chunk);
    const parts = choices.flatMap((choice) => this.#takeText(choice));
    const ends = choices.some((choice) => choice.finish_reason);
    const opens = choices.some((choice) => (choice.delta as JsonObject | undefined)?.role);
    if (!ends && !opens && choices.length > 0 && !this.#hasNewExtras(chunk, choices)) return parts;
    const rest = eventPart(chunk, NOT_TEXT);
    return ends ? [...parts, rest] : [rest, ...parts];
  }

  finish(): StreamPart[] {
    return [...this.#choices.values()].flatMap((choice) => this.#close(choice));
  }

  encode(event: JsonObject | string): ServerEvent {
    return { data: typeof event === "string" ? event : JSON.stringify(event) };
  }

  /** Some providers repeat their own fields in every chunk; those need an event only when they change. */
  #hasNewExtras(chunk: JsonObject, choices: JsonObject[]): boolean {
    const extras = [chunk, ...choices].flatMap((holder) =>
      Object.entries(holder).filter(([key, value]) => !PLAIN_FIELDS.has(key) && !isBlank(value)),
    );
    const previous = this.#lastExtras;
    this.#lastExtras = JSON.stringify(extras);
    return extras.length > 0 && this.#lastExtras !== previous;
  }

  /** Leaves the choice with nothing of its delta but the role. */
  #takeText(choice: JsonObject): StreamPart[] {
    const index = Number(choice.index ?? 0);
    let open = this.#choices.get(index);
    if (!open)
      this.#choices.set(index, (open = { index, role: undefined, channels: new Map(), resting: undefined, held: {} }));
    const { role, ...delta } = this.shape.takeDelta(choice);
    Object.assign(choice, this.shape.asDelta(role && role !== open.role ? { role } : {}));
    open.role = role || open.role;
    // They would spell out text that is being held back.
    for (const key of ["logprobs", "token_ids"]) if (choice[key]) choice[key] = null;
    const parts: StreamPart[] = [];
    for (const [field, value] of Object.entries(delta)) {
      if (isBlank(value)) continue;
      const isLabel = LABELS.has(field);
      const channel = typeof value === "string" && !isLabel ? this.#channel(open, field) : undefined;
      // Reasoning that has come to a stop should not trail behind the answer. Mid-line it may yet go on, so it waits.
      if (open.resting && !isLabel && !REASONING.test(field)) {
        parts.push({ kind: "close", channel: open.resting });
        open.resting = undefined;
      }
      if (!channel) mergeDelta(open.held, { [field]: value });
      else {
        parts.push({ kind: "text", channel, text: value as string });
        open.resting = channel.kind === "reasoning" && LINE_END.test(value as string) ? channel : undefined;
      }
    }
    return choice.finish_reason ? [...parts, ...this.#close(open)] : parts;
  }

  #channel({ index, channels }: OpenChoice, field: string): Channel {
    let channel = channels.get(field);
    if (!channel) {
      const kind = REASONING.test(field) ? "reasoning" : /^(content|text)$/.test(field) ? "content" : "field";
      channel = { kind, group: index, event: (text) => this.#chunk(index, { [field]: text }) };
      channels.set(field, channel);
    }
    return channel;
  }

  #close(open: OpenChoice): StreamPart[] {
    const parts: StreamPart[] = [...open.channels.values()].map((channel) => ({ kind: "close", channel }));
    if (Object.keys(open.held).length > 0) parts.push(eventPart(this.#chunk(open.index, open.held), NOT_TEXT));
    open.held = {};
    return parts;
  }

  #chunk(index: number, delta: JsonObject): JsonObject {
    return { ...this.#envelope, choices: [{ index, ...this.shape.asDelta(delta), finish_reason: null }] };
  }
}
