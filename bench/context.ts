import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seeded } from "./inputs.ts";
import { Mock } from "./mock/client.ts";
import { startRedis } from "./redis.ts";
import type { Context, Found, Options } from "./scenario.ts";
import { startGateway } from "./targets/sluice.ts";

/** Runs `work` with a fresh mock and folder, and leaves no process or file behind. */
export async function withContext<Result>(
  scenarios: Found[],
  { seed, quick }: Options,
  work: (context: Context) => Promise<Result>,
): Promise<Result> {
  await using started = new AsyncDisposableStack();
  const dir = started.use(mkdtempDisposableSync(join(tmpdir(), "sluice-bench-"))).path;
  return await work({
    mock: started.use(await Mock.start(scenarios, dir)),
    random: seeded(seed),
    quick,
    dir,
    startGateway: async (config, options) => started.use(await startGateway(dir, config, options)),
    startRedis: async () => started.use(await startRedis(dir)).url,
  });
}
