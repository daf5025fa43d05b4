import { bedrockProvider, converse, textFrames } from "../../test/support/bedrock.ts";
import { chatBody } from "../inputs.ts";
import type { Mock } from "../mock/client.ts";
import type { LoadRow } from "../scenario.ts";
import type { GatewayConfig } from "../targets/sluice.ts";

const CONVERSE = "/model/:id/converse";
const CONVERSE_STREAM = "/model/:id/converse-stream";
const ANSWER = converse("The answer is forty-two.");
const FRAMES = Buffer.concat(textFrames(Array.from({ length: 20 }, () => "word ")));

function config(mock: Mock): GatewayConfig {
  const bedrock_guardrail = { identifier: "gr-bench", version: "1", trace: true };
  return mock.config({ providers: [bedrockProvider(mock, { bedrock_guardrail })] });
}

export default [
  ...[
    { name: "bedrock", size: "1 kB", bytes: 1e3, rate: 200 },
    { name: "bedrock-100k", size: "100 kB", bytes: 1e5, rate: 50 },
  ].map(({ name, size, bytes, rate }): LoadRow => ({
    name,
    description: `Converse, signed, with an inline guardrail, ${size}`,
    body: (random) => chatBody(random, bytes),
    mockRoutes: { [CONVERSE]: () => Response.json(ANSWER) },
    config,
    calls: { model: 0, [CONVERSE]: 1 },
    rate,
  })),
  {
    name: "bedrock-stream",
    description: "ConverseStream, signed, 20 chunks, 1 kB",
    body: (random) => ({ ...chatBody(random, 1e3), stream: true }),
    mockRoutes: { [CONVERSE_STREAM]: () => new Response(FRAMES) },
    config,
    calls: { model: 0, [CONVERSE_STREAM]: 1 },
    rate: 100,
  },
] satisfies LoadRow[];
