import { expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { CLI, configFor, startGateway, until } from "./support/gateway.ts";
import { completion, startMock } from "./support/mock.ts";
import { allowSlowTests, askStream, gatedStream, never, refusal, streamedText } from "./support/suite.ts";

allowSlowTests();

const FAULTY = { entry: join(import.meta.dir, "support/faulty-gateway.ts") };

/** These tests end their processes, so each has its own, and they run side by side. */
async function start(proxy = {}, options = {}) {
  const mock = startMock();
  const gateway = await startGateway(configFor(mock, { proxy }), options);
  const hold = (gate) =>
    mock.onChat(({ json }) => (json.stream ? gatedStream(gate) : gate.then(() => completion("hi"))));
  const called = (count) => until(() => mock.modelCalls().length === count, "the model to be called");
  return { mock, gateway, hold, called, [Symbol.asyncDispose]: () => gateway.stop().then(mock.stop) };
}

const failureOf = (stream) => streamedText(stream).catch((error) => error);

test.concurrent("a model may be silent for longer than Bun's idle default", async () => {
  await using rig = await start();
  // Bun sweeps idle sockets every four seconds, so its ten can be twelve.
  rig.hold(Bun.sleep(13_000));
  const [plain, streamed, raw] = await Promise.all([
    rig.gateway.chat("hello"),
    streamedText(askStream(rig.gateway)),
    rig.gateway.chat("hello", { stream: true }).then((response) => response.text()),
  ]);
  expect([plain.status, streamed]).toEqual([200, "first last"]);
  expect(raw).toContain("\n\n: keep-alive\n\n");
});

test.concurrent.each([
  [{ max_in_flight: 2 }, "hello"],
  [{ max_bytes_in_flight: 2500 }, "x".repeat(1000)],
])("past %j the answer is 503 until there is room", async (proxy, prompt) => {
  await using rig = await start(proxy);
  const gate = Promise.withResolvers();
  rig.hold(gate.promise);
  const held = [rig.gateway.chat(prompt), rig.gateway.chat(prompt)];
  await rig.called(2);
  const response = await rig.gateway.chat(prompt);
  expect((await refusal(response, 503)).code).toBe("overloaded");
  expect(response.headers.get("retry-after")).toBe("1");
  expect((await fetch(`${rig.gateway.url}/health`)).status).toBe(200);
  gate.resolve();
  expect((await Promise.all(held)).map(({ status }) => status)).toEqual([200, 200]);
  expect((await rig.gateway.chat(prompt)).status).toBe(200);
});

test.concurrent("an abandoned upload gives its place back", async () => {
  await using rig = await start({ max_in_flight: 1 });
  const { gateway } = rig;
  const answers = (status) => until(async () => (await gateway.chat("hello")).status === status, `a ${status}`);
  for (const framing of ["content-length: 100", "content-length: 1000000", "transfer-encoding: chunked"]) {
    const socket = connect(Number(new URL(gateway.url).port), "127.0.0.1").on("error", () => {});
    const head = `POST /v1/chat/completions HTTP/1.1\r\nhost: ai.local\r\n${framing}\r\n\r\n`;
    await new Promise((resolve) => socket.write(`${head}1\r\n{\r\n`, resolve));
    // A call that needs no place, so that the upload is seen first.
    await gateway.admin("/ready");
    await answers(503);
    socket.destroy();
    await answers(200);
  }
});

test.concurrent("with no admin token given, one is made and kept for its owner only", async () => {
  await using rig = await start({ admin: { port: 0 } });
  const file = join(rig.gateway.dir, ".sluice/admin-token");
  const token = (await Bun.file(file).text()).trim();
  const statusWith = async (given) =>
    (await rig.gateway.admin("/admin/decisions", { headers: { authorization: `Bearer ${given}` } })).status;
  expect([await statusWith(token), await statusWith("")]).toEqual([200, 401]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(rig.gateway.output()).not.toContain(token);
});

test.concurrent.each(["FAULT_EXIT", "FAULT_THROW", "FAULT_HANG"])(
  "after %s, requests end cleanly, none is replayed, and a new worker has the current config",
  async (fault) => {
    await using rig = await start(fault === "FAULT_HANG" ? { worker_timeout_ms: 3000 } : {}, FAULTY);
    const { gateway, mock } = rig;
    const answered = (status) => gateway.metric("sluice_ai_requests_total", { status });
    await gateway.deploy(configFor(mock, { action: { guardrails: { external: [mock.webhook()] } } }));
    await gateway.chat("hello");
    expect(await answered(200)).toBe(1);

    rig.hold(never());
    const plain = gateway.chat("hello");
    const stream = await askStream(gateway);
    await rig.called(3);
    await refusal(gateway.chat(`${fault} quokkamarker`), 503);
    const { code, request_id } = await refusal(plain, 503);
    expect(code).toBe("worker_lost");
    expect(await failureOf(stream)).toMatchObject({ code });
    await until(() => mock.modelCalls().filter((call) => call.signal.aborted).length >= 2, "its calls to close");
    expect(await gateway.logLine(request_id)).toMatchObject({ status: 503, code });
    expect(await answered(200)).toBeGreaterThanOrEqual(1);

    await until(async () => (await gateway.admin("/ready")).ok, "a new worker");
    expect((await refusal(gateway.chat("ZEBRA"), 400)).code).toBe("policy");
    expect(mock.modelCalls()).toHaveLength(3);
    expect([await answered(200), await answered(503), await answered(400)]).toEqual([2, 2, 1]);
    expect(await gateway.metric("sluice_worker_restarts_total")).toBe(1);
    expect(gateway.output()).not.toContain("quokkamarker");
  },
);

test.concurrent("work is spread, metrics are summed, and one worker's death spares the other's requests", async () => {
  await using rig = await start({ workers: 2 }, FAULTY);
  const { gateway } = rig;
  await until(async () => (await gateway.metric("sluice_workers")) === 2);
  const statuses = async (meanwhile) => {
    const gate = Promise.withResolvers();
    rig.mock.reset();
    rig.hold(gate.promise);
    const held = Array.from({ length: 4 }, () => gateway.chat("hello"));
    await rig.called(4);
    await meanwhile();
    gate.resolve();
    return (await Promise.all(held)).map(({ status }) => status).sort();
  };
  expect(await statuses(() => {})).toEqual([200, 200, 200, 200]);
  expect(await gateway.metric("sluice_ai_requests_total", { status: 200 })).toBe(4);
  expect(await statuses(() => gateway.chat("FAULT_EXIT"))).toEqual([200, 200, 503, 503]);
  expect(await gateway.metric("sluice_ai_requests_total", { status: 200 })).toBe(6);
});

test.concurrent("SIGTERM lets requests in flight end, logs them, and exits with 0", async () => {
  await using rig = await start();
  const { gateway } = rig;
  const gate = Promise.withResolvers();
  rig.hold(gate.promise);
  const [plain, streamed] = [gateway.chat("hello"), streamedText(askStream(gateway))];
  await rig.called(2);
  gateway.child.kill("SIGTERM");
  await until(async () => (await gateway.admin("/ready")).status === 503);
  await expect(gateway.chat("hello")).rejects.toThrow();
  gate.resolve();
  expect([(await plain).status, await streamed]).toEqual([200, "first last"]);
  expect(await gateway.child.exited).toBe(0);
  expect(await gateway.logLine((await plain).headers.get("x-request-id"))).toMatchObject({ status: 200 });
});

test.concurrent("what outlasts the drain ends as an error", async () => {
  await using rig = await start({ drain_timeout_ms: 50 });
  rig.hold(never());
  const [plain, failure] = [rig.gateway.chat("hello"), failureOf(await askStream(rig.gateway))];
  await rig.called(2);
  rig.gateway.child.kill("SIGTERM");
  expect((await refusal(plain, 503)).code).toBe("shutting_down");
  expect(await failure).toMatchObject({ code: "shutting_down" });
  expect(await rig.gateway.child.exited).toBe(0);
});

test.concurrent("a stdout that nobody reads stalls neither requests nor shutdown", async () => {
  await using rig = await start();
  // Frees its data_dir for the gateway below.
  rig.gateway.child.kill("SIGKILL");
  await rig.gateway.child.exited;
  // The shell gives the gateway a real pipe, whose reader takes one line and then only holds it open.
  const fifo = join(rig.gateway.dir, "stdout");
  Bun.spawnSync(["mkfifo", fifo]);
  const reader = spawn("sh", ["-c", 'exec <"$0"; grep -m1 listening; exec sleep 60', fifo]);
  const command = [process.execPath, CLI, "serve", "--config", rig.gateway.file];
  const child = Bun.spawn(["sh", "-c", 'exec "$@" >"$0"', fifo, ...command], {
    env: { ...process.env, SLUICE_ADMIN_TOKEN: "another-admin-token" },
  });
  try {
    const { url } = JSON.parse((await once(reader.stdout, "data"))[0]);
    // Several times the 64 KiB that a pipe holds.
    for (let round = 0; round < 50; round++) {
      const ask = async () => (await fetch(`${url}/v1/models`)).json();
      for (const list of await Promise.all(Array.from({ length: 30 }, ask))) expect(list.object).toBe("list");
    }
    child.kill("SIGTERM");
    await until(() => child.exitCode !== null, "the gateway to exit", 10_000);
    expect(child.exitCode).toBe(0);
  } finally {
    child.kill("SIGKILL");
    reader.kill("SIGKILL");
  }
});
