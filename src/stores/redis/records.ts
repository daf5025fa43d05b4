/**
 * Records as redis-om HASH entities. redis-om expects node-redis; it gets an object with the few methods that it calls,
 * over the ioredis connection, so both are on the same server through any failover.
 */
import { Repository, Schema } from "redis-om";
import { type Argument, lua, type RedisConnection } from "./connection.ts";
import { FORMAT, requireFormat } from "./format.ts";

/** Commands to run together. */
export type Writes = Argument[][];

const LIST = lua(`
  local rows = {}
  for at, id in ipairs(redis.call('SMEMBERS', KEYS[1])) do
    rows[at] = redis.call('HMGET', ARGV[1] .. id, 'format', 'record')
  end
  return rows`);

function parse<Entry>(format: unknown, record: unknown): Entry {
  requireFormat(format);
  return JSON.parse(record as string) as Entry;
}

/** Notes redis-om's writes instead of sending them, so that a record and its listings change in one step. */
function noting(writes: Writes): object {
  const client = {
    multi: (): object => client,
    exec: (): void => {},
    unlink: (keys: string | string[]): object => note("UNLINK", ...[keys].flat()),
    hSet: (key: string, fields: Record<string, string>): object => note("HSET", key, ...Object.entries(fields).flat()),
  };
  function note(...command: Argument[]): object {
    writes.push(command);
    return client;
  }
  return client;
}

export class Records<Entry> {
  readonly #schema: Schema;
  readonly #reader: Repository;

  /** A record's key is `name:id`. */
  constructor(
    private readonly redis: RedisConnection,
    name: string,
  ) {
    const fields = { format: { type: "number" }, record: { type: "string" } } as const;
    this.#schema = new Schema(name, fields, { dataStructure: "HASH" });
    this.#reader = this.#over({ hGetAll: (key: string): Promise<unknown> => redis.call("hgetall", key) });
  }

  async fetch(id: string): Promise<Entry | undefined> {
    const { format, record } = await this.#reader.fetch(id);
    return format === undefined ? undefined : parse(format, record);
  }

  /** Those whose ids are in a set, in one round trip. */
  async list(set: string): Promise<Entry[]> {
    const rows = await this.redis.run<[string, string][]>(LIST, set, [`${this.#schema.schemaName}:`]);
    return rows.map(([format, record]) => parse(format, record));
  }

  async save(writes: Writes, id: string, entry: Entry, sets: string[] = []): Promise<void> {
    await this.#over(noting(writes)).save(id, { format: FORMAT, record: JSON.stringify(entry) });
    for (const set of sets) writes.push(["SADD", set, id]);
  }

  async remove(writes: Writes, id: string, sets: string[] = []): Promise<void> {
    await this.#over(noting(writes)).remove(id);
    for (const set of sets) writes.push(["SREM", set, id]);
  }

  #over(client: object): Repository {
    return new Repository(this.#schema, client as never);
  }
}
