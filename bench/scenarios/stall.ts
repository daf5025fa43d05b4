import { chatBody } from "../inputs.ts";
import type { Context, Figures, Measurement } from "../scenario.ts";
import { chat, medians, percentile, timeOnce, timeSequential, underLoad } from "../timing.ts";

const ROUNDS = 15;
const WARM_UP_SENDS = 20;

/** The stall is the slowest small request while one large request is served, less a small request's usual time. */
async function measure({ mock, random, startGateway }: Context): Promise<Figures> {
  const gateway = await startGateway(mock.config({ guardrails: { external: mock.webhooks([0]) } }));
  const small = chatBody(random, 1e3);
  const sendSmall = (): Promise<string> => chat(gateway.url, small);
  const { p50Ms } = await timeSequential(500, sendSmall, 3000);
  const samples: Figures[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    // Encoded beforehand, so that this process does not hold up its own small requests.
    const body = Buffer.from(JSON.stringify(chatBody(random, 1e6)));
    async function sendLarge(): Promise<void> {
      const headers = { "content-type": "application/json" };
      const response = await fetch(`${gateway.url}/v1/chat/completions`, { method: "POST", headers, body });
      const text = await response.text();
      if (!response.ok) throw new Error(`the large request was answered ${response.status}: ${text}`);
    }
    for (let sent = 0; sent < WARM_UP_SENDS; sent++) await sendLarge();
    samples.push({
      large_alone_ms: await timeOnce(sendLarge),
      stall_ms: percentile(await underLoad(1, sendSmall, sendLarge), 100) - p50Ms,
      parse_ms: await timeOnce(() => JSON.parse(body.toString())),
    });
  }
  return medians(samples);
}

export default [
  { name: "stall", description: "1 kB requests beside one of 1 MB, against decoding and parsing that body", measure },
] satisfies Measurement[];
