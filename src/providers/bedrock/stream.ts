import type { ConverseStreamMetadataEvent, ConverseStreamOutput } from "@aws-sdk/client-bedrock-runtime";
import { isObject, type JsonObject } from "../../core/json.ts";
import type { ServerEvent } from "../../core/reply.ts";
import { DONE } from "../../dialects/choice-deltas.ts";
import { streamInterrupted } from "../wire.ts";
import { envelopeOf, finishReason, takeUsage, toolCall } from "./answer.ts";
import { translateError } from "./errors.ts";
import { INTERVENED, recordIntervention } from "./guardrail.ts";
import type { Transfer } from "./transport.ts";

/** Turns content blocks into chat deltas. Bedrock numbers all its blocks; OpenAI numbers only the calls. */
class Deltas {
  readonly #calls = new Map<number | undefined, { index: number; hasArguments: boolean }>();

  of({
    contentBlockStart: start,
    contentBlockDelta: piece,
    contentBlockStop: stop,
  }: ConverseStreamOutput): JsonObject | undefined {
    if (start?.start?.toolUse) {
      const index = this.#calls.size;
      this.#calls.set(start.contentBlockIndex, { index, hasArguments: false });
      return { tool_calls: [{ index, ...toolCall(start.start.toolUse, "") }] };
    }
    const { text, reasoningContent, toolUse } = piece?.delta ?? {};
    if (text) return { content: text };
    if (reasoningContent?.text) return { reasoning_content: reasoningContent.text };
    const call = this.#calls.get((piece ?? stop)?.contentBlockIndex);
    // A call without arguments streams none, and clients expect JSON.
    const json = stop && !call?.hasArguments ? "{}" : toolUse?.input;
    if (!call || !json) return undefined;
    call.hasArguments = true;
    return { tool_calls: [{ index: call.index, function: { arguments: json } }] };
  }
}

/** ConverseStream's events as chat chunks. None is sent before there is content, so an early error can fail over. */
export async function* chatEvents(
  source: AsyncIterable<ConverseStreamOutput> | ConverseStreamOutput[],
  transfer: Transfer,
): AsyncGenerator<ServerEvent[]> {
  const { call, config } = transfer;
  const { exchange } = call;
  const envelope = envelopeOf("chat.completion.chunk", call);
  const chunk = (delta: JsonObject, finish_reason: string | null = null): ServerEvent => ({
    data: JSON.stringify({ ...envelope, choices: [{ index: 0, delta, finish_reason }] }),
  });
  const opening = [chunk({ role: "assistant", content: "" })];
  const deltas = new Deltas();
  let stopReason: string | undefined;
  let metadata: ConverseStreamMetadataEvent | undefined;
  try {
    for await (const event of source) {
      transfer.noteEvent();
      stopReason ??= event.messageStop?.stopReason;
      metadata ??= event.metadata;
      const delta = deltas.of(event);
      if (delta) yield [...opening.splice(0), chunk(delta)];
    }
  } catch (error) {
    // After its stop reason an answer is whole, and a verdict stands.
    if (!stopReason) throw translateError(error, call, config);
  }
  if (!stopReason) throw streamInterrupted();

  // Usage and the trace follow the stop reason, so the last chunk has waited for them.
  const usage = takeUsage(metadata?.usage, exchange);
  if (stopReason === INTERVENED) {
    recordIntervention(exchange, metadata?.trace?.guardrail);
    // No refusal ends this stream, so this is what marks its tokens as waste.
    exchange.logFields.intervened = true;
  }
  const last = [...opening, chunk({}, finishReason(stopReason))];
  const options = call.request.body.stream_options;
  if (usage && isObject(options) && options.include_usage) {
    last.push({ data: JSON.stringify({ ...envelope, choices: [], usage }) });
  }
  yield [...last, { data: DONE }];
}
