import type { Dialect } from "../core/dialect.ts";
import { chat } from "./chat.ts";
import { completions } from "./completions.ts";
import { mediaDialects } from "./media.ts";
import { responses } from "./responses.ts";

/** By path at the gateway. Nothing else is relayed. */
export const dialects: ReadonlyMap<string, Dialect> = new Map(
  [chat, completions, responses, ...mediaDialects].map((dialect) => [`/v1${dialect.path}`, dialect]),
);
