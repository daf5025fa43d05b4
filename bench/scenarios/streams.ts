import { chatBody, question } from "../inputs.ts";
import { PAUSE } from "../mock/client.ts";
import { cpuUs } from "../processes.ts";
import { type Context, type Figures, PEERS, type Scenario } from "../scenario.ts";
import type { Target } from "../targets/target.ts";
import { medians, post } from "../timing.ts";

const CHUNKS = 400;
const STREAMS_AT_ONCE = 50;

type StreamTimes = Record<"first_token_us" | "end_us", number>;

async function timeStream(
  { url, headers }: Pick<Target, "url" | "headers">,
  prompt = "Tell a story.",
): Promise<StreamTimes> {
  const start = performance.now();
  const elapsedUs = (): number => (performance.now() - start) * 1000;
  const response = await post(`${url}/v1/chat/completions`, question(prompt, { stream: true }), headers);
  let first_token_us: number | undefined;
  let text = "";
  for await (const chunk of response.body ?? []) {
    text = Buffer.from(chunk).toString();
    if (/"content":"[^"]/.test(text)) first_token_us ??= elapsedUs();
  }
  if (first_token_us === undefined || !text.endsWith("[DONE]\n\n")) throw new Error("a stream did not end well");
  return { first_token_us, end_us: elapsedUs() };
}

/** The model pauses after its first token, so that the rest cannot delay it. */
async function firstToken(target: Target, seconds: number): Promise<Figures> {
  const times: Figures[] = [];
  for (const end = performance.now() + seconds * 1000; performance.now() < end;)
    times.push(await timeStream(target, PAUSE));
  return medians(times);
}

/** Chunks come a millisecond apart, so that each is read and written by itself, as a real model's are. */
async function cpuPerChunk({ mock, startGateway }: Context): Promise<Figures> {
  const providers = [mock.provider({ chunks: CHUNKS, gapMs: 1 })];
  const gateway = await startGateway(mock.config({ providers }));
  const round = (): Promise<unknown> => Promise.all(Array.from({ length: STREAMS_AT_ONCE }, () => timeStream(gateway)));
  const kinds = {
    plain: {},
    builtin: { streaming: "window", output: [{ type: "data_loss_protection" }] },
    webhook: { streaming: "window", external: mock.webhooks([0], "post_call") },
  };
  const figures: Figures = {};
  for (const [kind, guardrails] of Object.entries(kinds)) {
    await gateway.deploy(mock.config({ providers, guardrails }));
    await round();
    await round();
    const before = cpuUs(gateway.pid).process;
    await round();
    figures[`${kind}_us`] = (cpuUs(gateway.pid).process - before) / (STREAMS_AT_ONCE * CHUNKS);
  }
  return figures;
}

async function windowDelay({ mock, startGateway }: Context): Promise<Figures> {
  const pace = { chunks: CHUNKS, gapMs: 2 };
  const guardrails = { streaming: "window", external: mock.webhooks([50], "post_call") };
  const gateway = await startGateway(mock.config({ providers: [mock.provider(pace)], guardrails }));
  await timeStream(gateway, PAUSE);
  const [direct, through] = await Promise.all([timeStream({ url: mock.modelUrl(pace) }), timeStream(gateway)]);
  return {
    model_ms: direct.end_us / 1000,
    added_first_token_ms: (through.first_token_us - direct.first_token_us) / 1000,
    added_end_ms: (through.end_us - direct.end_us) / 1000,
  };
}

export default [
  {
    name: "stream",
    description: "no guardrail, 1 kB, an answer of 20 chunks",
    body: (random) => ({ ...chatBody(random, 1e3), stream: true }),
    probe: firstToken,
    peers: PEERS,
    rate: 100,
  },
  {
    name: "stream-chunks",
    description: "CPU per chunk: unchecked, under a built-in, and in windows under an instant webhook",
    measure: cpuPerChunk,
  },
  {
    name: "stream-window",
    description: "400 tokens, 2 ms apart, checked in windows by a 50 ms webhook",
    measure: windowDelay,
  },
] satisfies Scenario[];
