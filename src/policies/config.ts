import { Type } from "@sinclair/typebox";
import { Tagged } from "../../schemas/shapes.ts";
import type { PolicyDefinition } from "../core/policy.ts";
import { policyTypes } from "./registry.ts";

export interface PolicyConfig {
  type: string;
  name?: string;
  [setting: string]: unknown;
}

export const PolicySchema = Type.Unsafe<PolicyConfig>(
  Tagged(
    "type",
    [...new Set(Object.values(policyTypes))].map((definition) => definition.schema),
  ),
);

export function definitionOf(policy: PolicyConfig): PolicyDefinition {
  return policyTypes[policy.type] as PolicyDefinition;
}

export function nameOf(policy: PolicyConfig): string {
  return policy.name ?? policy.type;
}
