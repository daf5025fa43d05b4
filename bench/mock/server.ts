// The mock's process: `server.ts PORT [[FILE, SCENARIO], …]`. It parses no body, so that it stays cheap.
import { MODEL } from "../inputs.ts";
import { loadScenarios, type MockRoute } from "../scenario.ts";
import { type Counts, DEFAULT_PACE, PAUSE } from "./client.ts";

const [port, scenarios = "[]"] = process.argv.slice(2);
const JSON_TYPE = { headers: { "content-type": "application/json" } };
const STREAM_FIELD = Buffer.from('"stream":true');
const ENVELOPE = { id: "chatcmpl-1", created: 1, model: MODEL };
const COMPLETION = JSON.stringify({
  ...ENVELOPE,
  object: "chat.completion",
  choices: [
    { index: 0, message: { role: "assistant", content: "Refunds take five working days." }, finish_reason: "stop" },
  ],
  usage: { prompt_tokens: 250, completion_tokens: 7, total_tokens: 257 },
});
// What Sluice, Portkey and LiteLLM each read as "allow".
const ALLOW = JSON.stringify({ allowed: true, verdict: true, action: "NONE" });

function event(delta: object, finish_reason: string | null = null): string {
  const choices = [{ index: 0, delta, finish_reason }];
  return `data: ${JSON.stringify({ ...ENVELOPE, object: "chat.completion.chunk", choices })}\n\n`;
}
const FIRST = event({ role: "assistant", content: "Refunds" });
const NEXT = event({ content: " word" });
const LAST = `${event({}, "stop")}data: [DONE]\n\n`;

async function* events(chunks: number, gapMs: number, signal: AbortSignal): AsyncGenerator<string> {
  yield FIRST;
  for (let sent = 1; sent < chunks && !signal.aborted; sent++) {
    if (gapMs) await Bun.sleep(gapMs);
    yield NEXT;
  }
  yield LAST;
}

function after(delayMs: number, respond: () => Response): Response | Promise<Response> {
  return delayMs ? Bun.sleep(delayMs).then(respond) : respond();
}

const model: MockRoute = (request, body) => {
  const { delayMs = 0, chunks = DEFAULT_PACE.chunks, gapMs = 0 } = request.params;
  return after(Number(delayMs), () => {
    if (!body.includes(STREAM_FIELD)) return new Response(COMPLETION, JSON_TYPE);
    const [count, gap] = body.includes(PAUSE) ? [2, 1] : [Number(chunks), Number(gapMs)];
    return new Response(events(count, gap, request.signal), { headers: { "content-type": "text/event-stream" } });
  });
};
const webhook: MockRoute = (request) => after(Number(request.params.delayMs), () => new Response(ALLOW, JSON_TYPE));

const counts: Counts = {};

function counted(counter: string, route: MockRoute): (request: Bun.BunRequest) => Promise<Response> {
  const count = (counts[counter] ??= { calls: 0, bytes: 0 });
  return async (request) => {
    const body = Buffer.from(await request.arrayBuffer());
    count.calls++;
    count.bytes += body.length;
    return route(request, body);
  };
}

const ownRoutes: Record<string, MockRoute> = {};
for (const [file, name] of JSON.parse(scenarios) as [string, string][]) {
  Object.assign(ownRoutes, (await loadScenarios(file)).find((scenario) => scenario.name === name)?.mockRoutes);
}

Bun.serve({
  hostname: "127.0.0.1",
  port: Number(port),
  idleTimeout: 0,
  routes: {
    "/counts": () => Response.json(counts),
    "/v1/chat/completions": counted("model", model),
    "/paced/:delayMs/:chunks/:gapMs/v1/chat/completions": counted("model", model),
    "/check/:delayMs/*": counted("webhook", webhook),
    ...Object.fromEntries(Object.entries(ownRoutes).map(([path, route]) => [path, counted(path, route)])),
  },
});
