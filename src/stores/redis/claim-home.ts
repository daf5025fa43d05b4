import { type ClaimHome, LEASE_MS, type Space, type Taken } from "../../state/claim-store.ts";
import { type Argument, lua, type RedisConnection, type Script } from "./connection.ts";
import { FORMAT } from "./format.ts";
import { NOW, removeMembers } from "./ledger.ts";

const [MIN_PAUSE_MS, MAX_PAUSE_MS] = [5, 200];
/** Longer than any request lasts. */
const REMOVAL_KEPT_SECS = 86_400;

// KEYS[1] is the space's prefix. `sizes` has each value's size, and their sum under '*'.
const PRELUDE = `
  local prefix, key, holder = KEYS[1], ARGV[1], ARGV[2]
  local claim, ledger, sizes = prefix .. 'claim:' .. key, prefix .. 'ledger', prefix .. 'sizes'`;

const FORGET = `
  local function forget(key)
    local size = redis.call('HGET', sizes, key)
    if size then redis.call('HINCRBY', sizes, '*', '-' .. size) end
    redis.call('HDEL', sizes, key)
    redis.call('ZREM', ledger, key)
    return redis.call('UNLINK', prefix .. 'value:' .. key)
  end`;

const TAKE = lua(`${PRELUDE}
  local value = redis.call('GET', prefix .. 'value:' .. key)
  if value then return {'found', value} end
  local held = redis.call('HMGET', claim, 'holder', 'note')
  if held[1] and held[1] ~= holder then return {'busy', held[1], held[2]} end
  redis.call('HSET', claim, 'holder', holder, 'note', ARGV[3])
  redis.call('PEXPIRE', claim, ${LEASE_MS})
  return {'claimed'}`);

const RENEW = lua(`${PRELUDE}
  if redis.call('HGET', claim, 'holder') == holder then redis.call('PEXPIRE', claim, ${LEASE_MS}) end`);

/** ARGV, after the key and holder: TTL, the space's bound, the value's age, and the value if there is one. */
const SETTLE = lua(`${PRELUDE} ${FORGET} ${NOW}
  local ttl, bound, age, value = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5]), ARGV[6]
  if (redis.call('HGET', claim, 'holder') or holder) ~= holder then return end
  redis.call('DEL', claim)
  if not value or #key + #value > bound then return end
  if now - age < tonumber(redis.call('GET', prefix .. 'removed') or 0) then return end
  forget(key)
  local total = redis.call('HINCRBY', sizes, '*', #key + #value)
  for step = 1, 1000 do
    local oldest = redis.call('ZRANGE', ledger, 0, 0, 'WITHSCORES')
    if not oldest[1] or (total <= bound and (step > 8 or tonumber(oldest[2]) > now)) then break end
    forget(oldest[1])
    total = tonumber(redis.call('HGET', sizes, '*'))
  end
  redis.call('SET', prefix .. 'value:' .. key, value, 'PX', ARGV[3])
  redis.call('HSET', sizes, key, #key + #value)
  redis.call('ZADD', ledger, now + ttl, key)
  for _, name in ipairs({ledger, sizes}) do
    if redis.call('PTTL', name) < ttl then redis.call('PEXPIRE', name, ARGV[3]) end
  end`);

const NOTE_REMOVAL = lua(`${NOW}
  redis.call('SET', KEYS[1] .. 'removed', now, 'EX', ${REMOVAL_KEPT_SECS})`);

const REMOVE = lua(`${PRELUDE} ${FORGET}
  local count = 0
  for _, key in ipairs(ARGV) do count = count + forget(key) end
  return count`);

/** One space of a store with claims, on Redis. When it is full, the values nearest to their expiry make room. */
export class RedisClaimHome implements ClaimHome {
  readonly #prefix: string;

  constructor(
    private readonly redis: RedisConnection,
    private readonly space: Space,
  ) {
    this.#prefix = redis.key(space.name, `${FORMAT}:`);
  }

  async get(key: string): Promise<string | undefined> {
    return (await this.redis.call<string | null>("get", `${this.#prefix}value:${key}`)) ?? undefined;
  }

  async take(key: string, holder: string, note: string): Promise<Taken> {
    const [kind, first, second] = await this.#run<[Taken["kind"], string, string]>(TAKE, key, holder, note);
    if (kind === "claimed") return { kind };
    return kind === "found" ? { kind, value: first } : { kind, holder: first, note: second };
  }

  renew(key: string, holder: string): Promise<void> {
    return this.#run(RENEW, key, holder);
  }

  settle(key: string, holder: string, value: string | undefined, ttlMs: number, ageMs: number): Promise<void> {
    return this.#run(
      SETTLE,
      key,
      holder,
      Math.ceil(ttlMs),
      this.space.maxBytes,
      Math.floor(ageMs),
      ...(value === undefined ? [] : [value]),
    );
  }

  pause(_key: string, waitedMs: number): Promise<void> {
    return Bun.sleep(Math.min(MAX_PAUSE_MS, MIN_PAUSE_MS + waitedMs / 10));
  }

  async remove(pattern: string): Promise<number> {
    await this.#run(NOTE_REMOVAL);
    return removeMembers(this.redis, `${this.#prefix}ledger`, pattern, (keys) => this.#run(REMOVE, ...keys));
  }

  #run<Reply>(script: Script, ...args: Argument[]): Promise<Reply> {
    return this.redis.run(script, this.#prefix, args);
  }
}
