import type { RedisConfig } from "../../schemas/redis.ts";
import type { Resources } from "../core/deployment.ts";
import { keyPart, lua, type RedisConnection, useRedis } from "../stores/redis/connection.ts";
import { log } from "../telemetry/log.ts";
import { MAX_DEBT, MINUTE, type Shortfall, shortfallOf } from "./bucket.ts";

const DEADLINE_MS = 250;
const PROBE_MS = 250;

// Both buckets of a key, on Redis's clock, so that hosts need not agree on the time. The arguments are tokens to
// settle, then two amounts for each request to admit. Returns the wait for each of those amounts.
const CHARGE = lua(`
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local requests, tokens, waits = 0, 0, {}
local stored = redis.call('GET', KEYS[1])
if stored then
  local at
  at, requests, tokens = struct.unpack('<ddd', stored)
  local refilled = math.max(0, now - at) * 1000
  requests, tokens = math.max(0, requests - refilled), math.max(0, tokens - refilled)
end
tokens = math.max(0, math.min(tokens + ARGV[1], ${MAX_DEBT}))
local function wait(debt, amount)
  return amount > 0 and math.max(0, debt + amount - ${MINUTE}) or 0
end
for i = 2, #ARGV, 2 do
  local request, reserved = tonumber(ARGV[i]), tonumber(ARGV[i + 1])
  waits[i - 1], waits[i] = wait(requests, request), wait(tokens, reserved)
  if waits[i - 1] + waits[i] == 0 then requests, tokens = requests + request, tokens + reserved end
end
redis.call('SET', KEYS[1], struct.pack('<ddd', now, requests, tokens), 'PX', ${MAX_DEBT / 1e6})
return waits`);

type Verdict = Shortfall | undefined | "unavailable";

/** What one key asks of Redis in one turn of the event loop. */
interface Batch {
  settled: number;
  takes: { request: number; tokens: number; answer(verdict: Verdict): void }[];
}

const shortfallAt = (waits: number[], index: number): Shortfall | undefined =>
  shortfallOf(waits[index * 2] as number, waits[index * 2 + 1] as number);

export function useFleetBuckets(resources: Resources, config: RedisConfig): FleetBuckets {
  const redis = useRedis(resources, config);
  return resources.use(
    `limits:${redis.id}`,
    () => new FleetBuckets(redis),
    (buckets) => buckets.close(),
  );
}

/** Every key's buckets in Redis. After one late or failed call it is unavailable, until a probe is answered in time. */
export class FleetBuckets {
  isAvailable: boolean = true;
  readonly #batches = new Map<string, Batch>();
  #isClosed = false;

  constructor(private readonly redis: RedisConnection) {}

  keyOf(name: string): string {
    return this.redis.key(`limits:${keyPart(name)}`, "v1");
  }

  /** Takes from both buckets, or from neither. With "unavailable", no tokens stay taken. */
  take(key: string, request: number, tokens: number): Promise<Verdict> {
    const { takes } = this.#batchOf(key);
    if (takes.length === 0) queueMicrotask(() => this.#send(key));
    return new Promise((answer) => takes.push({ request, tokens, answer }));
  }

  /** Nothing waits for it. A negative amount is given back. */
  charge(key: string, tokens: number): void {
    if (tokens === 0) return;
    if (!this.#batches.has(key)) setImmediate(() => this.#send(key));
    this.#batchOf(key).settled += tokens;
  }

  close(): void {
    this.#isClosed = true;
  }

  #batchOf(key: string): Batch {
    let batch = this.#batches.get(key);
    if (!batch) this.#batches.set(key, (batch = { settled: 0, takes: [] }));
    return batch;
  }

  async #send(key: string): Promise<void> {
    const batch = this.#batches.get(key);
    if (!batch) return;
    this.#batches.delete(key);
    const { settled, takes } = batch;
    const amounts = takes.flatMap(({ request, tokens }) => [request, tokens]);
    const call = this.redis.run<number[]>(CHARGE, key, [settled, ...amounts]);
    if (takes.length === 0) return void call.catch(() => {});
    const waits = await inTime(call);
    takes.forEach(({ answer }, index) => answer(waits ? shortfallAt(waits, index) : "unavailable"));
    if (waits) return;
    // The host counts these requests now, and will not settle them here.
    call.then(
      (late) => takes.forEach(({ tokens }, index) => shortfallAt(late, index) ?? this.charge(key, -tokens)),
      () => {},
    );
    await this.#awaitRecovery(key);
  }

  async #awaitRecovery(key: string): Promise<void> {
    if (!this.isAvailable) return;
    this.isAvailable = false;
    log.warn("limits are counted per host until Redis answers in time");
    do {
      await Bun.sleep(PROBE_MS);
      if (this.#isClosed) return;
    } while (!(await inTime(this.redis.run(CHARGE, key, [0]))));
    this.isAvailable = true;
    log.info("limits are counted in Redis again");
  }
}

function inTime<Reply>(call: Promise<Reply>): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    // If it was this thread that was busy, the reply is in the socket, and one more turn reads it.
    const timer = setTimeout(() => setTimeout(resolve, 1, undefined), DEADLINE_MS);
    const settle = (reply: Reply | undefined): void => {
      clearTimeout(timer);
      resolve(reply);
    };
    call.then(settle, () => settle(undefined));
  });
}
