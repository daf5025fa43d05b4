// The least that a guarded gateway on Elysia can do: one thread, and no auth, limits, logs or metrics.
import { Elysia } from "elysia";

interface Setup {
  port: number;
  model: string;
  input: string[];
  output: string[];
}

const { port, model, input, output }: Setup = JSON.parse(process.argv[2] ?? "");
const headers = { "content-type": "application/json" };

async function isAllowed(urls: string[], text: string): Promise<boolean> {
  const body = JSON.stringify({ input: text });
  const replies = urls.map(async (url) => (await fetch(url, { method: "POST", headers, body })).json());
  return ((await Promise.all(replies)) as { allowed: boolean }[]).every((reply) => reply.allowed);
}

new Elysia()
  .post(
    "/v1/chat/completions",
    async ({ request, status }) => {
      const body = await request.text();
      const { messages, stream }: { messages: { content: unknown }[]; stream?: boolean } = JSON.parse(body);
      if (input.length && !(await isAllowed(input, messages.map(({ content }) => content).join("\n")))) {
        return status(400);
      }
      const upstream = await fetch(`${model}/v1/chat/completions`, { method: "POST", headers, body });
      if (stream) return upstream;
      const answer = await upstream.text();
      if (output.length && !(await isAllowed(output, answer))) return status(400);
      return new Response(answer, { status: upstream.status, headers });
    },
    { parse: "none" },
  )
  .listen({ hostname: "127.0.0.1", port });
