import { afterAll, beforeAll, beforeEach, expect, setDefaultTimeout } from "bun:test";
import { configFor, startGateway } from "./gateway.ts";
import { chatEvents, sse, startMock } from "./mock.ts";

/** Call in each file that starts processes: Bun forgets a default timeout when it moves to the next file. */
export const allowSlowTests = () => setDefaultTimeout(60_000);

/** One mock and one gateway for a test file. Each test starts with a clean mock; `route` deploys an action. */
export function useGateway(config = {}, options = {}) {
  allowSlowTests();
  const mock = startMock();
  const gateway = {} as Awaited<ReturnType<typeof startGateway>>;
  beforeAll(async () => void Object.assign(gateway, await startGateway(configFor(mock, config), options)));
  beforeEach(() => mock.reset());
  afterAll(async () => {
    await gateway.stop();
    mock.stop();
  });
  const route = (action = {}, origin = {}) => gateway.deploy(configFor(mock, { action, origin }));
  const guard = (...entries) => route({ guardrails: { external: entries.map((entry) => mock.webhook(entry)) } });
  return { mock, gateway, route, guard };
}

/** Checks the status and the envelope, and returns the error. */
export async function refusal(pending, status) {
  const response = await pending;
  const { error } = await response.json();
  expect({ status: response.status, error }).toEqual({
    status,
    error: {
      type: expect.any(String),
      code: expect.any(String),
      message: expect.any(String),
      request_id: response.headers.get("x-request-id"),
    },
  });
  return error;
}

export const never = () => new Promise(() => {});

/** A chat stream that sends "first ", then waits for `gate` before it sends "last" and ends. */
export function gatedStream(gate) {
  const events = chatEvents(["first ", "last"]);
  return sse(
    (async function* () {
      yield events.slice(0, 2).join("");
      await gate;
      yield events.slice(2).join("");
    })(),
  );
}

/** The content of a stream from the `openai` client. `onText` sees it grow. */
export async function streamedText(stream, onText = (_text) => {}) {
  let text = "";
  for await (const part of await stream) onText((text += part.choices[0]?.delta.content ?? ""));
  return text;
}

export const askStream = (gateway, fields = {}) =>
  gateway
    .client()
    .chat.completions.create({ model: "m", messages: [{ role: "user", content: "hello" }], stream: true, ...fields });
