import type { StreamDialect } from "../core/dialect.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { ChoiceCodec } from "./choice-codec.ts";
import { assembleChoices, type ChoiceShape, DONE, replayChoices } from "./choice-deltas.ts";

const FINISH_REASON = /"finish_reason":\s*"[^"]/g;

function choiceStream(shape: ChoiceShape): StreamDialect {
  return {
    // Some providers leave out `[DONE]`, so a finish reason on every choice ends a stream too.
    completion(request) {
      const prompts =
        Array.isArray(request.prompt) && typeof request.prompt[0] !== "number" ? request.prompt.length : 1;
      let unfinished = prompts * (typeof request.n === "number" ? request.n : 1);
      return ({ data }) => {
        unfinished = data === DONE ? 0 : unfinished - (data.match(FINISH_REASON)?.length ?? 0);
        return unfinished <= 0;
      };
    },
    mirrorsText: ({ logprobs, audio }) => (logprobs != null && logprobs !== false) || audio != null,
    codec: () => new ChoiceCodec(shape),
    assembler: () => assembleChoices(shape),
    replay: (answer, request) => replayChoices(shape, answer, request),
  };
}

function take(choice: JsonObject, key: string): Json {
  const value = choice[key];
  delete choice[key];
  return value;
}

const asObject = (value: Json): JsonObject => (isObject(value) ? value : {});

/** Streamed calls carry their position; whole ones do not. */
function withCallIndexes(message: JsonObject, indexOf: (position: number) => number | undefined): JsonObject {
  if (!Array.isArray(message.tool_calls)) return message;
  const calls = message.tool_calls.map((call, position) => ({ ...asObject(call), index: indexOf(position) }));
  return { ...message, tool_calls: calls };
}

/** Each piece of streamed speech is padded on its own, and decoders stop at the first padding. */
function withJoinedAudio(message: JsonObject): JsonObject {
  const { audio } = message;
  if (!isObject(audio) || typeof audio.data !== "string") return message;
  const pieces = audio.data.split(/=+/).map((piece) => Buffer.from(piece, "base64"));
  return { ...message, audio: { ...audio, data: Buffer.concat(pieces).toString("base64") } };
}

export const chatStream: StreamDialect = choiceStream({
  wholeObject: "chat.completion",
  chunkObject: "chat.completion.chunk",
  takeDelta: (choice) => asObject(take(choice, "delta")),
  asDelta: (delta) => ({ delta }),
  takeWhole: (choice) => withCallIndexes(asObject(take(choice, "message")), (position) => position),
  asWhole: (delta) => ({
    message: withCallIndexes({ role: "assistant", content: null, ...withJoinedAudio(delta) }, () => undefined),
  }),
});

const takeText = (choice: JsonObject): JsonObject => ({ text: take(choice, "text") });
const asText = ({ text }: JsonObject): JsonObject => ({ text: text ?? "" });

export const completionsStream: StreamDialect = choiceStream({
  wholeObject: "text_completion",
  chunkObject: "text_completion",
  takeDelta: takeText,
  asDelta: asText,
  takeWhole: takeText,
  asWhole: asText,
});
