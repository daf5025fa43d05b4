import type { Channel, StreamCodec, StreamDialect, StreamPart } from "../core/dialect.ts";
import { isObject, type Json, type JsonObject, parseOrUndefined } from "../core/json.ts";
import type { ServerEvent } from "../core/reply.ts";
import { eventPart } from "./event-part.ts";

const TERMINAL = /^response\.(completed|incomplete)$/;
const TERMINAL_EVENT = /"type":\s*"response\.(completed|incomplete)"/;
const GROWING_TEXT = /^response\.(output_text|refusal|reasoning_text|reasoning_summary_text)\.delta$/;

/** Fields of a response that repeat the request or describe the call, and so are no part of the answer's text. */
export const RESPONSE_ECHO = `id object model usage status instructions tools tool_choice metadata user service_tier
  truncation reasoning previous_response_id conversation prompt prompt_cache_key prompt_cache_retention
  safety_identifier incomplete_details billing`.split(/\s+/);
const NOT_TEXT = new Set([
  ...RESPONSE_ECHO,
  "item_id",
  "role",
  "phase",
  "format",
  "verbosity",
  "partial_image_b64",
  "result",
]);

function withoutLogprobs(key: string, value: Json): Json {
  if (key === "obfuscation") return undefined;
  return key === "logprobs" ? [] : value;
}

class ResponsesCodec implements StreamCodec {
  readonly #channels = new Map<string, Channel>();
  /** Deltas of all but plain text, each gathered into one. */
  readonly #held = new Map<string, JsonObject>();
  #sequence = 0;

  split({ data }: ServerEvent): StreamPart[] {
    // They would spell out text that is being held back.
    const event = parseOrUndefined(data, withoutLogprobs);
    if (!isObject(event)) return [];
    const type = String(event.type);
    const key = [
      type.replace(/\.(delta|done)$/, ""),
      event.output_index,
      event.content_index,
      event.summary_index,
    ].join();
    if (typeof event.delta !== "string") {
      const ended = TERMINAL.test(type) ? this.finish() : type.endsWith(".done") ? this.#close(key) : [];
      return [...ended, eventPart(event, NOT_TEXT)];
    }
    if (!GROWING_TEXT.test(type)) {
      this.#held.set(key, { ...event, delta: `${this.#held.get(key)?.delta ?? ""}${event.delta}` });
      return [];
    }
    const channel = this.#channels.get(key) ?? {
      kind: type.includes("reasoning") ? "reasoning" : "content",
      group: Number(event.output_index ?? 0),
      event: (text: string): JsonObject => ({ ...event, delta: text }),
    };
    this.#channels.set(key, channel);
    return [{ kind: "text", channel, text: event.delta }];
  }

  finish(): StreamPart[] {
    return [...this.#channels.keys(), ...this.#held.keys()].flatMap((key) => this.#close(key));
  }

  encode(event: JsonObject | string): ServerEvent {
    const numbered: JsonObject = { ...(event as JsonObject), sequence_number: this.#sequence++ };
    const name = String(numbered.type);
    return { event: /^[\w.]+$/.test(name) ? name : undefined, data: JSON.stringify(numbered) };
  }

  #close(key: string): StreamPart[] {
    const channel = this.#channels.get(key);
    if (channel) return [{ kind: "close", channel }];
    const held = this.#held.get(key);
    this.#held.delete(key);
    return held ? [eventPart(held, NOT_TEXT, key.includes("arguments") ? "delta" : undefined)] : [];
  }
}

function objectsIn(list: Json): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

function replayPart(part: JsonObject, place: JsonObject, container: string, stem: string): JsonObject[] {
  const field = part.type === "refusal" ? "refusal" : "text";
  const extras = part.type === "output_text" ? { logprobs: part.logprobs ?? [] } : {};
  return [
    { type: `response.${container}.added`, ...place, part: { ...part, [field]: "" } },
    { type: `response.${stem}.delta`, ...place, delta: part[field], ...extras },
    { type: `response.${stem}.done`, ...place, [field]: part[field], ...extras },
    { type: `response.${container}.done`, ...place, part },
  ];
}

function replayItem(item: JsonObject, output_index: number): JsonObject[] {
  const place = { item_id: item.id, output_index };
  const empty = { ...item };
  for (const list of ["content", "summary"]) if (Array.isArray(item[list])) empty[list] = [];
  const events = [
    ...objectsIn(item.summary).flatMap((part, summary_index) =>
      replayPart(part, { ...place, summary_index }, "reasoning_summary_part", "reasoning_summary_text"),
    ),
    ...objectsIn(item.content).flatMap((part, content_index) =>
      replayPart(part, { ...place, content_index }, "content_part", String(part.type)),
    ),
  ];
  const [stem, field] =
    item.type === "function_call" ? ["function_call_arguments", "arguments"] : ["custom_tool_call_input", "input"];
  if (item.type === "function_call" || item.type === "custom_tool_call") {
    empty[field] = "";
    events.push(
      { type: `response.${stem}.delta`, ...place, delta: item[field] },
      { type: `response.${stem}.done`, ...place, name: item.name, [field]: item[field] },
    );
  }
  return [
    { type: "response.output_item.added", output_index, item: empty },
    ...events,
    { type: "response.output_item.done", output_index, item },
  ];
}

export const responsesStream: StreamDialect = {
  completion: () => (event) => TERMINAL_EVENT.test(event.data),
  mirrorsText: (request) => Array.isArray(request.include) && request.include.includes("message.output_text.logprobs"),
  codec: () => new ResponsesCodec(),
  assembler() {
    let response: JsonObject = {};
    return {
      add({ data }) {
        const event = TERMINAL_EVENT.test(data) ? parseOrUndefined(data) : undefined;
        if (isObject(event) && isObject(event.response)) response = event.response;
      },
      answer: () => response,
    };
  },
  replay(response) {
    const codec = new ResponsesCodec();
    const begun = { ...response, status: "in_progress", output: [], output_text: undefined, usage: null };
    return [
      { type: "response.created", response: begun },
      { type: "response.in_progress", response: begun },
      ...objectsIn(response.output).flatMap(replayItem),
      { type: response.status === "incomplete" ? "response.incomplete" : "response.completed", response },
    ].map((event) => codec.encode(event));
  },
};
