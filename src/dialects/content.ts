import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { invalidRequest } from "../core/refusal.ts";
import type { Role, Segment } from "../core/text.ts";
import type { ViewBuilder } from "./view-builder.ts";

const API_ROLES = new Map<Json, Role>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["assistant", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);

export function roleOf(name: Json): Role | undefined {
  return API_ROLES.get(name);
}

// Pictures and sound pass with the text around them checked. Documents are text that Sluice cannot read.
const MEDIA_PARTS = new Set(["image_url", "input_image", "input_audio", "audio_url", "video_url"]);
const DOCUMENT_PARTS = new Set(["file", "input_file"]);
const NOT_TEXT = new Set([
  ...MEDIA_PARTS,
  "file",
  "file_data",
  "file_id",
  "detail",
  "cache_control",
  "logprobs",
  "text",
]);

/** A turn's content: a string, or a list of typed parts. */
export function readContent(view: ViewBuilder, holder: JsonObject, key: string): void {
  const content = holder[key];
  if (!Array.isArray(content)) return readText(view, holder, key);
  const texts: Segment[] = [];
  content.forEach((part, index) => {
    const before = view.segments.length;
    if (isObject(part)) readText(view, part, "text");
    else readText(view, content, index);
    if (view.segments.length > before) texts.push(view.segments[before] as Segment);
    if (!isObject(part)) return;
    if (DOCUMENT_PARTS.has(part.type as string) || part.file != null || part.file_data != null) view.unreadable = true;
    view.otherFields(part, NOT_TEXT);
  });
  view.seams(texts);
}

function readText(view: ViewBuilder, holder: JsonObject | Json[], key: string | number): void {
  if (view.role === "tool") view.jsonText(holder, key, "content");
  else view.everything(holder, key, "content");
}

/** `where` is the field's path, for the message. */
export function validateContent(content: Json, where: () => string): void {
  if (content == null || typeof content === "string") return;
  const isPart = (part: Json): boolean =>
    isObject(part) && typeof part.type === "string" && (part.text == null || typeof part.text === "string");
  if (!Array.isArray(content) || !content.every(isPart)) {
    throw invalidRequest("invalid_body", `\`${where()}\` must be a string or an array of content parts`);
  }
}
