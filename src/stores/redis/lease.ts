import pLimit from "p-limit";
import { unavailable } from "../../core/refusal.ts";
import { lua, type RedisConnection } from "./connection.ts";

const LEASE_MS = 10_000;
const POLL_MS = 5;
const MAX_WAIT_MS = 300_000;

// The first to find it taken goes next, so a host with a long queue of its own cannot starve the others.
const ACQUIRE = lua(`
  local token, waiter = ARGV[1], KEYS[1] .. ':next'
  if (redis.call('GET', waiter) or token) ~= token then return 0 end
  if redis.call('SET', KEYS[1], token, 'NX', 'PX', ARGV[2]) then
    redis.call('DEL', waiter)
    return 1
  end
  redis.call('SET', waiter, token, 'PX', 250)
  return 0`);

/** An expiry of 0 lets go. */
const EXPIRE = lua(`if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end`);

/** A lock across hosts that its holder renews, so that it passes on when the holder dies. */
export class Lease {
  /** What `key` holds during this side's turn. A write that checks it cannot come from a holder that stalled. */
  token = "";
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly redis: RedisConnection,
    readonly key: string,
  ) {}

  hold<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#inTurn(() => this.#takeTurn(work));
  }

  async #takeTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const token = crypto.randomUUID();
    const deadline = performance.now() + MAX_WAIT_MS;
    while (!(await this.redis.run(ACQUIRE, this.key, [token, LEASE_MS]))) {
      if (performance.now() > deadline) throw unavailable("catalogue_busy", "another host is changing the catalogue");
      await Bun.sleep(POLL_MS);
    }
    // If Redis is away the lease runs out by itself.
    const expireIn = (ms: number): Promise<unknown> => this.redis.run(EXPIRE, this.key, [token, ms]).catch(() => {});
    const renewal = setInterval(expireIn, LEASE_MS / 10, LEASE_MS);
    this.token = token;
    try {
      return await work();
    } finally {
      clearInterval(renewal);
      this.token = "";
      await expireIn(0);
    }
  }
}
