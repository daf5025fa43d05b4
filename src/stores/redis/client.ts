/** From Sluice's settings to an ioredis client that never holds a command back for a server that is away. */
import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";
import { Cluster, Redis } from "ioredis";
import type { RedisConfig } from "../../../schemas/redis.ts";

export type RedisClient = Redis | Cluster;

interface Endpoint {
  address: { host: string; port: number };
  username: string | undefined;
  password: string | undefined;
  database: number;
  isSecure: boolean;
}

const REDIS_PORT = 6379;
const SENTINEL_PORT = 26_379;

function endpointOf(text: string, defaultPort: number = REDIS_PORT): Endpoint {
  const url = new URL(text);
  return {
    address: { host: url.hostname.replace(/^\[|\]$/g, ""), port: Number(url.port || defaultPort) },
    username: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password) || undefined,
    database: Number(url.pathname.slice(1)),
    isSecure: url.protocol === "rediss:",
  };
}

export function databaseOf({ url }: RedisConfig): number {
  return url ? endpointOf(url).database : 0;
}

function tlsOptions({ tls = {} }: RedisConfig): ConnectionOptions {
  const [ca, cert, key] = [tls.ca_file, tls.cert_file, tls.key_file].map((file) => file && readFileSync(file));
  return { ca, cert, key, servername: tls.server_name };
}

function retryDelayMs(attempt: number): number {
  return Math.min(attempt * 50, 500);
}

export function createClient(config: RedisConfig, commandTimeout: number): RedisClient {
  const { url, sentinel, cluster } = config;
  const seeds = (cluster?.nodes ?? (url ? [url] : [])).map((node) => endpointOf(node));
  const [seed] = seeds;
  const options = {
    username: config.username ?? seed?.username,
    password: config.password ?? seed?.password,
    tls: config.tls || seed?.isSecure ? tlsOptions(config) : undefined,
    connectTimeout: config.timeout_ms,
    commandTimeout,
    // Drops a connection that has gone silent, so that later commands fail at once and a new one is tried.
    socketTimeout: commandTimeout,
    keepAlive: 5000,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
  };
  if (cluster) {
    return new Cluster(
      seeds.map(({ address }) => address),
      {
        redisOptions: options,
        enableOfflineQueue: false,
        clusterRetryStrategy: retryDelayMs,
        slotsRefreshInterval: 5000,
        retryDelayOnFailover: 10,
        retryDelayOnClusterDown: 10,
        maxRedirections: 4,
        // Certificates name hosts, not their addresses.
        dnsLookup: (host, found): void => found(null, host),
      },
    );
  }
  const single = {
    ...options,
    enableOfflineQueue: false,
    retryStrategy: retryDelayMs,
    // The server was demoted; the name, or the sentinels, now lead to another.
    reconnectOnError: (error: Error): boolean => error.message.startsWith("READONLY"),
  };
  if (!sentinel) return new Redis({ ...single, ...seed?.address, db: seed?.database });
  const sentinels = sentinel.nodes.map((node) => endpointOf(node, SENTINEL_PORT));
  const first = sentinels[0] as Endpoint;
  return new Redis({
    ...single,
    name: sentinel.master,
    sentinels: sentinels.map(({ address }) => address),
    sentinelUsername: first.username,
    sentinelPassword: sentinel.password ?? first.password,
    sentinelTLS: first.isSecure ? tlsOptions(config) : undefined,
    enableTLSForSentinelMode: Boolean(options.tls),
    sentinelRetryStrategy: retryDelayMs,
    sentinelCommandTimeout: config.timeout_ms,
    failoverDetector: true,
  });
}
