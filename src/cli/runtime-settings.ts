const MARKER = "SLUICE_RESTARTED_PID";

/** Bun lets 256 fetches run at once and queues the rest, so 256 open streams would stall every guardrail call. */
export const NO_FETCH_LIMIT = { BUN_CONFIG_MAX_HTTP_REQUESTS: "65535" };

// By default freed memory goes back to the system within a tenth of a second, and the next requests fault it in again.
const KEEP_FREED_MS = "30000";
const KEEP_FREED_MEMORY = { MIMALLOC_PURGE_DELAY: KEEP_FREED_MS, MIMALLOC_PURGE_HOLES_MIN_INTERVAL: KEEP_FREED_MS };

/** Bun reads its settings once, at start, from the real environment. So the process replaces itself, keeping its id. */
export function restartWith(settings: Record<string, string | undefined>): void {
  if (process.env[MARKER] === String(process.pid)) return;
  const environment = { ...process.env, ...settings, [MARKER]: String(process.pid) };
  process.execve?.(process.execPath, [process.execPath, ...process.execArgv, ...process.argv.slice(1)], environment);
}

/** An operator's own memory settings stand. */
export function restartAsGateway(): void {
  restartWith({ ...KEEP_FREED_MEMORY, ...process.env, ...NO_FETCH_LIMIT });
}
