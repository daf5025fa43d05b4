import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { allEnforce, enforcer, useFleet } from "./support/fleet.ts";
import { ADMIN_TOKEN, startGateway, until } from "./support/gateway.ts";
import { PROVIDER_KEY } from "./support/mock.ts";
import { describeWithRedis, startCluster, startRedis, startSecureRedis } from "./support/redis.ts";
import { refusal } from "./support/suite.ts";

const { owned, guarded, startHost } = useFleet();
const forgetfulRedis = () => owned(startRedis(() => ['save ""']));
const put = (host, body, headers = {}) => host.admin("/admin/config", { method: "PUT", body, headers });
const states = async (host) =>
  (await host.adminJson("/admin/hosts")).hosts
    .map(({ version, state }) => `${version} ${state}`)
    .sort()
    .join();

async function twoHosts(redis, env = {}) {
  const first = await startHost("a", redis, guarded("seed"), env);
  return [first, await startHost("b", redis, guarded("ignored"))];
}

test("a lone host loads nothing of Redis", async () => {
  const entry = join(import.meta.dir, "support/module-listing-gateway.ts");
  const host = await owned(startGateway(guarded("alone"), { entry, env: { PROVIDER_KEY } }));
  const { modules } = await until(() => host.logs().find(({ msg }) => msg === "modules"));
  expect(modules.filter((path) => path.includes("src/config/live.ts"))).toHaveLength(1);
  expect(modules.filter((path) => /ioredis|src\/fleet|stores\/redis/.test(path))).toEqual([]);
});

describeWithRedis("a fleet's config", () => {
  test("is shared, without `proxy` or any secret, and one of two rival saves wins", async () => {
    const redis = await forgetfulRedis();
    const hosts = await twoHosts(redis);
    const [a, b] = hosts;
    expect(await enforcer(b)).toBe("seed");
    const rivals = hosts.map((host, at) => put(host, host.toYaml(guarded(`rival-${at}`)), { "if-match": '"1"' }));
    const statuses = (await Promise.all(rivals)).map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([200, 412]);
    await allEnforce(hosts, `rival-${statuses.indexOf(200)}`);
    await until(async () => (await states(a)) === "2 current,2 current");

    for (const webhook of [{ api_key: "HUSH" }, { api_key: "${X:-HUSH}" }, { url: "https://x.example/?k=HUSH" }]) {
      const { message } = await refusal(put(a, a.toYaml(guarded("literal", webhook))), 400);
      expect(message).toContain("literal credential");
    }
    const text = a.toYaml(guarded("third")).replace("${SLUICE_ADMIN_TOKEN}", ADMIN_TOKEN);
    expect((await (await put(a, `# api_key: HUSH\n${text}`)).json()).warnings).toMatchObject([{ key: "proxy" }]);
    const stored = String(await redis.call("LRANGE", "sluice:{fleet}:1:versions", 0, -1));
    expect(stored).toContain("${PROVIDER_KEY}");
    for (const local of [PROVIDER_KEY, ADMIN_TOKEN, "HUSH", "http_bind_port"]) expect(stored).not.toContain(local);

    const late = await startHost("c", redis, { origins: "not valid" });
    expect(await enforcer(late)).toBe("third");
    expect((await late.adminJson("/admin/config/versions")).versions).toHaveLength(3);
    await late.admin("/admin/config/versions/1/rollback", { method: "POST" });
    await allEnforce([...hosts, late], "seed");
  });

  test("outlasts restarts, an outage and the loss of Redis's data", async () => {
    const redis = await forgetfulRedis();
    let [a, b] = await twoHosts(redis);
    await b.stop();
    await a.deploy(guarded("pushed"));
    await redis.kill();
    expect((await refusal(put(a, a.toYaml(guarded("lost"))), 503)).code).toBe("redis_unavailable");
    expect(await a.adminJson("/admin/hosts")).toMatchObject({ redis: "unreachable", hosts: [{ version: 2 }] });
    await a.stop();
    a = await startHost("a", redis, guarded("seed"));
    expect(await enforcer(a)).toBe("pushed");
    await a.stop();

    await redis.start();
    b = await startHost("b", redis, guarded("ignored"));
    expect(await enforcer(b)).toBe("seed");
    a = await startHost("a", redis, guarded("seed"));
    await allEnforce([a, b], "pushed");
    await redis.call("FLUSHALL");
    await until(() => redis.call("EXISTS", "sluice:{fleet}:1:config"));
    expect((await b.deploy(guarded("next"))).version).toBe(3);
  });

  test("reaches a host that hears no announcement; one that cannot load it keeps the old and says why", async () => {
    const redis = await forgetfulRedis();
    await redis.call("ACL", "SETUSER", "default", "-subscribe");
    const [a, b] = await twoHosts(redis, { ONLY_ON_A: "key" });
    await a.deploy(guarded("partial", { api_key: "${ONLY_ON_A}" }));
    await until(async () => (await states(a)) === "1 refused,2 current");
    expect(JSON.stringify(await a.adminJson("/admin/hosts"))).toContain("unset environment variable ONLY_ON_A");
    expect(await enforcer(b)).toBe("seed");
    await b.stop();
    const again = await startHost("b", redis, guarded("ignored"));
    expect(await enforcer(again)).toBe("seed");
    await expect(startHost("new", redis, guarded("ignored"))).rejects.toThrow("ONLY_ON_A");
    await a.deploy(guarded("whole"));
    await allEnforce([a, again], "whole");
  });

  test("keeps a rollback when the file that it undid reaches another host late", async () => {
    const redis = await forgetfulRedis();
    const [a, b] = [await startHost("a", redis, guarded("seed")), await startHost("b", redis, guarded("seed"))];
    const deployments = () => b.logs().filter(({ msg }) => msg === "config deployed").length;
    const receiveFile = (host) => {
      writeFileSync(host.file, host.toYaml(guarded("mistake")));
      host.child.kill("SIGHUP");
    };
    receiveFile(a);
    await allEnforce([a, b], "mistake");
    await a.admin("/admin/config/versions/1/rollback", { method: "POST" });
    await until(() => deployments() === 2);
    receiveFile(b);
    await until(() => deployments() === 3);
    expect(await enforcer(b)).toBe("seed");
  });

  test("follows an edit of a file that was current, and no other", async () => {
    const [a, b] = await twoHosts(await forgetfulRedis());
    const logged = (host, start) => host.logs().filter(({ msg }) => msg.startsWith(start)).length;
    writeFileSync(a.file, a.toYaml(guarded("edited")));
    await allEnforce([a, b], "edited");
    await b.deploy(guarded("pushed"));
    await until(() => logged(a, "config deployed") === 2);
    a.child.kill("SIGHUP");
    await until(() => logged(a, "config deployed") === 3);
    writeFileSync(a.file, a.toYaml(guarded("stale")));
    a.child.kill("SIGHUP");
    await until(() => logged(a, "config refused"));
    expect([await enforcer(a), await enforcer(b)]).toEqual(["pushed", "pushed"]);
  });

  test.each([
    ["TLS and an ACL user", startSecureRedis],
    ["a cluster", startCluster],
  ])("travels over %s", async (_, start) => {
    const hosts = await twoHosts(await owned(start()));
    await hosts[1].deploy(guarded("pushed"));
    await allEnforce(hosts, "pushed");
    await until(async () => (await states(hosts[0])) === "2 current,2 current");
  });
});
