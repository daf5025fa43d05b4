import type { Dialect } from "../core/dialect.ts";
import { chat } from "./chat.ts";

/** By path at the gateway. Nothing else is relayed. */
export const dialects: ReadonlyMap<string, Dialect> = new Map([chat].map((dialect) => [`/v1${dialect.path}`, dialect]));
