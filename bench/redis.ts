import { join } from "node:path";
import { CORES, freePort, startService } from "./processes.ts";

export interface BenchRedis extends AsyncDisposable {
  url: string;
}

/** The `redis-server` on PATH, on the load generator's core and with nothing saved. */
export async function startRedis(dir: string): Promise<BenchRedis> {
  const port = freePort();
  const log = join(dir, `redis-${port}.log`);
  const service = startService(
    ["redis-server", "--bind", "127.0.0.1", "--port", `${port}`, "--save", ""],
    CORES.load,
    log,
  );
  await service.until(async () => (await Bun.file(log).text()).includes("Ready to accept"));
  return { url: `redis://127.0.0.1:${port}`, [Symbol.asyncDispose]: async () => await service[Symbol.asyncDispose]() };
}
