/** What a fleet keeps in Redis about its config and its hosts. */
import type { RedisConfig } from "../../schemas/redis.ts";
import type { HostReport } from "../config/home.ts";
import { type ConfigVersion, parseVersion, VERSIONS_KEPT } from "../config/versions.ts";
import { Refusal, unavailable } from "../core/refusal.ts";
import { lua, RedisConnection } from "../stores/redis/connection.ts";

const SILENT_AFTER_MS = 10_000;
const FORGET_AFTER_SECONDS = 600;

const REPLACE = lua(`
  local expected, id, record, versions, channel = unpack(ARGV)
  if (redis.call('HGET', KEYS[1], 'id') or '') ~= expected then return 0 end
  redis.call('HSET', KEYS[1], 'id', id, 'record', record)
  redis.call('LPUSH', versions, record)
  redis.call('LTRIM', versions, 0, ${VERSIONS_KEPT - 1})
  redis.call('PUBLISH', channel, id)
  return 1`);

// Ages are taken on Redis's clock, since the hosts' may differ.
const REPORT = lua(`
  local now = tonumber(redis.call('TIME')[1])
  local ages = KEYS[1] .. ':seen'
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
  redis.call('ZADD', ages, now, ARGV[1])
  for _, gone in ipairs(redis.call('ZRANGEBYSCORE', ages, 0, now - ${FORGET_AFTER_SECONDS})) do
    redis.call('HDEL', KEYS[1], gone)
    redis.call('ZREM', ages, gone)
  end`);

const LIST = lua(`
  local now, all, hosts = tonumber(redis.call('TIME')[1]), redis.call('HGETALL', KEYS[1]), {}
  for at = 1, #all, 2 do
    hosts[#hosts + 1] = { all[at], all[at + 1], now - (redis.call('ZSCORE', KEYS[1] .. ':seen', all[at]) or 0) }
  end
  return hosts`);

function unreachable(): never {
  throw unavailable("redis_unavailable", "the fleet's Redis cannot be used, so the config in force stays; try again");
}

export class FleetStore {
  readonly #redis: RedisConnection;

  constructor(config: RedisConfig) {
    this.#redis = new RedisConnection(config);
  }

  /** Undefined if Redis is empty. The text travels only if it is not that of `known`. */
  async newest(known?: ConfigVersion): Promise<ConfigVersion | undefined> {
    const read = (field: string): Promise<string | null> =>
      this.#redis.call<string | null>("hget", this.#key("config"), field).catch(unreachable);
    if (known && (await read("id")) === known.id) return known;
    const record = await read("record");
    if (record === null) return undefined;
    const version = parseVersion(record);
    if (version) return version;
    throw new Refusal(
      503,
      "server_error",
      "unknown_format",
      "the config in Redis is in a format that this release cannot read",
    );
  }

  /** Stores and announces `next`, if Redis still holds `previous`. */
  async replace(previous: ConfigVersion | undefined, next: ConfigVersion): Promise<boolean> {
    const args = [previous?.id ?? "", next.id, JSON.stringify(next), this.#key("versions"), this.#key("changed")];
    return (await this.#redis.run<number>(REPLACE, this.#key("config"), args).catch(unreachable)) === 1;
  }

  /** Newest first. */
  async lastVersions(count: number): Promise<ConfigVersion[]> {
    const records = await this.#redis.call<string[]>("lrange", this.#key("versions"), 0, count - 1);
    return records.flatMap((record) => parseVersion(record) ?? []);
  }

  /** Also called whenever the subscription begins, since announcements before that are lost. */
  onChange(listener: () => void): void {
    this.#redis.subscribe(this.#key("changed"), listener, listener);
  }

  async report(id: string, report: HostReport): Promise<void> {
    await this.#redis.run(REPORT, this.#key("hosts"), [id, JSON.stringify(report)]);
  }

  async forget(id: string): Promise<void> {
    await this.#redis.call("hdel", this.#key("hosts"), id);
  }

  async reports(): Promise<Map<string, HostReport>> {
    const rows = await this.#redis.run<[string, string, number][]>(LIST, this.#key("hosts"));
    return new Map(
      rows.map(([id, report, seconds]) => [
        id,
        { ...JSON.parse(report), ...(seconds * 1000 > SILENT_AFTER_MS && { state: "silent" }) },
      ]),
    );
  }

  close(): void {
    this.#redis.close();
  }

  #key(name: string): string {
    return this.#redis.key("fleet", `1:${name}`);
  }
}
