import { expect, test } from "bun:test";
import { configFor, startGateway, until } from "./support/gateway.ts";
import { startMock } from "./support/mock.ts";
import { describeWithRedis, startCluster, startRedis, startSecureRedis } from "./support/redis.ts";
import { checkScopes } from "./support/scope-property.ts";
import { allowSlowTests, refusal } from "./support/suite.ts";

allowSlowTests();

const BASE = "/admin/projects/acme/knowledge-bases/handbook";
const QUESTION = "How many days of annual leave do I get?";
const PASSAGE = "Everyone gets 27 days of annual leave.";

/** A gateway whose `far` store is the given Redis, and whose handbook is kept there. */
async function groundedIn(redis, store = {}) {
  const mock = startMock();
  const config = configFor(mock, {
    vector_dbs: { far: { type: "redis", ...redis.config, ...store } },
    origin: { project: "acme" },
    action: { policies: [{ type: "rag", knowledge_base: "handbook" }] },
  });
  const gateway = await startGateway(config);
  const put = (path, body) =>
    gateway.admin(BASE + path, {
      method: "PUT",
      body,
      headers: { "content-type": path ? "text/markdown" : "application/json" },
    });
  return {
    gateway,
    mock,
    change: (fields) => gateway.deploy({ ...config, vector_dbs: { far: { ...config.vector_dbs.far, ...fields } } }),
    async fill() {
      expect((await put("", JSON.stringify({ vector_db: "far" }))).ok).toBe(true);
      expect((await put("/documents/leave.md", `# Leave\n\n${PASSAGE}`)).ok).toBe(true);
    },
    async expectGrounded() {
      await until(async () => (await gateway.chat(QUESTION)).ok, "retrieval to work");
      expect(mock.modelCalls().at(-1).text).toContain(PASSAGE);
    },
    async [Symbol.asyncDispose]() {
      await gateway.stop();
      mock.stop();
      await redis.stop();
    },
  };
}

describeWithRedis("retrieval from Redis", () => {
  test("is refused while Redis is down or has lost the index, and recovers unaided", async () => {
    const redis = await startRedis(() => ["appendonly yes", "appendfsync always"]);
    await using rig = await groundedIn(redis);
    await rig.fill();
    await rig.expectGrounded();
    await redis.kill();
    rig.mock.reset();
    for (let attempt = 0; attempt < 3; attempt++)
      expect((await refusal(rig.gateway.chat(QUESTION), 502)).code).toBe("ERR-268");
    await redis.start();
    await rig.expectGrounded();
    await redis.call("FLUSHALL");
    expect((await refusal(rig.gateway.chat(QUESTION), 502)).code).toBe("ERR-268");
    expect(rig.mock.modelCalls()).toHaveLength(1);
  });

  test("is refused when Redis stops answering", async () => {
    const redis = await startRedis();
    await using rig = await groundedIn(redis, { timeout_ms: 300 });
    await rig.fill();
    await rig.expectGrounded();
    redis.child.kill("SIGSTOP");
    expect((await refusal(rig.gateway.chat(QUESTION), 502)).code).toBe("ERR-268");
    redis.child.kill("SIGCONT");
    await rig.expectGrounded();
  });

  test.each([
    ["over TLS as an ACL user", startSecureRedis],
    ["on a cluster", startCluster],
  ])("works %s", async (_name, start) => {
    await using rig = await groundedIn(await start());
    await rig.fill();
    await rig.expectGrounded();
    expect(rig.gateway.output()).not.toContain("p@ss/word");
  });

  test("checks the password and the certificate, and logs no password", async () => {
    const redis = await startSecureRedis();
    await using rig = await groundedIn(redis);
    await rig.fill();
    for (const fields of [{ password: "not-the-password" }, { tls: {} }]) {
      await rig.change(fields);
      expect((await refusal(rig.gateway.chat(QUESTION), 502)).code).toBe("ERR-268");
    }
    const url = redis.config.url.replace("//", `//sluice:${encodeURIComponent(redis.config.password)}@`);
    await rig.change({ url, username: undefined, password: undefined });
    await rig.expectGrounded();
    expect(rig.gateway.output()).toContain("WRONGPASS");
    expect(rig.gateway.output()).not.toMatch(/not-the-password|ss\/word|ss%2Fword/);
  });

  test("crosses no scope", async () => {
    const url = process.env.REDIS_STACK_URL;
    const redis = url ? { config: { url, key_prefix: `scopes-${Date.now()}:` }, stop() {} } : await startRedis();
    await using rig = await groundedIn(redis);
    const config = { vector_dbs: { far: { type: "redis", ...redis.config } } };
    await checkScopes({ gateway: rig.gateway, mock: rig.mock, seed: 4, config, base: { vector_db: "far" } });
  });
});
