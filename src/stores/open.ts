import type { VectorDbConfig } from "../../schemas/connections.ts";
import type { RedisConfig } from "../../schemas/redis.ts";
import type { Resources, Settings } from "../core/deployment.ts";
import type { Catalogue } from "../knowledge/catalogue.ts";
import { openEmbedders } from "../knowledge/embedders/open.ts";
import { type Access, DEFAULT_NAME, type Knowledge, type VectorDb } from "../knowledge/knowledge.ts";
import type { PassageStore } from "../knowledge/passage-store.ts";
import type { RedisConnection } from "./redis/connection.ts";

/** The writer's thread also parses files, and may not look at its socket for many seconds. */
const WRITER_TIMEOUT_MS = 30_000;

interface Opening {
  settings: Settings;
  resources: Resources;
  access: Access;
  /** Shares one connection among all who ask for the same key, and closes it when no config does. */
  share<Connection extends { close(): unknown }>(key: string, create: () => Connection): Connection;
}

/**
 * The one place that decides where things are kept. Call it while building, not per request. It reaches no store, so
 * it succeeds while one is down or does not exist yet; each call finds out for itself.
 */
export async function openKnowledge(settings: Settings, resources: Resources, access: Access): Promise<Knowledge> {
  const opening: Opening = {
    settings,
    resources,
    access,
    share: (key, create) => resources.use(`knowledge:${access}:${key}`, create, (connection) => connection.close()),
  };
  const { redis } = settings.proxy;
  const builtIn: VectorDbConfig = redis ? { type: "redis", ...redis } : { type: "sqlite" };
  const configs: Record<string, VectorDbConfig> = { [DEFAULT_NAME]: builtIn, ...settings.vector_dbs };
  const vectorDbs = new Map<string, VectorDb>();
  for (const [name, config] of Object.entries(configs))
    vectorDbs.set(name, { store: await openStore(name, config, opening), dimension: config.dimension });
  return { catalogue: await openCatalogue(opening), vectorDbs, embedders: openEmbedders(settings, resources) };
}

async function connect(config: RedisConfig, { resources, access }: Opening): Promise<RedisConnection> {
  const { useRedis } = await import("./redis/connection.ts");
  return useRedis(resources, config, access === "write" ? Math.max(config.timeout_ms, WRITER_TIMEOUT_MS) : undefined);
}

async function openCatalogue(opening: Opening): Promise<Catalogue> {
  const { settings, access, share } = opening;
  if (settings.proxy.redis) {
    const redis = await connect(settings.proxy.redis, opening);
    const { RedisCatalogue } = await import("./redis/catalogue.ts");
    return share(`redis-catalogue:${redis.id}`, () => new RedisCatalogue(redis));
  }
  const { SqliteCatalogue } = await import("./sqlite/catalogue.ts");
  return share("sqlite-catalogue", () => new SqliteCatalogue(settings.proxy.data_dir, access));
}

async function openStore(name: string, config: VectorDbConfig, opening: Opening): Promise<PassageStore> {
  const { settings, access, share } = opening;
  switch (config.type) {
    case "sqlite": {
      const { SqlitePassageStore } = await import("./sqlite/passage-store.ts");
      return share(`sqlite-store:${name}`, () => new SqlitePassageStore(settings.proxy.data_dir, name, access));
    }
    case "redis": {
      const redis = await connect(config, opening);
      const { RedisPassageStore } = await import("./redis/passage-store.ts");
      return share(`redis-store:${redis.id}:${name}`, () => new RedisPassageStore(redis, name));
    }
  }
}
