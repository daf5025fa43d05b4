import type { BuiltinDefinition } from "../definition.ts";

export const injectionChecks: BuiltinDefinition[] = [];
