/** The endpoints whose answers are mostly not text: vectors, scores, sound and pictures. */
import type { Dialect } from "../core/dialect.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { TextView } from "../core/text.ts";
import { ANSWER_ENVELOPE } from "./chat.ts";
import { promptView, requirePrompt } from "./prompt.ts";
import { ViewBuilder } from "./view-builder.ts";

const IMAGE_SETTINGS = "size quality style background moderation output_format response_format input_fidelity".split(
  " ",
);
const AUDIO_SETTINGS =
  "voice language response_format stream_format chunking_strategy timestamp_granularities[] include[]".split(" ");
const MEDIA_STREAM_END = /"type":\s*"[\w.]+\.(done|completed)"/;

/** Every string of the answer, and of the entries of its `list`, but those under `notText`. */
function listView(list: string, notText: string[]): (answer: JsonObject) => TextView {
  const entryFields = new Set([...ANSWER_ENVELOPE, ...notText]);
  const answerFields = new Set([...entryFields, list]);
  return (answer) => {
    const view = new ViewBuilder("answer");
    const entries = answer[list];
    view.begin("assistant");
    view.payloads = [];
    if (Array.isArray(entries) && entries.every(isObject))
      for (const entry of entries) view.otherFields(entry, entryFields);
    else view.everything(answer, list, "field");
    view.otherFields(answer, answerFields);
    return view;
  };
}

const TRANSCRIPT_FIELDS = new Set([...ANSWER_ENVELOPE, "text", "task", "language", "logprobs", "words"]);

function transcriptView(answer: JsonObject): TextView {
  const view = new ViewBuilder("answer");
  // Timed words, segments and tokens would spell out, piece by piece, what was just masked.
  view.begin("assistant", () => ["words", "segments", "logprobs"].forEach((key) => delete answer[key]));
  view.everything(answer, "text", "content");
  view.begin("assistant");
  view.otherFields(answer, typeof answer.text === "string" ? TRANSCRIPT_FIELDS : new Set(["text"]));
  return view;
}

const common = { model: "optional", endsStream: (data: string): boolean => MEDIA_STREAM_END.test(data) } as const;

function transcription(name: string): Dialect {
  return {
    ...common,
    name: `audio_${name}`,
    path: `/audio/${name}`,
    takes: ["multipart"],
    validate: () => {},
    requestView: promptView("prompt", AUDIO_SETTINGS),
    answerView: transcriptView,
  };
}

function images(name: string, takes: Dialect["takes"], validate: Dialect["validate"]): Dialect {
  return {
    ...common,
    name: `images_${name}`,
    path: `/images/${name}`,
    takes,
    validate,
    requestView: promptView("prompt", [...IMAGE_SETTINGS, "images", "mask"]),
    answerView: listView("data", [...IMAGE_SETTINGS, "b64_json", "url"]),
  };
}

export const mediaDialects: Dialect[] = [
  {
    name: "embeddings",
    path: "/embeddings",
    model: "required",
    validate: withoutStream(requirePrompt("input", "text or list")),
    requestView: promptView("input", ["encoding_format", "input_type"]),
    answerView: listView("data", ["embedding"]),
  },
  {
    name: "moderations",
    path: "/moderations",
    model: "optional",
    validate: withoutStream(requirePrompt("input", "text or list")),
    requestView: promptView("input"),
    answerView: listView("results", ["category_applied_input_types"]),
  },
  {
    ...common,
    name: "audio_speech",
    path: "/audio/speech",
    validate: requirePrompt("input", "text"),
    requestView: promptView("input", AUDIO_SETTINGS),
    answerView: listView("data", ["audio"]),
  },
  transcription("transcriptions"),
  transcription("translations"),
  images("generations", ["json"], requirePrompt("prompt", "text")),
  images("edits", ["json", "multipart"], requirePrompt("prompt", "text")),
  images("variations", ["multipart"], () => {}),
];

function withoutStream(validate: Dialect["validate"]): Dialect["validate"] {
  return (body) => {
    if (body.stream) throw invalidRequest("invalid_body", "this endpoint does not stream");
    validate(body);
  };
}
