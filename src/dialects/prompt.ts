import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { TextView } from "../core/text.ts";
import { REQUEST_SETTINGS } from "./chat.ts";
import { readContent } from "./content.ts";
import { ViewBuilder } from "./view-builder.ts";

const hasTokenIds = (value: Json): boolean =>
  Array.isArray(value) && value.some((item) => typeof item === "number" || hasTokenIds(item));

/** The view of a request whose text is one field: a string, strings, content parts, or token ids. */
export function promptView(field: string, settings: string[] = []): (body: JsonObject) => TextView {
  const known = new Set([...REQUEST_SETTINGS, ...settings, field]);
  return (body) => {
    const view = new ViewBuilder("request");
    const prompt = body[field];
    view.begin("user");
    // Token ids are text in a form that only the model's tokenizer can read.
    if (hasTokenIds(prompt) || body.prompt_embeds != null) view.unreadable = true;
    if (Array.isArray(prompt) && prompt.some(isObject)) readContent(view, body, field);
    else view.everything(body, field, "content");
    view.otherFields(body, known);
    return view;
  };
}

export function requirePrompt(field: string, forms: "text" | "text or list"): (body: JsonObject) => void {
  return (body) => {
    const prompt = body[field];
    if (typeof prompt === "string" || (forms === "text or list" && Array.isArray(prompt) && prompt.length > 0)) return;
    throw invalidRequest(
      "invalid_body",
      `\`${field}\` must be a string${forms === "text" ? "" : " or a non-empty array"}`,
    );
  };
}
