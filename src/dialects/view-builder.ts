import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { invalidRequest, upstreamFailure } from "../core/refusal.ts";
import type { Role, Segment, SegmentKind, TextView } from "../core/text.ts";
import { admitTexts } from "../core/text-budget.ts";
import { decodeEscapes, decodeLetters, EscapeEncoder, hasMoreBrackets, isJsonDocument } from "./json-text.ts";
import { isLongInteger, MAX_JSON_VALUES } from "./parse-json.ts";

type Holder = JsonObject | Json[];
type Key = string | number;

// Every check keeps something for each text, so their count bounds its memory.
export const MAX_TEXTS = 200_000;

// Words of JSON Schema and of the API itself. Any other key was chosen by the writer, and is text.
const STRUCTURAL_KEYS = new Set(
  `type id name description title text content function custom format parameters properties required items enum const
  default strict schema json_schema additionalProperties anyOf oneOf allOf $defs $ref $schema minimum maximum
  minLength maxLength minItems maxItems pattern examples nullable summary thinking signature index`.split(/\s+/),
);
const TYPE_NAME = /^[a-z][a-z\d_.]{0,47}$/;
const IDENTIFIER = /^[\w.:-]{1,128}$/;
const OPAQUE = /^[\w+/=-]+$/;
const INLINE_MEDIA = /^data:(?:image|audio|video)\/[\w.+-]{1,32};base64,[A-Za-z\d+/=]+$/;

/** Protocol values are passed over only while they look the part, so that none can smuggle a sentence. */
function isProtocolValue(key: Key, value: string, kind: SegmentKind): boolean {
  // A model is shown all of a definition, whatever its keys are called.
  if (kind === "tool_definition" && key !== "type") return false;
  switch (key) {
    case "type":
    case "status":
      return TYPE_NAME.test(value);
    case "id":
    case "call_id":
    case "tool_call_id":
      return IDENTIFIER.test(value);
    case "signature":
    case "thought_signature":
    case "encrypted_content":
      return OPAQUE.test(value);
    case "url":
    case "image_url":
      return INLINE_MEDIA.test(value);
    default:
      return false;
  }
}

function isEncryptedReasoning({ type, data }: JsonObject): boolean {
  return (
    (type === "reasoning.encrypted" || type === "redacted_thinking") && typeof data === "string" && OPAQUE.test(data)
  );
}

class FieldSegment implements Segment {
  readonly role: Role;
  readonly group: number;
  readonly #onWrite: (() => void) | undefined;

  constructor(
    private readonly view: ViewBuilder,
    private readonly holder: Holder,
    private readonly key: Key,
    readonly kind: SegmentKind,
    public text: string,
    readonly json: boolean,
  ) {
    this.role = view.role;
    this.group = view.group;
    this.#onWrite = view.onWrite;
  }

  write(text: string): boolean {
    if (text === this.text) return true;
    const holder = this.holder as Record<Key, Json>;
    let stored = text;
    // A model can write arguments that are not JSON; those are written back as they are.
    if (this.json && isJsonDocument(holder[this.key] as string)) {
      stored = new EscapeEncoder().encode(text);
      if (!isJsonDocument(stored)) return false;
    }
    holder[this.key] = stored;
    this.text = text;
    this.view.changed = true;
    this.#onWrite?.();
    return true;
  }
}

const SEAM_REACH = 256;
const lastWord = (text: string): string => text.slice(-SEAM_REACH).split(/\s/).at(-1) ?? "";
const firstWord = (text: string): string => text.slice(0, SEAM_REACH).split(/\s/, 1)[0] ?? "";

/** The word that adjacent text parts spell when a provider joins them with nothing between. */
function seamOf(parts: Segment[]): Segment {
  const first = parts[0] as Segment;
  const pieces = (): string[] => parts.map((part, index) => (index === 0 ? lastWord : firstWord)(part.text));
  return {
    role: first.role,
    kind: "field",
    group: first.group,
    get text(): string {
      return pieces().join("");
    },
    write(text: string): boolean {
      const old = pieces();
      if (text === old.join("")) return true;
      return parts.every((part, index) => {
        const { length } = old[index] as string;
        return part.write(index === 0 ? part.text.slice(0, part.text.length - length) + text : part.text.slice(length));
      });
    },
  };
}

/** Collects the segments of one body. A dialect says where text is; whatever it does not know goes to `everything`. */
export class ViewBuilder implements TextView {
  readonly segments: Segment[] = [];
  unreadable: boolean = false;
  changed: boolean = false;
  payloads: Segment[][] | undefined;
  role: Role = "user";
  group: number = -1;
  onWrite: (() => void) | undefined;

  /** An answer's keys are the provider's vocabulary; a request's can be the caller's words. */
  constructor(private readonly side: "request" | "answer") {}

  /** Starts a message, choice or tool. `onWrite` runs when any of its text changes. */
  begin(role: Role, onWrite?: () => void): void {
    this.role = role;
    if (++this.group > MAX_TEXTS) this.#refuse(`${MAX_TEXTS} messages, choices or tools`);
    this.onWrite = onWrite;
  }

  /** Every string at or below `holder[key]`. */
  everything(holder: Holder, key: Key, kind: SegmentKind): void {
    const value = (holder as Record<Key, Json>)[key];
    if (typeof value === "string") {
      if (value !== "" && !isProtocolValue(key, value, kind)) {
        const text = this.side === "answer" && kind === "content" ? decodeLetters(this.#bounded(value)) : value;
        this.#add(new FieldSegment(this, holder, key, kind, text, false));
      }
    } else if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) this.everything(value, index, kind);
    } else if (isObject(value) && !isLongInteger(value)) {
      for (const inner in value) {
        if (inner === "data" && isEncryptedReasoning(value)) continue;
        if (this.side === "request" && !STRUCTURAL_KEYS.has(inner)) this.#readOnly(inner, kind);
        this.everything(value, inner, kind);
      }
    }
  }

  /** Every field of `holder` that the dialect has not dealt with. */
  otherFields(holder: JsonObject, known: ReadonlySet<string>): void {
    for (const key in holder) if (!known.has(key)) this.everything(holder, key, "field");
  }

  /** A string that holds JSON, or may: always for arguments, and for a tool's result when it parses. */
  jsonText(holder: Holder, key: Key, kind: SegmentKind): void {
    const value = (holder as Record<Key, Json>)[key];
    if (typeof value === "string" && this.#bounded(value) && (kind === "tool_arguments" || isJsonDocument(value))) {
      this.#add(new FieldSegment(this, holder, key, kind, decodeEscapes(value), true));
    } else this.everything(holder, key, kind);
  }

  /** Adds the words that run across the boundaries of `parts`, which the reader sees as one text. */
  seams(parts: Segment[]): void {
    let run: Segment[] = [];
    const close = (): void => {
      if (run.length > 1) this.#add(seamOf(run));
    };
    for (const part of parts) {
      const previous = run.at(-1);
      const continues = previous !== undefined && lastWord(previous.text) !== "" && firstWord(part.text) !== "";
      if (continues) run.push(part);
      if (continues && firstWord(part.text) === part.text) continue;
      close();
      run = [part];
    }
    close();
  }

  #add(segment: Segment): void {
    if (this.segments.push(segment) > MAX_TEXTS) this.#refuse(`${MAX_TEXTS} separate texts`);
    if (this.side === "request") admitTexts(this.segments.length);
  }

  /** For a string that may be parsed as JSON in its turn. */
  #bounded(text: string): string {
    if (hasMoreBrackets(text, MAX_JSON_VALUES)) this.#refuse(`${MAX_JSON_VALUES} JSON values in one text`);
    return text;
  }

  #refuse(limit: string): never {
    const message = `the ${this.side} holds more than ${limit}`;
    throw this.side === "request"
      ? invalidRequest("too_many_values", message)
      : upstreamFailure("answer_too_large", message);
  }

  #readOnly(text: string, kind: SegmentKind): void {
    this.#add({ role: this.role, kind, group: this.group, text, write: (next) => next === text });
  }
}
