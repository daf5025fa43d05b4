import { afterEach, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { until } from "./support/gateway.ts";
import { chatEvents, completion, sse } from "./support/mock.ts";
import { refusal, useGateway } from "./support/suite.ts";

const MIB = 2 ** 20;
const MOST_BYTES = 32 * MIB;
const MOST_REQUESTS = 200;
const { mock, gateway, route } = useGateway({
  proxy: { max_in_flight: MOST_REQUESTS, max_bytes_in_flight: MOST_BYTES, worker_timeout_ms: 60_000 },
});

const sockets = [];
const heldBytes = () => gateway.metric("sluice_request_bytes_in_flight");
const heldRequests = () => gateway.metric("sluice_requests_in_flight");
const times = (count, make) => Array.from({ length: count }, make);
const bodyOf = (content, fields = {}) =>
  Buffer.from(JSON.stringify({ model: "m", messages: [{ role: "user", content }], ...fields }));

/** Sends `body` as the start of `length` bytes. Resolves to the answer's status, and reads no further. */
function send(body, length = body.length) {
  const socket = connect(Number(new URL(gateway.url).port), "127.0.0.1");
  sockets.push(socket);
  const headers = `host: ai.local\r\ncontent-type: application/json\r\ncontent-length: ${length}`;
  socket.write(`POST /v1/chat/completions HTTP/1.1\r\n${headers}\r\n\r\n`);
  socket.write(body);
  return new Promise((resolve) => {
    socket.on("error", (error) => resolve(error.code));
    socket.once("data", (data) => {
      socket.pause();
      resolve(Number(data.subarray(9, 12).toString()));
    });
  });
}

afterEach(async () => {
  for (const socket of sockets.splice(0)) socket.destroy();
  await until(async () => (await heldRequests()) + (await heldBytes()) === 0, "everything to be given back");
  mock.reset();
  expect((await gateway.chat("hello")).status).toBe(200);
});

/** Sends more than fits while the model holds its answers, and returns how many were admitted. */
async function flood(count, body) {
  const gate = Promise.withResolvers();
  mock.onChat(() => gate.promise.then(() => completion("hi")));
  const early = [];
  const all = times(count, () => send(body).then((status) => (early.push(status), status)));
  await until(() => early.length + mock.modelCalls().length === count, "each to be admitted or shed", 50_000);
  const admitted = mock.modelCalls().length;
  // An upload that a busy machine starves may be told that it was too slow.
  expect(new Set(early).difference(new Set([408]))).toEqual(new Set([503]));
  expect(await heldBytes()).toBeLessThanOrEqual(MOST_BYTES);
  gate.resolve();
  expect((await Promise.all(all)).filter((status) => status === 200)).toHaveLength(admitted);
  return admitted;
}

test("twice the limit of requests: the limit is served, and the rest is shed", async () => {
  expect(await flood(2 * MOST_REQUESTS, bodyOf("hello"))).toBe(MOST_REQUESTS);
});

describe.skipIf(process.platform !== "linux")("memory stays far below what is offered", () => {
  const peakMiB = () =>
    Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${gateway.child.pid}/status`, "utf8"))[1]) / 1024;

  test("with 1,000 MiB of uploads at once", async () => {
    expect(await flood(125, bodyOf("x".repeat(8 * MIB - 100)))).toBeWithin(1, 5);
    expect(peakMiB()).toBeLessThan(700);
  });

  test("with 1,200 MiB of answers at once that nobody reads", async () => {
    const answer = new Blob([JSON.stringify(completion("x".repeat(20 * MIB)))], { type: "application/json" });
    mock.onChat(() => new Response(answer));
    expect(new Set(await Promise.all(times(60, () => send(bodyOf("hello")))))).toEqual(new Set([200, 503]));
    expect(await heldBytes()).toBeLessThanOrEqual(MOST_BYTES);
    expect(peakMiB()).toBeLessThan(700);
  });
});

test("a large answer is counted until its client has read it or left", async () => {
  const text = "é".repeat(14 * MIB);
  mock.onChat(() => completion(text));
  expect(await send(bodyOf("hello"))).toBe(200);
  expect(await heldBytes()).toBeGreaterThan(28 * MIB);
  expect((await refusal(gateway.chat("hello"), 503)).code).toBe("overloaded");
  sockets[0].destroy();
  await until(async () => (await heldBytes()) === 0, "the answer to be dropped");
  expect((await (await gateway.chat("hello")).json()).choices[0].message.content === text).toBe(true);
});

test("streams that are held for a check share the limit", async () => {
  await route({ guardrails: { output: [{ type: "regex", patterns: ["ZEBRA"] }] } });
  const events = chatEvents(times(400, () => "word ".repeat(10_000))).slice(0, -2);
  mock.onChat(() =>
    sse(
      (async function* () {
        yield* events;
        await new Promise(() => {});
      })(),
    ),
  );
  expect(await Promise.race(times(2, () => send(bodyOf("hello", { stream: true }))))).toBe(503);
  await route();
});

test.each([
  ["places", MOST_REQUESTS, 1, 100],
  ["bytes", 2, 16 * MIB, 20 * MIB],
])("stalled uploads that hold all the %s give way", async (_what, count, sent, declared) => {
  const stalled = times(count, () => send(Buffer.alloc(sent, " "), declared));
  const isFull = async () => (await heldRequests()) === MOST_REQUESTS || (await heldBytes()) === MOST_BYTES;
  await until(isFull, "the uploads to arrive");
  await until(async () => (await gateway.chat("hello")).status === 200, "a request to be served");
  expect(await Promise.race(stalled)).toBe(408);
  expect(await heldRequests()).toBe(count - 1);
});
