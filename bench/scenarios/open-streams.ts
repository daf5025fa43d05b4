import { chatBody, question } from "../inputs.ts";
import { rssMb } from "../processes.ts";
import type { Context, Figures, Measurement } from "../scenario.ts";
import { chat, post, type Timings, timeSequential } from "../timing.ts";

const STREAMS = 5000;
const OPENED_AT_ONCE = 100;
const CALLS = { model: 1, webhook: 1 };

async function measure({ mock, random, startGateway }: Context): Promise<Figures> {
  // After its first chunk, a stream stays silent for longer than the measurement.
  const providers = [mock.provider({ chunks: 2, gapMs: 600_000 })];
  const gateway = await startGateway(mock.config({ providers, guardrails: { external: mock.webhooks([0]) } }));
  const body = chatBody(random, 1e3);
  const timeGuarded = (warmUp: number): Promise<Timings> =>
    mock.expectCalls(CALLS, () => timeSequential(1000, () => chat(gateway.url, body), warmUp));

  const alone = await timeGuarded(3000);
  const rssBefore = rssMb(gateway.pid);
  let ended = 0;
  async function open(): Promise<void> {
    const response = await post(`${gateway.url}/v1/chat/completions`, question("Tell a long story.", { stream: true }));
    const onEnd = (): number => ended++;
    response.text().then(onEnd, onEnd);
  }
  await mock.expectCalls(CALLS, async () => {
    for (let opened = 0; opened < STREAMS; opened += OPENED_AT_ONCE) {
      await Promise.all(Array.from({ length: OPENED_AT_ONCE }, open));
    }
    return { requests: STREAMS };
  });
  const rssOpen = rssMb(gateway.pid);
  const beside = await timeGuarded(500);
  if (ended > 0) throw new Error(`${ended} streams ended early`);
  return {
    streams: STREAMS,
    alone_p50_ms: alone.p50Ms,
    alone_p99_ms: alone.p99Ms,
    beside_p50_ms: beside.p50Ms,
    beside_p99_ms: beside.p99Ms,
    rss_mb: rssOpen,
    per_stream_kb: ((rssOpen - rssBefore) * 1000) / STREAMS,
  };
}

export default [
  { name: "open-streams", description: "a guarded request, alone and beside 5,000 open streams", measure },
] satisfies Measurement[];
