/** A model and a guardrail webhook that need no account. They log no prompt, body, header or credential. */
interface Call {
  model?: string;
  stream?: boolean;
  messages?: { content?: string | { text?: string }[] | null }[];
  input?: string;
  phase?: string;
}

type Server = Bun.Server<undefined>;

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

/** Quotes the retrieved passage: the gateway puts it before the question, with a blank line between. */
function answerTo({ messages = [] }: Call): string {
  const content = messages.at(-1)?.content ?? "";
  const text = Array.isArray(content) ? content.map((part) => part.text).join("") : content;
  const paragraphs = text.trim().split("\n\n").slice(0, -1);
  const passage = paragraphs.filter((paragraph) => !paragraph.startsWith("#")).join(" ");
  return passage ? `The handbook says: ${passage.replaceAll("\n", " ")}` : "fixture response";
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
