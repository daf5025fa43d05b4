import { describe, expect, test } from "bun:test";
import { connect } from "node:net";
import { constants, createGzip } from "node:zlib";
import { readEvents } from "../src/dialects/sse.ts";
import { until } from "./support/gateway.ts";
import { chatEvents, chunk, completion, event, sse } from "./support/mock.ts";
import { askStream, gatedStream, never, refusal, streamedText, useGateway } from "./support/suite.ts";

// A low limit in the environment must not bind the gateway.
const { mock, gateway, guard, route } = useGateway({}, { env: { BUN_CONFIG_MAX_HTTP_REQUESTS: "8" } });
const messages = [{ role: "user", content: "hello" }];
const bytesOf = (text) => [...Buffer.from(text)].map((byte) => Uint8Array.of(byte));

/** A bare socket, which reads only when told to and is not subject to this process's limit on fetches. */
function openSocket(fields) {
  const body = JSON.stringify({ model: "m", messages, ...fields });
  const socket = connect(Number(new URL(gateway.url).port), "127.0.0.1").on("error", () => {});
  socket.write(
    `POST /v1/chat/completions HTTP/1.1\r\nhost: ai.local\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
  );
  return socket;
}
const firstData = (socket) => new Promise((resolve) => socket.once("data", resolve));

test("tool calls make the round trip, plain and streamed", async () => {
  await guard({});
  const call = { id: "call_1", type: "function", function: { name: "weather", arguments: '{"city":"Oslo"}' } };
  const request = { model: "m", messages, tools: [{ type: "function", function: { name: "weather" } }] };
  const deltas = [
    { role: "assistant", tool_calls: [{ index: 0, ...call, function: { name: "weather", arguments: '{"city":' } }] },
    { tool_calls: [{ index: 0, function: { arguments: '"Oslo"}' } }] },
  ];
  const events = [...deltas.map((delta) => chunk(delta)), chunk({}, "tool_calls"), "[DONE]"].map(event);
  mock.onChat(({ json }) => (json.stream ? sse(events) : completion({ content: null, tool_calls: [call] })));
  const { completions } = gateway.client().chat;
  for (const answer of [await completions.create(request), await completions.stream(request).finalChatCompletion()]) {
    expect(answer.choices[0]).toMatchObject({ finish_reason: "tool_calls", message: { tool_calls: [call] } });
  }
});

describe("the relay", () => {
  test("reads events that come a byte at a time with CRLF", async () => {
    const wire = `: ping\n\n${chatEvents(["ğ", "🦓"]).join("")}`.replaceAll("data: ", "data:").replaceAll("\n", "\r\n");
    const read = async (chunks) => (await Array.fromAsync(readEvents(chunks, 1024))).flat();
    expect(await read(bytesOf(wire))).toEqual(await read([Buffer.from(wire)]));
    const trickle = async function* () {
      for (const byte of bytesOf(wire)) yield await Bun.sleep(0).then(() => byte);
    };
    mock.onChat(() => sse(trickle()));
    expect(await (await gateway.chat("hello", { stream: true })).text()).toBe(chatEvents(["ğ", "🦓"]).join(""));
  });

  test("passes each event on before the next is sent", async () => {
    const gate = Promise.withResolvers();
    mock.onChat(() => gatedStream(gate.promise));
    expect(await streamedText(askStream(gateway), (text) => text && gate.resolve())).toBe("first last");
  });

  test("does not buffer a gzipped stream", async () => {
    const events = chatEvents(["first ", "last"]);
    const gzip = createGzip({ flush: constants.Z_SYNC_FLUSH });
    gzip.write(events.slice(0, 2).join(""));
    const headers = { "content-type": "text/event-stream", "content-encoding": "gzip" };
    mock.onChat(() => new Response(sse(gzip).body, { headers }));
    const finish = (text) => text === "first " && gzip.end(events.slice(2).join(""));
    expect(await streamedText(askStream(gateway), finish)).toBe("first last");
  });

  test("decodes a gzipped answer and copies none of the provider's headers", async () => {
    const headers = { "content-type": "application/json", "content-encoding": "gzip", "set-cookie": "a=b" };
    mock.onChat(() => new Response(Bun.gzipSync(JSON.stringify(completion("hi"))), { headers }));
    const response = await gateway.chat("hello");
    expect(await response.json()).toEqual(completion("hi"));
    expect([response.headers.get("content-encoding"), response.headers.get("set-cookie")]).toEqual([null, null]);
  });

  test("accepts a finished stream with no [DONE]", async () => {
    mock.onChat(() => sse(chatEvents(["hi"]).slice(0, -1)));
    expect(await streamedText(askStream(gateway))).toBe("hi");
  });
});

describe("a stream ends as an error", () => {
  test.each([
    ["when it just stops", "", "stream_interrupted"],
    ["when it stops inside an event", 'data: {"choices":[{"finish_reason":"stop"', "stream_interrupted"],
    ["on an error in the data", event({ error: { message: "busy", code: "overloaded" } }), "overloaded"],
    ["on an error event", "event: error\ndata: busy\n\n", "upstream_502"],
  ])("%s", async (_, ending, code) => {
    mock.onChat(() => sse([event(chunk({ content: "part" })) + ending]));
    let seen = "";
    await expect(streamedText(askStream(gateway), (text) => (seen = text))).rejects.toMatchObject({ code });
    expect(seen).toBe("part");
  });

  test("when one of two choices never finishes", async () => {
    mock.onChat(() => sse([chunk({ content: "a" }, null, 1), chunk({}, "stop")].map(event)));
    await expect(streamedText(askStream(gateway, { n: 2 }))).rejects.toMatchObject({ code: "stream_interrupted" });
  });

  test("when the provider's deadline passes", async () => {
    await route({ providers: [mock.provider({ timeout_ms: 200 })] });
    mock.onChat(() => gatedStream(never()));
    await expect(streamedText(askStream(gateway))).rejects.toMatchObject({ code: "upstream_timeout" });
  });

  test("when an event is over the size limit", async () => {
    await route({ max_body_size: 2048 });
    mock.onChat(() => sse([`data: ${"x".repeat(5000)}`]));
    await expect(streamedText(askStream(gateway))).rejects.toMatchObject({ code: "answer_too_large" });
  });
});

test.each([
  ["text/event-stream", (response) => expect(response.text()).resolves.toContain("event: error")],
  ["audio/mpeg", (response) => expect(response.bytes()).rejects.toThrow()],
  ["application/json", (response) => refusal(response, 502)],
])("a connection dropped inside a body of %s is no success", async (type, check) => {
  let upstream;
  const head = `HTTP/1.1 200 OK\r\ncontent-type: ${type}\r\ntransfer-encoding: chunked\r\n\r\n9\r\ndata: 1\n\n\r\n`;
  const data = (socket) => void (upstream = socket)[type === "application/json" ? "end" : "write"](head);
  using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data } });
  await route({ providers: [mock.provider({ base_url: `http://127.0.0.1:${server.port}/v1` })] });
  const response = await gateway.chat("hello", { stream: type === "text/event-stream" });
  upstream.end();
  await check(response);
});

describe("a client that leaves closes the call", () => {
  const leave = async (socket, path) => {
    const call = await until(() => mock.callsTo(path)[0]);
    expect(call.signal.aborted).toBe(false);
    socket.destroy();
    await until(() => call.signal.aborted, "the call to be closed");
  };

  test.each(["closed", "open"])("to a guardrail that fails %s, and the model is not asked", async (failure_posture) => {
    await guard({ timeout_ms: 30_000, failure_posture });
    mock.on("/check", never);
    const left = () => gateway.metric("sluice_ai_requests_total", { status: 499 });
    const before = await left();
    await leave(openSocket({}), "/check");
    await until(async () => (await left()) > before);
    expect(mock.modelCalls()).toHaveLength(0);
  });

  test.each([true, false])("to a model that has not answered (stream: %p)", async (stream) => {
    await route();
    mock.onChat(never);
    await leave(openSocket({ stream }), "/v1/chat/completions");
  });

  test("to a model in the middle of a stream", async () => {
    mock.onChat(() => gatedStream(never()));
    const socket = openSocket({ stream: true });
    await firstData(socket);
    await leave(socket, "/v1/chat/completions");
  });
});

test("a client that stops reading stops the provider, and loses nothing when it reads again", async () => {
  await route();
  const piece = Buffer.from(event(chunk({ content: "x".repeat(64 * 1024) })));
  // Far more than the kernel's buffers on both connections can hold.
  const total = 2048;
  let sent = 0;
  const pull = (controller) => {
    if (sent++ < total) return controller.enqueue(piece);
    controller.enqueue(Buffer.from(event("[DONE]")));
    controller.close();
  };
  mock.onChat(() => new Response(new ReadableStream({ pull }), { headers: { "content-type": "text/event-stream" } }));
  const socket = openSocket({ stream: true }).pause();
  await until(async () => {
    const before = sent;
    await Bun.sleep(400);
    return sent > 0 && sent === before;
  }, "the provider to stall");
  expect(sent).toBeLessThan(total / 2);
  let received = 0;
  let tail = "";
  socket.on("data", (data) => {
    received += data.length;
    tail = (tail + data.subarray(-64)).slice(-64);
  });
  socket.resume();
  await until(() => tail.includes("[DONE]"), "the end of the stream");
  expect(received).toBeGreaterThan(total * piece.length);
  socket.destroy();
});

test("320 open streams do not hold up a guardrail call", async () => {
  await guard({ timeout_ms: 30_000 });
  mock.onChat(({ json }) => (json.stream ? gatedStream(never()) : completion("hi")));
  const sockets = Array.from({ length: 320 }, () => openSocket({ stream: true }));
  await Promise.all(sockets.map(firstData));
  expect((await refusal(gateway.chat("ZEBRA"), 400)).message).toBe("external guardrail blocked content");
  expect((await gateway.chat("hello")).status).toBe(200);
  expect(mock.modelCalls().filter((call) => call.json.stream && !call.signal.aborted)).toHaveLength(320);
  for (const socket of sockets) socket.destroy();
});
