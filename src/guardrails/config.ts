import { type Static, type TUnsafe, Type } from "@sinclair/typebox";
import { Choice, Strict, Tagged } from "../../schemas/shapes.ts";
import type { BuiltinConfig, Side } from "./builtin/definition.ts";
import { builtins } from "./builtin/registry.ts";
import { ExternalGuardrailSchema } from "./external/config.ts";

function builtinSchema(side: Side): TUnsafe<BuiltinConfig> {
  const schemas = builtins.filter(({ sides }) => sides.includes(side)).map(({ schema }) => schema);
  return Type.Unsafe<BuiltinConfig>(Tagged("type", schemas));
}

export const GuardrailsSchema = Strict(
  {
    input: Type.Array(builtinSchema("input"), { default: [] }),
    output: Type.Array(builtinSchema("output"), { default: [] }),
    external: Type.Array(ExternalGuardrailSchema, { default: [] }),
    streaming: Choice(["reject", "hold", "window"], {
      default: "reject",
      description: "How external output guardrails treat a stream: by their posture, whole, or window by window.",
    }),
    stream_window_chars: Type.Integer({
      minimum: 16,
      maximum: 100_000,
      default: 200,
      description: "New text that `window` gathers for each check.",
    }),
    stream_overlap_chars: Type.Integer({
      minimum: 16,
      maximum: 10_000,
      default: 100,
      description: "Text that a check must have seen on each side of a character before `window` releases it.",
    }),
    stored_history: Choice(["allow", "refuse"], {
      default: "allow",
      description: "Whether a request may refer to turns or prompts stored at the provider, which Sluice cannot read.",
    }),
  },
  { default: {} },
);

export type GuardrailsConfig = Static<typeof GuardrailsSchema>;
