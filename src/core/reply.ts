export interface ServerEvent {
  event?: string | undefined;
  data: string;
}

/** A whole answer in valid UTF-8. */
export interface TextReply {
  kind: "text";
  status: number;
  contentType: string;
  body: string;
}

/** Events come in batches, one for each network read. A broken stream throws a Refusal. */
export interface StreamReply {
  kind: "stream";
  events: AsyncIterable<ServerEvent[]>;
}

export interface BinaryReply {
  kind: "binary";
  status: number;
  contentType: string;
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** A successful answer. Anything else is a thrown Refusal. */
export type Reply = TextReply | StreamReply | BinaryReply;

export interface Usage {
  input: number;
  output: number;
}

export function jsonReply(body: string): TextReply {
  return { kind: "text", status: 200, contentType: "application/json", body };
}
