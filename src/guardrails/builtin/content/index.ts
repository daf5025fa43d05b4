import type { BuiltinDefinition } from "../definition.ts";

export const contentChecks: BuiltinDefinition[] = [];
