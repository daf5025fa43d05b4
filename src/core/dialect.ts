import type { Json, JsonObject } from "./json.ts";
import type { ServerEvent } from "./reply.ts";
import type { Segment, SegmentKind, TextView } from "./text.ts";

/** One OpenAI endpoint: its shape, and where its text is. */
export interface Dialect {
  /** The `endpoint` label of logs and metrics. */
  readonly name: string;
  /** Below `/v1`, at the gateway and at the provider. */
  readonly path: string;
  /** Default: JSON only. */
  readonly takes?: ("json" | "multipart")[] | undefined;
  /** `defaulted`: required, unless the route has a `default_model`. */
  readonly model: "required" | "defaulted" | "optional";
  /** Throws a 400 that names what is wrong. */
  validate(body: JsonObject): void;
  /** May assume a validated body. */
  requestView(body: JsonObject): TextView;
  /** Must cope with any JSON: a provider can answer anything. */
  answerView(answer: JsonObject): TextView;
  /** Whether the request leans on text stored at the provider. */
  usesStoredHistory?(body: JsonObject): boolean;
  readonly conversation?: Conversation;
  readonly stream?: StreamDialect;
  /** For a stream of sound or pictures, which is relayed but cannot be read: whether an event's data is its last. */
  endsStream?(data: string): boolean;
}

/** An endpoint that takes a list of `{role, content}` turns. */
export interface Conversation {
  /** The body's own list, made one first if need be, so that changing it changes the body. */
  turns(body: JsonObject): Json[];
  /** The `type` of a text part in a user's turn. */
  readonly textPart: string;
}

export interface StreamDialect {
  /** The function is shown each event, and says whether the stream would be whole if it ended there. */
  completion(request: JsonObject): (event: ServerEvent) => boolean;
  /** Whether the stream will carry its text a second time, as log probabilities or speech, and so must be held whole. */
  mirrorsText(request: JsonObject): boolean;
  codec(): StreamCodec;
  assembler(): StreamAssembler;
  /** A whole answer as the stream that `request` asked for. */
  replay(answer: JsonObject, request: JsonObject): ServerEvent[];
}

export interface StreamAssembler {
  add(event: ServerEvent): void;
  /** What the same request would have got unstreamed. */
  answer(): JsonObject;
}

/** A text that grows through a stream, such as one choice's content or its reasoning. */
export interface Channel {
  readonly kind: SegmentKind;
  readonly group: number;
  /** An event that appends `text` to this channel. */
  event(text: string): JsonObject;
}

export type StreamPart =
  | { kind: "text"; channel: Channel; text: string }
  | { kind: "close"; channel: Channel }
  /** Anything else, whole. Tool calls come this way, since a part of one is of no use to a client. */
  | { kind: "event"; event: JsonObject | string; segments: Segment[] };

/** Takes one stream apart so that its text can be held back or changed, and puts it together again. */
export interface StreamCodec {
  split(event: ServerEvent): StreamPart[];
  /** What is still held when the stream ends. */
  finish(): StreamPart[];
  encode(event: JsonObject | string): ServerEvent;
}
