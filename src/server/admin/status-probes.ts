/** Cheap probes of the stores. They report an error's code, as its message may hold an address or a password. */
import { once } from "node:events";
import { access, constants } from "node:fs/promises";
import type { RedisConfig } from "../../../schemas/redis.ts";
import { toMicrosecond } from "../../telemetry/request-record.ts";

const PROBE_TIMEOUT_MS = 2000;

export type Probe = { state: "ok"; latency_ms?: number } | { state: "idle" } | { state: "down"; cause: string };

function causeOf(error: NodeJS.ErrnoException): string {
  if (error.name === "AbortError") return "timeout";
  return error.code ?? /^[A-Z]{3,}\b/.exec(error.message)?.[0] ?? "unreachable";
}

/** On a connection of its own, so that it finds out about the server as it is now. */
export async function probeRedis(config: RedisConfig): Promise<Probe> {
  const { createClient } = await import("../../stores/redis/client.ts");
  const client = createClient(config, PROBE_TIMEOUT_MS);
  client.on("error", () => {});
  try {
    await once(client, "ready", { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
    const start = performance.now();
    await client.ping();
    return { state: "ok", latency_ms: toMicrosecond(performance.now() - start) };
  } catch (error) {
    return { state: "down", cause: causeOf(error as Error) };
  } finally {
    client.disconnect();
  }
}

/** The folder is made by the first write. */
export function probeFolder(path: string): Promise<Probe> {
  return access(path, constants.R_OK | constants.W_OK).then(
    () => ({ state: "ok" }),
    (error: NodeJS.ErrnoException) =>
      error.code === "ENOENT" ? { state: "idle" } : { state: "down", cause: causeOf(error) },
  );
}
