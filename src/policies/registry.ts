import type { PolicyDefinition } from "../core/policy.ts";
import { inspectionPolicies } from "./inspection.ts";
import { rag } from "./rag.ts";

/** By the value of `type`. */
export const policyTypes: Record<string, PolicyDefinition> = { rag, ...inspectionPolicies };
