import { Type } from "@sinclair/typebox";
import { Choice } from "../../../../schemas/shapes.ts";
import { BuiltinSchema, defineBuiltin } from "../definition.ts";
import { checkRestore, Restore } from "./restore.ts";
import { PERSONAL_TYPES, SECRET_TYPES, type SensitiveType } from "./sensitive/types.ts";

const GROUPS: Record<string, readonly SensitiveType[]> = { personal_data: PERSONAL_TYPES, secrets: SECRET_TYPES };

export const dataLossProtection = defineBuiltin({
  schema: BuiltinSchema(["data_loss_protection", "pii", "secrets"], {
    action: Choice(["block", "mask", "flag", "log"], { default: "block", description: "`log` is the same as `flag`." }),
    restore: Restore,
    patterns: Type.Optional(
      Type.Array(Choice([...PERSONAL_TYPES, ...SECRET_TYPES, "personal_data", "secrets"]), {
        minItems: 1,
        description: "The types to find. Default: all of them, or `personal_data` for `pii`.",
      }),
    ),
    allow: Type.Optional(
      Type.Array(Type.String({ minLength: 1 }), {
        description: "Values that are no finding. `@example.com` allows every address at that domain.",
      }),
    ),
  }),
  sides: ["input", "output"],
  policySides: ["input", "output"],
  check: checkRestore,
  async create({ type, action, restore, patterns, allow }) {
    const { sensitiveDataDetector } = await import("./sensitive/detector.ts");
    const names = patterns ?? (type === "pii" ? ["personal_data"] : Object.keys(GROUPS));
    const types = names.flatMap((name) => GROUPS[name] ?? (name as SensitiveType));
    return { detector: sensitiveDataDetector(types, allow), action: action === "log" ? "flag" : action, restore };
  },
});
