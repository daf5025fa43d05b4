import type { BuiltinDefinition } from "../definition.ts";
import { dataLossProtection } from "./data-loss.ts";
import { regex } from "./regex.ts";
import { answerSchema } from "./schema.ts";

export const contentChecks: BuiltinDefinition[] = [dataLossProtection, regex, answerSchema];
