import type { Rig } from "./faults.ts";
import type { Findings } from "./findings.ts";
import type { Level } from "./probe.ts";
import { CLIENTS } from "./traffic.ts";

const TRIES = 40;
const TRY_GAP_MS = 500;

/** What `after` holds beyond the room left for bounded records, caches, and the clients' idle connections. */
export function excessOver(before: Level, after: Level): string[] {
  const most: Level = {
    rssMiB: before.rssMiB * 1.25 + 128,
    heapMiB: before.heapMiB + 48,
    descriptors: before.descriptors + CLIENTS,
    timers: before.timers + 8,
  };
  return (Object.keys(most) as (keyof Level)[])
    .filter((name) => after[name] > most[name])
    .map((name) => `${name} went from ${before[name]} to ${after[name]}`);
}

/** Waits until the gateway holds no request and `faultsOf` its level are none, and returns that level. */
export async function settle(
  { subject, upstreams }: Rig,
  findings: Findings,
  faultsOf: (level: Level) => string[],
): Promise<Level | undefined> {
  let level: Level | undefined;
  let faults: string[] = [];
  for (let tries = 0; tries < TRIES; tries++) {
    upstreams.server.closeIdleConnections();
    const { text } = await subject.admin("/metrics");
    level = await subject.level();
    faults = [
      ...(text.match(/^sluice_request(s|_bytes)_in_flight (?!0$).*$/gm) ?? []),
      ...(upstreams.server.pendingRequests > 0 ? [`${upstreams.server.pendingRequests} upstream calls are open`] : []),
      ...(level ? faultsOf(level) : ["a thread did not report"]),
    ];
    if (faults.length === 0) break;
    await Bun.sleep(TRY_GAP_MS);
  }
  for (const fault of faults) findings.fail("level", fault);
  return level;
}
