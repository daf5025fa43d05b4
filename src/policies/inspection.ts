import type { PolicyDefinition } from "../core/policy.ts";
import { builtins, typesOf } from "../guardrails/builtin/registry.ts";

/** The built-in guardrails that may also stand under `policies`, by each of their names. */
export const inspectionPolicies: Record<string, PolicyDefinition> = Object.fromEntries(
  builtins
    .filter((builtin) => builtin.policySides.length > 0)
    .flatMap((builtin) => {
      const policy: PolicyDefinition = {
        schema: builtin.schema,
        phase: "inspect",
        check: (config, findings) => builtin.check?.(config, findings),
        create: (config, context) => context.enlistGuardrail(config as { type: string }),
      };
      return typesOf(builtin).map((type) => [type, policy]);
    }),
);
