/** What the playground takes and gives. Types alone, so that the console can share them. */
import type { CapturedPassage, Step } from "../core/exchange.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { Mask } from "../core/placeholders.ts";
import type { Usage } from "../core/reply.ts";
import type { Decision } from "../telemetry/decisions.ts";

export interface PlaygroundCall {
  id: string;
  origin: string;
  keyName: string | undefined;
  project: string | undefined;
  headers: Record<string, string | undefined>;
  /** A chat request, as JSON. */
  body: string;
}

export interface PlaygroundReport {
  request_id: string;
  origin: string;
  project: string | undefined;
  key_name: string | undefined;
  /** What a caller would have got, with either `answer` or `error`. */
  status: number;
  answer: Json;
  error: Record<string, string> | undefined;
  duration_ms: number;
  /** All but the provider's time. */
  added_ms: number;
  usage: Usage | undefined;
  steps: Step[];
  passages: CapturedPassage[];
  masks: Mask[];
  /** The last attempt's; null if no provider was called. */
  model_request: { provider: string; body: JsonObject } | null;
  /** Oldest first. */
  decisions: Decision[];
  /** Null if the request met no cache. */
  cache: { result: string; match: string | undefined } | null;
}

export interface OriginSummary {
  name: string;
  /** For callers whose key names none. */
  project: string | undefined;
  projects: string[];
  keys: { name: string; project: string | undefined; models: string[] }[];
  models: string[];
  default_model: string | undefined;
}
