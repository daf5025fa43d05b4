import type { Awaitable } from "../../core/deployment.ts";
import type { Channel, StreamDialect, StreamPart } from "../../core/dialect.ts";
import { upstreamFailure } from "../../core/refusal.ts";
import type { ServerEvent } from "../../core/reply.ts";
import type { Segment, TextFilter } from "../../core/text.ts";
import { Copies } from "./copies.ts";

// Each has filters of its own. A real answer has a few for each choice or item.
const MAX_CHANNELS = 4096;

export type PartStream = AsyncIterable<StreamPart[]>;

/** Takes a stream apart, passes it through `transform`, and puts it together again. */
export async function* throughParts(
  batches: AsyncIterable<ServerEvent[]>,
  dialect: StreamDialect,
  transform: (parts: PartStream) => PartStream,
): AsyncGenerator<ServerEvent[]> {
  const codec = dialect.codec();
  async function* split(): AsyncGenerator<StreamPart[]> {
    for await (const events of batches) yield events.flatMap((event) => codec.split(event));
    yield codec.finish();
  }
  for await (const parts of transform(split())) {
    const events: ServerEvent[] = [];
    for (const part of parts) {
      if (part.kind === "event") events.push(codec.encode(part.event));
      else if (part.kind === "text" && part.text !== "") events.push(codec.encode(part.channel.event(part.text)));
    }
    if (events.length > 0) yield events;
  }
}

export function chainFilters(filters: TextFilter[]): TextFilter {
  return {
    push: (text) => filters.reduce((piece, filter) => (piece === "" ? "" : filter.push(piece)), text),
    flush: () => filters.reduce((piece, filter) => filter.push(piece) + filter.flush(), ""),
  };
}

/** Runs each growing text through a filter of its own, and the text of every other event through `inspect`. */
export async function* filterParts(
  batches: PartStream,
  openFilter: (channel: Channel) => TextFilter,
  inspect: (segments: Segment[]) => Awaitable<unknown>,
): AsyncGenerator<StreamPart[]> {
  const channels = new Map<Channel, { filter: TextFilter; original: string; cleared: string }>();
  const copies = new Copies();
  for await (const parts of batches) {
    const passed: StreamPart[] = [];
    for (const part of parts) {
      if (part.kind === "event") {
        const unseen = copies.unseen(part.segments);
        const originals = unseen.map((segment) => segment.text);
        if (unseen.length > 0) await inspect(unseen);
        unseen.forEach((segment, index) => copies.remember(originals[index] as string, segment.text));
        passed.push(part);
        continue;
      }
      const { channel } = part;
      let state = channels.get(channel);
      if (!state) channels.set(channel, (state = { filter: openFilter(channel), original: "", cleared: "" }));
      if (channels.size > MAX_CHANNELS)
        throw upstreamFailure("answer_too_large", `the stream holds more than ${MAX_CHANNELS} separate texts`);
      const text = part.kind === "text" ? state.filter.push(part.text) : state.filter.flush();
      state.cleared += text;
      if (text !== "") passed.push({ kind: "text", channel, text });
      if (part.kind === "text") state.original += part.text;
      else {
        copies.remember(state.original, state.cleared);
        passed.push(part);
      }
    }
    if (passed.length > 0) yield passed;
  }
}
