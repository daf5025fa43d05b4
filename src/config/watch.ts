import { stat } from "node:fs/promises";

const LOOK_EVERY_MS = 250;
/** Half a file can be valid, and lack its guardrails. */
const STILL_FOR_LOOKS = 4;

async function stateOf(file: string): Promise<string> {
  const stats = await stat(file).catch(() => undefined);
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : "absent";
}

/**
 * Calls `onStill` each time the file has changed and then been left alone, and once at first, for a change made since it
 * was read. It polls the path, because file events do not follow a rename, a swapped link or a network mount.
 */
export function watchFile(file: string, onStill: (isUnchanged: () => Promise<boolean>) => void): Disposable {
  let last: string | undefined;
  let stillFor = 0;
  const timer = setInterval(async () => {
    const state = await stateOf(file);
    stillFor = state === last ? stillFor + 1 : 0;
    last = state;
    if (stillFor === STILL_FOR_LOOKS) onStill(async () => (await stateOf(file)) === state);
  }, LOOK_EVERY_MS);
  return timer.unref();
}
