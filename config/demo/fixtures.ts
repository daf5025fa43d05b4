/** A model and a guardrail webhook that need no account. They log no prompt, body, header or credential. */
interface Call {
  model?: string;
  stream?: boolean;
  messages?: { content?: string | { text?: string }[] | null }[];
  input?: string;
  phase?: string;
}

type Server = Bun.Server<undefined>;

const CONTEXT = /<CONTEXT>(.*?)<\/CONTEXT>/s;

function serve(port: number, path: string, answer: (call: Call) => { response: Response; verdict?: string }): Server {
  async function POST(request: Request): Promise<Response> {
    const call = (await request.json()) as Call;
    const { response, verdict } = answer(call);
    console.log(JSON.stringify({ method: "POST", path, model: call.model, phase: call.phase, verdict }));
    return response;
  }
  return Bun.serve({
    hostname: "127.0.0.1",
    port,
    routes: { [path]: { POST } },
    fetch: () => new Response(null, { status: 404 }),
    error: () => new Response(null, { status: 400 }),
  });
}

/** Quotes the retrieved passage, when the gateway sent one. */
function answerTo({ messages = [] }: Call): string {
  const texts = messages.flatMap(({ content }) => (Array.isArray(content) ? content.map(({ text }) => text) : content));
  const passage = CONTEXT.exec(texts.join("\n"))?.[1];
  return passage ? `The handbook says: ${passage.replace(/\s+/g, " ").trim()}` : "fixture response";
}

export function startModel(port: number): Server {
  return serve(port, "/v1/chat/completions", (call) => {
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
  });
}

export function startWebhook(port: number): Server {
  return serve(port, "/check", ({ input = "" }) => {
    const allowed = !input.toLowerCase().includes("blocked");
    const reply = allowed ? { allowed } : { allowed, categories: ["fixture"], reason: "never shown to the client" };
    return { response: Response.json(reply), verdict: allowed ? "allow" : "block" };
  });
}
