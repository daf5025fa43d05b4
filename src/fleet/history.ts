import { join } from "node:path";
import type { RedisConfig } from "../../schemas/redis.ts";
import { type ConfigVersion, digestOf, VersionHistory } from "../config/versions.ts";

/** Names a fleet by where its Redis is, without credentials. */
function fleetOf({ url, sentinel, cluster, key_prefix }: RedisConfig): string {
  const nodes = (sentinel?.nodes ?? cluster?.nodes ?? [url as string]).map((node) => new URL(node));
  const places = nodes.map(({ host, pathname }) => host + pathname).sort();
  return digestOf(JSON.stringify([places, sentinel?.master, key_prefix]));
}

/** Apart from a lone host's versions, which may hold secrets and so must never seed Redis. */
export class FleetHistory extends VersionHistory {
  readonly #fleet: string;

  constructor(dataDir: string, redis: RedisConfig) {
    super(join(dataDir, "fleet-config"));
    this.#fleet = fleetOf(redis);
  }

  /** A version from another Redis may seed an empty one, but outranks nothing: staging must not replace production. */
  override latest(): ConfigVersion | undefined {
    const latest: (ConfigVersion & { fleet?: string }) | undefined = super.latest();
    return latest && latest.fleet !== this.#fleet ? { ...latest, rank: 0 } : latest;
  }

  override write(version: ConfigVersion): Promise<void> {
    const marked = { ...version, fleet: this.#fleet };
    return super.write(marked);
  }
}
