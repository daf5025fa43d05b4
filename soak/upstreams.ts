import { completion, embeddings, LAST_EVENTS, textEvent } from "./wire.ts";
import type { Findings } from "./findings.ts";
import { FORBIDDEN_ANSWER, FORBIDDEN_PROMPT, MARKER, PROVOCATION } from "./marks.ts";

export type Party = "model" | "vendor" | "embedder";
export type Mishap = "stall" | "reset" | "complain";

interface Chat {
  model: string;
  stream?: boolean;
  messages: { content: string }[];
}

const JSON_TYPE = "application/json";
const STREAM_TYPE = "text/event-stream";
const FLOOD_EVENT = textEvent("word ".repeat(3000));
const FLOOD_EVENTS = 1000;

/** The model, the vendor, the embedder and the span collector, on one loopback port. They keep no requests. */
export class Upstreams {
  readonly server = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch: (call) => this.#answer(call) });
  readonly url: string = this.server.url.origin;
  /** The next calls to each party go wrong in these ways. */
  readonly mishaps: Record<Party, Mishap[]> = { model: [], vendor: [], embedder: [] };
  spanBatches = 0;
  readonly #asked = new Set<number>();
  #answers = 0;

  constructor(private readonly findings: Findings) {}

  async #answer(call: Request): Promise<Response> {
    const text = await call.text();
    if (call.url.endsWith("/v1/traces")) {
      this.spanBatches++;
      this.findings.searchForSecrets("a span", text);
      return new Response("");
    }
    const json = JSON.parse(text);
    if (call.url.endsWith("/embeddings")) return this.#send("embedder", embeddings(json.input));
    if (call.url.endsWith("/completions")) return this.#complete(json);
    const allowed = !text.includes(FORBIDDEN_PROMPT) && !text.includes(FORBIDDEN_ANSWER);
    return this.#send("vendor", JSON.stringify({ allowed, reason: MARKER }));
  }

  /** Repeats the prompt, passages and placeholders included, under a number that no other answer has. */
  #complete({ model, stream, messages }: Chat): Response {
    if (model === "flood") return flood();
    const prompt = messages.map(({ content }) => content).join("\n");
    if (prompt.includes(FORBIDDEN_PROMPT) || prompt.includes("@"))
      this.findings.fail("blocked", `model got: ${prompt}`);
    const serial = Number(/request (\d+)/.exec(prompt)?.[1]);
    if (this.#asked.has(serial)) this.findings.fail("answers", `the model got request ${serial} twice`);
    if (serial) this.#asked.add(serial);
    const content = `answer ${++this.#answers}: ${prompt.replace(PROVOCATION, FORBIDDEN_ANSWER)}`;
    if (!stream) return this.#send("model", completion(content));
    // The cuts move from answer to answer, and so fall inside placeholders and forbidden words.
    const pieces = content.match(new RegExp(`.{1,${17 + (this.#answers % 16)}}`, "gs")) ?? [];
    return this.#send("model", pieces.map(textEvent).join("") + LAST_EVENTS, STREAM_TYPE);
  }

  #send(party: Party, body: string, type: string = JSON_TYPE): Response {
    const mishap = this.mishaps[party].pop();
    const headers = { "content-type": type };
    if (!mishap) return new Response(body, { headers });
    if (mishap === "complain") return Response.json({ error: { message: "try later" } }, { status: 503 });
    const half = new ReadableStream({
      start(controller): void {
        controller.enqueue(Buffer.from(body.slice(0, body.length / 2)));
        if (mishap === "reset") setTimeout(() => controller.error(), 20);
        // A document waits minutes for its embedder, which is longer than a short run.
        else if (party === "embedder") setTimeout(() => controller.error(), 3000);
      },
    });
    return new Response(half, { headers });
  }
}

/** More than the socket buffers on the way can hold. */
function flood(): Response {
  async function* events(): AsyncGenerator<string> {
    for (let count = 0; count < FLOOD_EVENTS; count++) yield FLOOD_EVENT;
    yield LAST_EVENTS;
  }
  return new Response(events(), { headers: { "content-type": STREAM_TYPE } });
}
