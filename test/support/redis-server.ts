/** Starts the servers. Tests import it through redis.ts; it is apart so that the benchmark can use it too. */
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { RedisConnection } from "../../src/stores/redis/connection.ts";
import { until } from "./gateway.ts";

const CACHE = join(import.meta.dir, "../../.cache/redis");
const children = new Set<Bun.Subprocess>();
process.on("exit", () => children.forEach((child) => child.kill("SIGKILL")));

let program: string | null | undefined;

/** Redis 8 from PATH, else from conda-forge. */
export function findRedisServer() {
  if (program !== undefined) return program;
  const onPath = Bun.which("redis-server");
  if (onPath && Number(/v=(\d+)/.exec(`${Bun.spawnSync([onPath, "--version"]).stdout}`)?.[1]) >= 8)
    return (program = onPath);
  const cached = join(CACHE, "bin/redis-server");
  if (!existsSync(cached) && Bun.which("micromamba"))
    Bun.spawnSync(["micromamba", "create", "-y", "-p", CACHE, "-c", "conda-forge", "redis-server=8"]);
  return (program = existsSync(cached) ? cached : null);
}

function freePort() {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = listener;
  listener.stop(true);
  return port;
}

/** A connection as the gateway makes it, from what would stand under `proxy.redis`. */
export const connect = (config) => new RedisConnection({ key_prefix: "sluice:", timeout_ms: 10_000, ...config });

/**
 * One server, whose data outlasts `kill` and `start`. `settings(port, dir)` gives lines of its config file.
 * `config` is what goes under `proxy.redis`; `call` runs a command as the default user.
 */
export async function startRedis(settings = (_port, _dir) => ["appendonly yes"], flags = []) {
  const dir = mkdtempSync(join(tmpdir(), "sluice-redis-"));
  const port = freePort();
  const file = join(dir, "redis.conf");
  writeFileSync(file, [`port ${port}`, "bind 127.0.0.1", `dir ${dir}`, ...settings(port, dir), ""].join("\n"));
  const url = `redis://127.0.0.1:${port}`;
  const server = {
    port,
    url,
    config: { url } as Record<string, unknown>,
    child: undefined as Bun.Subprocess,
    async call(command, ...args) {
      const client = new Redis(url, { retryStrategy: null }).on("error", () => {});
      return client.call(command, ...args).finally(() => client.disconnect());
    },
    async start() {
      children.add((server.child = Bun.spawn([findRedisServer(), file, ...flags], { stdout: "ignore" })));
      await until(() => server.call("PING").catch(() => false), "Redis to start");
    },
    async kill() {
      server.child.kill("SIGKILL");
      await server.child.exited;
      children.delete(server.child);
    },
    async stop() {
      await server.kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

/** A server with a TLS port, and a user who may touch only `sluice:*` and run nothing dangerous. */
export async function startSecureRedis() {
  const tlsPort = freePort();
  let certificate;
  const server = await startRedis((_port, dir) => {
    certificate = join(dir, "cert.pem");
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=redis.test".split(" ");
    const files = ["-keyout", join(dir, "key.pem"), "-out", certificate];
    Bun.spawnSync(["openssl", ...request, "-addext", "subjectAltName=IP:127.0.0.1", ...files]);
    return [
      `tls-port ${tlsPort}`,
      "tls-cert-file cert.pem",
      "tls-key-file key.pem",
      "tls-auth-clients no",
      "user default on nopass -@all +ping +info +hello",
      "user sluice on >p@ss/word ~sluice:* &sluice:* +@all -@dangerous +info",
    ];
  });
  const url = `rediss://127.0.0.1:${tlsPort}`;
  server.config = { url, username: "sluice", password: "p@ss/word", tls: { ca_file: certificate } };
  return server;
}

const stopAll = (servers) => () => Promise.all(servers.map((server) => server.stop()));

/** A master, a replica and a sentinel. `failOver` kills the master, and resolves once the replica has its place. */
export async function startSentinel() {
  const master = await startRedis(() => ["repl-diskless-sync-delay 0"]);
  const replica = await startRedis(() => [`replicaof 127.0.0.1 ${master.port}`]);
  await until(async () => `${await master.call("INFO", "replication")}`.includes("state=online"), "the replica");
  const sentinel = await startRedis(
    () => [`sentinel monitor main 127.0.0.1 ${master.port} 1`, "sentinel down-after-milliseconds main 1000"],
    ["--sentinel"],
  );
  return {
    config: { sentinel: { master: "main", nodes: [sentinel.url] } },
    async failOver() {
      await master.call("SET", "replicated", "1");
      await until(() => replica.call("GET", "replicated"), "the replica to catch up");
      await until(async () => `${await sentinel.call("SENTINEL", "REPLICAS", "main")}`.includes("link-status,ok"));
      await master.kill();
      const leader = () => sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main");
      await until(async () => Number((await leader())[1]) === replica.port, "the failover", 40_000);
    },
    stop: stopAll([sentinel, replica, master]),
  };
}

/** Three masters that share the slots. */
export async function startCluster() {
  const buses = [];
  const nodes = [];
  for (const [first, last] of [
    [0, 5460],
    [5461, 10_922],
    [10_923, 16_383],
  ]) {
    buses.push(freePort());
    const node = await startRedis(() => ["cluster-enabled yes", `cluster-port ${buses.at(-1)}`, "appendonly yes"]);
    await node.call("CLUSTER", "ADDSLOTSRANGE", first, last);
    for (const [at, other] of nodes.entries()) await node.call("CLUSTER", "MEET", "127.0.0.1", other.port, buses[at]);
    nodes.push(node);
  }
  for (const node of nodes)
    await until(async () => `${await node.call("CLUSTER", "INFO")}`.includes("cluster_state:ok"), "the cluster");
  return { nodes, config: { cluster: { nodes: [nodes[0].url] } }, stop: stopAll(nodes) };
}
