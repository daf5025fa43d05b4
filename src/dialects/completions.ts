import type { Dialect } from "../core/dialect.ts";
import { choicesView } from "./chat.ts";
import { completionsStream } from "./chat-stream.ts";
import { promptView, requirePrompt } from "./prompt.ts";

const CHOICE_FIELDS = new Set(["text", "finish_reason", "logprobs"]);

export const completions: Dialect = {
  name: "completions",
  path: "/completions",
  model: "defaulted",
  validate: requirePrompt("prompt", "text or list"),
  requestView: promptView("prompt"),
  answerView: (answer) =>
    choicesView(answer, CHOICE_FIELDS, (view, choice) => view.everything(choice, "text", "content")),
  stream: completionsStream,
};
