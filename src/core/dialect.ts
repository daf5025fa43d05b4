import type { Json, JsonObject } from "./json.ts";
import type { ServerEvent } from "./reply.ts";
import type { TextView } from "./text.ts";

/** One OpenAI endpoint: its shape, and where its text is. */
export interface Dialect {
  /** The `endpoint` label of logs and metrics. */
  readonly name: string;
  /** Below `/v1`, at the gateway and at the provider. */
  readonly path: string;
  /** Throws a 400 that names what is wrong. */
  validate(body: JsonObject): void;
  /** May assume a validated body. */
  requestView(body: JsonObject): TextView;
  /** Must cope with any JSON: a provider can answer anything. */
  answerView(answer: JsonObject): TextView;
  readonly conversation?: Conversation;
  readonly stream?: StreamDialect;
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
}
