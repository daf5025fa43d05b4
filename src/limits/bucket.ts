/**
 * A limit is a bucket that holds one minute's budget and refills evenly. All amounts are the time that they take to
 * refill, in nanoseconds, so a bucket is one number: how long it is from being full.
 */
export const MINUTE = 60e9;
/** An answer can cost more than was left. The overdraft is owed, up to one more minute. */
export const MAX_DEBT = 2 * MINUTE;

export function refillTime(amount: number, perMinute: number | undefined): number {
  return perMinute ? Math.floor((amount * MINUTE) / perMinute) : 0;
}

export interface Shortfall {
  limit: "requests" | "tokens";
  wait: number;
}

/** Names the limit with the longer wait, if either has one. */
export function shortfallOf(requestWait: number, tokenWait: number): Shortfall | undefined {
  if (requestWait <= 0 && tokenWait <= 0) return undefined;
  return requestWait >= tokenWait ? { limit: "requests", wait: requestWait } : { limit: "tokens", wait: tokenWait };
}
