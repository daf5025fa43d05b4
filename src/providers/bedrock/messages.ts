import type { ContentBlock, ImageFormat, Message, ToolUseBlock } from "@aws-sdk/client-bedrock-runtime";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import { parseJsonObject } from "../../dialects/parse-json.ts";
import { toDocument } from "./documents.ts";
import { invalid, objectAt, refuseOtherFields, stringAt, unsupported } from "./fields.ts";

const IMAGE_HEADER = /^data:image\/(png|jpe?g|gif|webp);base64,/i;
const PLAIN_FIELDS = new Set(["role", "content"]);
const RESULT_FIELDS = new Set([...PLAIN_FIELDS, "tool_call_id", "name"]);
// The last three are an earlier answer's by-products, which clients send back with it.
const ASSISTANT_FIELDS = new Set([
  ...PLAIN_FIELDS,
  "tool_calls",
  "refusal",
  "reasoning_content",
  "annotations",
  "parsed",
]);
const PART_FIELDS = new Set(["type", "text", "refusal", "image_url"]);
const MEDIA_PARTS = new Set<Json>(["image_url", "input_audio", "file"]);

type Block = ContentBlock.TextMember | ContentBlock.ImageMember;

/** Bedrock refuses a blank block. */
function textBlocks(text: string): Block[] {
  return /\S/.test(text) ? [{ text }] : [];
}

function imageBlock(image: Json, path: string): Block {
  const url = stringAt(isObject(image) ? image.url : image, `${path}.url`);
  const [header, type] = IMAGE_HEADER.exec(url) ?? [];
  if (!header || !type) throw unsupported(`\`${path}\`: it takes only a base64 data URL of a PNG, JPEG, GIF or WebP`);
  const format = type.toLowerCase().replace("jpg", "jpeg") as ImageFormat;
  return { image: { format, source: { bytes: Buffer.from(url.slice(header.length), "base64") } } };
}

function contentBlocks({ content, role }: JsonObject, path: string): Block[] {
  if (!Array.isArray(content)) return textBlocks(stringAt(content ?? "", `${path}.content`));
  return content.flatMap((item, index) => {
    const at = `${path}.content[${index}]`;
    const part = objectAt(item, at);
    const { type } = part;
    const isImage = type === "image_url" && (role === "user" || role === "tool");
    if (!isImage && type !== "text" && type !== "refusal") {
      throw unsupported(`${MEDIA_PARTS.has(type) ? `the \`${type}\` part` : "the kind of part"} at \`${at}\``);
    }
    refuseOtherFields(part, PART_FIELDS, `${at}.`);
    return isImage ? imageBlock(part.image_url, `${at}.image_url`) : textBlocks(stringAt(part[type], `${at}.${type}`));
  });
}

function toolUseBlock(item: Json, path: string): ContentBlock {
  const call = objectAt(item, path);
  const { name, arguments: json } = objectAt(call.function, `${path}.function`);
  const parsed = parseJsonObject(stringAt(json || "{}", `${path}.function.arguments`));
  if (typeof parsed === "string") throw invalid(`${path}.function.arguments`, "a JSON object for Bedrock");
  const input = toDocument(parsed.value);
  const toolUseId = stringAt(call.id, `${path}.id`);
  return { toolUse: { toolUseId, name: stringAt(name, `${path}.function.name`), input } as ToolUseBlock };
}

function blocksOf(message: JsonObject, path: string): ContentBlock[] {
  const content = contentBlocks(message, path);
  switch (message.role) {
    case "assistant": {
      refuseOtherFields(message, ASSISTANT_FIELDS, `${path}.`);
      const calls = message.tool_calls ?? [];
      if (!Array.isArray(calls)) throw invalid(`${path}.tool_calls`, "an array");
      const refusal = textBlocks(stringAt(message.refusal ?? "", `${path}.refusal`));
      return [
        ...content,
        ...refusal,
        ...calls.map((call, index) => toolUseBlock(call, `${path}.tool_calls[${index}]`)),
      ];
    }
    case "tool":
      refuseOtherFields(message, RESULT_FIELDS, `${path}.`);
      return [{ toolResult: { toolUseId: stringAt(message.tool_call_id, `${path}.tool_call_id`), content } }];
    case "user":
    case "system":
    case "developer":
      refuseOtherFields(message, PLAIN_FIELDS, `${path}.`);
      return content;
    default:
      throw unsupported(`\`${path}.role\``);
  }
}

/** Converse keeps system text apart, and wants user and assistant turns to alternate. */
export function conversationOf(chat: JsonObject[]): { system: { text: string }[] | undefined; messages: Message[] } {
  const system: { text: string }[] = [];
  const messages: (Message & { content: ContentBlock[] })[] = [];
  for (const [index, message] of chat.entries()) {
    const blocks = blocksOf(message, `messages[${index}]`);
    if (message.role === "system" || message.role === "developer") {
      for (const { text = "" } of blocks) system.push({ text });
      continue;
    }
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = messages.at(-1);
    if (last?.role === role) for (const block of blocks) last.content.push(block);
    else if (blocks.length > 0) messages.push({ role, content: blocks });
    // Left out, it would make the model carry on its own last turn.
    else if (role === "user" && index === chat.length - 1)
      throw unsupported(`the blank \`messages[${index}].content\``);
  }
  return { system: system.length > 0 ? system : undefined, messages };
}
