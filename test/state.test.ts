import { afterAll, expect, test } from "bun:test";
import { Cancellation } from "../src/core/cancellation.ts";
import { StateSupervisor } from "../src/pool/state-supervisor.ts";
import { stateLink } from "../src/state/link.ts";
import { openClaimStore } from "../src/state/open.ts";
import { MetricsTotal } from "../src/telemetry/metrics-total.ts";
import { allowSlowTests } from "./support/suite.ts";

allowSlowTests();
let timeoutMs = 20_000;
const supervisor = new StateSupervisor({
  writeLog() {},
  metrics: new MetricsTotal(),
  stateEntry: new URL("./support/faulty-state.ts", import.meta.url),
  timeoutMs: () => timeoutMs,
});
const peer = { attachState: (port) => stateLink.attach(port), loseState: () => stateLink.lose() };
stateLink.askForPort = () => supervisor.join(peer);
afterAll(() => supervisor.stop());

const store = await openClaimStore({ settings: { proxy: {} } }, { name: "test", maxBytes: 10_000 });
const acquire = (key, fields = {}) =>
  store.acquire(key, { waitMs: 20_000, cancellation: new Cancellation(), ...fields });

test("waiters get the claimant's value, and another note does not wait", async () => {
  const { claim } = await acquire("a", { note: "one" });
  const waiter = acquire("a", { note: "one" });
  expect(await acquire("a", { note: "two" })).toEqual({ kind: "busy", note: "one" });
  await claim.fulfil("value", 60_000);
  await claim.abandon();
  expect(await waiter).toEqual({ kind: "found", value: "value" });
});

test("a dead holder's claim lapses, and a living one's does not", async () => {
  const { claim } = await acquire("living");
  await stateLink.rpc.call("take", "test", "dead", "gone", "");
  const successor = await acquire("dead");
  expect([successor.kind, (await acquire("living", { waitMs: 0 })).kind]).toEqual(["claimed", "busy"]);
  await Promise.all([claim.abandon(), successor.claim.abandon()]);
});

test.each(["exit", "hang"])("after an %s, callers are refused and the actor is replaced", async (fault) => {
  await store.put("kept", "value", 60_000);
  expect(await store.get("kept")).toBe("value");
  if (fault === "hang") timeoutMs = 300;
  const failure = await store.get(fault).catch((error) => error);
  timeoutMs = 20_000;
  expect([failure.code, await store.get("kept")]).toEqual(["state_lost", undefined]);
});
