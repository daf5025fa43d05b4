import type { PolicyDefinition } from "../core/policy.ts";
import { semanticCache } from "./cache/policy.ts";
import { inspectionPolicies } from "./inspection.ts";
import { promptDecorator } from "./prompt-decorator.ts";
import { promptTemplate } from "./prompt-template.ts";
import { rag } from "./rag.ts";

/** By the value of `type`. */
export const policyTypes: Record<string, PolicyDefinition> = {
  prompt_template: promptTemplate,
  prompt_decorator: promptDecorator,
  rag,
  ...inspectionPolicies,
  semantic_cache: semanticCache,
};
