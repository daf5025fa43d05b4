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
  let reply: Reply;
  if (exchange.clearance) {
    const timed = answer.finally(() => timeProvider(exchange, timing));
    // A block outranks whatever the provider says meanwhile.
    timed.catch(() => {});
    await exchange.clearance;
    reply = await timed;
  } else {
    try {
      reply = await answer;
    } finally {
      timeProvider(exchange, timing);
    }
  }
  return needsClearing(reply, exchange, route) ? await clearAnswer(reply, exchange, route) : reply;
}

function obtainAnswer(exchange: Exchange, route: Route, timing: Timing): Promise<Reply> {
  if (route.stages.cache.length === 0) return route.router.call(exchange);
  return runStages("cache", route, exchange, timing).then((stored) => stored ?? route.router.call(exchange));
}

function timeProvider({ provider }: Exchange, timing: Timing): void {
  if (provider !== undefined) timing.lap("provider");
}
