/** A model and two guardrail webhooks that need no account. They log no prompt, body, header or credential. */
interface Call {
  model?: string;
  stream?: boolean;
  messages?: { content?: string | { text?: string }[] | null }[];
  input?: string;
  phase?: string;
}

type Server = Bun.Server<undefined>;

interface Endpoint {
  /** A real service takes time, and the console's waterfall shows it. */
  delayMs: number;
  answer(call: Call): { response: Response; verdict?: string };
}

export type Log = (line: string) => void;

function serve(port: number, log: Log, endpoints: Record<string, Endpoint>): Server {
  return Bun.serve({
    hostname: "127.0.0.1",
    port,
    async fetch(request) {
      const path = new URL(request.url).pathname;
      const endpoint = request.method === "POST" ? endpoints[path] : undefined;
      if (!endpoint) return new Response(null, { status: 404 });
      const call = (await request.json()) as Call;
      const { response, verdict } = endpoint.answer(call);
      log(JSON.stringify({ method: "POST", path, model: call.model, phase: call.phase, verdict }));
      await Bun.sleep(endpoint.delayMs);
      return response;
    },
    error: () => new Response(null, { status: 400 }),
  });
}

/**
 * Quotes the best passage: the gateway puts passages before the question, with blank lines between.
 * It also repeats a masked address, which the gateway then restores.
 */
function answerTo({ messages = [] }: Call): string {
  const content = messages.at(-1)?.content ?? "";
  const text = Array.isArray(content) ? content.map((part) => part.text).join("") : content;
  const paragraphs = text.trim().split("\n\n");
  const address = paragraphs.pop()?.match(/<EMAIL_\d+>/)?.[0];
  const passage = paragraphs.find((paragraph) => !paragraph.startsWith("#"));
  if (!passage) return "fixture response";
  return `The handbook says: ${passage.replaceAll("\n", " ")}${address ? ` We will write to ${address}.` : ""}`;
}

function complete(call: Call): { response: Response } {
  const message = { role: "assistant", content: answerTo(call) };
  const body = (object: string, choice: object): object => ({
    id: "chatcmpl-fixture",
    object,
    created: 0,
    model: call.model,
    choices: [{ index: 0, ...choice, finish_reason: "stop" }],
    usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
  });
  if (!call.stream) return { response: Response.json(body("chat.completion", { message })) };
  const events = `data: ${JSON.stringify(body("chat.completion.chunk", { delta: message }))}\n\ndata: [DONE]\n\n`;
  return { response: new Response(events, { headers: { "content-type": "text/event-stream" } }) };
}

function blocking(word: string, delayMs: number): Endpoint {
  return {
    delayMs,
    answer({ input = "" }) {
      const allowed = !input.toLowerCase().includes(word);
      const reply = allowed ? { allowed } : { allowed, categories: ["fixture"], reason: "never shown to the client" };
      return { response: Response.json(reply), verdict: allowed ? "allow" : "block" };
    },
  };
}

export function startModel(port: number, log: Log): Server {
  return serve(port, log, { "/v1/chat/completions": { delayMs: 20, answer: complete } });
}

export function startWebhooks(port: number, log: Log): Server {
  return serve(port, log, { "/check": blocking("blocked", 6), "/topics": blocking("salary", 10) });
}
