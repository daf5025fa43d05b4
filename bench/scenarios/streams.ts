import { question } from "../inputs.ts";
import type { ModelPace } from "../mock/client.ts";
import type { Context, Figures, Measurement } from "../scenario.ts";
import { percentile, post } from "../timing.ts";

interface StreamTimes {
  firstMs: number;
  endMs: number;
}

async function timeStream(baseUrl: string): Promise<StreamTimes> {
  const start = performance.now();
  const response = await post(`${baseUrl}/v1/chat/completions`, question("Tell a story.", { stream: true }));
  let firstMs: number | undefined;
  let text = "";
  for await (const chunk of response.body ?? []) {
    text = Buffer.from(chunk).toString();
    if (/"content":"[^"]/.test(text)) firstMs ??= performance.now() - start;
  }
  if (firstMs === undefined || !text.endsWith("[DONE]\n\n")) throw new Error("a stream did not end well");
  return { firstMs, endMs: performance.now() - start };
}

/** The gateway's median times less the model's own, taken in turns. */
async function added(context: Context, pace: ModelPace, guardrails: object, count: number): Promise<Figures> {
  const { mock, startGateway } = context;
  const gateway = await startGateway(mock.config({ providers: [mock.provider(pace)], guardrails }));
  const direct: StreamTimes[] = [];
  const through: StreamTimes[] = [];
  for (let run = 0; run < count; run++) {
    direct.push(await timeStream(mock.modelUrl(pace)));
    through.push(await timeStream(gateway.url));
  }
  const median = (times: StreamTimes[], key: keyof StreamTimes): number =>
    percentile(
      times.slice(Math.floor(count / 3)).map((time) => time[key]),
      50,
    );
  return {
    model_ms: median(direct, "endMs"),
    added_first_token_ms: median(through, "firstMs") - median(direct, "firstMs"),
    added_end_ms: median(through, "endMs") - median(direct, "endMs"),
  };
}

export default [
  {
    name: "first-token",
    description: "time added to a stream's first token",
    measure: (context) => added(context, { chunks: 2, gapMs: 1 }, {}, 900),
  },
  {
    name: "stream-window",
    description: "400 tokens, 2 ms apart, checked in windows by a 50 ms webhook",
    measure: (context) =>
      added(
        context,
        { chunks: 400, gapMs: 2 },
        { streaming: "window", external: context.mock.webhooks([50], "post_call") },
        4,
      ),
  },
] satisfies Measurement[];
