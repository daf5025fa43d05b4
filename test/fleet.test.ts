import { expect, test } from "bun:test";
import { allEnforce, useFleet } from "./support/fleet.ts";
import { until } from "./support/gateway.ts";
import { describeWithRedis, startRedis, startSentinel } from "./support/redis.ts";

const { mock, owned, guarded, startHost } = useFleet();
const BASE = "/admin/projects/acme/knowledge-bases/handbook";
const config = (name) =>
  guarded(name, {}, { policies: [{ type: "rag", knowledge_base: "handbook" }, { type: "semantic_cache" }] });

/** Each step is tried again, since a host may still be finding its way back to Redis. */
async function actAsOne(writer, reader, topic) {
  const put = (path, body) => until(async () => (await writer.admin(path, { method: "PUT", body })).ok, path);
  const fact = `The ${topic} lives upstairs.`;
  await put(BASE, "{}");
  await put(`${BASE}/documents/${topic}.txt`, fact);
  await put("/admin/config", writer.toYaml(config(topic)));
  await allEnforce([writer, reader], topic);

  await until(async () => (await reader.chat(`Where is the ${topic}?`)).ok, "retrieval");
  expect(mock.modelCalls().at(-1).text).toContain(fact);

  // A new question each time, so that a hit can only be the other host's answer.
  await until(async () => {
    const question = `Is the ${topic} in room ${crypto.randomUUID()}?`;
    await (await writer.chat(question)).text();
    await Bun.sleep(50);
    return (await reader.chat(question)).headers.get("x-sluice-cache") === "hit";
  }, "a shared answer");
}

describeWithRedis("two gateways share documents, cached answers and guardrails", () => {
  test.each([
    ["Redis is killed and restarted", startRedis, (redis) => redis.kill().then(redis.start)],
    ["a Sentinel failover", startSentinel, (redis) => redis.failOver()],
  ])("before and after %s", async (_, start, disturb) => {
    const redis = await owned(start());
    const a = await startHost("a", redis, config("seed"));
    const b = await startHost("b", redis, config("seed"));
    await actAsOne(a, b, "walrus");
    await disturb(redis);
    await allEnforce([a, b], "walrus");
    await actAsOne(b, a, "penguin");
    await until(async () => (await b.chat("Is the walrus in?")).ok);
    expect(mock.modelCalls().at(-1).text).toContain("The walrus lives upstairs.");
  });
});
