const MARKER = "SLUICE_RESTARTED_PID";

/**
 * Bun lets 256 fetches run at once and queues the rest, so 256 open streams would stall every guardrail call. The
 * limit is read once, at start, from the real environment. So the process replaces itself, keeping its id.
 */
export function liftFetchLimit(): void {
  if (process.env[MARKER] === String(process.pid)) return;
  const environment = { ...process.env, BUN_CONFIG_MAX_HTTP_REQUESTS: "65535", [MARKER]: String(process.pid) };
  process.execve?.(process.execPath, [process.execPath, ...process.execArgv, ...process.argv.slice(1)], environment);
}
