import { chatBody } from "../inputs.ts";
import { rssMb } from "../processes.ts";
import type { Context, Measurement } from "../scenario.ts";
import type { Gateway } from "../targets/sluice.ts";
import { chat } from "../timing.ts";

async function firstAnswer({ mock, random, startGateway }: Context): Promise<{ gateway: Gateway; ms: number }> {
  const body = chatBody(random, 1e3);
  return mock.expectCalls({ model: 1, webhook: 1 }, async () => {
    const gateway = await startGateway(mock.config({ guardrails: { external: mock.webhooks([0]) } }));
    await chat(gateway.url, body);
    return { requests: 1, gateway, ms: performance.now() - gateway.startedAt };
  });
}

export default [
  {
    name: "first-answer",
    description: "from starting the process to its first guarded answer",
    measure: async (context) => ({ first_answer_ms: (await firstAnswer(context)).ms }),
  },
  {
    name: "idle-rss",
    description: "one worker, two seconds after its first answer",
    async measure(context) {
      const { gateway } = await firstAnswer(context);
      await Bun.sleep(2000);
      return { rss_mb: rssMb(gateway.pid) };
    },
  },
] satisfies Measurement[];
