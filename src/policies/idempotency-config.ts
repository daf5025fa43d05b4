import { type Static, Type } from "@sinclair/typebox";
import { Strict } from "../../schemas/shapes.ts";

export const IdempotencySchema = Strict(
  {
    enabled: Type.Boolean({ default: false }),
    ttl_secs: Type.Integer({
      minimum: 1,
      maximum: 30 * 86_400,
      default: 86_400,
      description: "How long an answer is replayed.",
    }),
    header_name: Type.String({
      pattern: "^[\\w-]+$",
      default: "Idempotency-Key",
      description: "The request header that carries the key.",
    }),
    max_bytes: Type.Integer({
      minimum: 1024,
      default: 128 * 1024 * 1024,
      description: "Of the origin's stored answers. Past it, old ones make room.",
    }),
  },
  { description: "Answers a repeated request with the first one's answer." },
);

export type IdempotencyConfig = Static<typeof IdempotencySchema>;
