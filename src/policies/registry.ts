import type { PolicyDefinition } from "../core/policy.ts";

/** By the value of `type`. */
export const policyTypes: Record<string, PolicyDefinition> = {};
