import type { StreamPart } from "../core/dialect.ts";
import { isObject, type Json, type JsonObject } from "../core/json.ts";
import { ViewBuilder } from "./view-builder.ts";

/** A whole event with all its text, at any depth, except under the keys in `notText`. */
export function eventPart(
  event: JsonObject,
  notText: ReadonlySet<string>,
  argumentsKey: string = "arguments",
): StreamPart {
  const view = new ViewBuilder("answer");
  view.begin("assistant");
  const visit = (holder: JsonObject | Json[]): void => {
    for (const [key, value] of Object.entries(holder)) {
      if (notText.has(key)) continue;
      if (isObject(value) || Array.isArray(value)) visit(value);
      else if (key === argumentsKey) view.jsonText(holder, key, "tool_arguments");
      else view.everything(holder, key, key === "text" || key === "content" ? "content" : "field");
    }
  };
  visit(event);
  return { kind: "event", event, segments: view.segments };
}
