import type { OriginConfig } from "../config/schema.ts";
import type { BuildContext } from "../core/deployment.ts";
import type { Phase, PolicyContext, PolicyRun } from "../core/policy.ts";
import type { BuiltinConfig } from "../guardrails/builtin/definition.ts";
import { Guardrails } from "../guardrails/guardrails.ts";
import type { Limit } from "../limits/limiter.ts";
import { definitionOf, nameOf } from "../policies/config.ts";
import { Models } from "../providers/models.ts";
import { Router } from "../providers/router.ts";
import { Callers } from "./callers.ts";

export interface Stage {
  name: string;
  type: string;
  run: PolicyRun;
}

/** An origin, compiled: all that its requests need, ready to call. */
export interface Route {
  config: OriginConfig;
  callers: Callers;
  /** Absent when no key has a limit. */
  limit: Limit | undefined;
  models: Models;
  maxBodySize: number;
  guardrails: Guardrails;
  stages: Record<Phase, Stage[]>;
  router: Router;
}

export async function compileRoute(origin: OriginConfig, context: BuildContext): Promise<Route> {
  const { action } = origin;
  const guardrails = new Guardrails(action.guardrails, context);
  const policyContext: PolicyContext = {
    ...context,
    routeDigest: Bun.SHA256.hash(JSON.stringify([action, context.settings.environment]), "base64url"),
    screen: (view, exchange) => guardrails.screen(view, exchange),
    enlistGuardrail: (config) => guardrails.enlistPolicy(config as BuiltinConfig),
  };
  const stages: Route["stages"] = { template: [], decorate: [], retrieve: [], inspect: [], cache: [] };
  if (origin.idempotency?.enabled) {
    const run = await (await import("../policies/idempotency.ts")).createIdempotency(origin.idempotency, context);
    stages.cache.push({ name: "idempotency", type: "idempotency", run });
  }
  for (const policy of action.policies) {
    const definition = definitionOf(policy);
    const run = await definition.create(policy, policyContext);
    stages[definition.phase].push({ name: nameOf(policy), type: policy.type, run });
  }
  await guardrails.enlistLists();
  return {
    config: origin,
    callers: new Callers(context.origin, origin),
    limit: await compileLimit(origin, context),
    models: new Models(action),
    maxBodySize: action.max_body_size,
    guardrails,
    stages,
    router: await Router.create(action, context),
  };
}

async function compileLimit({ authentication }: OriginConfig, context: BuildContext): Promise<Limit | undefined> {
  const keys = typeof authentication === "object" ? authentication.keys : [];
  const limited = keys.filter((key) => key.requests_per_minute ?? key.tokens_per_minute);
  return limited.length > 0 ? (await import("../limits/limiter.ts")).createLimit(limited, context) : undefined;
}
