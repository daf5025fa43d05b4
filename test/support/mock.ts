export const PROVIDER_KEY = "sk-provider-key-0123456789";

export function completion(message, fields = {}) {
  const full = { role: "assistant", ...(typeof message === "string" ? { content: message } : message) };
  return {
    id: "chatcmpl-1",
    object: "chat.completion",
    created: 1,
    model: "m",
    choices: [{ index: 0, message: full, finish_reason: full.tool_calls ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: 3, completion_tokens: 2, total_tokens: 5 },
    ...fields,
  };
}

export function chunk(delta, finish_reason = null, index = 0) {
  const choices = [{ index, delta, finish_reason }];
  return { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "m", choices };
}

export const event = (data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`;

/** The events of a whole chat stream with these pieces of content. */
export const chatEvents = (pieces) =>
  [chunk({ role: "assistant" }), ...pieces.map((content) => chunk({ content })), chunk({}, "stop"), "[DONE]"].map(
    event,
  );

/** An event-stream response from strings or bytes, sync or async. */
export function sse(parts) {
  const body = async function* () {
    yield* parts;
  };
  return new Response(body(), { headers: { "content-type": "text/event-stream" } });
}

/**
 * A model and a webhook on loopback. By default the model says "fixture response", and `/check*` blocks ZEBRA.
 * `on(path, handler)` overrides a path; a handler gets the recorded call and returns a Response or JSON.
 */
export function startMock() {
  const handlers = new Map();
  const calls = [];
  const answerByDefault = ({ path, json }) => {
    if (path.startsWith("/check")) return { allowed: !json.input.includes("ZEBRA") };
    if (!path.endsWith("/chat/completions")) return new Response("no such path", { status: 404 });
    return json.stream ? sse(chatEvents(["fixture ", "response"])) : completion("fixture response");
  };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    async fetch(request) {
      const { pathname: path, search } = new URL(request.url);
      const bytes = await request.bytes();
      const text = new TextDecoder().decode(bytes);
      const json = text && request.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
      const { method, signal } = request;
      const call = { method, path, search, headers: request.headers.toJSON(), bytes, text, json, signal };
      calls.push(call);
      const answer = await (handlers.get(path) ?? answerByDefault)(call);
      return answer instanceof Response ? answer : Response.json(answer);
    },
  });
  const url = `http://127.0.0.1:${server.port}`;
  return {
    url,
    calls,
    on: (path, handler) => void handlers.set(path, handler),
    onChat: (handler) => void handlers.set("/v1/chat/completions", handler),
    callsTo: (path) => calls.filter((call) => call.path === path),
    modelCalls: () => calls.filter((call) => call.path === "/v1/chat/completions"),
    provider: (fields = {}) => ({
      name: "mock",
      provider_type: "openai",
      base_url: `${url}/v1`,
      allow_private_base_url: true,
      api_key: PROVIDER_KEY,
      ...fields,
    }),
    webhook: (fields = {}) => ({
      name: "policy",
      url: `${url}/check`,
      allow_private_url: true,
      mode: "pre_call",
      ...fields,
    }),
    reset() {
      handlers.clear();
      calls.length = 0;
    },
    stop: () => void server.stop(true),
  };
}
