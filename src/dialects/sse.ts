import { createParser } from "eventsource-parser";
import { upstreamFailure } from "../core/refusal.ts";
import type { ServerEvent } from "../core/reply.ts";

/** Yields the events that each network read completes. */
export async function* readEvents(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxEventSize: number,
): AsyncGenerator<ServerEvent[]> {
  const decoder = new TextDecoder();
  const events: ServerEvent[] = [];
  const parser = createParser({
    maxBufferSize: maxEventSize,
    onEvent: (event) => events.push(event),
    onError: (error) => {
      if (error.type === "max-buffer-size-exceeded") {
        throw upstreamFailure("answer_too_large", "an event from the provider is larger than max_body_size");
      }
    },
  });
  for await (const chunk of chunks) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    if (events.length > 0) yield events.splice(0);
  }
}

export function formatEvents(events: ServerEvent[]): string {
  let text = "";
  for (const { event, data } of events) {
    if (event) text += `event: ${event}\n`;
    text += `data: ${data.replaceAll("\n", "\ndata: ")}\n\n`;
  }
  return text;
}
