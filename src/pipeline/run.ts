import type { Exchange } from "../core/exchange.ts";
import type { Phase } from "../core/policy.ts";
import type { Reply } from "../core/reply.ts";
import { clearAnswer, needsClearing } from "./answer.ts";
import type { Route } from "./route.ts";
import type { Timing } from "./timing.ts";

async function runStages(phase: Phase, route: Route, exchange: Exchange, timing: Timing): Promise<Reply | undefined> {
  try {
    for (const { name, type, run } of route.stages[phase]) {
      const step = exchange.beginStep(name, type);
      try {
        const result = await run(exchange);
        exchange.endStep(step, typeof result === "string" ? result : result.outcome);
        if (typeof result !== "string") return result.reply;
      } catch (error) {
        exchange.failStep(step, error);
        throw error;
      }
    }
    return undefined;
  } finally {
    timing.lap(phase);
  }
}

/** Takes an admitted request through every phase to the answer that its caller may have, or throws a Refusal. */
export async function run(exchange: Exchange, route: Route, timing: Timing): Promise<Reply> {
  const { stages, guardrails } = route;
  // A template may be what supplies the messages, so the shape is judged after it.
  if (stages.template.length > 0) await runStages("template", route, exchange, timing);
  exchange.dialect.validate(exchange.request.body);
  if (stages.decorate.length > 0) await runStages("decorate", route, exchange, timing);
  if (stages.retrieve.length > 0) await runStages("retrieve", route, exchange, timing);
  if (stages.inspect.length > 0) await runStages("inspect", route, exchange, timing);
  if (guardrails.inspects("input", exchange)) {
    await guardrails.inspect(() => exchange.view(), "input", exchange);
    timing.lap("guardrails");
  }
  const answer = obtainAnswer(exchange, route, timing);
  if (exchange.clearance) {
    // A block outranks whatever the provider says meanwhile.
    answer.catch(() => {});
    await exchange.clearance;
  }
  const reply = await answer;
  return needsClearing(reply, exchange, route) ? clearAnswer(reply, exchange, route) : reply;
}

async function obtainAnswer(exchange: Exchange, route: Route, timing: Timing): Promise<Reply> {
  const stored = route.stages.cache.length > 0 ? await runStages("cache", route, exchange, timing) : undefined;
  if (stored) return stored;
  try {
    const reply = await route.router.call(exchange);
    return exchange.meter ? exchange.meter(reply) : reply;
  } finally {
    timing.lap("provider");
  }
}
