/** A ledger is a sorted set of keys by the time they expire, with which a store bounds and purges itself. */
import type { RedisConnection } from "./connection.ts";

const MEMBERS_PER_STEP = 500;

/** Lua that sets `now`, in milliseconds by the server's clock, which every host shares. */
export const NOW = `
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)`;

/** Gives `remove` the members that match, in steps so as not to hold Redis up, and sums its counts. */
export async function removeMembers(
  redis: RedisConnection,
  ledger: string,
  pattern: string,
  remove: (members: string[]) => Promise<number>,
): Promise<number> {
  if (!pattern.includes("*")) return remove([pattern]);
  let [cursor, count] = ["0", 0];
  do {
    const scan = [ledger, cursor, "MATCH", pattern, "COUNT", MEMBERS_PER_STEP];
    const [next, scored] = await redis.call<[string, string[]]>("zscan", ...scan);
    if (scored.length > 0) count += await remove(scored.filter((_, at) => at % 2 === 0));
    cursor = next;
  } while (cursor !== "0");
  return count;
}
