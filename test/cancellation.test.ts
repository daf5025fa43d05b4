import { afterAll, expect, test } from "bun:test";
import { Cancellation } from "../src/core/cancellation.ts";
import { OutboundClient } from "../src/outbound/client.ts";
import { until } from "./support/gateway.ts";
import { property } from "./support/generate.ts";
import { allowSlowTests } from "./support/suite.ts";

allowSlowTests();

property("cancelling reaches every descendant that was not released, and nothing else", (random) => {
  const nodes = [{ own: new Cancellation(), parent: undefined }];
  for (let count = 0; count < 30; count++) {
    const parent = random.pick(nodes);
    nodes.push({ own: parent.own.child(), parent });
    if (random.below(3) > 0) continue;
    const released = random.pick(nodes);
    released.own.release();
    released.parent = undefined;
  }
  const chosen = random.pick(nodes);
  const isBelow = (node) => node === chosen || (node.parent !== undefined && isBelow(node.parent));
  chosen.own.cancel("superseded");
  expect(nodes.map(({ own }) => own.reason === "superseded")).toEqual(nodes.map(isBelow));
});

test("deadlines that share a timer fall due each in its turn, unless released", async () => {
  const root = new Cancellation();
  const [released, first, distant] = [root.child(30), root.child(30), root.child(60_000)];
  released.release();
  await Bun.sleep(15);
  const setAt = performance.now();
  const { signal } = root.child(30);
  const endedAt = await new Promise((resolve) => (signal.onabort = () => resolve(performance.now())));
  // Never early, however slow the machine.
  expect(endedAt).toBeGreaterThanOrEqual(setAt + 30);
  expect([released, first, distant, root].map(({ reason }) => reason)).toEqual([
    undefined,
    "timeout",
    undefined,
    undefined,
  ]);
  root.cancel("superseded");
});

test("a deadline set after the others of its length were cleared still falls due", async () => {
  const root = new Cancellation();
  root.child(21).release();
  await Bun.sleep(10);
  const second = root.child(21);
  await until(() => second.reason);
  const third = root.child(21);
  await until(() => third.reason);
  expect([second.reason, third.reason]).toEqual(["timeout", "timeout"]);
});

const held = [];
const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: ({ url }) => (url.endsWith("/hold") ? new Promise((resolve) => held.push(resolve)) : new Response("at once")),
});
afterAll(() => server.stop(true));

test("aborting a lent signal ends its own call, and not one on the connection of an earlier borrower", async () => {
  const client = new OutboundClient();
  const send = (path, cancellation) =>
    client.send({ url: server.url + path, headers: {}, allowPrivate: true, cancellation });
  const [earlier, bystander, borrower] = [new Cancellation(), new Cancellation(), new Cancellation()];
  await (await send("now", earlier)).text();
  const signal = earlier.lendSignal();
  const onSameConnection = send("hold", bystander);
  await until(() => held.length === 1);
  earlier.release();
  const doomed = send("hold", borrower);
  await until(() => held.length === 2);
  expect(borrower.lendSignal()).toBe(signal);

  earlier.cancel("superseded");
  expect(signal.aborted).toBe(false);
  borrower.cancel("client_left");
  await expect(doomed).rejects.toMatchObject({ reason: "cancelled" });
  held[0](new Response("unharmed"));
  expect(await (await onSameConnection).text()).toBe("unharmed");
  borrower.release();
  expect(new Cancellation().lendSignal().aborted).toBe(false);
});
