/** Streams made of `choices`: how their deltas add up to a whole answer, and the reverse. */
import type { StreamAssembler } from "../core/dialect.ts";
import { isObject, type Json, type JsonObject, parseOrUndefined } from "../core/json.ts";
import type { ServerEvent } from "../core/reply.ts";

/** Where chat and completions differ. */
export interface ChoiceShape {
  wholeObject: string;
  chunkObject: string;
  /** Takes the growing part out of a streamed choice. */
  takeDelta(choice: JsonObject): JsonObject;
  asDelta(delta: JsonObject): JsonObject;
  /** Takes the message out of a whole choice, as one delta. */
  takeWhole(choice: JsonObject): JsonObject;
  asWhole(delta: JsonObject): JsonObject;
}

export const DONE = "[DONE]";
// Repeated in each delta by some providers; every other string is appended.
export const LABELS: ReadonlySet<string> = new Set(["role", "id", "type", "name", "format", "channel"]);

export function mergeDelta(total: JsonObject, delta: JsonObject): JsonObject {
  for (const key in delta) {
    if (key === "__proto__") continue;
    const [old, added] = [total[key], delta[key]];
    if (typeof old === "string" && typeof added === "string") total[key] = LABELS.has(key) ? added || old : old + added;
    else if (isObject(old) && isObject(added)) mergeDelta(old, added);
    else if (Array.isArray(added)) total[key] = mergeList(Array.isArray(old) ? old : [], added);
    else total[key] = added ?? old ?? null;
  }
  return total;
}

/** For each list being merged into, its last item of each `index`. */
const lastItems = new WeakMap<Json[], Map<Json, JsonObject>>();

function byIndex(items: Json[]): Map<Json, JsonObject> {
  return new Map(items.filter(isObject).map((item) => [item.index, item]));
}

function mergeList(total: Json[], added: Json[]): Json[] {
  for (const item of added) {
    if (!isObject(item) || item.index == null) {
      total.push(item);
      continue;
    }
    const last = lastItems.getOrInsertComputed(total, byIndex);
    const earlier = last.get(item.index);
    if (earlier && !differ(earlier.type, item.type) && !differ(earlier.id, item.id)) mergeDelta(earlier, item);
    else {
      total.push(item);
      last.set(item.index, item);
    }
  }
  return total;
}

function differ(left: Json, right: Json): boolean {
  return Boolean(left) && Boolean(right) && left !== right;
}

export function choicesOf(chunk: JsonObject): JsonObject[] {
  return Array.isArray(chunk.choices) ? chunk.choices.filter(isObject) : [];
}

export function assembleChoices(shape: ChoiceShape): StreamAssembler {
  const envelope: JsonObject = {};
  const choices = new Map<number, { delta: JsonObject; rest: JsonObject }>();
  return {
    add({ data }) {
      const chunk = parseOrUndefined(data);
      if (!isObject(chunk)) return;
      for (const key in chunk)
        if (key !== "obfuscation" && (chunk[key] || envelope[key] == null)) envelope[key] = chunk[key];
      for (const choice of choicesOf(chunk)) {
        const index = Number(choice.index ?? 0);
        const total = choices.get(index) ?? { delta: {}, rest: { index } };
        choices.set(index, total);
        mergeDelta(total.delta, shape.takeDelta(choice));
        const { logprobs, ...rest } = choice;
        if (logprobs !== undefined) mergeDelta(total.rest, { logprobs });
        for (const key in rest) total.rest[key] = rest[key] ?? total.rest[key] ?? null;
      }
    },
    answer: () => ({
      ...envelope,
      object: shape.wholeObject,
      choices: [...choices]
        .sort(([left], [right]) => left - right)
        .map(([, { delta, rest }]) => ({ ...rest, ...shape.asWhole(delta) })),
    }),
  };
}

export function replayChoices(shape: ChoiceShape, answer: JsonObject, request: JsonObject): ServerEvent[] {
  const { usage, ...envelope } = answer;
  const chunk = (choices: Json[], fields?: JsonObject): ServerEvent => ({
    data: JSON.stringify({ ...envelope, object: shape.chunkObject, choices, ...fields }),
  });
  const events = choicesOf(answer).flatMap((whole, position) => {
    const choice = { index: position, ...whole };
    const delta = shape.takeWhole(choice);
    const { logprobs, ...ending } = choice as JsonObject;
    return [
      chunk([{ index: choice.index, ...shape.asDelta(delta), logprobs, finish_reason: null }]),
      chunk([{ ...ending, ...shape.asDelta({}) }]),
    ];
  });
  const wantsUsage = isObject(request.stream_options) && request.stream_options.include_usage;
  if (usage && wantsUsage) events.push(chunk([], { usage }));
  return [...events, { data: DONE }];
}
